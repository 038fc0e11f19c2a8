/** The points on the board: those that Python has confirmed, with the pending edits applied optimistically. */

/** @typedef {{x: number, y: number, label: number, isTest?: boolean}} Point */

export class Points {
  id = "";
  /** @type {Point[]} */
  confirmed = [];
  /** @type {Point[]} */
  list = [];
  /** @type {number[] | null} The number of rows merged into each point, for read-only data. */
  counts = null;

  /** @param {PointList} pointList */
  setConfirmed({ id, x, y, label, counts, is_test }) {
    Object.assign(this, { id, counts });
    this.list = this.confirmed = x.map((_, i) => ({ x: x[i], y: y[i], label: label[i], isTest: is_test?.[i] }));
  }

  /** @param {Action[]} edits */
  applyPendingEdits(edits) {
    const list = [...this.confirmed];
    for (const { do: kind, index = -1, at, to, label } of edits) {
      if (kind === "clear") list.length = 0;
      else if (kind === "add" && at) list.push({ x: at[0], y: at[1], label: label ?? 0 });
      else if (!at || list[index]?.x !== at[0] || list[index].y !== at[1]) continue;
      else if (to) list[index] = { ...list[index], x: to[0], y: to[1], label: label ?? list[index].label };
      else list.splice(index, 1);
    }
    this.list = list;
  }

  /** @returns {XY[]} */
  get positions() {
    return this.list.map(({ x, y }) => [x, y]);
  }
}
