/** Converts a term of a caption's equation, which is plain Unicode text, to LaTeX. */

const FUNCTIONS = ["log", "ln", "exp", "tanh", "max", "min", "cos", "sin"];
const SCRIPT_CHARACTERS = { _: /[₀-₎ₐ-ₜᵢ-ᵪⱼ]+/gu, "^": /[⁰-ⁿ¹²³ᵀᵏᵐᵗ]+/gu };
/** @type {Record<string, string>} */
const COMMANDS = {
  "½": "\\tfrac12",
  "¼": "\\tfrac14",
  Σ: "\\textstyle\\sum",
  Π: "\\textstyle\\prod",
  ᴅ: "_D",
  "·": "{\\cdot}",
  "‖": "\\Vert ",
  "…": "\\ldots ",
  "−": "-",
  "×": "\\times ",
  "\\": "\\backslash ",
  "^": "\\wedge ",
  "~": "\\sim ",
};
// A word is two or more Latin letters, or any run of CJK characters.
const TOKEN = /(√|\^)\(((?:[^()]|\([^()]*\))*)\)|([A-Za-zÀ-ÖØ-öø-ÿ]{2,}(?: [A-Za-z]+)*|[\u3000-\uffef]+)|./gsu;

/** @param {string} text @returns {string} */
function convertTokens(text) {
  return text.replace(TOKEN, (token, prefix, operand, word) => {
    if (prefix) return `${prefix === "√" ? "\\sqrt" : "^"}{${convertTokens(operand)}}`;
    if (word) return FUNCTIONS.includes(word) ? `\\${word} ` : `\\text{${word}}`;
    return COMMANDS[token] ?? ("#$%&_{}".includes(token) ? `\\${token}` : token);
  });
}

/** @param {string} term */
export function toLatex(term) {
  let latex = convertTokens(term);
  for (const [operator, pattern] of Object.entries(SCRIPT_CHARACTERS)) {
    latex = latex.replace(pattern, (script) => `${operator}{${script.normalize("NFKC").replace("−", "-")}}`);
  }
  // The empty group makes a leading sign a binary operator, with its spacing.
  return /^\S /.test(term) ? `{}${latex}` : latex;
}
