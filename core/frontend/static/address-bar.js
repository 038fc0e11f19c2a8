/**
 * Distinguishes a link that the user opened from one that this tab wrote, which may be older than the tab's snapshot.
 */
import * as address from "./address.js";
import { IS_FRAMED } from "./browser-storage.js";

const MAX_WRITTEN_CHECKSUMS = 50;

export class AddressBar {
  /** @type {{page: string, language: string} | null} */
  target = null;
  /** @type {string | null} The link of the lesson on screen. */
  link = null;
  /** @type {string | null} The link that the page was loaded with, if this tab wrote it. */
  ownLink = null;
  isFirstPage = true;

  /**
   * @param {string | null} openedLink the last one that was opened in this tab
   * @param {string[]} writtenChecksums of the last links written: a reload during a rewrite loses the entry's state
   */
  constructor(openedLink = null, writtenChecksums = []) {
    this.openedLink = openedLink;
    this.writtenChecksums = writtenChecksums;
  }

  /**
   * Track the URL for one page, until `signal` aborts.
   * @param {string} page @param {string} language @param {AbortSignal} signal
   * @param {(action?: ActionFields) => void} onChange is given the action that opens a new link, if there is one
   * @returns {boolean} whether the page was loaded with a link
   */
  attach(page, language, signal, onChange) {
    const checkEntry = (state = history.state) => {
      const { link, step, isOwnEntry } = address.readLink(state);
      if (link === null || isOwnEntry) return onChange();
      [this.openedLink, this.link] = [link, null];
      onChange({ do: "open", link, step });
    };
    [this.target, this.link] = [{ page, language }, null];
    signal.addEventListener("abort", () => Object.assign(this, { target: null, link: null }));
    // "hashchange" may come after the next rewrite, and never comes for a link that the address still holds.
    addEventListener("popstate", ({ state }) => checkEntry(state), { signal });
    // A page from the back-forward cache has stale state.
    addEventListener("pageshow", ({ persisted }) => persisted && location.reload(), { signal });

    const { link, isOwnEntry } = address.readLink();
    const wasFirstPage = this.isFirstPage;
    this.isFirstPage = false;
    if (link === null || !wasFirstPage) return false;
    // A frame is given its first address again at every reload of the page around it.
    const isReopened = link === this.openedLink && (IS_FRAMED || address.isRevisit());
    const wasWritten = address.isRevisit() && this.writtenChecksums.includes(address.getChecksum(link));
    if (isOwnEntry || isReopened || wasWritten) this.ownLink = link;
    else checkEntry();
    return true;
  }

  writeLink() {
    if (!this.target || this.link === null) return;
    address.writeLink(this.target.page, this.target.language, this.link);
    this.ownLink = address.readLink().link;
    const checksums = new Set([address.getChecksum(this.link), ...this.writtenChecksums]);
    this.writtenChecksums = [...checksums].slice(0, MAX_WRITTEN_CHECKSUMS);
  }
}
