/** Two images with a divider between them. It zooms and pans immediately, then requests the pixels from Python. */
import { clamp, createElement, isDeepEqual, setText } from "./dom.js";
import { Viewport } from "./viewport.js";

/**
 * @typedef {import("./viewport.js").Region} Region
 * @typedef {{window: Region, images: HTMLImageElement[]}} Crop
 * @typedef {object} Comparison
 * @property {XY} size
 * @property {string} version changes with the images
 * @property {{window: Region, images: string[]} | null} crop
 * @property {string[]} names one if only the original is shown
 * @property {Record<string, string>} labels
 */

const CHECKER_SIDE = 10;
const DEBOUNCE_MS = 120;
const PAN_STEP = 60;
/** @type {Record<string, XY>} */
const PAN_DIRECTIONS = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
/** @type {Record<string, string>} */
const ZOOM_KEYS = { "+": "zoom_in", "=": "zoom_in", "-": "zoom_out", 0: "fit", 1: "actual_size" };
/** @type {Record<string, (viewport: Viewport) => number | null>} */
const ZOOM_ACTIONS = {
  fit: () => null,
  actual_size: (viewport) => viewport.actualSizeScale,
  zoom_out: (viewport) => viewport.scale / 2,
  zoom_in: (viewport) => viewport.scale * 2,
};
/** @type {Record<string, string>} */
const ZOOM_SYMBOLS = { zoom_out: "−", zoom_in: "+" };

/** Return the pattern drawn behind transparent pixels. @param {CanvasRenderingContext2D} context */
function createCheckerboard(context) {
  const side = Math.round(CHECKER_SIDE * devicePixelRatio);
  const tile = new OffscreenCanvas(2 * side, 2 * side);
  const tileContext = /** @type {OffscreenCanvasRenderingContext2D} */ (tile.getContext("2d"));
  tileContext.fillStyle = "#8885";
  for (const corner of [0, side]) tileContext.fillRect(corner, corner, side, side);
  return /** @type {CanvasPattern} */ (context.createPattern(tile, "repeat"));
}

export default class ComparisonViewer {
  viewport = new Viewport();
  canvas = createElement("canvas", { tabindex: "0", role: "application" });
  names = [createElement("span", { class: "fs-side-label" }), createElement("span", { class: "fs-side-label" })];
  divider = createElement("div", { class: "fs-divider", role: "slider", tabindex: "0" });
  buttons = Object.keys(ZOOM_ACTIONS).map((action) => createElement("button", { type: "button", name: action }));
  zoomLevel = createElement("output");
  root = createElement(
    "div",
    { class: "fs-compare", "data-testid": "compare" },
    createElement("div", { class: "fs-zoom-controls" }, ...this.buttons, this.zoomLevel),
    createElement("div", { class: "fs-compare-images" }, this.canvas, ...this.names, this.divider),
  );
  observer = new ResizeObserver(() => this.handleViewportChange());
  /** @type {Map<number, number[]>} */
  pointers = new Map();
  /** @type {Crop | null} The full image, which fills the edges while a detail crop loads. */
  overviewCrop = null;
  /** @type {Crop | null} */
  detailCrop = null;
  /** @type {(region: Region) => void} */
  requestRegion = () => {};
  /** @type {Region | null} */
  requestedRegion = null;
  version = "";
  drawnVersion = "";
  cropCount = 0;
  split = 0.5;
  timer = 0;

  /** @param {HTMLElement} parent */
  constructor(parent) {
    parent.append(this.root);
    this.observer.observe(this.canvas);
    for (const button of this.buttons) button.addEventListener("click", () => this.applyZoom(button.name));
    this.addCanvasListeners();
    this.addDividerListeners();
  }

  /** @param {{data: Comparison, setStateValue(name: string, region: Region): void}} mount */
  async update({ data: { size, version, crop, names, labels }, setStateValue }) {
    this.requestRegion = (region) => setStateValue("window", region);
    this.viewport.imageSize = size;
    this.version = version;
    this.canvas.ariaLabel = labels.keys;
    this.divider.ariaLabel = labels.divider;
    this.root.classList.toggle("fs-original-only", names.length === 1);
    for (const [side, name] of names.entries()) setText(this.names[side], name);
    for (const button of this.buttons) {
      button.ariaLabel = labels[button.name];
      setText(button, ZOOM_SYMBOLS[button.name] ?? labels[button.name]);
    }
    this.handleViewportChange();
    if (!crop || (version === this.drawnVersion && isDeepEqual(crop.window, this.detailCrop?.window))) return;

    const cropNumber = ++this.cropCount;
    const images = crop.images.map((src) => createElement("img", { src }));
    await Promise.all(images.map((image) => image.decode()));
    if (cropNumber !== this.cropCount) return;
    const { left, top, right, bottom } = crop.window;
    this.detailCrop = { window: crop.window, images };
    if (isDeepEqual([right - left, bottom - top], size)) this.overviewCrop = this.detailCrop;
    else if (version !== this.drawnVersion) this.overviewCrop = null;
    this.drawnVersion = version;
    this.draw();
  }

