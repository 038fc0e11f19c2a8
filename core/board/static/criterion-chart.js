/** The criterion against the step. Its cursor is a plain element, so playback never redraws the chart. */
import { isDeepEqual, runAfterPaint, schedulePurge } from "./dom.js";
import { CONFIG, createBaseAxis, createBaseLayout } from "./theme.js";

const MARGIN = { l: 46, r: 12, t: 6 };
const BOTTOM_MARGIN_EM = 3.1; // the tick labels and the axis title, which are larger in presentation mode

export class CriterionChart {
  /** @type {[CriterionData, Palette] | null} */
  content = null;
  /** @type {XY} */
  range = [0, 1];

  /** @param {HTMLElement} container @param {HTMLElement} cursor */
  constructor(container, cursor) {
    this.container = container;
    this.cursor = cursor;
    this.observer = new ResizeObserver(() => this.draw());
    this.observer.observe(container);
  }

  /** @param {CriterionData} criterion @param {Palette} palette */
  setData(criterion, palette) {
    if (isDeepEqual(this.content, [criterion, palette])) return;
    this.content = [criterion, palette];
    const steps = criterion.series.flatMap(({ x }) => x);
    const [first, last] = [Math.min(...steps), Math.max(...steps)];
    const padding = Math.max(1, last - first) * 0.03;
    this.range = [first - padding, Math.max(first + 1, last) + padding];
    // The main plot is painted first.
    runAfterPaint(() => this.draw());
  }

  draw() {
    if (!this.content || !this.container.clientWidth || !this.container.clientHeight) return;
    const [{ series, step_title, log_scale, from_zero }, palette] = this.content;
    const traces = series.map(({ x, y, colour, dash }) => ({
      x,
      y,
      mode: x.length > 30 ? "lines" : "lines+markers",
      line: { color: palette[colour], width: 2, dash },
      marker: { size: 5 },
    }));
    const baseLayout = createBaseLayout(this.container, palette);
    const layout = {
      ...baseLayout,
      margin: { ...MARGIN, b: BOTTOM_MARGIN_EM * baseLayout.font.size, autoexpand: false },
      xaxis: {
        ...createBaseAxis(step_title, palette),
        range: [...this.range],
        zeroline: false,
        ...this.getIntegerTicks(),
      },
      yaxis: {
        ...createBaseAxis("", palette),
        ...(log_scale ? { type: "log", nticks: 5 } : from_zero && { rangemode: "tozero" }),
      },
    };
    Plotly.react(this.container, traces, layout, CONFIG);
  }

  getIntegerTicks() {
    return this.range[1] - this.range[0] < 7 ? { dtick: 1 } : {};
  }

  /** @param {number} step may lie between two steps */
  moveCursor(step) {
    const fraction = (step - this.range[0]) / (this.range[1] - this.range[0]);
    this.cursor.style.left = `calc(${MARGIN.l}px + (100% - ${MARGIN.l + MARGIN.r}px) * ${fraction})`;
  }

  destroy() {
    this.content = null;
    this.observer.disconnect();
    schedulePurge(this.container);
  }
}
