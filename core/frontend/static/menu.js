/** A button with a drop-down menu. */
import { createToken } from "./dom.js";
import { html } from "./html.js";
import { ICON_PATHS } from "./icons.js";
import { Component } from "./preact.js";

/** On a narrow screen the icon replaces the label. @param {{icon?: string, label: string}} props */
export const IconLabel = ({ icon, label }) =>
  icon
    ? html`<svg class="fs-label-icon" viewBox="0 0 20 20" aria-hidden="true"><path d=${ICON_PATHS[icon]} /></svg><span>${label}</span>`
    : label;

/** @typedef {{label: string, icon?: string}} MenuProps */

/** Its children are links or buttons with the role "menuitem". @extends {Component<MenuProps>} */
export class Menu extends Component {
  id = `fs-${createToken()}`;

  /** The list opens towards the wider side. @param {ToggleEvent & {currentTarget: HTMLElement}} event */
  positionList({ currentTarget: list }) {
    const { left, right, bottom } = /** @type {Element} */ (list.previousElementSibling).getBoundingClientRect();
    const width = document.documentElement.clientWidth;
    const [toLeft, toRight] = left < width - right ? [`${left}px`, "auto"] : ["auto", `${width - right}px`];
    list.style.inset = `${bottom + 4}px ${toRight} auto ${toLeft}`;
    list.style.maxWidth = `min(30rem, ${Math.max(width - left, right) - 8}px)`;
    list.style.maxHeight = `calc(100dvh - ${bottom + 12}px)`;
  }

  /** @param {KeyboardEvent & {currentTarget: HTMLElement}} event */
  moveFocus(event) {
    const offset = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const items = /** @type {HTMLElement[]} */ ([...event.currentTarget.querySelectorAll(":popover-open > *")]);
    if (!offset || !items.length) return;
    event.preventDefault();
    event.stopPropagation();
    const index = items.indexOf(/** @type {HTMLElement} */ (event.target));
    items.at(index < 0 ? Math.min(0, offset) : (index + offset) % items.length)?.focus();
  }

  /** @param {ToggleEvent & {currentTarget: HTMLElement}} event */
  focusFirstItem({ currentTarget: list, newState }) {
    if (newState === "open" && !list.contains(document.activeElement))
      /** @type {HTMLElement} */ (list.firstElementChild).focus();
  }

  /** This runs before the item's own handler, which may move the focus on. @param {{currentTarget: HTMLElement}} event */
  closeList({ currentTarget: list }) {
    list.hidePopover();
    /** @type {HTMLElement} */ (list.previousElementSibling).focus({ preventScroll: true });
  }

  render() {
    const { label, icon, children } = this.props;
    return html`<div class="fs-menu" onKeyDown=${this.moveFocus}>
      <button type="button" class="fs-button" aria-haspopup="menu" popovertarget=${this.id}>
        <${IconLabel} icon=${icon} label=${label} />
      </button>
      <div id=${this.id} class="fs-menu-list" popover="auto" role="menu" aria-label=${label}
        onBeforeToggle=${this.positionList} onToggle=${this.focusFirstItem} onClickCapture=${this.closeList}>${children}</div>
    </div>`;
  }
}
