/** A button for a file that a panel offers. The file is made at the click, from the state on screen. */
import { Button } from "./button.js";
import { createElement } from "./dom.js";
import { html } from "./html.js";
import { Component } from "./preact.js";

const URL_LIFETIME_MS = 60_000;
const POLL_INTERVAL_MS = 200;

/**
 * Poll for the file while a background job makes it. Resolve with undefined if there is none.
 * @param {PageContext["page"]} page @param {string} name @returns {Promise<PageReply["file"]>}
 */
async function requestFile(page, name) {
  const { file, pending } = (await page.request({ download: name })).reply;
  if (!pending) return file;
  await new Promise((resolve) => setTimeout(resolve, POLL_INTERVAL_MS));
  return page.lifetime.signal.aborted ? undefined : requestFile(page, name);
}

/** @param {PageContext["page"]} page @param {string} name */
async function downloadFile(page, name) {
  page.board.player.pause();
  const file = await requestFile(page, name);
  page.render();
  if (file === undefined) return;
  const blob =
    typeof file === "string"
      ? new Blob([Uint8Array.fromBase64(file)], { type: "application/octet-stream" })
      : await (await import("./render-export.js")).renderExport(file, page.board.plot.palette);
  const href = URL.createObjectURL(blob);
  createElement("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), URL_LIFETIME_MS);
}

/** @typedef {{label: string, name: string, primary: boolean}} DownloadButtonProps */
/** @typedef {{isBusy?: boolean}} DownloadButtonState */

/** @extends {Component<DownloadButtonProps, DownloadButtonState>} */
export class DownloadButton extends Component {
  handleClick = async () => {
    const { page } = /** @type {PageContext} */ (this.context);
    if (this.state.isBusy) return;
    this.setState({ isBusy: true });
    try {
      await downloadFile(page, this.props.name);
    } catch (error) {
      page.showError(page.text.render_failed);
      reportError(error);
    }
    this.setState({ isBusy: false });
  };

  render() {
    const { label, primary } = this.props;
    return html`<${Button} variant=${primary ? "primary" : ""} aria-busy=${this.state.isBusy} onClick=${this.handleClick}>${label}<//>`;
  }
}
