/** The blocks that show an image's result: its status, a comparison, swatches and a colour scale. */
import { html } from "./html.js";
import { Component, createRef } from "./preact.js";
import { Markdown } from "./typeset.js";

const POLL_INTERVAL_MS = 150;

/** @typedef {{text: string, is_pending: boolean}} StatusProps */

/** @extends {Component<StatusProps>} */
export class Status extends Component {
  timer = 0;

  componentDidMount() {
    this.componentDidUpdate();
  }

  componentDidUpdate() {
    const { connection } = /** @type {PageContext} */ (this.context).page.board;
    clearTimeout(this.timer);
    // Only an idle request updates a stale panel, which may be what is pending.
    if (this.props.is_pending) this.timer = window.setTimeout(() => connection.send({ idle: true }), POLL_INTERVAL_MS);
  }

  componentWillUnmount() {
    clearTimeout(this.timer);
  }

  render() {
    const { text, is_pending } = this.props;
    return html`<div class="fs-status fs-small-print" role="status" data-testid="image-status" aria-busy=${is_pending}>
      <${Markdown} source=${text} />
    </div>`;
  }
}

/** @typedef {{size: XY, images: string[], names: string[], labels: Record<string, string>, version: string}} ComparisonProps */

/** @extends {Component<ComparisonProps>} */
export class ImageComparison extends Component {
  container = createRef();
  /** @type {import("./compare.js").default | undefined} */
  viewer;

  async componentDidMount() {
    const { default: ComparisonViewer } = await import("./compare.js");
    if (!this.container.current) return;
    this.viewer = new ComparisonViewer(this.container.current);
    this.componentDidUpdate();
  }

  componentDidUpdate() {
    const { images, ...data } = this.props;
    const crop = { window: { left: 0, top: 0, right: data.size[0], bottom: data.size[1], step: 1 }, images };
    if (data.version !== this.viewer?.version) this.viewer?.update({ data: { ...data, crop }, setStateValue() {} });
  }

  componentWillUnmount() {
    this.viewer?.destroy();
  }

  render = () => html`<div ref=${this.container} />`;
}

/** @param {{labels: [code: string, label: string][]}} block */
export const Swatches = ({ labels }) =>
  html`<ul class="fs-palette">${labels.map(
    ([code, label]) => html`<li><i style="background: ${code}" /><code>${code}</code><span>${label}</span></li>`,
  )}</ul>`;

/** @param {{codes: string[], low: string, high: string}} block */
export const ColourScale = ({ codes, low, high }) =>
  html`<div class="fs-colour-scale" aria-hidden="true">
    ${low}<i style="background: linear-gradient(to right, ${codes.join()})" />${high}
  </div>`;
