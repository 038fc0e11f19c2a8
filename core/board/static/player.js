/** The playback state: the current frame, and the progress of the transition to it. */
import { clamp, isDeepEqual } from "./dom.js";

export const REDUCED_MOTION = matchMedia("(prefers-reduced-motion: reduce)");
const TRANSITION_MS = 320;

export class Player {
  frameCount = 1;
  /** The frames that Play shows. */
  playbackIndices = [0];
  index = 0;
  /** The frame that the transition starts from. */
  previousIndex = 0;
  /** The completed fraction of the transition, 0 to 1. */
  progress = 1;
  isPlaying = false;
  speed = 1;
  transitionStartMs = 0;
  animationRequestId = 0;
  /** Called when the user or playback goes to another frame. */
  onMove = () => {};

  /** @param {() => void} onChange @param {(index: number) => boolean} hasFrame whether a frame has arrived */
  constructor(onChange, hasFrame) {
    this.onChange = onChange;
    this.hasFrame = hasFrame;
  }

  get lastIndex() {
    return this.frameCount - 1;
  }

  /** The duration of a step: at most 1 s at normal speed, and shorter so that a long run takes about 14 s. */
  get stepMs() {
    return clamp(14_000 / this.playbackIndices.length, 110, 1000) / this.speed;
  }

  /** @param {number} index */
  setIndex(index) {
    this.isPlaying = false;
    this.previousIndex = this.index = clamp(index, 0, this.lastIndex);
    this.progress = 1;
  }

  /** Show a frame without a transition. @param {number} index */
  jumpTo(index) {
    this.setIndex(index);
    this.onMove();
    this.onChange();
  }

  /** @param {number} offset */
  stepBy(offset) {
    this.isPlaying = false;
    this.startTransition(this.index + offset, performance.now());
    this.animate();
  }

  play() {
    if (this.index === this.lastIndex) this.jumpTo(0);
    this.isPlaying = this.lastIndex > 0;
    this.transitionStartMs = performance.now() - this.stepMs / 2;
    this.previousIndex = this.index;
    this.animate();
  }

  pause() {
    this.isPlaying = false;
    this.onChange();
  }

  /** @param {number} index @param {number} now */
  startTransition(index, now) {
    this.previousIndex = this.index;
    this.index = clamp(index, 0, this.lastIndex);
    this.transitionStartMs = now;
    this.onMove();
  }

  /** @param {boolean} isPainted whether the present state is already on screen */
  animate(isPainted = false) {
    cancelAnimationFrame(this.animationRequestId);
    const now = performance.now();
    const previousState = [this.index, this.progress, this.isPlaying];
    if (this.isPlaying && now - this.transitionStartMs >= this.stepMs) {
      const nextIndex = this.playbackIndices.find((index) => index > this.index) ?? this.lastIndex;
      if (this.hasFrame(nextIndex)) this.startTransition(nextIndex, now);
    }
    const transitionMs = this.isPlaying ? Math.min(this.stepMs, 2 * TRANSITION_MS) : TRANSITION_MS;
    const isAnimated = this.previousIndex !== this.index && !REDUCED_MOTION.matches;
    this.progress = isAnimated ? Math.min(1, (now - this.transitionStartMs) / transitionMs) : 1;
    if (this.progress === 1) this.previousIndex = this.index;
    if (this.index === this.lastIndex && this.progress === 1) this.isPlaying = false;
    // Between two transitions nothing changes, so the repaint is skipped.
    if (!isPainted || !isDeepEqual(previousState, [this.index, this.progress, this.isPlaying])) this.onChange();
    if (this.isPlaying || this.progress < 1) this.animationRequestId = requestAnimationFrame(() => this.animate(true));
  }
}
