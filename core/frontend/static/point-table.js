/** The board's points in an editable table. Each committed cell is the same action as an edit on the board. */
import { Button } from "./button.js";
import { DAY_MS } from "./dates.js";
import { createToken } from "./dom.js";
import { DraftInput } from "./draft-input.js";
import { html } from "./html.js";
import { Component, createRef } from "./preact.js";

const ROW_HEIGHT = 32; // pixels, as in panel.css
const RENDERED_ROW_COUNT = 40; // of up to 2,000: those in view, and a margin on each side
const MAX_COORDINATE = 1e100; // as in protocol.py

/** @typedef {import("./points.js").Point} Point */

/**
 * Return the attributes of a coordinate's input.
 * @param {number} value NaN for an empty input @param {"number" | "date" | "datetime-local"} type
 */
function describeInput(value, type) {
  if (type === "number") return { type, step: "any", value: Number.isNaN(value) ? "" : String(value) };
  const isoDate = new Date(Math.round(value * DAY_MS)).toJSON() ?? "";
  return {
    type,
    step: 1,
    max: `9999-12-31${type === "date" ? "" : "T23:59"}`,
    value: isoDate.slice(0, type === "date" ? 10 : 19),
  };
}

/** Return NaN unless `input` holds a coordinate. @param {HTMLInputElement} input */
function readCoordinate({ type, valueAsNumber }) {
  const value = type === "number" ? valueAsNumber : valueAsNumber / DAY_MS;
  return Math.abs(value) <= MAX_COORDINATE ? value : NaN;
}

/** @typedef {{labels: Record<string, string>, classes: string[], row_numbers: number[] | null}} PointTableProps */

/** @extends {Component<PointTableProps>} */
export class PointTable extends Component {
  scroller = createRef();
  firstRow = 0;
  message = "";
  /** The point that is being typed in the last row. */
  newPoint = { x: NaN, y: NaN, label: 1 };

  get page() {
    return /** @type {PageContext} */ (this.context).page;
  }

  /** @param {number} index @param {Partial<Point>} change */
  editPoint(index, change) {
    const { x, y, label } = this.page.board.points.list[index];
    const edited = { x, y, label, ...change };
    const isValid = !Number.isNaN(edited.x + edited.y);
    this.message = isValid ? "" : this.props.labels.invalid_cell;
    if (!isValid) return this.forceUpdate();
    this.page.dispatch({
      do: "move",
      index,
      at: [x, y],
      to: [edited.x, edited.y],
      label: edited.label,
      gesture: createToken(),
    });
  }

  addPoint() {
    const [{ x, y, label }, { board }] = [this.newPoint, this.page];
    const isFull = board.points.list.length >= board.setup.max_points;
    this.message = isFull ? board.setup.text.point_limit : Number.isNaN(x + y) ? this.props.labels.invalid_cell : "";
    if (this.message) return this.forceUpdate();
    this.newPoint = { x: NaN, y: NaN, label };
    this.page.dispatch({ do: "add", at: [x, y], label });
    this.scroller.current.querySelector("tfoot input").focus();
  }

  /**
   * Enter moves down a column, as in a spreadsheet. In the last row it moves right, and then adds the point.
   * @param {KeyboardEvent} event
   */
  handleKeyDown = ({ key, target }) => {
    const cell = key === "Enter" && target instanceof HTMLInputElement && target.closest("td");
    if (!cell) return;
    const isNewRow = Boolean(cell.closest("tfoot"));
    if (isNewRow && !Number.isNaN(this.newPoint.x + this.newPoint.y)) return this.addPoint();
    const nextCell = isNewRow
      ? cell.nextElementSibling
      : cell.parentElement?.nextElementSibling?.children[cell.cellIndex];
    const nextInput = nextCell?.querySelector("input");
    nextInput?.focus();
    nextInput?.select();
  };

