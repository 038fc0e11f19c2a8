/** The board's DOM elements, and the text around its charts. */
import { Caption } from "./caption.js";
import { formatDate } from "./dates.js";
import { createElement, isDeepEqual, setText } from "./dom.js";

/** @param {string} name @param {Record<string, string>} [attributes] @param {Node[]} children */
const createPart = (name, attributes = {}, ...children) =>
  createElement("div", { class: `fs-${name}`, ...attributes }, ...children);

/** @param {Series} series */
function createLegendEntry({ name, colour, dash }) {
  const borderStyle = { dash: "dashed", dot: "dotted" }[dash] ?? "solid";
  const sample = createElement("i", { style: `border-top: 2px ${borderStyle} var(--fs-${colour})` });
  return createElement("span", {}, sample, name);
}

export class BoardView {
  toolbar = createPart("toolbar", { role: "group" });
  playbackBar = createPart("playback-bar", { role: "group" });
  chart = createPart("chart", { "aria-hidden": "true" });
  crosshair = createPart("crosshair");
  positionReadout = createPart("visually-hidden", { "aria-live": "polite" });
  note = createPart("note", { role: "status", "data-testid": "note" });
  hint = createPart("hint", { "data-testid": "hint" });
  messages = createPart("messages", {}, this.note, this.hint);
  footnote = createPart("footnote", { "data-testid": "footnote" });
  score = createPart("score", { "data-testid": "score" });
  stage = createPart("stage", { tabindex: "0", role: "application" }, this.chart, this.crosshair, this.positionReadout);
  swatches = createPart("swatches", { "aria-hidden": "true" });
  sideChart2d = createPart("chart");
  sideChart3d = createPart("chart");
  diagram = createPart("diagram", { tabindex: "0", role: "application", "data-testid": "diagram" });
  gallery = createPart("gallery");
  sideChart = createPart("side", {}, this.sideChart2d, this.sideChart3d, this.diagram, this.gallery);
  title = createPart("heading");
  legend = createPart("legend");
  criterionChart = createPart("chart", { "aria-hidden": "true" });
  cursor = createPart("cursor");
  criterion = createPart(
    "criterion",
    {},
    this.title,
    this.legend,
    createPart("curve", {}, this.criterionChart, this.cursor),
  );
  pseudoCode = createElement("ol", { class: "fs-pseudo", "data-testid": "pseudo-code" });
  caption = new Caption();
  /** On a narrow screen, the page renders its main settings and its guide here. */
  slot = createPart("slot");
  root = createPart(
    "board",
    { "data-testid": "board", tabindex: "-1" },
    this.toolbar,
    this.messages,
    createPart(
      "body",
      {},
      createPart(
        "charts",
        {},
        createPart("main", {}, this.score, this.stage, this.swatches),
        this.sideChart,
        createPart("aside", {}, this.criterion, this.pseudoCode),
      ),
      this.playbackBar,
      this.slot,
      createPart("description", {}, this.caption.root, this.footnote),
    ),
  );
  /** @type {string[]} */
  shownSwatches = [];
  showsSideChart = true;

  /** @param {Setup} setup */
  showSetup({ text, pseudo_code, hidden_parts, tools, classes, has_wide_side_chart }) {
    this.root.classList.toggle("fs-wide-side", has_wide_side_chart);
    this.toolbar.ariaLabel = text.tools;
    this.playbackBar.ariaLabel = text.playback;
    this.stage.ariaLabel = tools.includes("draw") ? `${text.plot} ${text.keyboard_help}` : text.plot;
    this.pseudoCode.ariaLabel = text.pseudo;
    this.pseudoCode.replaceChildren(...pseudo_code.map((line) => createElement("li", {}, line)));
    this.score.hidden = !classes.length;
    this.toolbar.hidden = hidden_parts.includes("tools");
    this.pseudoCode.hidden = hidden_parts.includes("pseudo");
    this.pseudoCode.style.visibility = pseudo_code.length ? "" : "hidden";
    this.criterion.hidden = hidden_parts.includes("criterion");
  }

  /** @param {import("./board.js").Board} board */
  showLayout({ isCompact, compactCharts, isAutoplayPending, plot }) {
    const { classList } = this.root;
    this.showsSideChart = !isCompact || compactCharts.includes("side");
    classList.toggle("fs-compact", isCompact);
    classList.toggle("fs-shows-side-chart", this.showsSideChart);
    classList.toggle("fs-shows-criterion", compactCharts.includes("criterion"));
    classList.toggle("fs-basic-tools", isCompact);
    classList.toggle("fs-custom-viewport", Boolean(plot.userViewport));
    classList.toggle("fs-autoplay-pending", isAutoplayPending);
  }

  /** @param {Scene} scene */
  showScene({ side_chart, criterion, footnote, progress }) {
    this.root.classList.toggle("fs-fitting", progress !== null);
    this.root.style.setProperty("--fs-progress", String(progress ?? 0));
    this.sideChart.role = side_chart?.diagram || side_chart?.gallery ? "group" : "img";
    this.root.classList.toggle("fs-has-gallery", Boolean(side_chart?.gallery));
    this.sideChart.hidden = !side_chart;
    this.sideChart.ariaLabel = side_chart?.description ?? "";
    this.sideChart.style.visibility = side_chart?.description ? "" : "hidden";
    this.sideChart.classList.toggle("fs-clickable", Boolean(side_chart?.is_clickable));
    this.criterion.style.visibility = criterion ? "" : "hidden";
    setText(this.title, criterion?.title ?? "");
    setText(this.footnote, footnote);
    const series = criterion && criterion.series.length > 1 ? criterion.series : [];
    this.legend.replaceChildren(...series.map(createLegendEntry));
  }

  /** @param {import("./board.js").Board} board */
  showStep({ scene, frame, player, visibleNote, tool, showsArithmetic, hint }) {
    const { caption, arithmetic = [], score, pseudo_code_line, swatches } = frame;
    const { index, lastIndex, frameCount, isPlaying } = player;
    setText(this.note, visibleNote.text);
    this.stage.dataset.tool = tool;
    const stopReason = index === lastIndex ? scene.stop_reason : "";
    this.caption.show(
      showsArithmetic ? [caption, stopReason, arithmetic] : [caption, "", []],
      isPlaying || scene.progress !== null,
    );
    setText(this.score, score);
    setText(this.hint, hint);
    for (const [i, item] of [...this.pseudoCode.children].entries()) {
      item.ariaCurrent = i === pseudo_code_line ? "step" : null;
    }
    if (!isDeepEqual(swatches, this.shownSwatches)) {
      this.shownSwatches = swatches;
      this.swatches.replaceChildren(...swatches.map((hex) => createElement("i", { style: `background:${hex}` })));
    }
    Object.assign(this.root.dataset, { points: scene.point_count, step: index, steps: frameCount });
  }

  /** @param {Pointer} pointer @param {boolean} hasDates */
  moveCrosshair({ pixel: [left, top], position }, hasDates) {
    this.crosshair.style.translate = `${left}px ${top}px`;
    const [x, y] = position.map((value) => Number(value.toPrecision(5)));
    setText(this.positionReadout, `${hasDates ? formatDate(position[0]).slice(0, 10) : x}, ${y}`);
  }
}
