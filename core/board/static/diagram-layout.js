/** The pixel positions of a diagram's units and weights, and hit testing for them. */

/** @typedef {{layer: number, unit: number, from?: number}} Part A unit; with `from`, one of its weights. */

const [TITLE_HEIGHT, MAX_THUMBNAIL_SIZE, GAP, INPUT_LABEL_WIDTH] = [20, 52, 3, 36];
export const LABEL_HEIGHT = 15;

export class DiagramLayout {
  /** @param {string[][]} unitNames @param {number} width @param {number} height */
  constructor(unitNames, width, height) {
    const [innerHeight, lastLayer] = [height - TITLE_HEIGHT, unitNames.length - 1];
    const spacings = unitNames.map((units, layer) => Math.min(innerHeight / units.length, layer ? 84 : 64));
    const maxSize = Math.min(MAX_THUMBNAIL_SIZE, (width - INPUT_LABEL_WIDTH) / unitNames.length / 1.7);
    /** By layer: whether the units' names are drawn below their thumbnails. */
    this.hasLabels = spacings.map(
      (spacing, layer) => layer === lastLayer || (layer > 0 && spacing >= maxSize + GAP + LABEL_HEIGHT),
    );
    /** By layer: the side length of its square thumbnails. */
    this.thumbnailSizes = spacings.map((spacing, layer) =>
      Math.min(maxSize, spacing - GAP - (this.hasLabels[layer] ? LABEL_HEIGHT : 0)),
    );
    const [left, right] = [INPUT_LABEL_WIDTH + maxSize / 2, width - Math.max(maxSize / 2 + GAP, 32)];
    /** @type {XY[][]} */
    this.centres = unitNames.map((units, layer) =>
      units.map((_, unit) => [
        left + ((right - left) * layer) / lastLayer,
        TITLE_HEIGHT +
          innerHeight / 2 +
          (unit - (units.length - 1) / 2) * spacings[layer] -
          (this.hasLabels[layer] ? GAP * 2 : 0),
      ]),
    );
    /** @type {Part[]} Each unit, followed by its incoming weights. */
    this.parts = unitNames.flatMap((units, layer) =>
      units.flatMap((_, unit) => [
        { layer, unit },
        ...(unitNames[layer - 1] ?? []).map((_, from) => ({ layer, unit, from })),
      ]),
    );
  }

  /** @param {Part} weight @returns {[XY, XY]} */
  getEndpoints({ layer, unit, from = 0 }) {
    const [[x0, y0], [x1, y1]] = [this.centres[layer - 1][from], this.centres[layer][unit]];
    return [
      [x0 + this.thumbnailSizes[layer - 1] / 2, y0],
      [x1 - this.thumbnailSizes[layer] / 2, y1],
    ];
  }

  /** @param {Part} part @param {XY} pixel */
  getDistance(part, [x, y]) {
    if (part.from === undefined) {
      const [centreX, centreY] = this.centres[part.layer][part.unit];
      return Math.max(Math.abs(x - centreX), Math.abs(y - centreY)) <= this.thumbnailSizes[part.layer] / 2 + 1
        ? -1
        : Infinity;
    }
    const [[x0, y0], [x1, y1]] = this.getEndpoints(part);
    const distance = Math.abs((x - x0) * (y1 - y0) - (y - y0) * (x1 - x0)) / Math.hypot(x1 - x0, y1 - y0);
    return x0 <= x && x <= x1 ? distance : Infinity;
  }

  /**
   * Return the index of the nearest part within `hitRadius` pixels, or -1.
   * @param {XY} pixel @param {number} hitRadius
   */
  findPartIndex(pixel, hitRadius) {
    const distances = this.parts.map((part) => this.getDistance(part, pixel));
    const minDistance = Math.min(...distances);
    return minDistance <= hitRadius ? distances.indexOf(minDistance) : -1;
  }
}
