/** Touch input on the plot. A touch starts no gesture until it is known to be neither a page scroll nor a pinch. */
import { findPointIndex, startGesture } from "./tools.js";

const SLOP_PIXELS = 8; // a touch that moves less counts as stationary
const LONG_PRESS_MS = 250;
const HIT_RADIUS_PIXELS = 18;

/** @param {XY} a @param {XY} b */
const getDistance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

export class TouchHandler {
  /** @type {Pointer | null} The start of a single touch that may still become a tap. */
  pendingPointer = null;
  /** @type {Gesture | void} */
  gesture = undefined;
  /** @type {Pointer[] | null} The latest positions of a two-finger touch. */
  pinchPointers = null;
  timer = 0;

  /** @param {import("./board.js").Board} board */
  constructor(board) {
    this.board = board;
    const { stage } = board.view;
    stage.addEventListener("touchstart", (event) => this.handleStart(event), { passive: false });
    stage.addEventListener("touchmove", (event) => this.handleMove(event), { passive: false });
    stage.addEventListener("touchend", (event) => this.handleEnd(event));
    stage.addEventListener("touchcancel", () => this.reset());
  }

  /** @param {TouchEvent} event */
  toPointers({ targetTouches }) {
    return Array.from(targetTouches, (touch) => this.board.plot.toPointer(touch, HIT_RADIUS_PIXELS));
  }

  /** @param {TouchEvent} event */
  handleStart(event) {
    const [{ board }, pointers] = [this, this.toPointers(event)];
    this.reset();
    if (pointers.length > 1) {
      this.pinchPointers = pointers;
      if (event.cancelable) event.preventDefault();
    }
    if (event.touches.length > 1 || !board.scene || board.closesMenu) return;
    this.pendingPointer = pointers[0];
    // While drawing, a swipe scrolls the page, so dragging a point takes a long press.
    if (board.tool !== "draw" || findPointIndex(board, this.pendingPointer) >= 0) {
      this.timer = window.setTimeout(() => this.beginGesture(), LONG_PRESS_MS);
    }
  }

  beginGesture() {
    if (!this.pendingPointer) return;
    this.board.view.moveCrosshair(this.pendingPointer, this.board.plot.axes.has_dates);
    this.gesture = startGesture(this.board, this.pendingPointer);
    this.board.isGestureActive = Boolean(this.gesture);
    this.board.view.stage.classList.add("fs-dragging");
    this.pendingPointer = null;
  }

  /** @param {TouchEvent} event */
  handleMove(event) {
    const pointers = this.toPointers(event);
    if (this.pinchPointers && pointers.length > 1) this.zoom(this.pinchPointers, pointers);
    else if (this.pendingPointer) {
      const isDrag = this.startsDrag(this.pendingPointer);
      const hasMoved = getDistance(pointers[0].pixel, this.pendingPointer.pixel) > SLOP_PIXELS;
      if (hasMoved) isDrag ? this.beginGesture() : this.reset();
      if (!isDrag) return;
    } else if (!this.gesture) return;
    if (event.cancelable) event.preventDefault();
    this.board.view.moveCrosshair(pointers[0], this.board.plot.axes.has_dates);
    this.gesture?.move(pointers[0]);
  }

  /**
   * Return whether a swipe that starts at `from` operates the tool instead of scrolling the page.
   * @param {Pointer} from
   */
  startsDrag(from) {
    const { tool, visibleHandles, plot, setup } = this.board;
    /** @param {XY} handle */
    const isHit = (handle) => getDistance(plot.toPixel(handle), from.pixel) <= from.hitRadius + SLOP_PIXELS;
    if (visibleHandles.some(isHit)) return true;
    return (tool !== setup.tools[0] && tool !== "predict") || (tool === "pan" && this.board.userSelectedTool === tool);
  }

  /**
   * Pan and zoom so that the data point midway between the touches stays there.
   * @param {Pointer[]} previous @param {Pointer[]} pointers
   */
  zoom([a, b], pointers) {
    const { plot } = this.board;
    const [from, to] = [[a, b], pointers].map(([{ pixel: first }, { pixel: second }]) => {
      return plot.toData([(first[0] + second[0]) / 2, (first[1] + second[1]) / 2]);
    });
    const [[x0, x1, y0, y1], dx, dy] = [plot.viewport, from[0] - to[0], from[1] - to[1]];
    plot.setViewport([x0 + dx, x1 + dx, y0 + dy, y1 + dy]);
    const [previousSpan, span] = [getDistance(a.pixel, b.pixel), getDistance(pointers[0].pixel, pointers[1].pixel)];
    plot.zoom(Math.max(1, previousSpan) / Math.max(1, span), from);
    this.pinchPointers = pointers;
  }

  /** @param {TouchEvent} event */
  handleEnd(event) {
    if (event.cancelable) this.beginGesture(); // false for a touch that only stops the page's scrolling
    this.reset();
  }

  reset() {
    clearTimeout(this.timer);
    this.gesture?.release?.();
    Object.assign(this, { pendingPointer: null, gesture: undefined, pinchPointers: null });
    this.board.isGestureActive = false;
    this.board.view.stage.classList.remove("fs-dragging");
  }
}
