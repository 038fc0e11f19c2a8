/** Copies the lesson's link to the clipboard. */
import { buildUrl } from "./address.js";
import { createElement } from "./dom.js";

/** @param {import("./board.js").Board} board @param {Links & {language: string}} links */
export async function copyLink(board, { language, address, full }) {
  const { text } = board.setup;
  if (!full) return board.showNote(text.link_too_long);
  const url = buildUrl(language, full);
  try {
    await navigator.clipboard.writeText(url);
  } catch {
    // The Clipboard API needs a secure context, and a classroom server is often plain HTTP.
    if (!copyFromDialog(board.view.root, url, text)) return;
  }
  board.showNote(full === address ? text.link_copied : text.link_copied_with_table);
}

/**
 * Return whether `url` was copied. If not, the dialog stays open to show it.
 * @param {HTMLElement} root @param {string} url @param {Setup["text"]} text
 */
function copyFromDialog(root, url, text) {
  const textarea = createElement("textarea", { readonly: "", "aria-label": text.link }, url);
  const closeForm = createElement("form", { method: "dialog" }, createElement("button", {}, text.close));
  const dialog = createElement(
    "dialog",
    { class: "fs-dialog", role: "dialog" },
    createElement("p", {}, text.link_copy_manually),
    textarea,
    closeForm,
  );
  dialog.addEventListener("close", () => dialog.remove());
  root.append(dialog);
  dialog.showModal();
  textarea.select();
  const copied = document.execCommand("copy");
  if (copied) dialog.close();
  return copied;
}
