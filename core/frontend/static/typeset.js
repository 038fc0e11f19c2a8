/** Markdown, formulas and Python source. Their libraries are fetched on first use. */
import { html } from "./html.js";
import { Component } from "./preact.js";

/** @type {typeof import("./typesetters.js") | undefined} */
let typesetters;

/** Resolve with the module, or with undefined after showing an error. @param {PageContext["page"]} page */
export const loadTypesetters = (page) =>
  import("./typesetters.js").then(
    (module) => (typesetters = module),
    () => void (page.errorMessage || page.showError(page.text.not_loaded)),
  );

/**
 * @param {Component} component is rendered again once the libraries have loaded
 * @param {string} source @param {"renderMarkdown" | "renderFormula" | "highlightPython"} method
 * @returns {string}
 */
function typeset(component, source, method) {
  if (typesetters) return typesetters[method](source);
  const { page } = /** @type {PageContext} */ (component.context);
  loadTypesetters(page).then((module) => module && component.forceUpdate());
  return "";
}

/** @typedef {{source: string, class?: string, isFormula?: boolean, isPlain?: boolean}} MarkdownProps */

/** The glossary's terms are marked unless it `isPlain`. @extends {Component<MarkdownProps>} */
export class Markdown extends Component {
  /** @param {{source: string, class?: string}} next */
  shouldComponentUpdate(next) {
    return next.source !== this.props.source || next.class !== this.props.class;
  }

  render() {
    const { source, isFormula, isPlain, class: className = "" } = this.props;
    const plainHtml = typeset(this, source, isFormula ? "renderFormula" : "renderMarkdown");
    const __html = isPlain ? plainHtml : this.context.page.glossary.markHtml(plainHtml);
    // These may scroll sideways, which a keyboard can do only with the focus.
    const tabIndex = isFormula || /<table|katex-display/.test(__html) ? 0 : undefined;
    return html`<div class="fs-prose ${className}" tabindex=${tabIndex} aria-busy=${!typesetters} dangerouslySetInnerHTML=${{ __html }} />`;
  }
}

/** @typedef {{text: string, highlighted: number[]}} SourceCodeProps */

/** `highlighted` has line numbers, from 1. @extends {Component<SourceCodeProps>} */
export class SourceCode extends Component {
  render() {
    const { text, highlighted } = this.props;
    const lines = typeset(this, text.trimEnd(), "highlightPython").split("\n");
    return html`<pre class="fs-source" aria-busy=${!typesetters}>${lines.map(
      (__html, index) =>
        html`<span class=${highlighted.includes(index + 1) ? "fs-highlighted" : ""} dangerouslySetInnerHTML=${{ __html }} />`,
    )}</pre>`;
  }
}
