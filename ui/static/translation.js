/**
 * Streamlit's controls have only English labels. This sets the page's language, and translates the labels as they
 * appear. It changes the values of text and attribute nodes but never replaces a node, so React is unaffected.
 */

/** @typedef {Record<"phrase" | "word", [string, string][]>} Translations (English, translation) pairs; {a} and {b} are placeholders. */

const LABEL_ATTRIBUTES = ["aria-label", "title", "placeholder"];
const EXCLUDED_ELEMENTS = ".fs-page, .fs-board, .js-plotly-plot, .katex, code, textarea, style, script, td, th";
const STREAMLIT_CONTROLS = [
  "[role^=menuitem]",
  "[data-testid=stTooltipContent]",
  "[data-testid=stTooltipErrorContent]",
  "[data-testid=stFileUploaderDropzone] button",
  "[data-testid=stDataFrameStatisticsMetrics] dt",
  "[data-testid=search-result-area]",
  "[data-testid=stColorPickerPopover]",
  "[data-testid=stHeader]",
  "[data-testid=stSidebarNavViewButton]",
].join();

/** @type {WeakMap<Node, {english: string, translated: string}>} */
const translatedNodes = new WeakMap();
/** @type {Record<keyof Translations, [RegExp, string][]>} */
let rules = { phrase: [], word: [] };
let currentLanguage = "en";

const observer = new MutationObserver((records) => {
  for (const { target, attributeName, addedNodes, type } of records) {
    if (getElement(target)?.closest(EXCLUDED_ELEMENTS)) continue;
    const changed = attributeName ? /** @type {Element} */ (target).getAttributeNode(attributeName) : target;
    if (type === "childList") addedNodes.forEach(translateTree);
    else if (changed) translateNode(changed);
  }
});

/** @param {string} language @param {Translations} translations */
export function setLanguage(language, { phrase, word }) {
  if (language === currentLanguage) return;
  document.documentElement.lang = currentLanguage = language;
  rules = { phrase: phrase.map(compileRule), word: word.map(compileRule) };
  observer.disconnect();
  translateTree(document.body);
  if (!phrase.length) return;
  observer.observe(document.body, {
    subtree: true,
    childList: true,
    characterData: true,
    attributeFilter: LABEL_ATTRIBUTES,
  });
}

/** @param {[string, string]} pair @returns {[RegExp, string]} */
function compileRule([english, translation]) {
  const pattern = english.replace(/[.?+()]/g, "\\$&").replace(/\{(\w)\}/g, "(?<$1>.+)");
  return [new RegExp(`^${pattern}$`), translation.replace(/\{(\w)\}/g, "$$<$1>")];
}

/** @param {Node} node */
function getElement(node) {
  return node instanceof Element ? node : node instanceof Attr ? node.ownerElement : node.parentElement;
}

/** @param {Node} node */
function translateTree(node) {
  if (node instanceof Text) return translateNode(node);
  if (!(node instanceof Element) || node.matches(EXCLUDED_ELEMENTS)) return;
  for (const attribute of node.attributes) if (LABEL_ATTRIBUTES.includes(attribute.name)) translateNode(attribute);
  node.childNodes.forEach(translateTree);
}

/** @param {Node} node A text or attribute node. */
function translateNode(node) {
  const [value, previous] = [node.nodeValue ?? "", translatedNodes.get(node)];
  const english = previous?.translated === value ? previous.english : value;
  const isControl = node instanceof Attr || node.parentElement?.closest(STREAMLIT_CONTROLS);
  const match = [...rules.phrase, ...(isControl ? rules.word : [])].find(([pattern]) => pattern.test(english));
  const translated = match ? english.replace(...match) : english;
  if (match) translatedNodes.set(node, { english, translated });
  if (translated !== value) node.nodeValue = translated;
}