  handleScroll = () => {
    const firstRow = Math.max(0, Math.floor(this.scroller.current.scrollTop / ROW_HEIGHT) - RENDERED_ROW_COUNT / 4);
    if (firstRow === this.firstRow) return;
    this.firstRow = firstRow;
    this.forceUpdate();
  };

  render() {
    const [{ labels, classes, row_numbers }, { points, scene }] = [this.props, this.page.board];
    if (!scene) return null;
    const { list } = points;
    const hasTimes = list.some(({ x }) => !Number.isInteger(x));
    const xType = scene.axes.has_dates ? (hasTimes ? "datetime-local" : "date") : "number";
    const [xName, yName] = scene.axes.axis_names;
    const firstRow = Math.max(0, Math.min(this.firstRow, list.length - RENDERED_ROW_COUNT));
    const rows = list.slice(firstRow, firstRow + RENDERED_ROW_COUNT);

    /**
     * @param {Point} point @param {(column: string) => string} getLabel
     * @param {(change: Partial<Point>) => void} onChange
     */
    const renderCells = ({ x, y, label }, getLabel, onChange) => html`
      <td><${DraftInput} ...${describeInput(x, xType)} aria-label=${getLabel(xName)}
        onCommit=${(/** @type {HTMLInputElement} */ input) => onChange({ x: readCoordinate(input) })} /></td>
      <td><${DraftInput} ...${describeInput(y, "number")} aria-label=${getLabel(yName)}
        onCommit=${(/** @type {HTMLInputElement} */ input) => onChange({ y: readCoordinate(input) })} /></td>
      ${
        classes.length > 0 &&
        html`<td><select aria-label=${getLabel(labels.class)} value=${label}
        onChange=${(/** @type {{target: HTMLSelectElement}} */ { target }) => onChange({ label: target.selectedIndex })}>
        ${classes.map((name, index) => html`<option value=${index}>${name}</option>`)}
      </select></td>`
      }`;

    /** @param {Point} point @param {number} offset */
    const renderRow = (point, offset) => {
      const index = firstRow + offset;
      const row = String(row_numbers ? (row_numbers[index] ?? "") : index + 1);
      const getLabel = (/** @type {string} */ column) =>
        labels.cell.replace("{row}", row).replace("{column}", () => column);
      const remove = () => this.page.dispatch({ do: "remove", index, at: [point.x, point.y] });
      return html`<tr key=${index}>
        <th scope="row">${row}</th>${renderCells(point, getLabel, (change) => this.editPoint(index, change))}
        <td><${Button} variant="plain" aria-label=${labels.delete_row.replace("{row}", row)} onClick=${remove}>×<//></td>
      </tr>`;
    };
    const getNewLabel = (/** @type {string} */ column) => labels.new_cell.replace("{column}", () => column);
    /** @param {Partial<Point>} change */
    const changeNewPoint = (change) => {
      Object.assign(this.newPoint, change);
      this.page.render();
    };
    const padding = [firstRow, list.length - firstRow - rows.length].map((count) => `${count * ROW_HEIGHT}px`);

    return html`<div class="fs-rows fs-point-table" data-testid="point-table" ref=${this.scroller} onScroll=${this.handleScroll} onKeyDown=${this.handleKeyDown}>
      <table style="--above: ${padding[0]}; --below: ${padding[1]}">
        <thead><tr><th>${labels.row}</th><th>${xName}</th><th>${yName}</th>${classes.length > 0 && html`<th>${labels.class}</th>`}<td /></tr></thead>
        <tbody>${rows.map(renderRow)}</tbody>
        <tfoot><tr>
          <td>+</td>${renderCells(this.newPoint, getNewLabel, changeNewPoint)}
          <td><${Button} variant="plain" onClick=${() => this.addPoint()}>${labels.add_row}<//></td>
        </tr></tfoot>
      </table>
    </div>
    <p class="fs-small-print" role="status">${this.message}</p>`;
  }
}
