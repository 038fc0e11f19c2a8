/** One setting's control, from its description (controls.py). */
import { createToken } from "./dom.js";
import { DraftInput } from "./draft-input.js";
import { html } from "./html.js";
import { Component } from "./preact.js";

/**
 * @typedef {SettingControl & {onChange(value: any, gesture?: string): void}} SettingProps
 * @typedef {SettingProps & {attributes: {id: string}}} ControlProps
 * @typedef {{target: HTMLInputElement & HTMLSelectElement}} ControlEvent
 */

/** All the values of one drag share a gesture, and so make one Undo entry. @extends {Component<ControlProps>} */
class Slider extends Component {
  gesture = createToken();

  render() {
    const { options, option_labels, range, value, attributes, onChange } = this.props;
    const [min, max, step] = options ? [0, options.length - 1, 1] : (range ?? []);
    const position = options?.indexOf(value) ?? value;
    const valueText = option_labels?.[position] ?? String(value);
    /** @param {ControlEvent} event */
    const onInput = ({ target }) => onChange(options?.[target.valueAsNumber] ?? target.valueAsNumber, this.gesture);
    return html`<span class="fs-setting-value" aria-hidden="true">${valueText}</span>
      <input type="range" ...${{ ...attributes, min, max, step, onInput }} value=${position}
        aria-valuetext=${valueText} onChange=${() => (this.gesture = createToken())} />`;
  }
}

/** @param {ControlProps} props */
function NumberInput({ range: [min, max, step] = [0, 0, 1], value, attributes, onChange }) {
  /** @param {HTMLInputElement} input */
  const onCommit = (input) => input.reportValidity() && onChange(input.valueAsNumber);
  return html`<${DraftInput} type="number" required ...${{ ...attributes, min, max, step, onCommit }} value=${String(value)} />`;
}

/** @param {ControlProps} props */
const Switch = ({ value, attributes, onChange }) =>
  html`<input type="checkbox" role="switch" ...${attributes} checked=${value}
    onChange=${(/** @type {ControlEvent} */ { target }) => onChange(target.checked)} />`;

/** @param {ControlProps} props */
const Select = ({ options = [], option_labels = [], placeholder, value, attributes, onChange }) =>
  html`<select ...${attributes} value=${String(options.indexOf(value))}
    onChange=${(/** @type {ControlEvent} */ { target }) => onChange(options[Number(target.value)])}>
    <option hidden disabled value="-1">${placeholder}</option>
    ${option_labels.map((label, index) => html`<option value=${index}>${label}</option>`)}
  </select>`;

/** A group of radio buttons or checkboxes. @param {ControlProps} props */
function OptionGroup({ kind, label, options = [], option_labels = [], value, attributes, onChange }) {
  const isMultiple = kind === "multiselect";
  /** @param {string | number} option */
  const isSelected = (option) => [value].flat().includes(option);
  /** @param {string | number} option */
  const selectOption = (option) =>
    onChange(isMultiple ? options.filter((other) => isSelected(other) !== (other === option)) : option);
  return html`<div class="fs-chips" role=${isMultiple ? "group" : "radiogroup"} aria-label=${label} ...${attributes}>
    ${options.map(
      (option, index) => html`<label>
        <input type=${isMultiple ? "checkbox" : "radio"} name=${attributes.id} checked=${isSelected(option)}
          onChange=${() => selectOption(option)} />${option_labels[index]}
      </label>`,
    )}
  </div>`;
}

const CONTROLS = {
  slider: Slider,
  discrete_slider: Slider,
  number: NumberInput,
  switch: Switch,
  select: Select,
  radio: OptionGroup,
  multiselect: OptionGroup,
};

/** @typedef {{showsHint?: boolean}} SettingState */

/** @extends {Component<SettingProps, SettingState>} */
export class Setting extends Component {
  id = `fs-${createToken()}`;

  render() {
    const [{ kind, label, hint }, { showsHint = false }, { id }] = [this.props, this.state, this];
    const attributes = { id, "aria-describedby": hint ? `${id}-hint` : undefined };
    const hintButton = html`<button type="button" title=${hint} aria-expanded=${showsHint}
      onClick=${() => this.setState({ showsHint: !showsHint })}>?</button>`;
    return html`<div class="fs-setting fs-setting-${kind}">
      <span class="fs-setting-name"><label for=${id}>${label}</label>${hint && hintButton}</span>
      <${CONTROLS[kind]} ...${this.props} attributes=${attributes} />
      ${hint && html`<p id="${id}-hint" class="fs-setting-hint" hidden=${!showsHint}>${hint}</p>`}
    </div>`;
  }
}
