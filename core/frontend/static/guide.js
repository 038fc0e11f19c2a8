/** The guide: one step's text and question, with Back and Next. Python sets up the board and checks the answer. */
import { Button, PageLink } from "./button.js";
import { html } from "./html.js";
import { Component, createRef } from "./preact.js";
import { Settings } from "./settings.js";
import { Markdown } from "./typeset.js";

const SKIPPED = -1; // the answer of "Show me"

/** Scroll `container` just far enough to show `part`. The page stays still, as during a drag. @param {HTMLElement} container @param {HTMLElement} part */
function revealInside(container, part) {
  const top = part.offsetTop - container.offsetTop;
  container.scrollTop = Math.min(top, top + part.offsetHeight - container.clientHeight);
}

/** @typedef {{guide: GuideView, experiments: Labelled[]}} GuideProps */

/** @extends {Component<GuideProps>} */
export class Guide extends Component {
  root = createRef();
  /** Whether the focus and the scroll position should follow the next change, which the student asked for here. */
  isAwaitingChange = false;

  /** @returns {PageContext["page"]} */
  get page() {
    return this.context.page;
  }

  /** The step that the pending actions lead to, so that two quick presses of Next move two steps. */
  get targetIndex() {
    return this.page.board.getPendingActions("guide").at(-1)?.position?.step ?? this.props.guide.step?.index ?? 0;
  }

  /** @param {number} step @param {number | null} answer */
  goTo(step, answer = null) {
    if (step < 0 || step >= this.props.guide.step_count) return;
    this.isAwaitingChange = true;
    this.page.dispatch({ do: "guide", position: { step, answer } });
  }

  /** @param {GuideProps} previous */
  componentDidUpdate({ guide: { step: previousStep } }) {
    const [{ step }, root] = [this.props.guide, this.root.current];
    if (step === previousStep || this.page.board.hasPendingChanges) return;
    const isNewStep = step?.index !== previousStep?.index;
    if (!isNewStep && step?.answer === previousStep?.answer && step?.is_modified === previousStep?.is_modified) return;
    const [body, result] = [".fs-guide-body", ".fs-guide-result"].map((selector) => root.querySelector(selector));
    if (isNewStep) body.scrollTop = 0;
    else if (step?.answer !== previousStep?.answer && result) revealInside(body, result);
    if (!this.isAwaitingChange) return;
    this.isAwaitingChange = false;
    if (!root.contains(document.activeElement)) root.focus({ preventScroll: true });
    if (this.page.isNarrow) (isNewStep ? root : result)?.scrollIntoView({ block: isNewStep ? "start" : "nearest" });
  }

  render() {
    const [{ guide }, { text, board }] = [this.props, this.page];
    const { step, step_count: count } = guide;
    const counter = step && text["guide.counter"].replace("{step}", `${step.index + 1}`).replace("{count}", `${count}`);
    return html`<section ref=${this.root} class="fs-guide" data-testid="guide" tabindex="-1"
      aria-label=${text["guide.title"]} aria-busy=${board.getPendingActions("guide").length > 0}>
      <header>
        <p>${text["guide.title"]}${step && html` · <span data-testid="guide-counter">${counter}</span>`}</p>
        <${Button} variant="plain" aria-label=${text["guide.close"]} title=${text["guide.close"]}
          onClick=${() => this.page.setGuideOpen(false)}>✕<//>
      </header>
      <div class="fs-guide-body" aria-live="polite">${step ? this.renderStep(step) : this.renderIntroduction()}</div>
      ${step && this.renderNavigation(step)}
    </section>`;
  }

  renderIntroduction() {
    const { text } = this.page;
    return html`<${Markdown} source=${this.props.guide.introduction} />
      <${Button} variant="primary" onClick=${() => this.goTo(0)}>${text["guide.start"]}<//>
      <p class="fs-small-print">${text["guide.start_help"]}</p>`;
  }

  /** @param {GuideStep} step */
  renderStep(step) {
    const { text } = this.page;
    const { index, answer, choices, question, explanation } = step;
    const renderChoice = (/** @type {[number, string]} */ [number, label]) =>
      html`<${Button} key=${`${index} ${number}`} onClick=${() => this.goTo(index, number)}>${label}<//>`;
    // The first view has as few controls as possible.
    const showButton =
      (index > 0 || step.is_modified) &&
      html`<${Button} onClick=${() => this.goTo(index, SKIPPED)}>${text["guide.show"]}<//>`;
    return html`<h2>${step.title}</h2>
      ${step.has_other_data && html`<p class="fs-caution">${text["guide.other_data"]}</p>`}
      <${Markdown} source=${step.text} />
      ${
        question &&
        html`<div class="fs-guide-question">
        <${Markdown} source=${question} />
        ${step.controls.controls.length > 0 && html`<${Settings} groups=${[step.controls]} />`}
        ${answer === null && (choices.length ? choices.map(renderChoice) : showButton)}
      </div>`
      }
      ${
        (explanation || step.feedback) &&
        html`<div class="fs-guide-result" data-testid="guide-result" data-correct=${answer === 0}>
        <strong>${step.feedback}</strong><${Markdown} source=${explanation} />
      </div>`
      }
      ${index === 0 && this.page.isNarrow && html`<p class="fs-small-print">${text["guide.hint"]}</p>`}
      ${index === this.props.guide.step_count - 1 && this.renderExperiments()}`;
  }

  renderExperiments() {
    const { page } = this;
    const renderExperiment = (/** @type {Labelled} */ [name, question]) =>
      html`<${Button} variant="plain" onClick=${() => page.openExperiment(name)}>${question}<//>`;
    const { experiments } = this.props;
    return (
      experiments.length > 0 && html`<h3>${page.text["guide.experiments"]}</h3>${experiments.map(renderExperiment)}`
    );
  }

  /** @param {GuideStep} step */
  renderNavigation({ index, answer, choices, is_modified }) {
    const [{ guide }, { text, session }] = [this.props, this.page];
    const [lesson, label] = guide.next_lesson ?? ["home", text["guide.finished"]];
    const startLesson = () => guide.next_lesson && session.record({ do: "guide", position: { step: 0 }, lesson });
    const reset = () => this.goTo(index, choices.length ? answer : null);
    return html`<footer>
      ${index > 0 && html`<${Button} onClick=${() => this.goTo(this.targetIndex - 1)}>${text["guide.back"]}<//>`}
      ${is_modified && html`<${Button} variant="plain" onClick=${reset}>${text["guide.reset"]}<//>`}
      ${
        index < guide.step_count - 1
          ? html`<${Button} key="next" variant="primary" onClick=${() => this.goTo(this.targetIndex + 1)}>${text["guide.next"]}<//>`
          : html`<${PageLink} target=${lesson} onFollow=${startLesson}>${label}<//>`
      }
    </footer>`;
  }
}
