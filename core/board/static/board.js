/** Displays and plays the scenes that Python sends. lesson-board.js adds the actions that change a lesson's state. */
import { ACTIONS } from "./actions.js";
import { Connection } from "./connection.js";
import { Controls } from "./controls.js";
import { CriterionChart } from "./criterion-chart.js";
import { DiagramChart } from "./diagram.js";
import { COARSE_POINTER, isDeepEqual } from "./dom.js";
import { FrameCache } from "./frame-cache.js";
import { GalleryChart } from "./gallery.js";
import { listenToKeyboard } from "./keyboard.js";
import { Painter } from "./painter.js";
import { Player, REDUCED_MOTION } from "./player.js";
import { Plot } from "./plot.js";
import { listenToPointer } from "./pointer.js";
import { Points } from "./points.js";
import { SideChart } from "./side-chart.js";
import { applyPalette } from "./theme.js";
import { BoardView } from "./view.js";

const EMPTY_NOTE = { text: "", layers: [] };

export class Board {
  view = new BoardView();
  points = new Points();
  /** @type {Player} */
  player = new Player(
    () => this.paint(),
    (index) => this.frames.entries.has(index),
  );
  frames = new FrameCache(this);
  plot = new Plot(this.view.chart, (isUserChange) => this.handleViewportChange(isUserChange));
  criterion = new CriterionChart(this.view.criterionChart, this.view.cursor);
  sideChart = new SideChart(
    this.view.sideChart2d,
    this.view.sideChart3d,
    () => this.schedulePaint(),
    (position) => this.closesMenu || this.pickStart(position),
  );
  diagram = new DiagramChart(this.view.diagram, () => this.schedulePaint());
  gallery = new GalleryChart(this);
  controls = new Controls(this);
  painter = new Painter(this);
  lifetime = new AbortController();

  scene = /** @type {Scene} */ (/** @type {unknown} */ (null));
  /** @type {Handles | null} */
  handles = null;
  /** @type {Note} */
  note = EMPTY_NOTE;
  /** @type {XY | null} */
  probePosition = null;
  /** The tool that the user last selected on this board. */
  userSelectedTool = "";
  tool = "";
  label = 1;
  isGestureActive = false;
  /** Whether the current press began while a menu was open, in which case it only closes the menu. */
  closesMenu = false;
  paintRequestId = 0;
  /** @type {object | null} The queued task that starts autoplay. */
  autoplayTask = null;

  /** @param {HTMLElement} parent @param {BoardOptions} options */
  constructor(parent, { post, details, isMenuOpen = () => false, keyboardScope = document }) {
    this.details = details;
    this.isHostMenuOpen = isMenuOpen;
    this.connection = new Connection(
      (request) => {
        this.updateBusyIndicator();
        post(request);
      },
      () => this.getRequestContext(),
    );
    parent.append(this.view.root);
    listenToPointer(this);
    listenToKeyboard(this, keyboardScope, this.lifetime.signal);
    details.addEventListener("change", () => this.paint(), { signal: this.lifetime.signal });
    // The reply to an edit has only one frame. The others are prefetched when the pointer enters the playback bar.
    this.view.playbackBar.addEventListener(
      "pointerenter",
      () => this.scene?.progress === null && this.frames.prefetchPlayback(),
    );
  }

  get setup() {
    return this.scene.setup;
  }

  /** Whether only the plot and the main controls are shown. */
  get isCompact() {
    return this.setup.is_collapsible && !this.details.open;
  }

  /** The charts that the compact layout shows besides the plot. */
  get compactCharts() {
    return this.setup.compact_charts;
  }

  get showsArithmetic() {
    return !this.player.isPlaying;
  }

  /** The suggestion above the plot. */
  get hint() {
    return this.setup.hint;
  }

  /** While autoplay waits for its frames, the last step is hidden so as not to reveal the result. */
  get isAutoplayPending() {
    return this.frames.tasks.some((task) => task === this.autoplayTask);
  }

  get frame() {
    return this.frames.get(this.player.index);
  }

  /**
   * Whether Pan is active only as the default tool of an editable board, in which case the wheel still scrolls the
   * page.
   */
  get pansByDefault() {
    return this.userSelectedTool !== "pan" && this.setup.tools[0] === "pan" && this.setup.tools.includes("draw");
  }

  get visibleHandles() {
    return this.handles && (this.handles.always_visible || this.tool === "hand") ? this.handles.positions : [];
  }

  /** The number of selectable classes: those in use, and a newly selected one that has no point yet. */
  get classCount() {
    return Math.max(this.setup.classes.length, this.setup.unused_classes.length && this.label + 1);
  }

  /** A note with an `index` is shown only at that step. */
  get visibleNote() {
    const { hand_hint, no_handles_hint } = this.setup.text;
    if (this.note.text === hand_hint && !this.handles) return { ...this.note, text: no_handles_hint };
    return (this.note.index ?? this.player.index) === this.player.index ? this.note : EMPTY_NOTE;
  }

  /** Whether an unacknowledged action will replace the run. Playback waits for that. */
  get hasPendingChanges() {
    return false;
  }

  get isBusy() {
    return !this.connection.isIdle;
  }

  /** An incremental fit advances by one time slice per request, while nothing else is pending. */
  get shouldContinueFit() {
    return this.scene.progress !== null && !this.player.isPlaying && !this.frames.nextTask;
  }

  /** @returns {{undo: boolean, redo: boolean} | null} null if the board has no history */
  get history() {
    return null;
  }

