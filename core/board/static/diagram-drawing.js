/** Draws a network on a canvas: a line for each weight, and in each unit a thumbnail of its activation. */
import { LABEL_HEIGHT } from "./diagram-layout.js";
import { createElement } from "./dom.js";
import { parseHexColour } from "./theme.js";

/** @typedef {import("./diagram-layout.js").Part} Part */

export class DiagramRenderer {
  /**
   * @param {Diagram} diagram @param {DiagramFrame} diagramFrame
   * @param {import("./diagram-layout.js").DiagramLayout} layout @param {Palette} palette
   */
  constructor(diagram, diagramFrame, layout, palette) {
    this.diagram = diagram;
    this.diagramFrame = diagramFrame;
    this.layout = layout;
    this.palette = palette;
    this.activations = Int8Array.from(atob(diagramFrame.thumbnails), (byte) => byte.charCodeAt(0));
  }

  /** Return a weight, or a unit's bias. @param {Part} part */
  getParameter({ layer, unit, from }) {
    const { weights, biases } = this.diagramFrame;
    return from === undefined ? (biases[layer - 1]?.[unit] ?? 0) : weights[layer - 1][unit][from];
  }

  /** @param {Part} part */
  getActivations({ layer, unit }) {
    const { unit_names, thumbnail_size } = this.diagram;
    const index = unit_names.slice(0, layer).flat().length + unit;
    const length = thumbnail_size[0] * thumbnail_size[1];
    return this.activations.subarray(index * length, (index + 1) * length);
  }

  /** @param {Part} part @param {number} opacity at the maximum activation */
  createThumbnail(part, opacity) {
    const { unit_names, output_colours, thumbnail_size } = this.diagram;
    const outputColour = part.layer === unit_names.length - 1 && output_colours[part.unit];
    const [negativeRgb, positiveRgb] = ["c0", outputColour || "c1"].map((name) => parseHexColour(this.palette[name]));
    const image = new ImageData(...thumbnail_size);
    for (const [i, activation] of this.getActivations(part).entries()) {
      image.data.set([...(activation < 0 ? negativeRgb : positiveRgb), 2 * Math.abs(activation) * opacity], 4 * i);
    }
    const canvas = Object.assign(createElement("canvas"), { width: thumbnail_size[0], height: thumbnail_size[1] });
    canvas.getContext("2d", { willReadFrequently: true })?.putImageData(image, 0, 0);
    return canvas;
  }

  /** @param {CanvasRenderingContext2D} context @param {Part | undefined} selected @param {XY | null} probePosition */
  draw(context, selected, probePosition) {
    const { parts } = this.layout;
    /** @param {Part} weight */
    const isConnected = ({ layer, unit, from }) =>
      selected?.from === undefined &&
      ((layer === selected?.layer && unit === selected.unit) ||
        (layer - 1 === selected?.layer && from === selected.unit));
    for (const part of parts.filter(({ from }) => from !== undefined)) {
      this.drawWeight(context, part, !selected || isConnected(part) ? 1 : 0.25);
    }
    if (selected?.from !== undefined) this.drawWeight(context, selected, 1, true);
    for (const part of parts.filter(({ from }) => from === undefined)) {
      this.drawUnit(context, part, part === selected, probePosition);
    }
    this.drawLabels(context);
  }

  /**
   * The scale is fixed, so that weights can be compared across steps.
   * @param {CanvasRenderingContext2D} context @param {Part} weight @param {number} opacity
   */
  drawWeight(context, weight, opacity, isSelected = false) {
    const [w, [start, end]] = [this.getParameter(weight), this.layout.getEndpoints(weight)];
    const strength = Math.tanh(Math.abs(w) / 4);
    const width = 0.6 + strength * Math.min(5, this.layout.thumbnailSizes[weight.layer] / 8);
    context.beginPath();
    context.moveTo(...start);
    context.lineTo(...end);
    if (isSelected) {
      Object.assign(context, { globalAlpha: 1, strokeStyle: this.palette.ink, lineWidth: width + 3 }).stroke();
    }
    const strokeStyle = this.palette[w ? (w < 0 ? "c0" : "c1") : "muted"];
    Object.assign(context, {
      globalAlpha: isSelected ? 1 : opacity * (0.25 + 0.65 * strength),
      strokeStyle,
      lineWidth: width,
    });
    context.stroke();
  }

  /**
   * @param {CanvasRenderingContext2D} context @param {Part} part @param {boolean} isSelected
   * @param {XY | null} probePosition
   */
  drawUnit(context, part, isSelected, probePosition) {
    const { layout, palette, diagram } = this;
    const [[x, y], size] = [layout.centres[part.layer][part.unit], layout.thumbnailSizes[part.layer]];
    const [left, top] = [x - size / 2, y - size / 2];
    Object.assign(context, { globalAlpha: 1, fillStyle: palette.paper }).fillRect(left, top, size, size);
    if (diagram.thumbnail_size[1] > 1) context.drawImage(this.createThumbnail(part, 0.85), left, top, size, size);
    else {
      context.beginPath();
      for (const [i, activation] of this.getActivations(part).entries()) {
        context.lineTo(left + (size * i) / (diagram.thumbnail_size[0] - 1), y - (0.42 * size * activation) / 127);
      }
      Object.assign(context, { strokeStyle: palette.ink, lineWidth: 1.5 }).stroke();
    }
    Object.assign(context, { strokeStyle: isSelected ? palette.ink : palette.rule, lineWidth: isSelected ? 2.5 : 1 });
    context.strokeRect(left, top, size, size);
    if (!probePosition) return;
    const [x0, x1, y0, y1] = diagram.bounds;
    const [xFraction, yFraction] = [(probePosition[0] - x0) / (x1 - x0), (y1 - probePosition[1]) / (y1 - y0)];
    if (xFraction < 0 || xFraction > 1) return;
    context.fillStyle = palette.ink;
    if (diagram.thumbnail_size[1] === 1) context.fillRect(left + size * xFraction, top, 1, size);
    else if (yFraction >= 0 && yFraction <= 1) {
      context.fillRect(left + size * xFraction - 2, top + size * yFraction - 2, 4, 4);
    }
  }

  /** @param {CanvasRenderingContext2D} context */
  drawLabels(context) {
    const [{ unit_names, layer_titles }, { centres, thumbnailSizes, hasLabels, parts }] = [this.diagram, this.layout];
    Object.assign(context, { fillStyle: this.palette.muted, textBaseline: "middle", textAlign: "center" });
    for (const [layer, title] of layer_titles.entries()) context.fillText(title, centres[layer][0][0], 9, 62);
    for (const { layer, unit } of parts.filter(({ layer, from }) => hasLabels[layer] && from === undefined)) {
      const [[x, y], characters] = [centres[layer][unit], [...unit_names[layer][unit]]];
      while (context.measureText(characters.join("")).width > 72) characters.splice(-2, 2, "…");
      context.fillText(characters.join(""), x, y + (thumbnailSizes[layer] + LABEL_HEIGHT) / 2 + 1, 62);
    }
    context.textAlign = "right";
    for (const [unit, [x, y]] of centres[0].entries()) {
      context.fillText(unit_names[0][unit], x - thumbnailSizes[0] / 2 - 3, y, 33);
    }
  }
}
