/** What a browser remembers of the guides: whether they are closed, and which lessons are finished. */

const STORAGE_KEY = "fitscope-guides";

export class GuideProgress {
  /** @param {boolean} isPersistent if false, as in a notebook, the guide starts closed and nothing is stored */
  constructor(isPersistent) {
    this.isPersistent = isPersistent;
    this.isOpen = isPersistent && !this.load().closed;
  }

  /** The names of the lessons whose last step was reached. */
  get finishedLessons() {
    return [this.load().finished ?? []].flat();
  }

  /** Read the storage every time, since another tab may have written it. @returns {{closed?: boolean, finished?: string[]}} */
  load() {
    try {
      return JSON.parse(localStorage.getItem(STORAGE_KEY) ?? "{}") ?? {};
    } catch {
      return {}; // some frames have no storage
    }
  }

  /** @param {{closed?: boolean, finished?: string[]}} changes */
  save(changes) {
    try {
      if (this.isPersistent) localStorage.setItem(STORAGE_KEY, JSON.stringify({ ...this.load(), ...changes }));
    } catch {
      // The choice then lasts until the page is left.
    }
  }

  /** @param {boolean} isOpen */
  setOpen(isOpen) {
    this.isOpen = isOpen;
    this.save({ closed: !isOpen });
  }

  /** @param {string} lesson */
  markFinished(lesson) {
    if (!this.finishedLessons.includes(lesson)) this.save({ finished: [...this.finishedLessons, lesson] });
  }
}
