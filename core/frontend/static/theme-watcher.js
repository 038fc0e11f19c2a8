/** Detects a change of the host's theme without any host API. */
import { createElement } from "./dom.js";

const POLL_INTERVAL_MS = 500;

/**
 * Call `onChange` whenever the text colour at `root` changes.
 * @param {HTMLElement} root @param {() => void} onChange @param {AbortSignal} signal
 */
export function watchTextColour(root, onChange, signal) {
  const probe = createElement("span", { style: "position: absolute; transition: color 1ms" });
  root.before(probe); // outside `root`, whose children Preact manages
  let { color } = getComputedStyle(probe);
  const check = () => {
    if (color === getComputedStyle(probe).color) return;
    ({ color } = getComputedStyle(probe));
    onChange();
  };
  probe.addEventListener("transitionend", check);
  // No event reports a change while the page is hidden, as JupyterLab's is during a change of theme.
  const timer = setInterval(check, POLL_INTERVAL_MS);
  signal.addEventListener("abort", () => {
    clearInterval(timer);
    probe.remove();
  });
}
