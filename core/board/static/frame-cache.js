/** The board's cache of frames. A long run has too many to send at once, so they are fetched on demand. */
import { clamp } from "./dom.js";

const NEARBY_FRAME_COUNT = 24; // fetched on a cache miss, since further steps are likely
const PLAYBACK_BUFFER_COUNT = 8; // playback starts with this many, and fetches the rest meanwhile

/** @typedef {{getRequiredIndices: () => number[], run: () => void, needsFinishedFit?: boolean}} FrameTask */

export class FrameCache {
  /** @type {Map<number, {frame: Frame, scene: string}>} A stale frame is used until it is replaced. */
  entries = new Map();
  /** @type {FrameTask[]} User commands that are waiting for frames. */
  tasks = [];
  shouldPrefetch = false;

  /** @param {import("./board.js").Board} board */
  constructor(board) {
    this.board = board;
  }

  /** @param {number} index */
  get(index) {
    return /** @type {Frame} */ (this.entries.get(index)?.frame);
  }

  /** @param {Record<number, Frame>} frames */
  add(frames) {
    const scene = this.board.scene.id;
    for (const [index, frame] of Object.entries(frames)) this.entries.set(Number(index), { frame, scene });
  }

  clear() {
    this.entries.clear();
    this.shouldPrefetch = false;
  }

  cancelTasks() {
    [this.tasks, this.shouldPrefetch] = [[], false];
  }

  /** @param {number[]} indices */
  filterMissing(indices) {
    return indices.filter((index) => this.entries.get(index)?.scene !== this.board.scene.id);
  }

  /** The task whose frames are fetched next. */
  get nextTask() {
    const [task] = this.tasks;
    return task?.needsFinishedFit && this.board.scene.progress !== null ? undefined : task;
  }

  get missingIndices() {
    const { player, scene } = this.board;
    const playbackIndices = this.shouldPrefetch || player.isPlaying ? scene.playback_indices : [];
    return this.filterMissing([player.index, ...(this.nextTask?.getRequiredIndices() ?? []), ...playbackIndices]);
  }

  /**
   * Return consecutive indices from `startIndex` in `direction` (1 or -1).
   * @param {number} startIndex @param {number} direction
   */
  getNearbyIndices(startIndex, direction) {
    const indices = Array.from({ length: NEARBY_FRAME_COUNT }, (_, i) => startIndex + i * direction);
    return indices.filter((index) => index >= 0 && index <= this.board.player.lastIndex);
  }

  /** Run `task` now, or as soon as its frames are cached. @param {FrameTask} task */
  enqueue(task) {
    this.tasks.push(task);
    this.runReadyTasks();
  }

  runReadyTasks() {
    const { board } = this;
    if (board.hasPendingChanges) return;
    while (this.nextTask && !this.filterMissing(this.nextTask.getRequiredIndices()).length) this.tasks.shift()?.run();
    if (this.missingIndices.length && !board.connection.inFlight) board.connection.send();
  }

  prefetchPlayback() {
    this.shouldPrefetch = true;
    this.runReadyTasks();
  }

  /** @param {number} index Infinity is the last */
  jumpTo(index) {
    const { player } = this.board;
    const getTargetIndex = () => clamp(index, 0, player.lastIndex);
    this.tasks = []; // a jump supersedes the queued tasks
    this.enqueue({ getRequiredIndices: () => [getTargetIndex()], run: () => player.jumpTo(getTargetIndex()) });
  }

  /** @param {number} direction 1 or -1 */
  stepBy(direction) {
    const { player } = this.board;
    const getRequiredIndices = () => {
      const indices = this.getNearbyIndices(player.index + direction, direction);
      return this.filterMissing(indices.slice(0, 1)).length ? indices : [];
    };
    this.enqueue({ getRequiredIndices, run: () => player.stepBy(direction) });
  }

  play(fromStart = false) {
    const { board } = this;
    const run = () => {
      this.shouldPrefetch = true;
      if (fromStart) board.player.jumpTo(0);
      board.player.play();
    };
    const getRequiredIndices = () => {
      const { index, lastIndex } = board.player;
      return board.scene.playback_indices
        .filter((i) => fromStart || index === lastIndex || i > index)
        .slice(0, PLAYBACK_BUFFER_COUNT);
    };
    const task = { getRequiredIndices, run, needsFinishedFit: fromStart };
    this.enqueue(task);
    return task;
  }
}
