/** Text to HTML, with the vendored libraries. Markup in the source stays text. */
import katex from "./katex.js";
import katexStyle from "./katex-style.js";
import { toLatex } from "./latex.js";
import markdownIt from "./markdown-it.js";
import prism from "./prism.js";

const INLINE_FORMULA = /^\$((?:\\.|[^\\$])+)\$/;

document.head.append(Object.assign(document.createElement("style"), { textContent: katexStyle }));

/** @param {string} latex */
export const renderFormula = (latex, displayMode = true) =>
  katex.renderToString(latex, { displayMode, throwOnError: false, strict: false });

/** Return null if KaTeX cannot parse it, as for a class name with unusual characters. @param {string} term */
export function renderEquationTerm(term) {
  try {
    return katex.renderToString(toLatex(term), { output: "html", strict: false });
  } catch {
    return null;
  }
}

const parser = markdownIt().disable("image"); // an image would be a request to another host
parser.inline.ruler.after("escape", "formula", (/** @type {any} */ state, /** @type {boolean} */ silent) => {
  const match = INLINE_FORMULA.exec(state.src.slice(state.pos, state.posMax));
  if (!match) return false;
  if (!silent) state.push("html_inline", "", 0).content = renderFormula(match[1], false);
  state.pos += match[0].length;
  return true;
});

parser.renderer.rules.paragraph_open = (/** @type {any[]} */ tokens, /** @type {number} */ index) => {
  if (tokens[index].hidden) return "";
  const { content } = tokens[index + 1];
  return INLINE_FORMULA.exec(content)?.[0] === content ? '<p class="fs-centred-formula">' : "<p>";
};

/** @param {string} source @returns {string} */
export const renderMarkdown = (source) => parser.render(source);

/** No element of the result spans two lines. @param {string} source */
export function highlightPython(source) {
  /** @param {any} node @param {string} type @returns {string} */
  function renderToken(node, type) {
    if (Array.isArray(node)) return node.map((child) => renderToken(child, type)).join("");
    if (typeof node !== "string") return renderToken(node.content, node.alias ?? node.type);
    const escaped = /** @type {string} */ (parser.utils.escapeHtml(node));
    return type ? escaped.replace(/.+/g, (line) => `<span data-token="${type}">${line}</span>`) : escaped;
  }
  return renderToken(prism.tokenize(source, prism.languages.python), "");
}
