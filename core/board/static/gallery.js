/** Thumbnails of several models on the board's points, each linking to its lesson, and a table of their scores. */
import { createElement, isDeepEqual } from "./dom.js";
import { Plot } from "./plot.js";
import { createPointTrace } from "./shapes.js";

const POINT_SCALE = 0.55;

class TileView {
  chart = createElement("div", { class: "fs-chart", "aria-hidden": "true" });
  title = createElement("b");
  root = createElement(
    "button",
    { type: "button", class: "fs-tile" },
    this.title,
    createElement("div", {}, this.chart),
  );
  /** Identifies the last draw, so that an identical one is skipped. */
  drawnKey = "";

  /** @param {() => void} onResize @param {() => void} onClick */
  constructor(onResize, onClick) {
    this.plot = new Plot(this.chart, onResize);
    this.root.addEventListener("click", onClick);
  }

  /** @param {Tile} tile @param {Axes} axes @param {import("./board.js").Board} board */
  draw(tile, axes, { points, setup, plot: { palette } }) {
    const { plot } = this;
    plot.configure(axes, palette);
    const key = `${tile.version} ${points.id} ${palette.paper} ${plot.size}`;
    if (key === this.drawnKey) return;
    this.drawnKey = key;
    const list = points.confirmed;
    const xy = list.map(({ x, y }) => /** @type {XY} */ ([x, y]));
    const [labels, isTest] = [list.map(({ label }) => label), list.map(({ isTest }) => isTest)];
    plot.draw(tile.layers, [createPointTrace(xy, labels, setup.symbols, plot, { isTest, scale: POINT_SCALE })]);
  }
}

export class GalleryChart {
  /** @type {TileView[]} */
  tileViews = [];
  tiles = createElement("div", { class: "fs-tiles" });
  table = createElement("table", { "data-testid": "scores" });
  /** @type {unknown} */
  tableContent = null;

  /** @param {import("./board.js").Board} board */
  constructor(board) {
    this.board = board;
    board.view.gallery.append(this.tiles, this.table);
  }

  /** Update the text immediately, since that is cheap; `draw` updates the plots. @param {Gallery | null} gallery */
  configure(gallery) {
    this.board.view.gallery.hidden = !gallery;
    if (!gallery) return;
    gallery.tiles.forEach(({ title, link_label }, i) => {
      const { root, title: heading } = this.tileViews[i] ?? this.addTileView(i);
      root.inert = !this.board.history; // an exported board has no lesson to open
      heading.textContent = root.inert ? title : `${title} →`;
      root.title = root.ariaLabel = link_label;
    });
    const content = [gallery.headings, gallery.tiles.map(({ title, cells, is_best }) => [title, cells, is_best])];
    if (!isDeepEqual(content, this.tableContent)) this.table.replaceChildren(...createTableRows(gallery));
    this.tableContent = content;
  }

  /** @param {number} index */
  addTileView(index) {
    const { board } = this;
    const openLesson = () => board.navigateTo(board.scene.side_chart?.gallery?.tiles[index].lesson ?? "");
    this.tileViews[index] = new TileView(() => board.schedulePaint(), openLesson);
    this.tiles.append(this.tileViews[index].root);
    return this.tileViews[index];
  }

  draw() {
    const { side_chart } = this.board.scene;
    side_chart?.gallery?.tiles.forEach((tile, i) => {
      this.tileViews[i].root.ariaCurrent = i === this.board.player.index ? "step" : null;
      this.tileViews[i].draw(tile, side_chart.axes, this.board);
    });
  }

  destroy() {
    for (const { plot } of this.tileViews) plot.destroy();
  }
}

/** @param {Gallery} gallery */
function createTableRows({ headings, tiles }) {
  const createRow = (/** @type {Tile} */ { title, cells, is_best }) =>
    createElement(
      "tr",
      is_best ? { class: "fs-best" } : {},
      createElement("th", { scope: "row" }, title),
      ...cells.map((cell) => createElement("td", {}, cell)),
    );
  return [
    createElement("tr", {}, ...headings.map((heading) => createElement("th", { scope: "col" }, heading))),
    ...tiles.map(createRow),
  ];
}
