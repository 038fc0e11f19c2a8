/**
 * Queues files that are selected, dropped or pasted anywhere on the page, and passes them to Streamlit's uploader
 * when it is idle. Files that cannot be uploaded are reported to Python by name.
 */
import { createElement, setText } from "./dom.js";

/** @typedef {{store_id: string, uploader: string, has_uploads: boolean, max_bytes: number, labels: Record<string, string>}} State */

const IMAGE_UPLOADER = ".st-key-colour-upload";
const OTHER_UPLOADER = `[data-testid=stFileUploaderDropzone]:not(${IMAGE_UPLOADER} *)`;
const STORAGE_KEY = "fitscope-shelf";
const RETRY_MS = 100;

/** Record the upload store's id, and return whether it replaces one that had images. @param {State} state */
function detectLostImages({ store_id, has_uploads }) {
  try {
    const previousId = sessionStorage.getItem(STORAGE_KEY);
    sessionStorage.setItem(STORAGE_KEY, has_uploads ? store_id : "");
    return Boolean(previousId) && previousId !== store_id;
  } catch {
    return false; // some iframes deny access to storage
  }
}

export default class UploadListener {
  lifetime = new AbortController();
  dropOverlay = createElement("div", { class: "fs-drop-overlay", hidden: "" });
  noticeText = createElement("span");
  closeButton = createElement("button", { type: "button" });
  notice = createElement("div", { class: "fs-lost-notice", role: "alert" }, this.noticeText, this.closeButton);
  /** @type {State | null} */
  state = null;
  /** @type {File[]} */
  queuedFiles = [];
  /** @type {File[]} Kept until Python acknowledges them. */
  inFlightFiles = [];
  /** @type {(names: string[][]) => void} */
  reportRejected = () => {};
  isDispatching = false;
  timer = 0;

  constructor() {
    const options = { capture: true, signal: this.lifetime.signal };
    document.body.append(this.dropOverlay);
    this.closeButton.addEventListener("click", () => this.notice.remove());
    addEventListener("change", (event) => this.handleChange(event), options);
    addEventListener("paste", (event) => this.handlePaste(event), options);
    for (const name of /** @type {const} */ (["dragenter", "dragover", "dragleave", "drop"])) {
      addEventListener(name, (event) => this.handleDrag(event), options);
    }
  }

  /** @param {Mount<State>} mount */
  update({ data, setTriggerValue }) {
    this.reportRejected = (names) => setTriggerValue("rejected", names);
    if (data.store_id !== this.state?.store_id) this.queuedFiles.unshift(...this.inFlightFiles);
    if (data.uploader !== this.state?.uploader) this.inFlightFiles = [];
    this.state = data;
    setText(this.dropOverlay, data.labels.drop);
    setText(this.noticeText, data.labels.lost);
    setText(this.closeButton, data.labels.close);
    if (detectLostImages(data)) document.body.append(this.notice);
    this.flushQueue();
  }

  /** @param {Event} event */
  handleChange(event) {
    const input = event.target;
    if (this.isDispatching || !(input instanceof HTMLInputElement) || !input.closest(IMAGE_UPLOADER)) return;
    event.stopPropagation();
    const files = [...(input.files ?? [])];
    input.value = "";
    this.enqueueFiles(files);
  }

  /** @param {ClipboardEvent} event */
  handlePaste(event) {
    const { clipboardData: data, target } = event;
    const isTextInput = target instanceof Element && target.matches("input, textarea");
    // Spreadsheets copy their cells both as text and as an image.
    if (!data?.files.length || (isTextInput && data.types.includes("text/plain"))) return;
    event.preventDefault();
    this.enqueueFiles([...data.files]);
  }

  /** @param {DragEvent} event */
  handleDrag(event) {
    const { dataTransfer: data, target, type } = event;
    if (!data?.types.includes("Files")) return;
    const isOtherUploader = target instanceof Element && Boolean(target.closest(OTHER_UPLOADER));
    this.dropOverlay.hidden = isOtherUploader || type === "drop" || (type === "dragleave" && !event.relatedTarget);
    if (isOtherUploader) return;
    event.preventDefault();
    event.stopPropagation();
    if (type !== "drop") return;
    const directories = [...data.items].map((item) => item.webkitGetAsEntry()).filter((entry) => entry?.isDirectory);
    this.enqueueFiles(
      [...data.files],
      directories.map((directory) => directory?.name),
    );
  }

  /** @param {File[]} files @param {(string | undefined)[]} directories the names of the `files` that are directories */
  enqueueFiles(files, directories = []) {
    this.notice.remove();
    const rejected = [];
    for (const file of files) {
      if (directories.includes(file.name)) rejected.push([file.name, "directory"]);
      else if (file.size > (this.state?.max_bytes ?? Infinity)) rejected.push([file.name, "too_large"]);
      else this.queuedFiles.push(file);
    }
    if (rejected.length) this.reportRejected(rejected);
    this.flushQueue();
  }

  /** Pass the queue to an idle uploader. A busy one is about to be replaced, and would lose the files. */
  flushQueue() {
    clearTimeout(this.timer);
    if (!this.queuedFiles.length) return;
    const uploader = document.querySelector(`${IMAGE_UPLOADER} [class*="${this.state?.uploader}"]`);
    const input = uploader?.querySelector("input");
    const busySelector = "button:disabled, [data-testid=stFileChip]:not([aria-invalid=true])";
    if (!input || uploader?.querySelector(busySelector)) {
      this.timer = window.setTimeout(() => this.flushQueue(), RETRY_MS);
      return;
    }
    const transfer = new DataTransfer();
    for (const file of this.queuedFiles) transfer.items.add(file);
    [this.inFlightFiles, this.queuedFiles, input.files, this.isDispatching] = [
      this.queuedFiles,
      [],
      transfer.files,
      true,
    ];
    input.dispatchEvent(new Event("change", { bubbles: true }));
    this.isDispatching = false;
  }

  destroy() {
    clearTimeout(this.timer);
    this.lifetime.abort();
    this.dropOverlay.remove();
    this.notice.remove();
  }
}
