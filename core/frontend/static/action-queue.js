/** The user's actions that Python has not acknowledged. Each is sent with every request until it is. */

const MAX_BATCH_SIZE = 2000;
const MAX_STORED_FILE_LENGTH = 1_000_000; // a longer lesson file would push the snapshot over the storage quota
const MERGEABLE = ["step", "look", "start", "move", "set"];
const PRIVATE = ["write", "upload"];
const GESTURE_FIELDS = /** @type {const} */ (["do", "lesson", "gesture", "name"]);

export class ActionQueue {
  /** @param {Action[]} actions @param {number} acknowledgedSequence */
  constructor(actions = [], acknowledgedSequence = 0) {
    this.actions = actions;
    this.acknowledgedSequence = acknowledgedSequence;
    this.sentSequence = this.lastSequence;
  }

  get lastSequence() {
    return this.actions.at(-1)?.n ?? this.acknowledgedSequence;
  }

  /** A pasted mail or an image never enters browser storage, which a browser may write to disk. */
  get storableActions() {
    return this.actions.filter(
      (action) => !PRIVATE.includes(action.do) && (action.file ?? "").length < MAX_STORED_FILE_LENGTH,
    );
  }

  /** Of a drag's unsent positions, only the latest is kept. @param {Omit<Action, "n">} action */
  add(action) {
    const previous = this.actions.at(-1);
    const isSameGesture = previous && GESTURE_FIELDS.every((field) => previous[field] === action[field]);
    if (isSameGesture && previous.n > this.sentSequence && MERGEABLE.includes(action.do)) {
      Object.assign(previous, action, { at: previous.at });
    } else this.actions.push({ ...action, n: this.lastSequence + 1 });
  }

  takeBatch() {
    const batch = this.actions.slice(0, MAX_BATCH_SIZE);
    this.sentSequence = Math.max(this.sentSequence, batch.at(-1)?.n ?? 0);
    return batch;
  }

  /** Remove and return the actions up to number `sequence`. @param {number} sequence */
  acknowledge(sequence) {
    const acknowledged = this.actions.filter(({ n }) => n <= sequence);
    this.actions = this.actions.slice(acknowledged.length);
    this.acknowledgedSequence = Math.max(this.acknowledgedSequence, sequence);
    return acknowledged;
  }
}
