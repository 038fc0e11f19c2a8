/** The board's two rows of buttons: the tools above the plot, and playback below it. */
import { createElement, setText } from "./dom.js";
import { createIcon, hasIcon } from "./icons.js";

/** @typedef {import("./board.js").Board} Board */

const SPEEDS = [0.25, 0.5, 1, 2, 4];
const EDITING_TOOLS = ["draw", "spray", "erase", "pan"];
// The compact layout shows only these.
const BASIC_ACTIONS = /^(class.|undo|clear|predict|details|first|back|play|forward|last)$/;
const STUDY_TOOLS = ["hand", "predict", "probe"];

export class Controls {
  /** @type {Record<string, HTMLButtonElement>} */
  buttons = {};
  scrubber = createElement("input", { type: "range", min: "0", class: "fs-scrubber" });
  counter = createElement("span", { class: "fs-counter" });
  isPlaying = false;

  /** @param {Board} board */
  constructor(board) {
    this.board = board;
    this.scrubber.addEventListener("input", () => board.frames.jumpTo(Number(this.scrubber.value)));
  }

  /** @param {string} action @param {boolean} [hasLabel] @param {string} [name] */
  createButton(action, hasLabel = false, name = this.board.setup.text[action]) {
    const button = createElement("button", { type: "button", title: name, "aria-label": name, "data-action": action });
    if (!BASIC_ACTIONS.test(action)) button.classList.add("fs-advanced");
    if (hasIcon(action)) button.append(createIcon(action));
    if (hasLabel || !hasIcon(action)) {
      button.append(createElement("span", {}, hasIcon(action) ? name : action.toUpperCase()));
    }
    button.addEventListener("click", (event) => {
      // After a mouse click, Space should play and not press the same button again.
      if (event.detail) this.board.view.root.focus({ preventScroll: true });
      this.board.performAction(action);
    });
    this.buttons[action] = button;
    return button;
  }

  createButtons() {
    const { setup, view, player } = this.board;
    /** @param {HTMLElement[]} members */
    const createGroup = (members) => (members.length ? [createElement("div", { class: "fs-group" }, ...members)] : []);
    /** @param {string[]} actions */
    const createIconButtons = (actions) => actions.map((action) => this.createButton(action));
    /** @param {string[]} tools */
    const filterAvailable = (tools) => tools.filter((tool) => setup.tools.includes(tool));
    const isEditable = setup.tools.includes("draw");
    const handleActions = setup.tools.includes("hand") ? ["reset_handles"] : [];

    this.buttons = {};
    const names = [...setup.classes, ...setup.unused_classes];
    const classButtons = names.map((name, label) => this.createButton(`class${label}`, true, name));
    view.toolbar.replaceChildren(
      ...createGroup([...classButtons, ...createIconButtons(setup.unused_classes.length ? ["add_class"] : [])]),
      ...createGroup(createIconButtons(filterAvailable(EDITING_TOOLS))),
      ...createGroup([
        ...filterAvailable(STUDY_TOOLS).map((tool) => this.createButton(tool, true)),
        ...createIconButtons(handleActions),
      ]),
      ...createGroup(
        createIconButtons([...(this.board.history ? ["undo", "redo"] : []), ...(isEditable ? ["clear"] : [])]),
      ),
      ...createGroup([
        ...createIconButtons(["zoom_in", "zoom_out", "reset_view"]),
        ...(setup.is_collapsible ? [this.createButton("details", true)] : []),
      ]),
    );

    const speed = createElement("select", {
      class: "fs-advanced",
      "aria-label": setup.text.speed,
      title: setup.text.speed,
    });
    speed.append(...SPEEDS.map((factor) => new Option(`${factor}×`, String(factor), false, factor === player.speed)));
    speed.addEventListener("change", () => (player.speed = Number(speed.value)));
    this.scrubber.setAttribute("aria-label", setup.text.scrub);
    this.isPlaying = false;
    view.playbackBar.replaceChildren(
      ...createGroup(createIconButtons(["first", "back", "play", "forward", "last"])),
      this.scrubber,
      this.counter,
      speed,
      ...createGroup(createIconButtons(this.board.filterActions(["link", "png", "svg"]))),
    );
  }

  /** Reflect the board's state. This runs on every frame, so it writes to the DOM only on a change. */
  update() {
    const { player, history, scene, setup, tool, label, handles, details } = this.board;
    for (const [action, button] of Object.entries(this.buttons)) {
      const isToggle = action.startsWith("class") || setup.tools.includes(action);
      const pressed = String(action === tool || action === `class${label}`);
      if (!isToggle || button.ariaPressed === pressed) continue;
      button.setAttribute("aria-pressed", pressed);
      // The compact layout shows any active tool but the default, so that a second press can turn it off.
      const isShown = BASIC_ACTIONS.test(action) || (action === tool && tool !== setup.tools[0]);
      button.classList.toggle("fs-advanced", !isShown);
    }
    const { classCount } = this.board;
    for (let k = setup.classes.length; this.buttons[`class${k}`]; k++) {
      this.buttons[`class${k}`].toggleAttribute("hidden", k >= classCount);
    }
    this.buttons.add_class?.toggleAttribute("disabled", !this.buttons[`class${classCount}`]);
    this.buttons.details?.setAttribute("aria-expanded", String(details.open));
    this.buttons.undo?.toggleAttribute("disabled", !history?.undo);
    this.buttons.redo?.toggleAttribute("disabled", !history?.redo);
    this.buttons.reset_handles?.toggleAttribute("disabled", !handles?.is_user_set);

    if (this.isPlaying !== player.isPlaying) {
      this.isPlaying = player.isPlaying;
      const action = this.isPlaying ? "pause" : "play";
      this.buttons.play.replaceChildren(createIcon(action));
      for (const attribute of ["aria-label", "title"]) this.buttons.play.setAttribute(attribute, setup.text[action]);
    }
    const [step, last] = [scene.steps[player.index], scene.steps[player.lastIndex]].map(String);
    const counterText = setup.text.counter.replace("{step}", step).replace("{last}", last);
    if (this.counter.textContent === counterText && this.scrubber.max === String(player.lastIndex)) return;
    Object.assign(this.scrubber, { max: player.lastIndex, value: player.index, ariaValueText: counterText });
    setText(this.counter, counterText);
  }
}
