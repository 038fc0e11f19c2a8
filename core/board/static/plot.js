/** One Plotly chart of layers. It stores its own viewport, so that a redraw keeps the zoom. */
import { DATE_TICKS, formatDate } from "./dates.js";
import { isDeepEqual, schedulePurge } from "./dom.js";
import { toPlotlyParts } from "./shapes.js";
import { CONFIG, createBaseAxis, createBaseLayout } from "./theme.js";

const AXIS_MARGIN = { l: 54, r: 10, t: 8, b: 42 };
const NO_MARGIN = { l: 0, r: 0, t: 0, b: 0 };

export class Plot {
  /** @type {Axes} */
  axes = {
    default_bounds: [0, 1, 0, 1],
    axis_names: ["", ""],
    has_dates: false,
    equal_aspect: false,
    is_frameless: false,
  };
  /** @type {Box | null} The viewport that the user zoomed or panned to. */
  userViewport = null;
  /** @type {Box | null} The default bounds, extended to include every point. */
  dataBounds = null;
  /** @type {Box | null} `dataBounds` at the last reset or resize; it stays fixed during edits. */
  fittedBounds = null;
  /** @type {Palette} */
  palette = {};
  /** @type {XY} */
  size = [0, 0];
  baseLayout = {};
  isListening = false;

  /**
   * @param {HTMLElement} container
   * @param {(isUserChange: boolean) => void} onViewportChange called when the chart needs drawing again
   */
  constructor(container, onViewportChange) {
    this.container = container;
    this.onViewportChange = onViewportChange;
    this.observer = new ResizeObserver(() => {
      if (!isDeepEqual(this.size, [container.clientWidth, container.clientHeight]) && container.clientWidth) {
        this.measureSize();
        this.fittedBounds = this.dataBounds;
        onViewportChange(false);
      }
    });
    this.observer.observe(container);
  }

  /** @param {Axes} axes @param {Palette} palette */
  configure(axes, palette) {
    const isStale = palette.paper !== this.palette.paper || !this.size[0];
    this.axes = axes;
    this.palette = palette;
    if (isStale) this.measureSize();
  }

  measureSize() {
    // A temporarily hidden chart keeps its size, since the observer may not fire when it is shown again.
    if (this.container.clientWidth) this.size = [this.container.clientWidth, this.container.clientHeight];
    this.baseLayout = createBaseLayout(this.container, this.palette);
  }

  get margin() {
    return this.axes.is_frameless ? NO_MARGIN : AXIS_MARGIN;
  }

  /** The size in pixels of the area inside the axes. @returns {XY} */
  get innerSize() {
    const { l, r, t, b } = this.margin;
    return [Math.max(10, this.size[0] - l - r), Math.max(10, this.size[1] - t - b)];
  }

  /** @returns {Box} */
  get viewport() {
    const [x0, x1, y0, y1] = this.userViewport ?? this.fittedBounds ?? this.axes.default_bounds;
    if (!this.axes.equal_aspect) return [x0, x1, y0, y1];
    const [width, height] = this.innerSize;
    const halfUnitsPerPixel = Math.max((x1 - x0) / width, (y1 - y0) / height) / 2;
    const [x, y] = [(x0 + x1) / 2, (y0 + y1) / 2];
    return [
      x - halfUnitsPerPixel * width,
      x + halfUnitsPerPixel * width,
      y - halfUnitsPerPixel * height,
      y + halfUnitsPerPixel * height,
    ];
  }

  /** @returns {XY} */
  getUnitsPerPixel() {
    const [[x0, x1, y0, y1], [width, height]] = [this.viewport, this.innerSize];
    return [(x1 - x0) / width, (y1 - y0) / height];
  }

  /** @param {XY} pixel from the chart's top left corner @returns {XY} */
  toData([left, top]) {
    const [[x0, , , y1], [xPerPixel, yPerPixel]] = [this.viewport, this.getUnitsPerPixel()];
    return [x0 + (left - this.margin.l) * xPerPixel, y1 - (top - this.margin.t) * yPerPixel];
  }

