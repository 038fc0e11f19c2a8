/** A visitor's own image: chosen with a button, or dropped or pasted anywhere on the page. */
import { createElement } from "./dom.js";
import { html } from "./html.js";
import { Component } from "./preact.js";

const CHUNK_BYTES = 3_000_000; // in base64, this is within every host's limit on one message
const MAX_CANVAS_SIDE = 4096; // Safari's limit on a phone

/**
 * Return the RGBA pixels of `file` as the browser shows it, downscaled to at most `maxPixels`.
 * @param {File} file @param {number} maxPixels
 */
async function decodeImage(file, maxPixels) {
  const bitmap = await createImageBitmap(file);
  const { width, height } = bitmap;
  const scale = Math.min(1, Math.sqrt(maxPixels / (width * height)), MAX_CANVAS_SIDE / Math.max(width, height));
  const size = /** @type {XY} */ ([width, height].map((length) => Math.max(1, Math.floor(length * scale))));
  const context = /** @type {OffscreenCanvasRenderingContext2D} */ (new OffscreenCanvas(...size).getContext("2d"));
  context.imageSmoothingQuality = "high";
  context.drawImage(bitmap, 0, 0, ...size);
  bitmap.close();
  return { size, blob: new Blob([context.getImageData(0, 0, ...size).data]) };
}

/**
 * Yield the fields of each `UploadChunk` of core/board/protocol.py.
 * @param {File} file @param {number | null} maxPixels null if Python decodes the file
 */
async function* readChunks(file, maxPixels) {
  try {
    const { size, blob } = maxPixels ? await decodeImage(file, maxPixels) : { size: null, blob: file };
    for (let offset = 0; offset === 0 || offset < blob.size; offset += CHUNK_BYTES) {
      const bytes = await blob.slice(offset, offset + CHUNK_BYTES).bytes();
      yield { length: blob.size, size, offset, content: bytes.toBase64() };
    }
  } catch {
    yield { length: null }; // not an image, or a directory
  }
}

/** @typedef {{label: string, drop_label: string, max_pixels: number | null}} ImageInputProps */
/** @typedef {{isBusy?: boolean}} ImageInputState */

/** @extends {Component<ImageInputProps, ImageInputState>} */
export class ImageInput extends Component {
  lifetime = new AbortController();
  overlay = createElement("div", { class: "fs-drop-overlay", hidden: "" });
  /** @type {File | null} A newer file cancels the upload of an older one. */
  latestFile = null;

  componentDidMount() {
    const [{ host, root }, { signal }] = [/** @type {PageContext} */ (this.context).page, this.lifetime];
    const scope = host.limitsKeyboard ? root : document.documentElement;
    root.after(this.overlay);
    scope.addEventListener("paste", (event) => this.handlePaste(event), { signal });
    for (const type of /** @type {const} */ (["dragenter", "dragover", "dragleave", "drop"])) {
      scope.addEventListener(type, (event) => this.handleDrag(event), { signal });
    }
  }

  componentWillUnmount() {
    this.lifetime.abort();
    this.overlay.remove();
  }

  /** @param {ClipboardEvent} event */
  handlePaste(event) {
    const [file] = event.clipboardData?.files ?? [];
    if (!file) return;
    event.preventDefault();
    this.uploadFile(file);
  }

  /** @param {DragEvent} event */
  handleDrag(event) {
    const { dataTransfer, type, relatedTarget } = event;
    if (!dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    event.stopPropagation();
    this.overlay.textContent = this.props.drop_label;
    this.overlay.hidden = type === "drop" || (type === "dragleave" && !relatedTarget);
    if (type === "drop" && dataTransfer.files[0]) this.uploadFile(dataTransfer.files[0]);
  }

  /** @param {{target: HTMLInputElement}} event */
  handleChange = ({ target }) => {
    const [file] = target.files ?? [];
    target.value = ""; // so that the same file can be chosen again
    if (file) this.uploadFile(file);
  };

  /** Send each chunk once the previous one is acknowledged, until Python rejects the file. @param {File} file */
  async uploadFile(file) {
    const { page } = /** @type {PageContext} */ (this.context);
    const fields = { do: "upload", name: file.name.slice(0, 1000).toWellFormed(), file_size: file.size };
    this.latestFile = file;
    this.setState({ isBusy: true });
    for await (const chunk of readChunks(file, this.props.max_pixels)) {
      if (this.latestFile !== file) return;
      page.dispatch({ ...fields, ...chunk });
      await new Promise((resolve) => page.board.runWhenSettled(() => resolve(null)));
      if (page.view?.notice) break;
    }
    if (this.latestFile === file) this.setState({ isBusy: false });
  }

  render() {
    return html`<label class="fs-button fs-image-input" aria-busy=${Boolean(this.state.isBusy)}>${this.props.label}
      <input type="file" accept="image/*,.heic,.heif,.pbm,.pgm,.ppm" class="fs-visually-hidden" onChange=${this.handleChange} />
    </label>`;
  }
}
