/** The blocks of a panel that take input. */
import { Button } from "./button.js";
import { DraftInput } from "./draft-input.js";
import { html } from "./html.js";
import { Component } from "./preact.js";
import { Setting } from "./setting-controls.js";
import { Markdown } from "./typeset.js";

/**
 * A visitor's own text, and examples of one.
 * @param {{text: string, examples: Labelled[], labels: Record<string, string>}} block @param {PageContext} context
 */
export function TextInput({ text, examples, labels }, { page }) {
  const value = page.board.getPendingActions("write").at(-1)?.text ?? text;
  /** @param {string} text */
  const setText = (text) => page.dispatchKeepingRun({ do: "write", text: text.toWellFormed() });
  const choices = { options: examples.map(([, example]) => example), option_labels: examples.map(([title]) => title) };
  // The button needs no handler: pressing it blurs the text area, which commits the text.
  return html`<div class="fs-settings">
    <${Setting} kind="select" label=${labels.example} placeholder=${labels.own} ...${choices} value=${value} onChange=${setText} />
    <label>${labels.text}
      <${DraftInput} tag="textarea" rows="10" value=${value} onCommit=${(/** @type {HTMLInputElement} */ textarea) => setText(textarea.value)} />
    </label>
    <${Button} tabindex="0">${labels.judge}<//>
    <${Markdown} source=${labels.private} class="fs-small-print" />
  </div>`;
}

/** @param {{label: string, max_bytes: number, too_large: string}} block @param {PageContext} context */
export function LessonFileInput({ label, max_bytes, too_large }, { page }) {
  /** @param {{target: HTMLInputElement}} event */
  async function openFile({ target }) {
    const [file] = target.files ?? [];
    target.value = ""; // so that the same file can be opened again
    if (file?.size > max_bytes) return page.showError(too_large);
    const content = await file?.text();
    // Escaped as JSON, a binary file would be six times its size; its start is enough for Python to reject it.
    if (file) page.dispatch({ do: "open", file: content.includes("\0") ? content.slice(0, 1) : content });
  }
  return html`<label class="fs-button">${label}<input type="file" class="fs-visually-hidden" onChange=${openFile} /></label>`;
}

/** @typedef {{parts: Labelled[], selected: string[], labels: Record<string, string>}} PresentationFormProps */
/** @typedef {{selected?: string[]}} PresentationFormState */

/** @extends {Component<PresentationFormProps, PresentationFormState>} */
export class PresentationForm extends Component {
  render() {
    const [{ parts, labels }, { page }] = [this.props, /** @type {PageContext} */ (this.context)];
    const { selected = this.props.selected } = this.state;
    const choices = { options: parts.map(([name]) => name), option_labels: parts.map(([, label]) => label) };
    const startPresenting = () => {
      page.focusBoard();
      page.dispatchKeepingRun({ do: "present", parts: selected });
    };
    return html`<div class="fs-settings">
      <${Setting} kind="multiselect" label=${labels.keep} ...${choices} value=${selected}
        onChange=${(/** @type {string[]} */ selected) => this.setState({ selected })} />
      <${Button} title=${labels.help} onClick=${startPresenting}>${labels.start}<//>
    </div>`;
  }
}
