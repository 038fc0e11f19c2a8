/** Keyboard input. Space and the arrows control playback; while the plot has focus, the arrows move a crosshair. */
import { clamp } from "./dom.js";
import { startGesture } from "./tools.js";

/** @typedef {import("./board.js").Board} Board */

/** @type {Record<string, XY>} */
const ARROW_DIRECTIONS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const TEXT_INPUT_SELECTOR = "input:not([type=range], [type=checkbox], [role=combobox]), textarea, [contenteditable]";
const KEY_HANDLING_SELECTOR = "input, textarea, select, canvas, [contenteditable], [role=dialog], [role=listbox]";

/** @param {Board} board @param {HTMLElement | Document} scope @param {AbortSignal} signal */
export function listenToKeyboard(board, scope, signal) {
  const crosshair = new Crosshair(board);
  const { root, stage } = board.view;
  stage.addEventListener("keydown", (event) => crosshair.handleKey(event) && event.preventDefault());
  stage.addEventListener("focus", () => stage.matches(":focus-visible") && crosshair.show());
  stage.addEventListener("blur", () => crosshair.hide());
  /** @type {HTMLElement} */ (scope).addEventListener(
    "keydown",
    (event) => {
      const target = /** @type {HTMLElement} */ (event.target);
      // Undo also reverts a setting, so it works everywhere except in a text input, which has its own undo.
      const isForBoard =
        event.ctrlKey || event.metaKey
          ? !target.closest(TEXT_INPUT_SELECTOR)
          : (root.contains(target) || target.contains(root)) && !target.closest(KEY_HANDLING_SELECTOR);
      if (!isForBoard || event.defaultPrevented || !board.scene) return;
      if (handleShortcut(board, event)) event.preventDefault();
    },
    { signal },
  );
}

/** @param {Board} board @param {KeyboardEvent} event */
function handleShortcut(board, { key, ctrlKey, metaKey, shiftKey, altKey, target }) {
  /** @type {Record<string, string>} */
  const actionByKey =
    ctrlKey || metaKey
      ? { z: shiftKey ? "redo" : "undo", y: "redo" }
      : { " ": "play", arrowleft: "back", arrowright: "forward", home: "first", end: "last" };
  const action =
    /^[1-9]$/.test(key) && !ctrlKey && !metaKey ? `class${Number(key) - 1}` : actionByKey[key.toLowerCase()];
  if (!action || altKey || (key === " " && target instanceof HTMLButtonElement)) return false;
  board.performAction(action);
  return true;
}

class Crosshair {
  /** @type {XY | null} */
  pixel = null;
  /** @type {Gesture | void} */
  gesture = undefined;
  targetIndex = -1;

  /** @param {Board} board */
  constructor(board) {
    this.board = board;
  }

  /** @returns {Pointer} */
  get pointer() {
    const { plot } = this.board;
    const [{ l, t }, [width, height]] = [plot.margin, plot.innerSize];
    const [left, top] = this.pixel ?? [l + width / 2, t + height / 2];
    const pixel = /** @type {XY} */ ([clamp(left, l + 1, l + width - 1), clamp(top, t + 1, t + height - 1)]);
    return { pixel, position: plot.toData(pixel), hitRadius: 7 };
  }

  show() {
    this.moveTo(this.pointer.pixel);
    const { tool, setup } = this.board;
    // The help is about editing points, and must not replace a quiz question.
    if (tool !== "predict" && setup.tools.includes("draw")) this.board.showNote(setup.text.keyboard_help);
  }

  hide() {
    this.endGesture();
    if (this.board.note.text === this.board.setup.text.keyboard_help) this.board.showNote("");
  }

  /** @param {XY} pixel */
  moveTo(pixel) {
    this.pixel = pixel;
    const { pointer } = this;
    this.pixel = pointer.pixel;
    this.board.view.moveCrosshair(pointer, this.board.plot.axes.has_dates);
    this.gesture?.move(pointer);
  }

  endGesture() {
    this.gesture?.release?.();
    this.gesture = undefined;
    this.board.isGestureActive = false;
    this.board.view.stage.classList.remove("fs-dragging");
  }

  toggleGesture() {
    if (this.gesture) return this.endGesture();
    this.gesture = startGesture(this.board, this.pointer);
    this.board.isGestureActive = true;
    this.board.view.stage.classList.add("fs-dragging");
    if (!this.gesture?.isDraggable) this.endGesture();
  }

  /** Move to the next handle or point. @param {number} direction 1 or -1 */
  moveToNextTarget(direction) {
    const { plot, points, visibleHandles } = this.board;
    const targets = [...visibleHandles, ...points.positions].filter((position) => plot.contains(position));
    if (!targets.length || this.gesture) return;
    this.targetIndex = (this.targetIndex + direction + targets.length) % targets.length;
    this.moveTo(plot.toPixel(targets[this.targetIndex]));
  }

  /** Return whether the key was handled. @param {KeyboardEvent} event */
  handleKey({ key, shiftKey, ctrlKey, metaKey, altKey }) {
    if (ctrlKey || metaKey || altKey) return false;
    if (key in ARROW_DIRECTIONS) {
      const [[left, top], stride] = [this.pointer.pixel, shiftKey ? 2 : 12];
      this.moveTo([left + ARROW_DIRECTIONS[key][0] * stride, top + ARROW_DIRECTIONS[key][1] * stride]);
    } else if (key === "Enter") this.toggleGesture();
    else if (key === "Delete" || key === "Backspace") this.gesture || startGesture(this.board, this.pointer, "erase");
    else if (key.toLowerCase() === "n") this.moveToNextTarget(shiftKey ? -1 : 1);
    else if (key === "Escape") this.board.view.root.focus();
    else return false;
    return true;
  }
}
