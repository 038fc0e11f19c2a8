/** A lesson's settings, each with the value that the pending actions will give it. */
import { html } from "./html.js";
import { Setting } from "./setting-controls.js";

/** @param {{groups: SettingGroup[], inRow?: boolean}} props @param {PageContext} context */
export function Settings({ groups, inRow }, { page }) {
  const pending = page.board.getPendingActions("set");

  /** @param {SettingControl} control */
  function renderControl(control) {
    const { name } = control;
    const value = pending.findLast((action) => action.name === name)?.value ?? control.value;
    /** @param {unknown} value */
    const onChange = (value, gesture = "") => page.dispatch({ do: "set", name, value, gesture });
    return html`<${Setting} key=${name} ...${{ ...control, value, onChange }} />`;
  }

  /** @param {SettingGroup} group */
  function renderGroup({ is_advanced, summary, controls }) {
    if (!controls.length || (is_advanced && !page.details.open)) return null;
    const body = html`<div class="fs-settings-group">${controls.map(renderControl)}</div>`;
    return summary ? html`<details key=${summary}><summary>${summary}</summary>${body}</details>` : body;
  }

  return html`<div class="fs-settings ${inRow ? "fs-row" : ""}">${groups.map(renderGroup)}</div>`;
}
