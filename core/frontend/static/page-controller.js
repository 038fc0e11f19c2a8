/** One mounted page: it sends the board's requests, and renders each reply. */
import { getClientSession } from "./client-session.js";
import { DefinitionPopover } from "./definition.js";
import { createElement } from "./dom.js";
import { Glossary } from "./glossary.js";
import { GuideProgress } from "./guide-progress.js";
import { HomeBoard } from "./home-board.js";
import { HomePage } from "./home-page.js";
import { html } from "./html.js";
import { LessonBoard } from "./lesson-board.js";
import { BoardInset, LessonPage } from "./lesson-page.js";
import { Component, render } from "./preact.js";
import { applyPalette, getTheme } from "./theme.js";
import { watchTextColour } from "./theme-watcher.js";
import { loadTypesetters } from "./typeset.js";

const MAX_NARROW_WIDTH = 660; // pixels; page.css has the same limit

/** @extends {Component<PageContext>} */
class ContextProvider extends Component {
  getChildContext = () => ({ page: this.props.page });
  render = () => this.props.children;
}

/**
 * Scroll to the top of `target` if that is above the viewport, or under the host's header.
 * @param {Element | null} target
 */
function revealTop(target) {
  if (!target) return;
  const margin = Number.parseFloat(getComputedStyle(target).scrollMarginTop);
  if (target.getBoundingClientRect().top < margin) target.scrollIntoView({ block: "start" });
}

export class PageController {
  root = createElement("div", { class: "fs-page" });
  boardContainer = createElement("div");
  lifetime = new AbortController();
  /** @type {PageReply["page"] | null} */
  view = null;
  /** @type {PanelContent | null} */
  panel = null;
  /** @type {Record<string, string>} */
  text = {};
  /** @type {Palettes | null} */
  palettes = null;
  theme = "";
  errorMessage = "";
  previewedRun = "";
  glossary = new Glossary({ symbols: {}, terms: {} });
  /** Whether the main settings and the guide are inside the board. */
  isNarrow = false;
  resizeObserver = new ResizeObserver(() => requestAnimationFrame(() => this.updateLayout()));

  /** @param {HTMLElement} parent @param {HostOptions} host */
  constructor(parent, host) {
    const { page, language, storage, router, initialActions = [] } = host;
    const { signal } = this.lifetime;
    this.host = host;
    this.session = getClientSession(storage);
    this.details = storage.details;
    this.progress = new GuideProgress(Boolean(router.getUrl));
    this.root.lang = language;
    this.root.classList.toggle("fs-no-links", !router.getUrl);
    parent.append(this.root);

    /** @param {ActionFields} [action] */
    const handleUrlChange = (action) => {
      if (!action) return this.session.scheduleSave();
      this.session.record({ ...action, lesson: page });
      this.board?.connection.send();
    };
    const hasLink = router.getUrl && this.session.addressBar.attach(page, language, signal, handleUrlChange);
    for (const action of initialActions) this.session.record({ ...action, lesson: page });
    const autoplay = !(hasLink || initialActions.length || this.session.visitedPages.has(page));
    this.session.visitedPages.add(page);

    /** @param {object} request */
    const post = (request) => this.post(request);
    const keyboardScope = host.limitsKeyboard ? this.root : document;
    const options = { post, details: this.details, isMenuOpen: router.isMenuOpen, keyboardScope };
    /** @type {LessonBoard} */
    this.board = new (page === "home" ? HomeBoard : LessonBoard)(
      this.boardContainer,
      options,
      this.session,
      language,
      autoplay,
    );
    this.details.addEventListener("change", () => this.render(), { signal });
    this.resizeObserver.observe(this.root);
    watchTextColour(this.root, () => this.applyTheme(), signal);
    this.board.connection.send();
  }

  /** Send `fields` through the session, and store any error message. @param {object} fields */
  async request(fields) {
    const { page, language, transport } = this.host;
    const result = await this.session.request(transport, { ...fields, page, language }, this.lifetime.signal);
    const { error, unexpected } = result.reply;
    this.errorMessage = error ?? "";
    if (unexpected) reportError(new Error(`Python failed to answer a request of page "${page}".`));
    return result;
  }

  /** @param {object} boardRequest */
  async post(boardRequest) {
    const fields = {
      ...boardRequest,
      panel: this.panel?.version,
      previewed_run: this.previewedRun,
      is_guide_open: this.progress.isOpen,
    };
    const { reply, acknowledged } = await this.request(fields);
    if (this.lifetime.signal.aborted) return;
    if (reply.error) {
      // Without a board there is no Undo, and every reload would repeat the action that failed.
      if (reply.unexpected && !this.view && this.session.discardStoredActions()) this.board.connection.send();
      this.board.connection.fail();
      return this.render();
    }
    const isFirst = !this.view;
    const startsPresenting = !isFirst && !this.view?.presenting && reply.page.presenting;
    this.view = reply.page;
    this.text = reply.text ?? this.text;
    this.palettes = reply.scene?.setup.palettes ?? this.palettes;
    this.previewedRun = reply.session ? "" : reply.state.run;
    if (!reply.panel) this.panel = null;
    else if (reply.panel.blocks) this.panel = /** @type {PanelContent} */ (reply.panel);
    if (isFirst) this.initialisePage(reply);
    this.applyGuide(acknowledged);
    if (isFirst) this.applyTheme(); // which renders what surrounds the board, and so decides the board's size
    this.board.handlePageReply(reply, acknowledged);
    this.render();
    if (startsPresenting) revealTop(this.root);
    if (!reply.session) this.board.connection.send();
    if (reply.destination && reply.destination !== reply.state.lesson) this.navigate(reply.destination);
  }

