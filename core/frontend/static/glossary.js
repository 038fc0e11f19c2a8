/** Marks the glossary's symbols and terms in rendered text, so that a tap on one shows its definition. */
import { createElement } from "./dom.js";

const ENGLISH_WORDS = ["a", "A", "I"]; // symbols only inside a formula
const UNMARKED = "a, code, [data-term], .katex-mathml, .fs-visually-hidden";

/** KaTeX draws some characters with other code points. @param {string} text */
const normalise = (text) =>
  text.normalize("NFKC").replace("∑", "Σ").replace("∏", "Π").replace(/[⋅∙]/, "·").replace("∥", "‖");

export class Glossary {
  /** @type {Map<string, Definition>} By each synonym; lower-cased, unless it is a single character. */
  definitions = new Map();

  /** @param {GlossaryData} data */
  constructor({ symbols, terms }) {
    for (const [key, text] of [...Object.entries(terms), ...Object.entries(symbols)]) {
      const synonyms = key.split("|");
      for (const synonym of synonyms) this.definitions.set(Glossary.toKey(synonym), { title: synonyms[0], text });
    }
    const keys = [...this.definitions.keys()].sort((a, b) => b.length - a.length);
    const patterns = keys.map((key) => {
      const pattern = RegExp.escape(key);
      return /[a-z]/i.test(key) ? `(?<![a-z0-9'’])${pattern}${key.length > 1 ? "(?:e?s)?" : ""}(?![a-z])` : pattern;
    });
    this.pattern = new RegExp(patterns.join("|") || "(?!)", "gi");
  }

  /** @param {string} text */
  static toKey(text) {
    return text.length === 1 ? normalise(text) : text.toLowerCase();
  }

  /** Return the key under which `text` or its singular is defined. @param {string} text */
  findKey(text) {
    const key = Glossary.toKey(text);
    const candidates = key.length > 2 ? [key, key.replace(/s$/, ""), key.replace(/es$/, "")] : [key];
    return candidates.find((candidate) => this.definitions.has(candidate));
  }

  /** Wrap each defined word and symbol below `root` in an element with `data-term`. @param {Node} root */
  markTerms(root) {
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
    const [nodes, underlinedKeys] = [/** @type {Text[]} */ ([]), new Set()];
    while (walker.nextNode()) nodes.push(/** @type {Text} */ (walker.currentNode));
    for (const node of nodes.filter(({ parentElement }) => !parentElement?.closest(UNMARKED))) {
      const isSymbols = node.parentElement?.matches(".katex :not(.text, .text *, .mop, .mathrm), .op-symbol");
      // From the end, so that splitting the node keeps the earlier offsets valid.
      for (const { 0: text, index } of [...node.data.matchAll(isSymbols ? /\D/gu : this.pattern)].reverse()) {
        const key = this.findKey(text);
        if (!key || (!isSymbols && ENGLISH_WORDS.includes(text))) continue;
        node.splitText(index + text.length);
        node.splitText(index).replaceWith(createElement("span", { "data-term": key }, text));
      }
    }
    for (const term of /** @type {ParentNode} */ (/** @type {unknown} */ (root)).querySelectorAll("[data-term]")) {
      const key = term.getAttribute("data-term") ?? "";
      term.classList.toggle("fs-underlined", key.length > 1 && !underlinedKeys.has(key) && !term.closest(".katex"));
      underlinedKeys.add(key);
    }
  }

  /** Return `html` with its terms marked. @param {string} html */
  markHtml(html) {
    const container = createElement("div");
    container.innerHTML = html;
    this.markTerms(container);
    return container.innerHTML;
  }
}
