/** Splits an equation's text where a line may break, which is never inside brackets. */

const RELATIONS = "=←≈";
const OPERATORS = "+−×/·";

/**
 * Split `text` before each of `signs` that has a space on both sides and is outside all brackets.
 * @param {string} text @param {string} signs
 */
function splitBefore(text, signs) {
  const parts = [""];
  let depth = 0;
  for (const word of text.split(" ")) {
    if (depth === 0 && word.length === 1 && signs.includes(word)) parts.push("");
    parts[parts.length - 1] += ` ${word}`;
    depth += word.split(/[([{]/).length - word.split(/[)\]}]/).length;
  }
  return parts.map((part) => part.trim()).filter(Boolean);
}

/** Return the left side, and then each side with its relation sign, as lists of terms. @param {string} text */
export const splitEquation = (text) => splitBefore(text, RELATIONS).map((side) => splitBefore(side, OPERATORS));
