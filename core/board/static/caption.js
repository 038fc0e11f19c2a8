/** The caption: one sentence and, unless the run is playing, the stop reason and the arithmetic. */
import { createElement, isDeepEqual, runAfterPaint } from "./dom.js";
import { splitEquation } from "./equation.js";

const MAX_SINGLE_ROW_LENGTH = 30; // characters; a longer equation has a row for each relation
const MAX_LEFT_COLUMN_LENGTH = 8; // a longer left side has a row of its own

export class Caption {
  sentence = createElement("p", { class: "fs-sentence", "data-testid": "sentence" });
  stopReason = createElement("strong");
  arithmetic = createElement("div", { class: "fs-arithmetic", "data-testid": "arithmetic" });
  root = createElement(
    "div",
    { class: "fs-caption", "data-testid": "caption", "aria-live": "polite", "aria-atomic": "true" },
    this.sentence,
    " ",
    createElement("div", { class: "fs-caption-details" }, this.stopReason, " ", this.arithmetic),
  );
  /** @type {[sentence: string, stopReason: string, arithmetic: Arithmetic]} */
  content = ["", "", []];
  /** @type {(term: string) => string | null} Returns HTML, or null to leave the term as plain text. */
  typesetTerm = () => null;
  /** @type {(element: HTMLElement) => void} Called after each change to the text of a paused board. */
  annotate = () => {};

  /** @param {Caption["content"]} content @param {boolean} isPlaying */
  show(content, isPlaying) {
    // During playback, a screen reader should announce only the step at which it stops.
    this.root.ariaBusy = String(isPlaying);
    if (isDeepEqual(content, this.content)) return;
    this.content = content;
    const [sentence, stopReason, arithmetic] = content;
    this.sentence.textContent = sentence;
    this.stopReason.textContent = stopReason;
    // Typesetting waits, so that the plot appears first.
    if (arithmetic.length) runAfterPaint(() => content === this.content && this.renderArithmetic());
    else this.renderArithmetic();
  }

  renderArithmetic() {
    const items = this.content[2].map((item) =>
      typeof item === "string" ? createElement("p", {}, item) : this.createEquation(item.text),
    );
    this.arithmetic.replaceChildren(...items.flatMap((item) => [item, " "]));
    if (this.root.ariaBusy !== "true") this.annotate(this.root);
  }

  /** @param {string} text */
  createEquation(text) {
    const sides = splitEquation(text);
    const hasLongLeftSide = sides[0].join(" ").length > MAX_LEFT_COLUMN_LENGTH;
    const isSingleRow = text.length <= MAX_SINGLE_ROW_LENGTH || sides.length === 1;
    const layout = isSingleRow ? "single-row" : hasLongLeftSide ? "indented" : "aligned";
    const createSide = (/** @type {string[]} */ terms) =>
      createElement("span", {}, ...terms.flatMap((term) => [this.createTerm(term), " "]));
    const rows = createElement("div", { "data-layout": layout, "aria-hidden": "true" }, ...sides.map(createSide));
    const plainText = createElement("span", { class: "fs-visually-hidden" }, `${text} `);
    return createElement("div", { class: "fs-equation", role: "math", "aria-label": text }, plainText, rows);
  }

  /** @param {string} term */
  createTerm(term) {
    const element = createElement("span", { class: "fs-equation-term" }, term);
    const html = this.typesetTerm(term);
    if (html) element.innerHTML = html;
    return element;
  }
}
