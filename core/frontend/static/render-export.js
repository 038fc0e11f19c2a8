/** Finishes the exported files that contain images, from a `RenderJob` of core/exports. */
import { renderExportFrames } from "./export-frames.js";
import { GIFEncoder, nearestColorIndex, quantize, snapColorsToPalette } from "./gifenc.js";
import { parseHexColour } from "./theme.js";

/** @import { ExportFigure } from "./export-frames.js" */

const COLOUR_DEPTH = 7;
const TRANSPARENT_INDEX = 2 ** COLOUR_DEPTH - 1;
const KEEP_PREVIOUS_IMAGE = 1; // a GIF disposal method
const SAMPLE_POSITIONS = [0, 0.1, 0.4, 1]; // in the timeline; most runs change fastest at the start

/**
 * Return the finished file. Rejects if the browser cannot rasterise the figure.
 * @param {{format: string, data: any}} job @param {Palette} palette the board's, which a GIF follows
 * @returns {Promise<Blob>}
 */
export async function renderExport({ format, data }, palette) {
  return format === "gif" ? encodeGif(data, palette) : embedImages(data);
}

/** Set the source of each `img` in `html`. @param {{html: string, figure: ExportFigure, palette: Palette}} data */
async function embedImages({ html, figure, palette }) {
  const page = new DOMParser().parseFromString(html, "text/html");
  let index = 0;
  for await (const { canvas } of renderExportFrames(figure, palette)) page.images[index++].src = canvas.toDataURL();
  return new Blob(["<!doctype html>\n", page.documentElement.outerHTML], { type: "text/html" });
}

/** @param {CanvasRenderingContext2D} context */
const readPixels = (context) => context.getImageData(0, 0, context.canvas.width, context.canvas.height).data;

/**
 * Quantise a few of the images. One table for all images keeps colours from flickering, and lets each be
 * encoded as soon as it is drawn.
 * @param {ExportFigure} figure @param {Palette} palette
 */
async function createColourTable(figure, palette) {
  const indices = new Set(SAMPLE_POSITIONS.map((position) => Math.ceil(position * (figure.timeline.length - 1))));
  const timeline = figure.timeline.filter((_, index) => indices.has(index));
  const samples = await Array.fromAsync(renderExportFrames({ ...figure, timeline }, palette), readPixels);
  const colours = quantize(new Uint8Array(await new Blob(samples).arrayBuffer()), TRANSPARENT_INDEX);
  snapColorsToPalette(colours, Object.values(palette).map(parseHexColour));
  return colours;
}

/** @param {{figure: ExportFigure, durations: number[]}} data in milliseconds @param {Palette} palette */
async function encodeGif({ figure, durations }, palette) {
  const colours = await createColourTable(figure, palette);
  // gifenc's applyPalette rounds to 16-bit colour, which merges the pale tints of regions.
  const indexByPixel = new Map();
  const getColourIndex = (/** @type {number} */ pixel) => {
    if (!indexByPixel.has(pixel)) {
      indexByPixel.set(pixel, nearestColorIndex(colours, [pixel & 255, (pixel >> 8) & 255, (pixel >> 16) & 255]));
    }
    return indexByPixel.get(pixel);
  };
  const encoder = GIFEncoder();
  let [imageIndex, previous] = [0, new Int32Array()];
  for await (const context of renderExportFrames(figure, palette)) {
    const pixels = new Int32Array(readPixels(context).buffer);
    const indices = new Uint8Array(pixels.length).fill(TRANSPARENT_INDEX);
    for (let i = 0; i < pixels.length; i++) {
      if (imageIndex && pixels[i] === previous[i]) continue;
      const index = getColourIndex(pixels[i]);
      if (!imageIndex || index !== getColourIndex(previous[i])) indices[i] = index;
    }
    encoder.writeFrame(indices, context.canvas.width, context.canvas.height, {
      palette: imageIndex ? null : Array.from({ length: 2 ** COLOUR_DEPTH }, (_, i) => colours[i] ?? colours[0]),
      colorDepth: COLOUR_DEPTH,
      delay: durations[imageIndex],
      transparent: imageIndex > 0,
      transparentIndex: TRANSPARENT_INDEX,
      dispose: KEEP_PREVIOUS_IMAGE,
    });
    [imageIndex, previous] = [imageIndex + 1, pixels];
  }
  encoder.finish();
  return new Blob([encoder.bytes()], { type: "image/gif" });
}
