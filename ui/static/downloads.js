/**
 * A download must match what the page shows. The click on a Streamlit download button may also submit a typed
 * value, so the click is deferred until the script has run with all earlier input.
 */

const BUTTONS = "[data-testid=stDownloadButton] button";
const DEBOUNCE_MS = 250; // Streamlit's sliders wait this long before they send
const RETRY_MS = 4000;

/** @param {number} ms */
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** @param {import("./shell.js").default} shell @param {AbortSignal} signal */
export function deferDownloads(shell, signal) {
  let [hasTyped, isReplaying, lastDownload] = [false, false, Promise.resolve()];

  /** @param {string} label @param {string} path of the page; navigating away cancels every wait */
  async function replayClick(label, path) {
    /** @param {() => boolean} condition */
    const waitUntil = async (condition, timeout = Infinity) => {
      const deadline = performance.now() + timeout;
      while (!condition() && location.pathname === path && performance.now() < deadline) await sleep(20);
      return location.pathname !== path || condition();
    };
    if (hasTyped) await sleep(DEBOUNCE_MS);
    hasTyped = false;
    for (let hasEnded = shell.rerun(), timeout = RETRY_MS; !(await waitUntil(hasEnded, timeout)); ) {
      if (shell.isIdle) [hasEnded, timeout] = [shell.rerun(), 2 * timeout];
    }
    const findButton = () =>
      /** @type {HTMLButtonElement[]} */ ([...document.querySelectorAll(BUTTONS)]).find(
        (button) => button.textContent === label && button.checkVisibility() && !button.disabled,
      );
    // The colour pages disable the button, or show their progress instead, while they encode the file.
    const isWorking = () => !findButton() && document.querySelector(".fs-progress-indicator, .st-key-colour-progress");
    await waitUntil(() => !isWorking() && shell.isIdle);
    isReplaying = true;
    findButton()?.click();
    isReplaying = false;
  }

  /** @param {MouseEvent} event */
  function deferClick(event) {
    const button = event.target instanceof Element && event.target.closest(BUTTONS);
    if (!button || isReplaying) return;
    event.stopPropagation();
    if (button.ariaBusy) return;
    button.ariaBusy = "true";
    const [label, path] = [button.textContent, location.pathname];
    lastDownload = lastDownload
      .then(() => replayClick(label, path).catch(reportError))
      .then(() => button.removeAttribute("aria-busy"));
  }

  addEventListener("keydown", () => (hasTyped = true), { capture: true, signal });
  addEventListener("input", () => (hasTyped = true), { capture: true, signal });
  addEventListener("click", deferClick, { capture: true, signal });
}
