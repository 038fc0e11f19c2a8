/** The popover that defines the term or symbol that was last tapped. */
import { clamp } from "./dom.js";
import { html } from "./html.js";
import { Component, createRef } from "./preact.js";
import { Markdown } from "./typeset.js";

const WIDTH = 300; // pixels
const MARGIN = 8;

/** @typedef {{definition?: Definition}} PopoverState */

/** @extends {Component<object, PopoverState>} */
export class DefinitionPopover extends Component {
  popover = createRef();

  componentDidMount() {
    const { root, lifetime } = this.context.page;
    root.addEventListener("click", (/** @type {Event} */ event) => this.handleClick(event), {
      signal: lifetime.signal,
    });
  }

  /** @param {Event} event */
  handleClick({ target }) {
    const term = /** @type {Element} */ (target).closest("[data-term]");
    const definition = term && this.context.page.glossary.definitions.get(term.getAttribute("data-term"));
    if (!term || !definition) return;
    const { left, top, bottom } = term.getBoundingClientRect();
    const x = clamp(left - WIDTH / 2, MARGIN, document.documentElement.clientWidth - WIDTH - MARGIN);
    const isBelow = top < innerHeight / 2;
    const [y, yFromBottom] = isBelow ? [`${bottom + MARGIN}px`, "auto"] : ["auto", `${innerHeight - top + MARGIN}px`];
    Object.assign(this.popover.current.style, { inset: `${y} auto ${yFromBottom} ${x}px`, width: `${WIDTH}px` });
    this.setState({ definition }, () => this.popover.current.togglePopover(true));
  }

  render() {
    const { title = "", text = "" } = this.state.definition ?? {};
    return html`<div ref=${this.popover} class="fs-definition" popover="auto" role="status" data-testid="definition">
      ${title && html`<strong>${title}</strong><${Markdown} source=${text} isPlain />`}
    </div>`;
  }
}