  /** @param {Reply} reply */
  handleReply(reply) {
    const { connection } = this;
    const answeredRequest = connection.acknowledge(reply.ack);
    if (!this.scene && !reply.scene) return connection.send();

    const previousScene = this.scene;
    if (reply.points) this.points.setConfirmed(reply.points);
    if (reply.scene && reply.scene.id !== previousScene?.id) this.showScene(reply.scene);
    this.applyReply(reply, previousScene, answeredRequest);
    this.view.showLayout(this);
    this.configureCharts();
    if (!previousScene) this.startAutoplay();
    this.frames.runReadyTasks();
    if (connection.isIdle && (this.shouldContinueFit || this.needsNewRenderBounds())) connection.send();
    connection.flush();
    this.paint();
  }

  /** @param {Scene} scene */
  showScene(scene) {
    const hasSetupChanged = !isDeepEqual(scene.setup, this.scene?.setup);
    if (this.scene?.progress !== null && !this.player.isPlaying) this.frames.shouldPrefetch = false;
    this.scene = scene;
    if (hasSetupChanged) {
      if (!scene.setup.tools.includes(this.tool)) this.tool = scene.setup.tools[0] ?? "";
      this.view.showSetup(scene.setup);
      this.controls.createButtons();
    }
    this.view.showScene(scene);
    Object.assign(this.player, { frameCount: scene.steps.length, playbackIndices: scene.playback_indices });
  }

  /**
   * Apply the reply's frames, step and bounds.
   * @param {Reply} reply @param {Scene | null} previousScene @param {RequestOptions | null} _answeredRequest
   */
  applyReply(reply, previousScene, _answeredRequest) {
    const { scene, plot } = this;
    if (scene.renderer !== previousScene?.renderer) {
      this.frames.clear();
      this.player.setIndex(reply.index);
    }
    this.frames.add(reply.frames);
    if (!isDeepEqual(scene.data_bounds, previousScene?.data_bounds)) plot.userViewport = null;
    plot.dataBounds = plot.fittedBounds = scene.data_bounds;
  }

  /** In the compact layout, the run plays once when the board opens. */
  startAutoplay() {
    if (this.isCompact && !REDUCED_MOTION.matches) this.playFromStart();
  }

  playFromStart() {
    this.autoplayTask = this.frames.play(true);
  }

  applyTheme() {
    if (!this.scene) return;
    this.configureCharts();
    this.paint();
  }

  configureCharts() {
    const { scene } = this;
    const palette = applyPalette(this.view.root, scene.setup.palettes);
    this.plot.configure(scene.axes, palette);
    this.sideChart.configure(scene.side_chart?.diagram || scene.side_chart?.gallery ? null : scene.side_chart, palette);
    this.diagram.configure(scene.side_chart?.diagram ?? null, palette);
    this.gallery.configure(scene.side_chart?.gallery ?? null);
    if (scene.criterion) this.criterion.setData(scene.criterion, palette);
  }

  /** Return the cache ids and view state from which Python determines the missing data. @returns {object} */
  getRequestContext() {
    const { scene, points, player, plot, frames } = this;
    if (!scene) return {};
    const viewState = { view: plot.viewport, default_bounds: scene.axes.default_bounds, index: player.index };
    return {
      scene: scene.id,
      renderer: scene.renderer,
      points: points.id,
      frames: frames.missingIndices,
      ...viewState,
    };
  }

  needsNewRenderBounds() {
    const [[x0, x1, y0, y1], [left, right, bottom, top]] = [this.plot.viewport, this.scene.render_bounds];
    return x0 < left || x1 > right || y0 < bottom || y1 > top || (x1 - x0) * 4 < right - left;
  }

  /** @param {boolean} _isUserChange false if the plot was resized */
  handleViewportChange(_isUserChange) {
    if (!this.scene) return;
    this.schedulePaint();
    if (this.needsNewRenderBounds()) this.connection.send();
  }

  /** Handle a click on the side chart. @param {XY} _position */
  pickStart(_position) {}

  /** Handle a click on a gallery tile. @param {string} _lesson */
  navigateTo(_lesson) {}

  /** Return those of `actions` that the board offers: none before its first scene. @param {string[]} actions */
  filterActions(actions) {
    return actions.filter((action) => this.scene && !this.setup.hidden_parts.includes(action));
  }

  /** @param {string} action */
  performAction(action) {
    if (action in ACTIONS) ACTIONS[action](this);
    else if (this.setup.tools.includes(action)) this.selectTool(action === this.tool ? this.setup.tools[0] : action);
  }

  /** @param {string} tool */
  selectTool(tool) {
    this.userSelectedTool = tool;
    this.tool = tool;
    this.showToolHint();
  }

  showToolHint() {
    const [{ text }, { tool }] = [this.setup, this];
    this.showNote((COARSE_POINTER.matches && text[`${tool}_touch_hint`]) || (text[`${tool}_hint`] ?? ""));
  }

  /** Show a line of text above the plot. @param {string} text @param {Layer[]} layers @param {number} [index] */
  showNote(text, layers = [], index = undefined) {
    this.note = { text, layers, index };
    this.schedulePaint();
  }

  updateBusyIndicator() {
    this.view.root.classList.toggle("fs-busy", this.isBusy);
  }

  schedulePaint() {
    this.paintRequestId ||= requestAnimationFrame(() => this.paint());
  }

  paint() {
    cancelAnimationFrame(this.paintRequestId);
    this.paintRequestId = 0;
    if (!this.scene || this.lifetime.signal.aborted) return;
    this.view.showLayout(this);
    this.painter.paint();
    this.view.showStep(this);
    this.controls.update();
    this.updateBusyIndicator();
  }

  destroy() {
    this.lifetime.abort();
    this.connection.close();
    this.player.isPlaying = false;
    for (const chart of [this.plot, this.sideChart, this.diagram, this.gallery, this.criterion]) chart.destroy();
    this.view.root.remove();
  }
}
