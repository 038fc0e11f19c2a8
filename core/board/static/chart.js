/** A static chart in a panel: either layers on fixed axes, or ordinary Plotly traces. */
import { createElement } from "./dom.js";
import { Plot } from "./plot.js";
import { createPointTrace } from "./shapes.js";
import { applyPalette, CONFIG, createBaseAxis, createBaseLayout, escapeHtml } from "./theme.js";

/**
 * @typedef {object} Figure
 * @property {Palettes} palettes
 * @property {string} description
 * @property {number} height
 * @property {Axes} [axes]
 * @property {Layer[]} layers
 * @property {{xy: XY[], groups: number[] | null, symbols: string[]} | null} points
 * @property {object[]} traces
 * @property {[string, string]} axis_names
 * @property {Record<string, object>} layout
 */

/**
 * Return `value` with colour names resolved and other strings escaped.
 * @param {any} value @param {Palette} palette @returns {any}
 */
function resolveStrings(value, palette, key = "") {
  if (Array.isArray(value)) return value.map((item) => resolveStrings(item, palette, key));
  if (typeof value === "string") return key.endsWith("color") ? (palette[value] ?? value) : escapeHtml(value);
  if (!value || typeof value !== "object") return value;
  return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, resolveStrings(item, palette, name)]));
}

export default class Chart {
  container = createElement("div", { class: "fs-chart" });
  root = createElement("div", { class: "fs-figure", role: "img", "data-testid": "chart" }, this.container);
  plot = new Plot(this.container, () => this.draw());
  /** @type {Figure | null} */
  figure = null;

  /** @param {HTMLElement} parent */
  constructor(parent) {
    parent.append(this.root);
  }

  /** @param {{data: Figure}} content */
  update({ data }) {
    this.figure = data;
    this.root.style.height = `${data.height}px`;
    this.root.ariaLabel = data.description;
    this.draw();
  }

  draw() {
    if (!this.figure) return;
    const { axes, layers, points, traces, axis_names, palettes } = this.figure;
    const palette = applyPalette(this.root, palettes);
    if (axes) {
      this.plot.configure(axes, palette);
      if (!points) return this.plot.draw(layers);
      const groups = points.groups ?? points.xy.map(() => -1);
      return this.plot.draw(layers, [createPointTrace(points.xy, groups, points.symbols, this.plot)]);
    }
    const { xaxis, yaxis, ...otherLayout } = resolveStrings(this.figure.layout, palette);
    const layout = {
      ...createBaseLayout(this.container, palette),
      margin: { l: 54, r: 10, t: 8, b: 42 },
      hovermode: "closest",
      showlegend: traces.length > 1,
      legend: { orientation: "h", y: 1, yanchor: "bottom" },
      xaxis: { ...createBaseAxis(axis_names[0], palette), automargin: true, ...xaxis },
      yaxis: { ...createBaseAxis(axis_names[1], palette), automargin: true, ...yaxis },
      ...otherLayout,
    };
    Plotly.react(this.container, resolveStrings(traces, palette), layout, CONFIG);
  }

  destroy() {
    this.plot.destroy();
    this.root.remove();
  }
}
