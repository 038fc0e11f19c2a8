/** A lesson's title, with its menus. */
import { Button, PageLink } from "./button.js";
import { html } from "./html.js";
import { IconLabel, Menu } from "./menu.js";

/** @param {{view: LessonView}} props @param {PageContext} context */
export function TitleBar({ view }, { page }) {
  const { title, presenting, experiments, panels, link, pinned, guide } = view;
  const { text, details, board, host } = page;
  const isPinned = board.getPendingActions("pin").at(-1)?.pinned ?? pinned;
  /** @param {string} name @param {Labelled[]} items @param {(name: string) => void} onSelect */
  const renderMenu = (name, items, onSelect) =>
    items.length > 0 &&
    html`<${Menu} key=${name} label=${text[name]} icon=${name}>
      ${items.map(([item, label]) => html`<${Button} role="menuitem" onClick=${() => onSelect(item)}>${label}<//>`)}
    <//>`;
  const stopPresenting = () => {
    page.focusBoard();
    page.dispatchKeepingRun({ do: "present", parts: null });
  };
  const togglePin = () => page.dispatchKeepingRun({ do: "pin", pinned: !isPinned });
  /** @type {Labelled[]} */
  const saveActions = board
    .filterActions(host.router.getUrl ? ["link", "png", "svg"] : ["png", "svg"])
    .map((a) => [a, board.setup.text[a]]);
  const savePanels = panels.filter(([name]) => ["share", "export"].includes(name));
  const selectSaveItem = (/** @type {string} */ name) =>
    savePanels.some(([panel]) => panel === name) ? page.setPanel(name) : board.performAction(name);
  const guideButton = html`<${Button} key="guide" data-testid="open-guide" onClick=${() => page.setGuideOpen(true)}>
    <${IconLabel} icon="guide" label=${text["guide.title"]} />
  <//>`;
  const buttons = presenting
    ? html`<${Button} onClick=${stopPresenting}>${text.stop_presenting}<//>`
    : html`${(isPinned || details.open) && html`<${Button} key="pin" title=${text.pin_help} onClick=${togglePin}><${IconLabel} icon="pin" label=${isPinned ? text.unpin : text.pin} /><//>`}
      ${guide && !page.progress.isOpen && guideButton}
      ${renderMenu("experiments", experiments, (name) => page.openExperiment(name))}
      ${renderMenu("panels", panels, (name) => page.setPanel(name))}
      ${renderMenu("save", [...saveActions, ...savePanels], selectSaveItem)}`;
  const showsLink = link && !presenting && (details.open || !host.router.getUrl);
  return html`<div class="fs-title-bar">
    <h1>${title}</h1>
    ${showsLink && html`<${PageLink} target=${link[0]}>${link[1]}<//>`}
    <div class="fs-title-actions">${buttons}</div>
  </div>`;
}
