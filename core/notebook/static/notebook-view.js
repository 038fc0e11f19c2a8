/** A cell's output: the front end for a live lesson, or a plain board for a finished run. */
import { Board } from "./board.js";
import { Details } from "./details.js";
import { createElement } from "./dom.js";
import { mount } from "./mount.js";
import { watchTextColour } from "./theme-watcher.js";

/**
 * @param {HTMLElement} parent @param {WidgetConfig} config @param {Transport} transport
 * @param {(page: string) => void} navigate @returns {MountedPage}
 */
export function createView(parent, { lesson, language }, transport, navigate) {
  const root = createElement("div", { class: "fs-notebook", lang: language, "data-jp-suppress-context-menu": "" });
  root.addEventListener("keydown", stopNotebookShortcut);
  parent.append(root);
  if (!lesson) return mountPlayback(root, transport);
  // The kernel holds the state, and decides which lesson its board shows.
  const storage = { load: () => ({}), save() {}, details: new Details() };
  return mount(root, { page: lesson, language, transport, storage, router: { navigate }, limitsKeyboard: true });
}

/** @param {HTMLElement} root @param {Transport} transport */
function mountPlayback(root, transport) {
  const container = createElement("div", { class: "fs-playback fs-no-links" });
  root.append(container);
  /** @param {any} request */
  const post = (request) => transport.request(request).then((reply) => board.handleReply(reply));
  /** @type {Board} */
  const board = new Board(container, { post, details: new Details(), keyboardScope: container });
  watchTextColour(container, () => board.applyTheme(), board.lifetime.signal);
  board.connection.send();
  return { refresh() {}, destroy: () => board.destroy() };
}

/**
 * To a notebook, "1" makes the cell a heading and "x" cuts it. Saving and running cells still work.
 * @param {KeyboardEvent} event
 */
function stopNotebookShortcut(event) {
  const { key, ctrlKey, metaKey, altKey, shiftKey, defaultPrevented } = event;
  if (defaultPrevented || !(ctrlKey || metaKey || altKey || (shiftKey && key === "Enter"))) event.stopPropagation();
}