  addCanvasListeners() {
    const { canvas, viewport, pointers } = this;
    canvas.addEventListener("pointerdown", (event) => {
      canvas.setPointerCapture(event.pointerId);
      pointers.set(event.pointerId, [event.offsetX, event.offsetY]);
    });
    canvas.addEventListener("lostpointercapture", (event) => pointers.delete(event.pointerId));
    canvas.addEventListener("pointermove", (event) => {
      const [from, to] = [pointers.get(event.pointerId), [event.offsetX, event.offsetY]];
      if (!from) return;
      const other = [...pointers.values()].find((position) => position !== from);
      /** @param {number[]} position */
      const getPinchDistance = (position) =>
        other ? Math.max(1, Math.hypot(position[0] - other[0], position[1] - other[1])) : 1;
      if (other) viewport.zoomTo((viewport.scale * getPinchDistance(to)) / getPinchDistance(from), other);
      else viewport.panBy([to[0] - from[0], to[1] - from[1]]);
      pointers.set(event.pointerId, to);
      this.handleViewportChange();
    });
    canvas.addEventListener("dblclick", ({ offsetX, offsetY }) => {
      viewport.zoomTo(Math.max(viewport.actualSizeScale, 2 * viewport.scale), [offsetX, offsetY]);
      this.handleViewportChange();
    });
    canvas.addEventListener("wheel", (event) => {
      const page = canvas.closest(".fs-panel, [data-testid=stMain]");
      if (!event.ctrlKey && !event.metaKey && page && page.scrollHeight > page.clientHeight) return;
      event.preventDefault();
      viewport.zoomTo(viewport.scale * Math.exp(clamp(-event.deltaY / 200, -0.3, 0.3)), [event.offsetX, event.offsetY]);
      this.handleViewportChange();
    });
    canvas.addEventListener("keydown", (event) => {
      if (event.ctrlKey || event.metaKey || event.altKey || !(event.key in ZOOM_KEYS || event.key in PAN_DIRECTIONS))
        return;
      event.preventDefault();
      if (event.key in ZOOM_KEYS) return this.applyZoom(ZOOM_KEYS[event.key]);
      viewport.panBy(PAN_DIRECTIONS[event.key].map((direction) => direction * PAN_STEP));
      this.handleViewportChange();
    });
  }

  addDividerListeners() {
    const { divider, canvas } = this;
    divider.addEventListener("pointerdown", (event) => divider.setPointerCapture(event.pointerId));
    divider.addEventListener("pointermove", (event) => {
      const { left, width } = canvas.getBoundingClientRect();
      if (divider.hasPointerCapture(event.pointerId)) this.setSplit((event.clientX - left) / width);
    });
    divider.addEventListener("keydown", (event) => {
      const [less, more] = [this.split - 0.05, this.split + 0.05];
      const to = { ArrowLeft: less, ArrowDown: less, ArrowRight: more, ArrowUp: more, Home: 0, End: 1 }[event.key];
      if (to === undefined) return;
      event.preventDefault();
      this.setSplit(to);
    });
  }

  /** @param {number} fraction */
  setSplit(fraction) {
    this.split = clamp(fraction, 0, 1);
    this.draw();
  }

  /** @param {string} action */
  applyZoom(action) {
    this.viewport.zoomTo(ZOOM_ACTIONS[action](this.viewport));
    this.handleViewportChange();
  }

  handleViewportChange() {
    const { viewport, canvas } = this;
    if (!canvas.clientWidth || !canvas.clientHeight || !this.version) return;
    viewport.screenSize = [canvas.clientWidth, canvas.clientHeight];
    viewport.panBy([0, 0]);
    this.draw();
    clearTimeout(this.timer);
    if (isDeepEqual(viewport.region, this.requestedRegion)) return;
    this.timer = window.setTimeout(() => {
      this.requestedRegion = viewport.region;
      this.requestRegion(this.requestedRegion);
    }, DEBOUNCE_MS);
  }

  draw() {
    const { canvas, viewport, split, root, detailCrop } = this;
    [canvas.width, canvas.height] = viewport.screenSize.map((length) => Math.round(length * devicePixelRatio));
    const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    const scale = viewport.scale * devicePixelRatio;
    const [x, y] = viewport.origin.map((position) => Math.round(position * devicePixelRatio));
    const edges = [0, Math.round(split * canvas.width), canvas.width];
    context.imageSmoothingQuality = "high";
    context.fillStyle = createCheckerboard(context);
    for (const side of [0, 1]) {
      for (const crop of new Set([this.overviewCrop, detailCrop])) {
        if (!crop) continue;
        const [{ left, top, right, bottom, step }, image] = [crop.window, crop.images[side] ?? crop.images[0]];
        const corner = /** @type {const} */ ([x + left * scale, y + top * scale]);
        const size = /** @type {const} */ ([(right - left) * scale, (bottom - top) * scale]);
        context.save();
        context.beginPath();
        context.rect(edges[side], 0, edges[side + 1] - edges[side], canvas.height);
        context.clip();
        context.clearRect(...corner, ...size);
        context.fillRect(...corner, ...size);
        context.imageSmoothingEnabled = step > 1 || scale < 1;
        context.drawImage(image, 0, 0, (right - left) / step, (bottom - top) / step, ...corner, ...size);
        context.restore();
      }
    }
    this.divider.style.left = `${100 * split}%`;
    this.divider.ariaValueNow = String(Math.round(100 * split));
    setText(this.zoomLevel, `${Math.round((100 * viewport.scale) / viewport.actualSizeScale)}%`);
    const isCurrent = this.version === this.drawnVersion;
    root.classList.toggle("fs-stale", !isCurrent);
    root.classList.toggle("fs-zoomed", viewport.scale > viewport.fitScale);
    const hasEveryPixel = detailCrop === this.overviewCrop && detailCrop?.window.step === 1;
    root.ariaBusy = String(!isCurrent || !(hasEveryPixel || isDeepEqual(detailCrop?.window, viewport.region)));
  }

  destroy() {
    clearTimeout(this.timer);
    this.observer.disconnect();
    this.root.remove();
  }
}
