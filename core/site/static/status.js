/** Shows that Python is loading, or an error of the site's own. */
import { CONFIG, translate } from "./config.js";
import { createElement, setText } from "./dom.js";

const DOWNLOAD_SHARE = 0.85; // of the progress bar; the rest stands for Python's start-up

class Status {
  #label = createElement("span", { id: "status-label" });
  #progress = createElement("progress", { "aria-labelledby": "status-label", value: "0" });
  root = createElement(
    "div",
    { class: "site-status", role: "status", "data-testid": "status" },
    this.#label,
    this.#progress,
  );
  #isLoading = true;
  #hasFailed = false;
  /** @type {[key: string, title: string] | null} */
  #error = null;

  /** @param {number} byteCount downloaded since the last call */
  addProgress(byteCount) {
    this.#progress.value += (DOWNLOAD_SHARE * byteCount) / CONFIG.startup_bytes;
  }

  finishLoading() {
    this.#isLoading = false;
    this.#render();
  }

  /** Show a failure that only a reload can fix. @param {unknown} error */
  showLoadFailure(error) {
    console.error(error);
    this.#hasFailed = true;
    this.#render();
  }

  /** @param {string} key @param {string} title */
  showError(key, title) {
    this.#error = [key, title];
    this.#render();
  }

  clearError() {
    this.#error = null;
    this.#render();
  }

  #render() {
    const error = this.#hasFailed ? translate("site.load_failed") : this.#error && translate(...this.#error);
    setText(this.#label, error ?? (this.#isLoading ? translate("site.loading") : ""));
    this.root.hidden = !error && !this.#isLoading;
    this.root.classList.toggle("site-error", Boolean(error));
    this.#progress.hidden = Boolean(error);
  }
}

export const status = new Status();
