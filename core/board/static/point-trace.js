/**
 * The data points as a Plotly trace. Plotly redraws every point when a trace changes, so the trace is
 * reused for as long as possible: new points are first drawn as cheap markers, and join it after the fit.
 */
import { runAfterPaint } from "./dom.js";
import { createMarkers, createPointTrace } from "./shapes.js";

const MAX_REBUILD_DELAY_MS = 200;

export class PointTrace {
  /** @type {{list: import("./points.js").Point[], groups: number[], styleKey: string, trace: object} | null} */
  cached = null;
  timer = 0;

  /** @param {import("./board.js").Board} board */
  constructor(board) {
    this.board = board;
  }

  /** @returns {{trace: object, newPointLayers: Layer[]}} */
  update() {
    const { points, frame, plot, setup, isAutoplayPending } = this.board;
    const stepGroups = isAutoplayPending ? null : frame.groups;
    const { list } = points;
    // A point drawn since the last fit has no group yet.
    const groups = list.map(({ label }, i) => stepGroups?.[i] ?? (setup.classes.length ? label : -1));
    const styleKey = `${plot.palette.paper} ${plot.axes.has_dates}`;

    const cached = this.cached;
    const isUnchanged = (/** @type {import("./points.js").Point} */ { x, y, isTest }, /** @type {number} */ i) =>
      x === list[i]?.x && y === list[i].y && !isTest === !list[i].isTest && cached?.groups[i] === groups[i];
    if (cached?.styleKey !== styleKey || !cached.list.every(isUnchanged)) return this.rebuild(groups, styleKey);
    const count = cached.list.length;
    if (list.length > count + 20) return this.rebuild(groups, styleKey);
    if (list.length > count) this.scheduleRebuild();
    const newPointLayers = list
      .slice(count)
      .map((point, i) => createPointLayer(point, groups[count + i], setup.symbols));
    return { trace: cached.trace, newPointLayers };
  }

  /** @param {number[]} groups @param {string} styleKey */
  rebuild(groups, styleKey) {
    const { points, setup, plot } = this.board;
    const options = { counts: points.counts, isTest: points.list.map(({ isTest }) => isTest) };
    const trace = createPointTrace(points.positions, groups, setup.symbols, plot, options);
    this.cached = { list: points.list, groups, styleKey, trace };
    clearTimeout(this.timer);
    this.timer = 0;
    return { trace, newPointLayers: [] };
  }

  scheduleRebuild() {
    const repaint = () => {
      this.cached = null;
      this.board.paint();
    };
    if (this.board.connection.inFlight) this.timer ||= window.setTimeout(repaint, MAX_REBUILD_DELAY_MS);
    else runAfterPaint(repaint);
  }
}

/** @param {import("./points.js").Point} point @param {number} group @param {string[]} symbols @returns {Layer} */
function createPointLayer({ x, y, isTest }, group, symbols) {
  const [colour, symbol] = group < 0 ? ["point", "circle"] : [`c${group}`, symbols[group]?.replace("-up", "")];
  return createMarkers([[x, y]], symbol, 9, colour, isTest);
}
