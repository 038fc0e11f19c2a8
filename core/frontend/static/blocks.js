/** The blocks that a panel is made of (panels.py). */
import { Button } from "./button.js";
import Chart from "./chart.js";
import { DownloadButton } from "./download.js";
import { LessonFileInput, PresentationForm, TextInput } from "./forms.js";
import { html } from "./html.js";
import { ColourScale, ImageComparison, Status, Swatches } from "./image-blocks.js";
import { ImageInput } from "./image-input.js";
import { PointTable } from "./point-table.js";
import { Component, createRef } from "./preact.js";
import { Settings } from "./settings.js";
import { Markdown, SourceCode } from "./typeset.js";

/** @typedef {{figure: any}} ChartBlockProps */

/** @extends {Component<ChartBlockProps>} */
class ChartBlock extends Component {
  container = createRef();
  /** @type {Chart | undefined} */
  chart;
  theme = "";

  componentDidMount() {
    this.chart = new Chart(this.container.current);
    this.componentDidUpdate();
  }

  componentDidUpdate() {
    const [{ figure }, { theme }] = [this.props, this.context.page];
    if (figure !== this.chart?.figure || theme !== this.theme) this.chart?.update({ data: figure });
    this.theme = theme;
  }

  componentWillUnmount() {
    this.chart?.destroy();
  }

  render = () => html`<div ref=${this.container} />`;
}

/** @typedef {{headings: string[], rows: string[][]}} RowsProps */

/** @extends {Component<RowsProps>} */
class Rows extends Component {
  /** @param {{rows: string[][]}} next */
  shouldComponentUpdate = (next) => next.rows !== this.props.rows;

  render() {
    const { headings, rows } = this.props;
    return html`<div class="fs-rows" tabindex="0"><table>
      <thead><tr>${headings.map((heading) => html`<th>${heading}</th>`)}</tr></thead>
      <tbody>${rows.map((cells) => html`<tr>${cells.map((cell) => html`<td>${cell}</td>`)}</tr>`)}</tbody>
    </table></div>`;
  }
}

/**
 * @type {Record<string, ((block: any, context: PageContext) => unknown) | (new (...props: any[]) => Component<any, any>)>}
 */
const COMPONENTS = {
  text: ({ text }) => html`<${Markdown} source=${text} />`,
  aside: ({ text }) => html`<${Markdown} source=${text} class="fs-small-print" />`,
  caution: ({ text }) => html`<${Markdown} source=${text} class="fs-caution" />`,
  link_help: ({ text }, { page }) => page.host.router.getUrl && html`<${Markdown} source=${text} />`,
  formula: ({ latex }) => html`<${Markdown} source=${latex} isFormula />`,
  code: ({ text }) => html`<pre>${text}</pre>`,
  progressbar: ({ fraction, label }) =>
    html`<label><${Markdown} source=${label} /><progress value=${fraction} /></label>`,
  controls: ({ groups }) => html`<${Settings} groups=${groups} inRow />`,
  table_import: ({ label }, { page: { host } }) =>
    host.openTableImport && html`<${Button} variant="primary" onClick=${host.openTableImport}>${label}<//>`,
  board_actions: ({ actions }, { page }) =>
    html`<div class="fs-pills">${page.board
      .filterActions(actions)
      .map(
        (action) =>
          html`<${Button} data-action=${action} onClick=${() => page.board.performAction(action)}>${page.board.setup.text[action]}<//>`,
      )}</div>`,
  columns: ({ columns, widths }) =>
    html`<div class="fs-columns">${columns.map(
      (/** @type {PanelBlock[]} */ blocks, /** @type {number} */ index) =>
        html`<${Blocks} blocks=${blocks} style="flex-grow: ${widths?.[index] ?? 1}" />`,
    )}</div>`,
  rows: Rows,
  source: SourceCode,
  chart: ChartBlock,
  download: DownloadButton,
  text_input: TextInput,
  lesson_file_input: LessonFileInput,
  presentation_form: PresentationForm,
  point_table: PointTable,
  image_input: ImageInput,
  image_comparison: ImageComparison,
  status: Status,
  swatches: Swatches,
  colour_scale: ColourScale,
};

/**
 * Each key counts blocks of one kind, so a form keeps its focus and text when a message appears above it.
 * @param {{blocks: PanelBlock[], style?: string}} props
 */
export function Blocks({ blocks, style }) {
  /** @type {Record<string, number>} */
  const counts = {};
  /** @param {PanelBlock} block */
  const renderBlock = (block) => {
    const name = `${block.kind} ${block.key ?? ""}`;
    counts[name] = (counts[name] ?? 0) + 1;
    return html`<${COMPONENTS[block.kind]} ...${block} key="${name} ${counts[name]}" />`;
  };
  return html`<div class="fs-blocks" style=${style}>${blocks.map(renderBlock)}</div>`;
}
