/** A network's interactive diagram. A readout shows the current value of the hovered or selected unit or weight. */
import { DiagramRenderer } from "./diagram-drawing.js";
import { DiagramLayout } from "./diagram-layout.js";
import { createElement, isDeepEqual, setText } from "./dom.js";

/** @type {Record<string, number>} */
const KEY_OFFSETS = { ArrowDown: 1, ArrowUp: -1, PageDown: 1, PageUp: -1 };

export class DiagramChart {
  canvas = createElement("canvas");
  readout = createElement("div", { class: "fs-readout", "data-testid": "readout" });
  /** @type {Diagram | null} */
  diagram = null;
  /** @type {Palette} */
  palette = {};
  layout = new DiagramLayout([], 0, 0);
  /** @type {DiagramRenderer | null} */
  renderer = null;
  /** Indices of the layout's parts, or -1: the one under the mouse, and the one selected by a click or a key. */
  hoveredIndex = -1;
  selectedIndex = -1;
  /** @type {unknown[]} The inputs of the last draw, so that an identical one is skipped. */
  drawnState = [];

  /** @param {HTMLElement} container @param {() => void} onChange */
  constructor(container, onChange) {
    this.container = container;
    this.onChange = onChange;
    const { canvas } = this;
    container.append(canvas, this.readout);
    this.observer = new ResizeObserver(() => {
      this.updateLayout();
      onChange();
    });
    this.observer.observe(canvas);

    /** @param {MouseEvent} event @param {number} hitRadius */
    const findPartAt = ({ offsetX, offsetY }, hitRadius) => this.layout.findPartIndex([offsetX, offsetY], hitRadius);
    canvas.addEventListener(
      "pointermove",
      (event) => event.pointerType !== "touch" && this.setSelection(findPartAt(event, 6)),
    );
    canvas.addEventListener("pointerleave", () => this.setSelection(-1));
    canvas.addEventListener("click", (event) => {
      const index = this.hoveredIndex < 0 ? findPartAt(event, 12) : this.hoveredIndex;
      this.setSelection(this.hoveredIndex, index === this.selectedIndex ? -1 : index);
      container.focus({ preventScroll: true });
    });
    container.addEventListener("keydown", (event) => this.handleKey(event.key) && event.preventDefault());
    container.addEventListener("focus", onChange);
    container.addEventListener("blur", onChange);
  }

  get activePart() {
    return this.layout.parts[this.hoveredIndex < 0 ? this.selectedIndex : this.hoveredIndex];
  }

  /** @param {number} hoveredIndex */
  setSelection(hoveredIndex, selectedIndex = this.selectedIndex) {
    if (hoveredIndex === this.hoveredIndex && selectedIndex === this.selectedIndex) return;
    [this.hoveredIndex, this.selectedIndex] = [hoveredIndex, selectedIndex];
    this.onChange();
  }

  /** Return whether `key` was handled. Left and Right are left to playback. @param {string} key */
  handleKey(key) {
    const { parts } = this.layout;
    if (key === "Escape") this.setSelection(-1, -1);
    if (!(key in KEY_OFFSETS)) return false;
    let index = Math.max(this.selectedIndex, KEY_OFFSETS[key] < 0 ? 0 : -1);
    do index = (index + KEY_OFFSETS[key] + parts.length) % parts.length;
    while (key.startsWith("Page") && parts[index].from !== undefined);
    this.setSelection(-1, index);
    return true;
  }

  /** @param {Diagram | null} diagram @param {Palette} palette */
  configure(diagram, palette) {
    const hasShapeChanged = !isDeepEqual(diagram?.unit_names, this.diagram?.unit_names);
    if (diagram !== this.diagram || palette.paper !== this.palette.paper) this.renderer = null;
    [this.diagram, this.palette] = [diagram, palette];
    this.container.hidden = !diagram;
    this.container.ariaLabel = diagram?.text.keys ?? "";
    if (!hasShapeChanged) return;
    this.hoveredIndex = this.selectedIndex = -1;
    this.updateLayout();
  }

  updateLayout() {
    this.layout = new DiagramLayout(this.diagram?.unit_names ?? [], this.canvas.clientWidth, this.canvas.clientHeight);
    this.renderer = null;
  }

  /** @param {DiagramFrame | null} diagramFrame */
  getRenderer(diagramFrame) {
    if (!this.diagram || !diagramFrame) return null;
    if (this.renderer?.diagramFrame !== diagramFrame) {
      this.renderer = new DiagramRenderer(this.diagram, diagramFrame, this.layout, this.palette);
    }
    return this.renderer;
  }

  /**
   * Return the active unit's thumbnail as a layer of the main plot.
   * @param {DiagramFrame | null} diagramFrame @returns {Layer[] | undefined}
   */
  getEnlargedThumbnail(diagramFrame) {
    const { activePart, diagram } = this;
    if (!diagram || !activePart || activePart.from !== undefined || diagram.thumbnail_size[1] === 1) return;
    const source = this.getRenderer(diagramFrame)?.createThumbnail(activePart, 0.45).toDataURL();
    return source ? [{ kind: "raster", source, bounds: diagram.bounds }] : undefined;
  }

  /** @param {DiagramFrame | null} diagramFrame @param {XY | null} probePosition */
  draw(diagramFrame, probePosition) {
    const [{ canvas, activePart }, renderer] = [this, this.getRenderer(diagramFrame)];
    if (!renderer) return;
    this.readout.ariaLive = this.container.matches(":focus-visible") ? "polite" : "off";
    setText(this.readout, this.formatReadout(renderer));
    const state = [renderer, activePart, probePosition];
    if (state.every((value, i) => value === this.drawnState[i])) return;
    this.drawnState = state;
    canvas.width = canvas.clientWidth * devicePixelRatio;
    canvas.height = canvas.clientHeight * devicePixelRatio;
    const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    const { fontSize, fontFamily } = getComputedStyle(canvas);
    context.scale(devicePixelRatio, devicePixelRatio);
    context.font = `${fontSize} ${fontFamily}`;
    renderer.draw(context, activePart, probePosition);
  }

  /** @param {DiagramRenderer} renderer */
  formatReadout(renderer) {
    const [{ activePart }, { unit_names, text }] = [this, renderer.diagram];
    if (!activePart) return this.container.matches(":focus-visible") ? text.keys : text.hint;
    const { layer, unit, from } = activePart;
    const value = String(Number(renderer.getParameter(activePart).toPrecision(4))).replace("-", "−");
    /** @type {Record<string, string>} */
    const values = { name: unit_names[layer][unit], source: unit_names[layer - 1]?.[from ?? 0], value };
    const template = from === undefined ? text[layer ? "unit" : "input"] : text.weight;
    return template.replace(/\{(\w+)\}/g, (_, key) => values[key]);
  }

  destroy() {
    this.observer.disconnect();
  }
}
