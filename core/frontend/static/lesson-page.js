/** A lesson's page: its guide and settings at the side, formulas or an experiment above the board, and a panel beside it. */
import { Blocks } from "./blocks.js";
import { BoardSlot } from "./board-slot.js";
import { Button } from "./button.js";
import { Guide } from "./guide.js";
import { html } from "./html.js";
import { Settings } from "./settings.js";
import { TitleBar } from "./title-bar.js";
import { Markdown } from "./typeset.js";

/** @typedef {{view: LessonView}} Props */

/** @param {Props} props @param {PageContext} context */
export function LessonPage({ view }, { page }) {
  const { presenting, settings, stages, card, notice, report, panels, credit } = view;
  const { text, details } = page;
  const openPanel = getOpenPanel(view, page);
  const isPanelInset = page.isNarrow && openPanel === view.guide?.panel;
  const renderPanelButton = (/** @type {Labelled} */ [name, title]) =>
    html`<${Button} aria-pressed=${name === openPanel} onClick=${() => page.setPanel(name === openPanel ? null : name)}>${title}<//>`;
  const showsFormulas = (details.open || presenting) && stages.length > 0;
  // These are classes because `:has()` on an ancestor of the plot would restyle the page at every redraw.
  const classes = [
    "fs-lesson",
    card && "fs-has-experiment",
    showsFormulas && "fs-has-formulas",
    details.open && "fs-has-details",
    page.showsGuide && "fs-has-guide",
    openPanel && openPanel !== view.guide?.panel && "fs-has-sheet",
    page.panel?.blocks.some(({ kind }) => kind === "text_input") && "fs-has-editor",
    view.css_class,
  ];

  return html`<div class=${classes.filter(Boolean).join(" ")}>
    <${TitleBar} view=${view} />
    ${
      notice &&
      html`<div class="fs-caution fs-notice" role="alert" data-testid="notice">
      <p>${notice}</p><${Button} onClick=${() => page.dispatchKeepingRun({ do: "dismiss" })}>${text.close}<//>
    </div>`
    }
    <div class="fs-above-board">
      ${
        showsFormulas &&
        html`<div class="fs-stages ${card?.open ? "fs-invisible" : ""}" data-testid="stages">
        ${stages.map((source) => html`<${Markdown} source=${source} />`)}
      </div>`
      }
      ${card && html`<${Experiment} ...${card} />`}
    </div>
    ${report && html`<p class="fs-report ${report.agrees ? "fs-agrees" : ""}" role="status" data-testid="report">${report.text}</p>`}
    <div class="fs-workspace">
      <${BoardSlot} />
      ${openPanel && !isPanelInset && html`<${Panel} key=${openPanel} name=${openPanel} view=${view} />`}
    </div>
    <aside class="fs-sidebar" aria-label=${text.settings}>
      <div class="fs-sidebar-content">
        ${!page.isNarrow && renderGuide(view, page)}
        <div class="fs-sidebar-settings">
          <${Settings} groups=${settings.filter((group) => !(page.isNarrow && group.is_primary))} inRow=${presenting} />
          ${!page.isNarrow && renderPrimaryBlocks(view)}
        </div>
      </div>
    </aside>
    <div class="fs-below-board">
      ${!presenting && html`<div class="fs-pills" role="group" aria-label=${text.panels}>${panels.map(renderPanelButton)}</div>`}
      ${credit && html`<p class="fs-small-print">${credit}</p>`}
    </div>
  </div>`;
}

/** What a narrow screen shows inside the board, next to the plot. @param {Props} props @param {PageContext} context */
export function BoardInset({ view }, { page }) {
  const openPanel = getOpenPanel(view, page);
  return html`<div class="fs-primary-settings">
      <${Settings} groups=${view.settings.filter((group) => group.is_primary)} />${renderPrimaryBlocks(view)}
    </div>
    ${openPanel && openPanel === view.guide?.panel && html`<${Panel} key=${openPanel} name=${openPanel} view=${view} />`}
    ${renderGuide(view, page)}`;
}

/** @param {LessonView} view @param {PageContext["page"]} page */
function getOpenPanel(view, { board }) {
  const requested = board.getPendingActions("panel").at(-1);
  return requested ? requested.name : view.open_panel;
}

/** @param {LessonView} view @param {PageContext["page"]} page */
const renderGuide = ({ guide, experiments }, page) =>
  page.showsGuide && html`<${Guide} guide=${guide} experiments=${experiments} />`;

/** @param {LessonView} view */
const renderPrimaryBlocks = ({ primary_blocks }) =>
  primary_blocks.length > 0 && html`<${Blocks} blocks=${primary_blocks} />`;

/**
 * After an edit it no longer applies. It then keeps its space, to avoid a layout shift.
 * @param {ExperimentCard} card @param {PageContext} context
 */
function Experiment({ name, open, question, text, choices, next_lesson }, { page }) {
  /** @param {string} label @param {ActionFields} action */
  const renderButton = (label, action, variant = "") => {
    const onClick = () => {
      page.focusBoard();
      page.dispatch(action);
    };
    return html`<${Button} key=${label} variant=${variant} onClick=${onClick}>${label}<//>`;
  };
  return html`<div class="fs-experiment ${open ? "" : "fs-invisible"}" data-testid="experiment" tabindex="-1" aria-live="polite">
    <p><strong>${question}</strong> ${text}</p>
    ${choices.map(([guess, label]) => renderButton(label, { do: "guess", name, guess }, guess < 0 ? "plain" : ""))}
    ${next_lesson && renderButton(next_lesson[1], { do: "visit", page: next_lesson[0] })}
    ${!choices.length && renderButton(page.text.close, { do: "experiment", name: null })}
  </div>`;
}

/** @param {Props & {name: string}} props @param {PageContext} context */
function Panel({ name, view }, { page }) {
  const title = view.panels.find(([panelName]) => panelName === name)?.[1];
  const blocks = page.panel?.name === name ? page.panel.blocks : null;
  const close = () => {
    page.focusBoard();
    page.setPanel(null);
  };
  const className = name === view.guide?.panel ? "fs-panel fs-inline-panel" : "fs-panel";
  return html`<section class=${className} data-testid="panel" aria-label=${title} aria-busy=${!blocks}>
    <div class="fs-title-bar"><h2>${title}</h2><${Button} variant="plain" onClick=${close}>${page.text.close_panel}<//></div>
    <${Blocks} blocks=${blocks ?? []} />
  </section>`;
}
