/**
 * Converts layers to Plotly shapes, images and annotations. Plotly redraws those without touching the
 * points, so a frame of playback costs the same with 5 points or 2,000.
 */
import { DAY_MS } from "./dates.js";
import { clamp } from "./dom.js";
import { escapeHtml, withOpacity } from "./theme.js";

/** @typedef {import("./plot.js").Plot} Plot */
/** @typedef {{x: number, y: number, halfWidth: number}} LabelBox in pixels */

const LABEL_HEIGHT = 20; // pixels
const MAX_VIEWPORT_MULTIPLE = 2000; // coordinates are clamped to this many viewport sizes from the viewport

/** @param {number} vertexCount @param {number} rotation in turns @param {number[]} [radii] @returns {XY[]} */
const createPolygon = (vertexCount, rotation, radii = [1]) =>
  Array.from({ length: vertexCount }, (_, i) => {
    const [angle, radius] = [2 * Math.PI * (i / vertexCount + rotation), radii[i % radii.length]];
    return [radius * Math.cos(angle), radius * Math.sin(angle)];
  });

/** @type {Record<string, XY[]>} */
const OUTLINES = {
  circle: createPolygon(14, 0),
  triangle: createPolygon(3, 1 / 4, [1.25]),
  square: createPolygon(4, 1 / 8, [1.2]),
  diamond: createPolygon(4, 0, [1.25]),
  cross: createPolygon(8, 0, [1.35, 0.55]),
  x: createPolygon(8, 1 / 8, [1.35, 0.55]),
  star: createPolygon(10, 1 / 4, [1.3, 0.6]),
};

/**
 * Return a layer of symbols above the points.
 * @param {XY[]} xy @param {string} symbol @param {number} size @returns {Layer}
 */
export function createMarkers(xy, symbol, size, colour = "accent", hollow = false) {
  return { kind: "markers", xy, colour, symbol, size, hollow, above: true };
}

/** @param {Layer[]} layers @param {Plot} plot */
export function toPlotlyParts(layers, plot) {
  /** @type {Record<"shapes" | "images" | "annotations" | "traces", object[]>} */
  const parts = { shapes: [], images: [], annotations: [], traces: [] };
  /** @type {LabelBox[]} */
  const labelBoxes = [];
  for (const layer of layers) {
    if (layer.kind === "raster") parts.images.push(toRasterImage(layer, plot, parts.images.length));
    else if (layer.xy.length === 0) continue;
    else if (layer.kind === "path") parts.shapes.push(toPathShape(layer, plot));
    else if (layer.kind === "markers") parts.shapes.push(toMarkersShape(layer, plot));
    else if (layer.kind === "dots") parts.traces.push(toDotsTrace(layer, plot));
    else if (layer.kind === "arrow") parts.shapes.push(toArrowShape(layer, plot));
    if ("text" in layer && layer.text) {
      const hasAlternatives = layer.kind === "label" && layer.xy.length > 1;
      const anchor = hasAlternatives ? selectAnchor(layer, plot, labelBoxes) : layer.xy.at(-1);
      if (anchor) parts.annotations.push(toAnnotation(layer, anchor, plot));
    }
  }
  return parts;
}

/** @param {VectorLayer} layer @returns {XY[][]} */
function splitPolylines({ xy }) {
  /** @type {XY[][]} */
  const polylines = [[]];
  for (const point of xy) {
    if (point[0] === null || point[1] === null) polylines.push([]);
    else polylines[polylines.length - 1].push(point);
  }
  return polylines.filter((polyline) => polyline.length);
}

/** @param {XY[][]} polylines @param {boolean} isClosed @param {VectorLayer} layer @param {Plot} plot */
function createShape(polylines, isClosed, layer, plot) {
  // The coordinates of a diverging run exceed the range that a browser can draw.
  const [x0, x1, y0, y1] = plot.viewport;
  const [xMargin, yMargin] = [(x1 - x0) * MAX_VIEWPORT_MULTIPLE, (y1 - y0) * MAX_VIEWPORT_MULTIPLE];
  /** @param {XY} point */
  const formatPoint = ([x, y]) =>
    `${plot.toPathX(clamp(x, x0 - xMargin, x1 + xMargin))},${clamp(y, y0 - yMargin, y1 + yMargin)}`;
  const formatted = polylines.map((polyline) => polyline.map(formatPoint).join("L"));
  return {
    type: "path",
    path: formatted.map((polyline) => `M${polyline}${isClosed ? "Z" : ""}`).join(""),
    fillrule: "nonzero",
    layer: layer.above ? "above" : "between",
  };
}

/** @param {PathLayer} layer @param {Plot} plot */
function toPathShape(layer, plot) {
  const colour = plot.resolveColour(layer.colour);
  const [xScale, yScale] = plot.getUnitsPerPixel();
  /** @param {XY[]} side @returns {XY[]} */
  const toSquare = ([[x, from], [, to]]) => {
    const farX = x + ((to - from) * xScale) / yScale;
    return [
      [x, from],
      [x, to],
      [farX, to],
      [farX, from],
    ];
  };
  const polylines = splitPolylines(layer);
  return {
    ...createShape(layer.squares ? polylines.map(toSquare) : polylines, layer.fill > 0, layer, plot),
    line: { color: colour, width: layer.width, dash: layer.dash },
    fillcolor: withOpacity(colour, layer.fill),
  };
}

