/** Rasterises an export's figure (core/exports/figure.py) with the board's charts, off screen. */
import { CriterionChart } from "./criterion-chart.js";
import { DiagramRenderer } from "./diagram-drawing.js";
import { DiagramLayout } from "./diagram-layout.js";
import { createElement, isDeepEqual } from "./dom.js";
import { interpolateLayers } from "./interpolation.js";
import { Plot } from "./plot.js";
import { createPointTrace } from "./shapes.js";

/**
 * Each `timeline` entry is one image: `progress` (0–1) of the transition into `frames[frame]`, with the
 * criterion's cursor at `step`.
 * @typedef {Pick<Scene, "axes" | "background" | "side_chart" | "criterion"> & Pick<Setup, "symbols" | "classes"> & {
 *   html: string, points: PointList, frames: Frame[], scale: number,
 *   timeline: {frame: number, progress: number, step: number}[]
 * }} ExportFigure
 */

const INVALID_XML_CHARACTERS = /[^\t\n\r -\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/gu;

/** Yield a canvas context for each entry of `figure.timeline`. @param {ExportFigure} figure @param {Palette} palette */
export async function* renderExportFrames(figure, palette) {
  const { points, frames, side_chart, criterion, symbols, classes } = figure;
  const container = createElement("div", { style: "position: fixed; right: 200vw", inert: "" });
  document.body.append(container);
  const root = container.attachShadow({ mode: "closed" });
  root.innerHTML = figure.html; // the template has escaped its text
  const getPart = (/** @type {string} */ name) => /** @type {HTMLElement} */ (root.querySelector(`.${name}`));
  for (const [name, colour] of Object.entries(palette)) getPart("page").style.setProperty(`--${name}`, colour);
  const plot = new Plot(getPart("main"), () => {});
  const sidePlot = side_chart && !side_chart.diagram ? new Plot(getPart("side"), () => {}) : null;
  const criterionChart = criterion && new CriterionChart(getPart("curve"), getPart("cursor"));
  try {
    plot.configure(figure.axes, palette);
    if (side_chart) sidePlot?.configure(side_chart.axes, palette);
    if (criterion) criterionChart?.setData(criterion, palette);
    criterionChart?.draw();
    const traceOptions = { counts: points.counts, isTest: points.is_test };
    const xy = points.x.map((x, i) => /** @type {XY} */ ([x, points.y[i]]));
    let [trace, traceGroups] = [{}, [NaN]];
    for (const { frame, progress, step } of figure.timeline) {
      const [previous, current] = [frames[frame - 1] ?? frames[frame], frames[frame]];
      const groups = points.label.map((label, i) => current.groups?.[i] ?? (classes.length ? label : -1));
      if (!isDeepEqual(groups, traceGroups)) {
        [trace, traceGroups] = [createPointTrace(xy, groups, symbols, plot, traceOptions), groups];
      }
      plot.draw([...figure.background, ...interpolateLayers(previous.layers, current.layers, progress)], [trace]);
      if (side_chart)
        sidePlot?.draw([
          ...side_chart.background,
          ...interpolateLayers(previous.side_layers, current.side_layers, progress),
        ]);
      if (side_chart?.diagram && current.diagram) {
        drawDiagram(getPart("side"), side_chart.diagram, current.diagram, palette);
      }
      criterionChart?.moveCursor(step);
      for (const text of /** @type {NodeListOf<HTMLElement>} */ (root.querySelectorAll("[data-frame]"))) {
        text.style.visibility = text.dataset.frame === String(frame) ? "" : "hidden";
      }
      yield await rasteriseElement(getPart("page"), figure.scale);
    }
  } finally {
    for (const chart of [plot, sidePlot, criterionChart]) chart?.destroy();
    container.remove();
  }
}

/** @param {number} width @param {number} height */
function createContext(width, height) {
  const canvas = Object.assign(createElement("canvas"), { width, height });
  return /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d", { willReadFrequently: true }));
}

/**
 * Draw the diagram as a background image, since a serialised canvas is blank.
 * @param {HTMLElement} container @param {Diagram} diagram @param {DiagramFrame} diagramFrame @param {Palette} palette
 */
function drawDiagram(container, diagram, diagramFrame, palette) {
  const { clientWidth: width, clientHeight: height } = container;
  const context = createContext(width, height);
  context.font = "11px system-ui, sans-serif";
  const layout = new DiagramLayout(diagram.unit_names, width, height);
  new DiagramRenderer(diagram, diagramFrame, layout, palette).draw(context, undefined, null);
  container.style.background = `url(${context.canvas.toDataURL()}) no-repeat`;
}

/** @param {HTMLElement} source @param {number} scale image pixels per CSS pixel */
async function rasteriseElement(source, scale) {
  const { offsetWidth: width, offsetHeight: height } = source;
  const size = `width="${width}" height="${height}"`;
  const content = new XMLSerializer().serializeToString(source).replace(INVALID_XML_CHARACTERS, "");
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" ${size}><foreignObject ${size}>${content}</foreignObject></svg>`;
  const image = new Image();
  const src = `data:image/svg+xml,${encodeURIComponent(svg)}`;
  // This also yields to the event loop. Unlike a timer, it is not throttled in a background tab.
  await new Promise((onload, onerror) => Object.assign(image, { onload, onerror, src }));
  const context = createContext(width * scale, height * scale);
  context.drawImage(image, 0, 0, width * scale, height * scale);
  return context;
}
