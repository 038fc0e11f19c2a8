/** The list of a visitor's files. Rows are reused across updates, which preserves the focus. */
import { createElement, setText } from "./dom.js";

/** @typedef {{id: string, name: string, status: string, remove_label: string, has_error: boolean, thumbnail?: string, is_selected?: boolean}} Row */

export default class FileListView {
  root = createElement("ul", { class: "fs-files", "data-testid": "files" });
  /** @type {Map<string, ReturnType<FileListView["createItem"]>>} */
  items = new Map();
  /** @type {(action: string, id: string) => void} */
  sendAction = () => {};

  /** @param {HTMLElement} parent */
  constructor(parent) {
    parent.append(this.root);
  }

  /** @param {Mount<{rows: Row[]}>} mount */
  update({ data: { rows }, setTriggerValue }) {
    this.sendAction = setTriggerValue;
    for (const [id, { root }] of this.items) if (!rows.some((row) => row.id === id)) root.remove();
    this.items = new Map(rows.map((row) => [row.id, this.items.get(row.id) ?? this.createItem(row)]));
    for (const [index, { root, selectButton, thumbnail, status, removeButton }] of [...this.items.values()].entries()) {
      const row = rows[index];
      if (this.root.children[index] !== root) this.root.insertBefore(root, this.root.children[index] ?? null);
      root.classList.toggle("fs-file-error", row.has_error);
      selectButton.ariaCurrent = row.is_selected ? "true" : null;
      if (row.thumbnail) thumbnail.style.backgroundImage = `url(${row.thumbnail})`;
      setText(status, row.status);
      removeButton.ariaLabel = removeButton.title = row.remove_label;
    }
  }

  /** A file that was rejected on upload has no thumbnail, and cannot be selected. @param {Row} row */
  createItem({ id, name, thumbnail: thumbnailUrl }) {
    const [thumbnail, status] = [createElement("i"), createElement("span")];
    const children = [
      createElement("span", { class: "fs-thumbnail" }, thumbnail),
      createElement("b", { title: name }, name),
      status,
    ];
    const selectButton =
      thumbnailUrl === undefined
        ? createElement("div", {}, ...children)
        : createElement("button", { type: "button" }, ...children);
    const removeButton = createElement("button", { type: "button" }, "×");
    if (thumbnailUrl !== undefined) selectButton.addEventListener("click", () => this.sendAction("select", id));
    removeButton.addEventListener("click", () => this.sendAction("remove", id));
    return { root: createElement("li", {}, selectButton, removeButton), selectButton, thumbnail, status, removeButton };
  }

  destroy() {
    this.root.remove();
  }
}
