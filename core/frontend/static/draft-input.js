/** An input whose text is committed on Enter or on blur. No reply overwrites what is being typed. */
import { Component, createRef, h } from "./preact.js";

/**
 * @typedef {{tag?: string, value: string, onCommit(input: HTMLInputElement): void, [attribute: string]: any}} DraftInputProps
 */

/**
 * `onCommit` is given the element, and only when its value has changed.
 * @extends {Component<DraftInputProps>}
 */
export class DraftInput extends Component {
  input = createRef();
  /** The element's value when it was last set or committed. */
  cleanValue = "";

  /** @param {string} value */
  setValue(value) {
    this.input.current.value = value;
    this.cleanValue = this.input.current.value; // as the element has normalised it
  }

  componentDidMount() {
    this.setValue(this.props.value);
  }

  /** @param {{value: string}} previous */
  componentDidUpdate(previous) {
    const [input, { value }] = [this.input.current, this.props];
    if (input.value !== value && (value !== previous.value || !input.matches(":focus"))) this.setValue(value);
  }

  componentWillUnmount() {
    const input = this.takeChange();
    if (input) queueMicrotask(() => this.props.onCommit(input)); // after the render that is under way
  }

  /** Return the element if its value has changed, once. */
  takeChange() {
    const input = this.input.current;
    if (!input || input.value === this.cleanValue) return null;
    this.cleanValue = input.value;
    return input;
  }

  commit = () => {
    const input = this.takeChange();
    if (input) this.props.onCommit(input);
  };

  /** If the text is rejected, the update puts `value` back. */
  handleBlur = () => {
    this.commit();
    this.forceUpdate();
  };

  render() {
    const { tag = "input", value: _value, onCommit: _onCommit, ...attributes } = this.props;
    // A date input reports "change" at every digit of its year.
    const onChange = attributes.type?.startsWith("date") ? undefined : this.commit;
    const onKeyDown = (/** @type {KeyboardEvent} */ { key }) => tag === "input" && key === "Enter" && this.commit();
    // Without autocomplete="off", a browser writes the text into its profile in order to restore the tab.
    return h(tag, {
      ...attributes,
      ref: this.input,
      autocomplete: "off",
      onChange,
      onKeyDown,
      onBlur: this.handleBlur,
    });
  }
}
