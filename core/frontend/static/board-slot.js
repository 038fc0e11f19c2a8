/** Places the board, which draws itself, among the elements that Preact renders. */
import { html } from "./html.js";

/** @param {object} _props @param {PageContext} context */
export function BoardSlot(_props, { page }) {
  /** @param {HTMLElement | null} parent */
  const attachBoard = (parent) => void (parent && !parent.firstChild && parent.append(page.boardContainer));
  return html`<div class="fs-board-slot" ref=${attachBoard} />`;
}
