/** The home page's board: it plays a lesson in a loop, and restarts after each edit. */
import { LessonBoard } from "./lesson-board.js";
import { REDUCED_MOTION } from "./player.js";

const LOOP_DELAY_MS = 2500; // on the last step

export class HomeBoard extends LessonBoard {
  isLooping = !REDUCED_MOTION.matches;
  loopTimer = 0;

  /** @param {PageReply} reply @param {Action[]} acknowledged */
  handlePageReply(reply, acknowledged) {
    this.view.root.classList.add("fs-home");
    this.pageHint = reply.page.labels.hint;
    super.handlePageReply(reply, acknowledged);
  }

  get isCompact() {
    return true;
  }

  get showsArithmetic() {
    return false;
  }

  startAutoplay() {
    this.restartPlayback();
  }

  restartPlayback() {
    if (this.isLooping && !this.isGestureActive && !this.hasPendingChanges) this.playFromStart();
  }

  /** The step is not sent, so that the lesson's own page keeps its step. */
  handleStepChange() {}

  /** @param {Reply} reply @param {boolean} isNewRun */
  applyStep(reply, isNewRun) {
    if (isNewRun) super.applyStep(reply, isNewRun);
    else this.frames.add(reply.frames);
  }

  applyTool() {
    this.tool = "draw";
  }

  /** @param {string} action */
  performAction(action) {
    this.isLooping = action === "play" ? !this.player.isPlaying : this.isLooping && ["undo", "clear"].includes(action);
    super.performAction(action);
  }

  paint() {
    super.paint();
    clearTimeout(this.loopTimer);
    if (!this.player.isPlaying) this.loopTimer = window.setTimeout(() => this.restartPlayback(), LOOP_DELAY_MS);
  }

  destroy() {
    super.destroy();
    clearTimeout(this.loopTimer);
  }
}
