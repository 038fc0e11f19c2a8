/** The viewer's zoom and pan. Screen lengths are in CSS pixels, from the viewer's top left. */
import { clamp } from "./dom.js";

/** @typedef {{left: number, top: number, right: number, bottom: number, step: number}} Region */

const MAX_SCALE = 48;

export class Viewport {
  /** @type {XY} */
  imageSize = [1, 1];
  /** @type {XY} */
  screenSize = [1, 1];
  /** @type {XY} The image coordinates at the centre of the screen. */
  centre = [0, 0];
  /** @type {number | null} Null fits the image to the screen. */
  selectedScale = null;

  get fitScale() {
    return Math.min(this.screenSize[0] / this.imageSize[0], this.screenSize[1] / this.imageSize[1]);
  }

  /** The scale nearest to 1 at which each pixel covers an integer number of device pixels. */
  get actualSizeScale() {
    return Math.max(1, Math.round(devicePixelRatio)) / devicePixelRatio;
  }

  get scale() {
    return this.selectedScale ?? this.fitScale;
  }

  /** The screen position of the image's top left corner. */
  get origin() {
    return this.centre.map((coordinate, axis) => this.screenSize[axis] / 2 - coordinate * this.scale);
  }

  /** The visible rectangle of the image, and its downsampling factor `step`. @returns {Region} */
  get region() {
    const { scale, origin, imageSize, screenSize } = this;
    const [left, top] = origin.map((start) => Math.max(0, Math.floor(-start / scale)));
    const [right, bottom] = origin.map((start, i) =>
      Math.min(imageSize[i], Math.ceil((screenSize[i] - start) / scale)),
    );
    const step = Math.max(1, Math.floor(1 / (scale * Math.min(devicePixelRatio, 1.5)) + 0.3));
    return { left, top, right, bottom, step };
  }

  /** Pan by `offset`, clamped to the image's bounds. @param {number[]} offset */
  panBy(offset) {
    for (const axis of [0, 1]) {
      const half = Math.min(this.screenSize[axis] / this.scale, this.imageSize[axis]) / 2;
      this.centre[axis] = clamp(this.centre[axis] - offset[axis] / this.scale, half, this.imageSize[axis] - half);
    }
  }

  /** @param {number | null} scale @param {number[]} [anchor] the screen position that stays fixed */
  zoomTo(scale, anchor = this.screenSize.map((length) => length / 2)) {
    const [previousScale, fitScale] = [this.scale, this.fitScale];
    this.selectedScale = scale && clamp(scale, Math.min(fitScale, this.actualSizeScale), Math.max(fitScale, MAX_SCALE));
    this.panBy(
      anchor.map((coordinate, axis) => (coordinate - this.screenSize[axis] / 2) * (1 - this.scale / previousScale)),
    );
  }
}