/** @param {MarkersLayer} layer @param {Plot} plot */
function toMarkersShape(layer, plot) {
  const [xScale, yScale] = plot.getUnitsPerPixel().map((unitsPerPixel) => (unitsPerPixel * layer.size) / 2);
  const outline = OUTLINES[layer.symbol] ?? OUTLINES.circle;
  const outlines = splitPolylines(layer)
    .flat()
    .map(([x, y]) => outline.map(([dx, dy]) => /** @type {XY} */ ([x + dx * xScale, y + dy * yScale])));
  const colour = plot.resolveColour(layer.colour);
  return {
    ...createShape(outlines, true, layer, plot),
    line: { color: layer.hollow ? colour : plot.resolveColour("ink"), width: layer.size > 20 ? 2.5 : 1.4 },
    fillcolor: withOpacity(colour, layer.hollow ? 0 : 1),
  };
}

/** @param {ArrowLayer} layer @param {Plot} plot */
function toArrowShape(layer, plot) {
  const [tail, tip] = splitPolylines(layer).flat();
  const [xScale, yScale] = plot.getUnitsPerPixel();
  const [dx, dy] = [(tip[0] - tail[0]) / xScale, (tip[1] - tail[1]) / yScale];
  const [angle, headLength] = [Math.atan2(dy, dx), Math.min(11, Math.hypot(dx, dy) / 2)];
  /** @param {number} rotation @returns {XY} */
  const getArrowheadPoint = (rotation) => [
    tip[0] - headLength * xScale * Math.cos(angle + rotation),
    tip[1] - headLength * yScale * Math.sin(angle + rotation),
  ];
  return {
    ...createShape(
      [
        [tail, tip],
        [getArrowheadPoint(0.45), tip, getArrowheadPoint(-0.45)],
      ],
      false,
      layer,
      plot,
    ),
    line: { color: plot.resolveColour(layer.colour), width: layer.width },
  };
}

/**
 * Return the last anchor at which the label is inside the plot and clear of `boxes`, and add its box to those.
 * @param {LabelLayer} layer @param {Plot} plot @param {LabelBox[]} boxes
 */
function selectAnchor({ xy, text }, plot, boxes) {
  const [{ l, t }, [width, height]] = [plot.margin, plot.innerSize];
  const halfWidth = [...text].reduce((sum, character) => sum + (character < "\u3000" ? 3.5 : 6), 0);
  for (const anchor of xy.toReversed()) {
    const [x, y] = plot.toPixel(anchor);
    const isInside = l + halfWidth <= x && x <= l + width - halfWidth && t + LABEL_HEIGHT <= y && y <= t + height;
    const overlaps = (/** @type {LabelBox} */ box) =>
      Math.abs(box.x - x) < box.halfWidth + halfWidth && Math.abs(box.y - y) < LABEL_HEIGHT;
    if (!isInside || boxes.some(overlaps)) continue;
    boxes.push({ x, y, halfWidth });
    return anchor;
  }
}

/** @param {LabelLayer | ArrowLayer} layer @param {XY} anchor @param {Plot} plot */
const toAnnotation = (layer, [x, y], plot) => ({
  x: plot.toAxisX(x),
  y,
  text: escapeHtml(layer.text),
  showarrow: false,
  yshift: 13,
  font: { color: plot.resolveColour(layer.colour) },
  bgcolor: withOpacity(plot.resolveColour("paper"), 0.8),
});

/** @param {DotsLayer} layer @param {Plot} plot */
const toDotsTrace = (layer, plot) => ({
  x: layer.xy.map(([x]) => plot.toAxisX(x)),
  y: layer.xy.map(([, y]) => y),
  mode: "markers",
  marker: {
    color: layer.colours.map((name) => plot.resolveColour(name)),
    size: layer.size,
    line: { color: plot.resolveColour(layer.colour), width: 1 },
  },
});

/** @param {RasterLayer} layer @param {Plot} plot @param {number} imageIndex */
const toRasterImage = ({ source, bounds: [x0, x1, y0, y1] }, plot, imageIndex) => ({
  source,
  xref: "x",
  yref: "y",
  x: plot.toAxisX(x0),
  y: y1,
  sizex: (x1 - x0) * (plot.axes.has_dates ? DAY_MS : 1),
  sizey: (y1 - y0) * (1 + imageIndex * 1e-9), // of images with identical bounds, Plotly draws only the first
  sizing: "stretch",
  layer: "below",
});

/**
 * Return the trace of the data points, each in its group's colour and symbol. Group -1 is neutral.
 * A point's size grows with `counts`, and it is hollow if `isTest`.
 * @param {XY[]} xy @param {number[]} groups @param {string[]} symbols @param {Plot} plot
 * @param {{counts?: number[] | null, isTest?: (boolean | undefined)[] | null, scale?: number}} [options]
 */
export function createPointTrace(xy, groups, symbols, plot, { counts, isTest, scale = 1 } = {}) {
  const size = scale * Math.max(5, 11 - Math.sqrt(xy.length) / 5);
  const getSymbolSuffix = (/** @type {number} */ i) => (isTest?.[i] ? "-open" : "");
  const edgeWidth = xy.length > 300 ? 0 : 0.8 * scale;
  return {
    x: xy.map(([x]) => plot.toAxisX(x)),
    y: xy.map(([, y]) => y),
    mode: "markers",
    marker: {
      color: groups.map((group) => plot.resolveColour(group < 0 ? "point" : `c${group % symbols.length}`)),
      symbol: groups.map((group, i) => symbols[Math.max(0, group) % symbols.length] + getSymbolSuffix(i)),
      size: counts?.map((count) => size * count ** 0.27) ?? size,
      opacity: counts ? 0.6 : 1,
      line: {
        color: plot.resolveColour("paper"),
        width: isTest?.includes(true) ? isTest.map((isHollow) => (isHollow ? 1.8 * scale : edgeWidth)) : edgeWidth,
      },
    },
  };
}
