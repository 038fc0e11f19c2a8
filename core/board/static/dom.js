/** DOM and general utilities. Strings are always inserted as text, never as markup. */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} [attributes]
 * @param {(Node | string)[]} children
 */
export function createElement(tag, attributes = {}, ...children) {
  const target = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) target.setAttribute(name, value);
  target.append(...children);
  return target;
}

/**
 * Set the text only if it has changed, so that a screen reader does not repeat it.
 * @param {HTMLElement} target
 * @param {string} text
 */
export function setText(target, text) {
  if (target.textContent !== text) target.textContent = text;
}

/** Run `callback` once the frame that is being prepared is on screen. @param {() => void} callback */
export const runAfterPaint = (callback) => requestAnimationFrame(() => setTimeout(callback));

/** Plotly finishes drawing in a promise, which rejects if the chart is purged first. @param {HTMLElement} chart */
export const schedulePurge = (chart) => setTimeout(() => Plotly.purge(chart));

/** Matches on a touch screen. */
export const COARSE_POINTER = matchMedia("(pointer: coarse)");

/** Return a random identifier. */
export const createToken = () => Math.random().toString(36).slice(2);

/** @param {unknown} a @param {unknown} b */
export const isDeepEqual = (a, b) => JSON.stringify(a) === JSON.stringify(b);

/** @param {number} value @param {number} low @param {number} high */
export const clamp = (value, low, high) => Math.min(high, Math.max(low, value));