  /** @param {{clientX: number, clientY: number}} event @param {number} hitRadius in pixels @returns {Pointer} */
  toPointer({ clientX, clientY }, hitRadius = 9) {
    const { left, top } = this.container.getBoundingClientRect();
    const pixel = /** @type {XY} */ ([clientX - left, clientY - top]);
    return { pixel, position: this.toData(pixel), hitRadius };
  }

  /** @param {XY} position @returns {XY} */
  toPixel([x, y]) {
    const [[x0, , , y1], [xPerPixel, yPerPixel]] = [this.viewport, this.getUnitsPerPixel()];
    return [this.margin.l + (x - x0) / xPerPixel, this.margin.t + (y1 - y) / yPerPixel];
  }

  /** @param {XY} position */
  contains([x, y]) {
    const [x0, x1, y0, y1] = this.viewport;
    return x0 <= x && x <= x1 && y0 <= y && y <= y1;
  }

  /** @param {Box} box */
  showsBounds([x0, x1, y0, y1]) {
    return !this.userViewport && this.contains([x0, y0]) && this.contains([x1, y1]);
  }

  /** @param {Box | null} viewport null shows every point */
  setViewport(viewport) {
    [this.userViewport, this.fittedBounds] = [viewport, this.dataBounds];
    this.onViewportChange(true);
  }

  /** @param {number} factor below 1 zooms in @param {XY} [centre] */
  zoom(factor, centre) {
    const [x0, x1, y0, y1] = this.viewport;
    const [x, y] = centre ?? [(x0 + x1) / 2, (y0 + y1) / 2];
    const scale = ((x1 - x0) * factor) / (this.axes.default_bounds[1] - this.axes.default_bounds[0]);
    if (scale < 1e-3 || scale > 1e2) return;
    this.setViewport([x + (x0 - x) * factor, x + (x1 - x) * factor, y + (y0 - y) * factor, y + (y1 - y) * factor]);
  }

  /** @param {string} name */
  resolveColour(name) {
    return this.palette[name] ?? name;
  }

  /** @param {number} x */
  toAxisX(x) {
    return this.axes.has_dates ? formatDate(x) : x;
  }

  /** Inside a path, a space would end the coordinate. @param {number} x */
  toPathX(x) {
    return this.axes.has_dates ? formatDate(x).replace(" ", "_") : x;
  }

  /** @param {Layer[]} layers @param {object[]} [traces] Plotly skips the objects that it was given last time */
  draw(layers, traces = []) {
    const { traces: dotTraces, ...parts } = toPlotlyParts(layers, this);
    const [[x0, x1, y0, y1], { axis_names, has_dates, is_frameless }] = [this.viewport, this.axes];
    const layout = {
      ...this.baseLayout,
      ...parts,
      width: Math.max(20, this.size[0]),
      height: Math.max(20, this.size[1]),
      margin: { ...this.margin, autoexpand: false },
      xaxis: {
        ...createBaseAxis(axis_names[0], this.palette),
        type: has_dates ? "date" : "linear",
        range: [this.toAxisX(x0), this.toAxisX(x1)],
        ...(has_dates && { tickformatstops: DATE_TICKS, nticks: Math.round(this.innerSize[0] / 90) }),
        visible: !is_frameless,
      },
      yaxis: {
        ...createBaseAxis(axis_names[1], this.palette),
        type: "linear",
        range: [y0, y1],
        visible: !is_frameless,
      },
    };
    Plotly.react(this.container, [...traces, ...dotTraces], layout, CONFIG);
    // Plotly leaves behind the shapes of its "between" layer when their number falls.
    for (const shape of this.container.querySelectorAll(".shapelayer [data-index]")) {
      if (Number(shape.getAttribute("data-index")) >= parts.shapes.length) shape.remove();
    }
    if (!this.isListening) this.listenToRelayout();
  }

  /** Adopt a range that was set through Plotly itself. */
  listenToRelayout() {
    this.isListening = true;
    const chart = /** @type {any} */ (this.container);
    chart.on("plotly_relayout", () => {
      const { xaxis, yaxis } = chart.layout;
      if (!this.axes.has_dates) this.setViewport([xaxis.range[0], xaxis.range[1], yaxis.range[0], yaxis.range[1]]);
    });
  }

  destroy() {
    this.observer.disconnect();
    schedulePurge(this.container);
  }
}
