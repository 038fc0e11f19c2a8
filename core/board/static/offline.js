/** The board in an exported file: every frame is embedded, and it sends no requests. */
import { Board } from "./board.js";
import { Details } from "./details.js";

class OfflineBoard extends Board {
  needsNewRenderBounds() {
    return false;
  }
}

const reply = JSON.parse(document.getElementById("run")?.textContent ?? "");
const parentElement = document.querySelector("main") ?? document.body;
const board = new OfflineBoard(parentElement, { post() {}, details: new Details() });

board.handleReply(reply);
// The board is read-only, so the class buttons serve only as a legend.
for (const button of parentElement.querySelectorAll("[data-action^=class]")) button.setAttribute("disabled", "");
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => board.applyTheme());
