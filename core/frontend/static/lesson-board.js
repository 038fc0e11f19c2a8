/**
 * A board that shows a lesson's state. Python holds that state: each user input is queued in the session as an
 * action, and the board shows the state with the pending actions applied.
 */
import { Board } from "./board.js";
import { copyLink } from "./copy-link.js";
import { isDeepEqual } from "./dom.js";
import { REDUCED_MOTION } from "./player.js";
import { Quiz } from "./quiz.js";

const IDLE_DELAY_MS = 300; // after this long without input, the step and viewport are sent and stale panels update
const OPTIMISTIC_PAINT_DELAY_MS = 30; // an earlier paint of an edit without its fit would delay a fast reply
const EDIT_ACTIONS = ["add", "move", "remove", "clear", "start"];
const UNDOABLE_ACTIONS = [...EDIT_ACTIONS, "pick", "open", "set", "experiment", "guide"];
const RUN_CHANGING_ACTIONS = [...UNDOABLE_ACTIONS, "undo", "redo", "guess"];

export class LessonBoard extends Board {
  quiz = new Quiz(this);
  state = /** @type {LessonState} */ (/** @type {unknown} */ (null));
  /** @type {Links | undefined} */
  links;
  /** The id shared by the actions of the current gesture. */
  gesture = "";
  /** @type {Action[]} The actions that the latest reply acknowledged. */
  acknowledged = [];
  /** @type {(() => void)[]} */
  settledCallbacks = [];
  isPanelStale = false;
  idleTimer = 0;
  /** @type {GuideStep | null} The step of the guide, while that is open. */
  guideStep = null;
  /** If not empty, it replaces the lesson's hint. */
  pageHint = "";

  /**
   * @param {HTMLElement} parent @param {BoardOptions} options
   * @param {import("./client-session.js").ClientSession} session @param {string} language
   * @param {boolean} autoplay whether to open with the run playing
   */
  constructor(parent, options, session, language, autoplay) {
    super(parent, options);
    this.session = session;
    this.language = language;
    this.autoplay = autoplay;
    this.player.onMove = () => this.handleStepChange();
  }

  /** Return this lesson's unacknowledged actions of `kinds`. @param {string[]} kinds */
  getPendingActions(...kinds) {
    return this.session.queue.actions.filter(
      ({ lesson, do: kind }) => lesson === this.state?.lesson && kinds.includes(kind),
    );
  }

  get compactCharts() {
    return [...super.compactCharts, ...(this.guideStep?.charts ?? [])];
  }

  get hint() {
    return this.pageHint || super.hint;
  }

  get hasPendingChanges() {
    return this.getPendingActions(...RUN_CHANGING_ACTIONS).length > 0;
  }

  get isBusy() {
    return super.isBusy || !(this.session.isSettled || this.player.isPlaying);
  }

  get history() {
    const hasPendingEdit = this.getPendingActions(...UNDOABLE_ACTIONS).length > 0;
    return { undo: this.state?.can_undo || hasPendingEdit, redo: this.state?.can_redo && !hasPendingEdit };
  }

  /** @param {PageReply} reply @param {Action[]} acknowledged */
  handlePageReply(reply, acknowledged) {
    this.acknowledged = acknowledged;
    this.handleReply(reply);
  }

  /** @param {Reply} reply @param {Scene | null} previousScene @param {RequestOptions | null} answeredRequest */
  applyReply(reply, previousScene, answeredRequest) {
    const { state, links, note, rejected, panel } = /** @type {PageReply} */ (reply);
    const [isNewRun, isNewRenderer] = [state.run !== this.state?.run, this.scene.renderer !== previousScene?.renderer];
    const wasQuizOpen = this.tool === "predict";
    [this.state, this.links] = [state, links];
    this.points.applyPendingEdits(this.getPendingActions(...EDIT_ACTIONS));
    this.applyStep(reply, isNewRun);
    this.applyViewport(previousScene);
    this.applyTool();

    if (isNewRenderer && this.tool !== "hand") this.showNote("");
    if (note && (answeredRequest?.quiz_clicks || (answeredRequest && rejected) || this.probePosition)) this.note = note;
    if (answeredRequest?.quiz_clicks) this.quiz.handleGrade(note);
    if (this.tool === "predict" && (isNewRenderer || !wasQuizOpen)) this.quiz.askQuestion();
    if (this.acknowledged.some((action) => action.do === "pick")) this.frames.play();
    if (this.acknowledged.some(({ do: kind, lesson }) => kind === "guide" && lesson === state.lesson)) {
      this.startGuideStep();
    }

    this.isPanelStale = Boolean(panel?.stale);
    if (this.hasPendingChanges || this.points.id !== state.points) this.connection.send();
    else this.sendWhenIdle();
    if (this.session.isSettled) for (const callback of this.settledCallbacks.splice(0)) callback();
  }

  /** Play or probe, if the set-up that the guide has just applied asks for it. */
  startGuideStep() {
    this.autoplay = false;
    this.probePosition = null;
    this.showNote("");
    if (this.guideStep?.plays && !REDUCED_MOTION.matches) this.playFromStart();
    if (this.guideStep?.probe) this.probePoint(this.guideStep.probe);
    else if (this.tool !== this.setup.tools[0] && this.tool !== "predict") this.showToolHint();
  }

  startAutoplay() {
    if (this.autoplay && this.tool === this.setup.tools[0]) super.startAutoplay();
  }

