/** The palette editor. Selecting a colour opens a row in which it can be locked or changed. */
import { clamp, createElement, isDeepEqual, setText } from "./dom.js";

/** @typedef {{image_id: string, shares: [string, string][], locks: string[], is_learnt: boolean, labels: Record<string, string>}} State */

const HEX_CODE_PATTERN = "#?([0-9a-fA-F]{3,4}|[0-9a-fA-F]{6}|[0-9a-fA-F]{8})";

/** @param {string} code @param {string} label */
const createSwatch = (code, label) =>
  createElement("button", {
    type: "button",
    value: code,
    title: label,
    "aria-label": label,
    style: `--colour: ${code}`,
  });

export default class Swatches {
  lockList = createElement("div", { class: "fs-locks" });
  grid = createElement("div", { class: "fs-swatch-grid", role: "group" });
  hint = createElement("p");
  colourPicker = createElement("input", { type: "color" });
  codeInput = createElement("input", { type: "text", pattern: HEX_CODE_PATTERN, required: "", spellcheck: "false" });
  lockButton = createElement("button", { type: "button" });
  editor = createElement("div", { class: "fs-colour-editor" }, this.colourPicker, this.codeInput, this.lockButton);
  root = createElement(
    "div",
    { class: "fs-palette-editor", "data-testid": "swatches" },
    this.hint,
    this.editor,
    this.grid,
    this.lockList,
  );
  /** @type {State} */
  state = { image_id: "", shares: [], locks: [], is_learnt: true, labels: {} };
  /** @type {(action: string, codes: string[]) => void} */
  sendAction = () => {};
  selectedCode = "";

  /** @param {HTMLElement} parent */
  constructor(parent) {
    parent.append(this.root);
    this.lockButton.addEventListener("click", () => this.toggleLock(this.selectedCode));
    this.colourPicker.addEventListener("change", () =>
      this.replaceColour(this.colourPicker.value + this.selectedCode.slice(7)),
    );
    this.codeInput.addEventListener(
      "change",
      () => this.codeInput.reportValidity() && this.replaceColour(this.codeInput.value),
    );
    this.grid.addEventListener("keydown", (event) => this.handleArrowKey(event));
  }

  /** @param {Mount<Omit<State, "shares"> & {shares: State["shares"] | null}>} mount */
  update({ data, setTriggerValue }) {
    this.sendAction = setTriggerValue;
    const previous = this.state;
    if (data.image_id !== previous.image_id || data.shares?.length === 0) this.selectedCode = "";
    // The previous colours stay while the next result is pending.
    const shares = data.shares ?? (data.image_id === previous.image_id ? previous.shares : []);
    this.state = { ...data, shares };
    if (!isDeepEqual(this.state, previous)) this.render();
  }

  render() {
    const { shares, locks, labels, is_learnt } = this.state;
    const getUnlockLabel = (/** @type {string} */ code) => `${labels.unlock} ${code}`;
    this.grid.replaceChildren(...shares.map(([code, share]) => createSwatch(code, `${code}, ${share}`)));
    this.lockList.replaceChildren(...locks.map((code) => createSwatch(code, getUnlockLabel(code))));
    for (const button of this.grid.querySelectorAll("button")) {
      button.classList.toggle("fs-locked", is_learnt && locks.includes(button.value));
      button.addEventListener("click", () => this.selectColour(button.value));
    }
    for (const button of this.lockList.querySelectorAll("button")) {
      button.append(`${button.value} ×`);
      button.addEventListener("click", () => this.toggleLock(button.value));
    }
    setText(this.hint, labels.hint);
    [this.grid.ariaLabel, this.colourPicker.ariaLabel, this.codeInput.ariaLabel] = [
      labels.title,
      labels.pick,
      labels.code,
    ];
    this.lockButton.hidden = !is_learnt;
    this.selectColour(this.selectedCode);
  }

  /** @param {string} code */
  selectColour(code) {
    const { shares, locks, labels } = this.state;
    if (code && code !== this.selectedCode) [this.colourPicker.value, this.codeInput.value] = [code.slice(0, 7), code];
    this.selectedCode = code;
    [this.editor.hidden, this.hint.hidden] = [!code, Boolean(code) || !shares.length];
    setText(this.lockButton, locks.includes(code) ? labels.unlock : labels.lock);
    // Roving tabindex: the grid is one tab stop, and the arrow keys move within it.
    const buttons = [...this.grid.querySelectorAll("button")];
    const tabStop = buttons.find((button) => button.value === code) ?? buttons[0];
    for (const button of buttons) {
      button.ariaPressed = String(button.value === code);
      button.tabIndex = button === tabStop ? 0 : -1;
    }
  }

  /** @param {KeyboardEvent} event */
  handleArrowKey(event) {
    const columnCount = getComputedStyle(this.grid).gridTemplateColumns.split(" ").length;
    const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columnCount, ArrowDown: columnCount }[event.key];
    if (!step) return;
    event.preventDefault();
    const buttons = [...this.grid.querySelectorAll("button")];
    const next =
      buttons[clamp(buttons.indexOf(/** @type {HTMLButtonElement} */ (event.target)) + step, 0, buttons.length - 1)];
    next.focus();
    this.selectColour(next.value);
  }

  /** Send an explicit action, so that a duplicate message is harmless. @param {string} code */
  toggleLock(code) {
    this.sendAction(this.state.locks.includes(code) ? "unlock" : "edit", [code, code]);
  }

  /** @param {string} text */
  replaceColour(text) {
    const digits = text.replace("#", "").toLowerCase();
    const code = `#${digits.length < 6 ? digits.replace(/./g, "$&$&") : digits}`.replace(/(?<=^.{7})ff$/, "");
    this.sendAction("edit", [this.selectedCode, code]);
    this.selectColour(code);
  }

  destroy() {
    this.root.remove();
  }
}