  /** @param {PageReply} reply the first */
  initialisePage({ glossary }) {
    if (this.host.page === "home") return;
    const { caption } = this.board.view;
    this.isNarrow = this.measureIsNarrow();
    this.glossary = glossary ? new Glossary(glossary) : this.glossary;
    caption.annotate = (element) => this.glossary.markTerms(element);
    loadTypesetters(this).then((typesetters) => {
      caption.typesetTerm = typesetters?.renderEquationTerm ?? caption.typesetTerm;
      caption.renderArithmetic();
    });
  }

  measureIsNarrow() {
    return this.host.page !== "home" && this.root.clientWidth <= MAX_NARROW_WIDTH;
  }

  updateLayout() {
    if (!this.root.clientWidth || this.isNarrow === this.measureIsNarrow()) return;
    this.isNarrow = !this.isNarrow;
    this.render();
  }

  get showsGuide() {
    return this.progress.isOpen && Boolean(this.view?.guide);
  }

  /** Pass the guide's step to the board, and record progress. @param {Action[]} acknowledged */
  applyGuide(acknowledged = []) {
    const { step = null, step_count: stepCount = 0 } = this.view?.guide ?? {};
    // A link to a later step shows that step, even in a browser that has closed the guide.
    if (step?.index && acknowledged.some((action) => action.do === "open")) this.progress.isOpen = true;
    if (this.host.page === "home") return;
    this.board.guideStep = this.showsGuide ? step : null;
    this.board.pageHint = this.board.guideStep ? this.text["guide.hint"] : "";
    if (this.board.guideStep?.index === stepCount - 1)
      this.progress.markFinished(this.board.state?.lesson ?? this.host.page);
  }

  /** @param {boolean} isOpen */
  setGuideOpen(isOpen) {
    this.progress.setOpen(isOpen);
    this.applyGuide();
    this.render();
    this.board.paint();
    this.board.connection.send(); // the link holds the step only while the guide is open
    this.focusElement(isOpen ? "guide" : "open-guide");
  }

  /** The focus moves to the experiment's card once that is shown. @param {string} name */
  openExperiment(name) {
    this.dispatch({ do: "experiment", name });
    this.board.runWhenSettled(() => requestAnimationFrame(() => this.focusElement("experiment")));
  }

  /** @param {string} testId */
  focusElement(testId) {
    /** @type {HTMLElement | null} */ (this.root.querySelector(`[data-testid=${testId}]`))?.focus();
  }

  /** Send an action that changes the run. @param {ActionFields} action */
  dispatch(action) {
    this.board.dispatch({ gesture: "", ...action });
    this.render();
  }

  /** Send an action that does not change the run, so playback continues. @param {ActionFields} action */
  dispatchKeepingRun(action) {
    this.board.record(action);
    this.board.connection.send();
    this.render();
  }

  /** Open the panel `name` and bring it into view, or with null close it. @param {string | null} name */
  setPanel(name) {
    this.dispatchKeepingRun({ do: "panel", name });
    const panel = this.root.querySelector(".fs-panel");
    if (!panel) return;
    // A bottom sheet is always in view, and needs the plot above it. A side panel will fill the workspace.
    const isSheet = getComputedStyle(panel).position === "fixed";
    revealTop(isSheet ? this.board.view.stage : panel.parentElement);
  }

  /** Keep the keyboard's focus in the page, when the focused button is about to be removed. */
  focusBoard() {
    this.board.view.root.focus({ preventScroll: true });
  }

  /** @param {string} page */
  navigate(page) {
    this.host.router.navigate(page);
  }

  /** @param {string} message */
  showError(message) {
    this.errorMessage = message;
    this.render();
  }

  applyTheme() {
    if (!this.palettes) return;
    this.theme = getTheme(this.root);
    this.root.style.colorScheme = this.theme;
    applyPalette(this.root, this.palettes);
    this.render();
    this.board.applyTheme();
  }

  render() {
    if (this.lifetime.signal.aborted) return;
    const presenting = Boolean(this.view?.presenting);
    this.root.classList.toggle("fs-presenting", presenting);
    this.host.router.setPresenting?.(presenting);
    const content = this.view && html`<${this.host.page === "home" ? HomePage : LessonPage} view=${this.view} />`;
    const error =
      this.errorMessage && html`<p class="fs-error" role="alert" data-testid="error">${this.errorMessage}</p>`;
    const showsCredits = this.view && !presenting && this.host.router.getUrl;
    const footer = showsCredits && html`<footer class="fs-credits">${this.text.credits}</footer>`;
    const inset = this.view && this.isNarrow && html`<${BoardInset} view=${this.view} />`;
    render(html`<${ContextProvider} page=${this}>${content}${footer}${error}<${DefinitionPopover} /><//>`, this.root);
    render(html`<${ContextProvider} page=${this}>${inset}<//>`, this.board.view.slot);
  }

  destroy() {
    this.lifetime.abort();
    this.host.router.setPresenting?.(false);
    this.resizeObserver.disconnect();
    this.board.destroy();
    render(null, this.board.view.slot);
    render(null, this.root);
    this.root.remove();
  }
}