  /** @param {Reply} reply @param {boolean} isNewRun */
  applyStep({ index, frames }, isNewRun) {
    if (isNewRun) this.frames.clear();
    this.frames.add(frames);
    const isAheadOfPython = !isNewRun && (this.player.isPlaying || this.getPendingActions("step").length > 0);
    if (isNewRun || (!isAheadOfPython && index !== this.player.index && this.frames.get(index))) {
      this.player.setIndex(index);
    }
  }

  /** The viewport stays fixed during edits, even if the data bounds grow. @param {Scene | null} previousScene */
  applyViewport(previousScene) {
    const { plot, scene } = this;
    const isEditing = this.isGestureActive || this.acknowledged.some((action) => EDIT_ACTIONS.includes(action.do));
    if (!this.getPendingActions("look").length) plot.userViewport = this.state.view;
    plot.dataBounds = scene.data_bounds;
    if (previousScene && (isEditing || isDeepEqual(scene.data_bounds, previousScene.data_bounds))) return;
    const hasSameAxes = isDeepEqual(scene.axes.default_bounds, previousScene?.axes.default_bounds);
    if (!hasSameAxes || !plot.showsBounds(scene.data_bounds)) plot.fittedBounds = scene.data_bounds;
  }

  applyTool() {
    if (!this.getPendingActions("choose").length) {
      if (this.tool !== this.state.tool) this.showNote("");
      ({ tool: this.tool, label: this.label } = this.state);
    }
    if (this.tool !== "probe") this.probePosition = null;
    const draggedHandles =
      this.handles && (this.isGestureActive || this.getPendingActions("start").length) && this.scene.handles;
    this.handles = draggedHandles
      ? { ...draggedHandles, positions: this.handles?.positions ?? draggedHandles.positions }
      : this.scene.handles;
  }

  getRequestContext() {
    return { ...super.getRequestContext(), probe: this.probePosition };
  }

  /** @param {ActionFields} action */
  record(action) {
    this.session.record({ ...action, lesson: this.state.lesson });
    this.updateBusyIndicator();
  }

  /** Send an action that changes the run. @param {ActionFields} action */
  dispatch(action) {
    this.player.isPlaying = false;
    this.frames.cancelTasks();
    this.record({ gesture: this.gesture, ...action });
    this.points.applyPendingEdits(this.getPendingActions(...EDIT_ACTIONS));
    this.connection.send();
    const { scene } = this;
    setTimeout(() => scene === this.scene && this.schedulePaint(), OPTIMISTIC_PAINT_DELAY_MS);
  }

  sendWhenIdle() {
    clearTimeout(this.idleTimer);
    if (this.session.isSettled && !this.isPanelStale) return;
    this.idleTimer = window.setTimeout(() => {
      if (this.isGestureActive || this.player.isPlaying) this.sendWhenIdle();
      else this.connection.send({ idle: true });
    }, IDLE_DELAY_MS);
  }

  handleStepChange() {
    const { player, scene, state } = this;
    this.record({
      do: "step",
      run: state.run,
      step: player.index === player.lastIndex ? null : scene.steps[player.index],
    });
    if (player.isPlaying) this.sendWhenIdle();
    else this.connection.send();
  }

  /** @param {boolean} isUserChange */
  handleViewportChange(isUserChange) {
    if (isUserChange && this.scene) {
      this.record({ do: "look", data: this.state.data, view: this.plot.userViewport });
      this.sendWhenIdle();
    }
    super.handleViewportChange(isUserChange);
  }

  /** @param {XY} position */
  pickStart(position) {
    this.dispatch({ do: "pick", at: position, gesture: "" });
  }

  /** @param {string} page */
  navigateTo(page) {
    this.dispatch({ do: "visit", page, gesture: "" });
  }

  /** @param {XY[] | null} positions */
  setStart(positions) {
    if (this.handles && positions) this.handles = { ...this.handles, positions };
    this.dispatch({ do: "start", grips: positions });
  }

  /** @param {XY} position */
  probePoint(position) {
    this.probePosition = position;
    this.connection.send();
  }

  /** @param {string} action */
  performAction(action) {
    this.gesture = "";
    if (action === "undo" || action === "redo" || action === "clear") this.dispatch({ do: action });
    else if (action === "link")
      this.runWhenSettled(() => this.links && copyLink(this, { ...this.links, language: this.language }));
    else if (action === "reset_handles") {
      if (this.tool === "hand") this.selectTool(this.setup.tools[0]);
      this.setStart(null);
    } else if (action === "add_class") this.performAction(`class${this.classCount}`);
    else if (action.startsWith("class")) {
      if (!this.controls.buttons[action]) return;
      this.label = Math.min(Number(action.slice("class".length)), this.classCount);
      this.selectTool(this.tool === "spray" ? "spray" : this.setup.tools[0]);
    } else super.performAction(action);
  }

  /** @param {string} tool */
  selectTool(tool) {
    super.selectTool(tool);
    this.probePosition = null;
    this.record({ do: "choose", tool, label: this.label });
    if (tool === "hand" && this.handles) this.setStart(this.handles.positions);
    else this.connection.send();
    if (tool === "predict") this.quiz.askQuestion();
  }

  /** Run `callback` once Python has acknowledged every pending action. @param {() => void} callback */
  runWhenSettled(callback) {
    this.player.pause();
    if (this.session.isSettled) return callback();
    this.settledCallbacks.push(callback);
    this.connection.send();
  }

  destroy() {
    clearTimeout(this.idleTimer);
    super.destroy();
  }
}
