/** Mounts the page that the URL names. Links within the site use the History API, so Python starts once. */
import { CONFIG, detectLanguage, getCurrentPage, getPageUrl, translate } from "./config.js";
import { getCourseCards, loadCourseActions } from "./course.js";
import { createElement } from "./dom.js";
import { Footer, Header, ICON_URL } from "./header.js";
import { html } from "./html.js";
import { mount } from "./mount.js";
import { render } from "./preact.js";
import { status } from "./status.js";
import { storage } from "./storage.js";
import { createTransport } from "./transport.js";

const header = createElement("header", { class: "site-header" });
const main = createElement("main", { class: "site-main" });
const footer = createElement("footer", { class: "site-footer" });
let language = detectLanguage();
let current = { page: "", controller: new AbortController() };

/** @type {Router} */
const router = {
  navigate: (page) => navigate(getPageUrl(page)),
  getUrl: getPageUrl,
  setPresenting: (presenting) => header.toggleAttribute("hidden", presenting),
};

async function showPage() {
  const page = getCurrentPage();
  current.controller.abort();
  current = { page, controller: new AbortController() };
  const { signal } = current.controller;

  document.documentElement.lang = language;
  document.title = translate("app.tab", translate(`${page}.title`));
  render(html`<${Header} page=${page} language=${language} onLanguageChange=${setLanguage} />`, header);
  render(page === "home" && html`<${Footer} />`, footer);
  status.clearError();

  const initialActions = await loadCourseActions(page, signal);
  if (signal.aborted) return;
  const transport = createTransport(signal);
  const mounted = mount(main, { page, language, transport, storage, router, initialActions, course: getCourseCards() });
  signal.addEventListener("abort", () => mounted.destroy());
}

/** @param {string} url */
function navigate(url) {
  history.pushState(null, "", url);
  showPage();
  scrollTo(0, 0);
}

/** @param {string} code */
function setLanguage(code) {
  language = code;
  const url = new URL(location.href);
  url.searchParams.set("lang", language);
  history.replaceState(history.state, "", url);
  showPage();
}

addEventListener("popstate", () => getCurrentPage() !== current.page && showPage());
addEventListener("click", (event) => {
  const link = /** @type {Element} */ (event.target).closest?.("a");
  const isPlainClick = !(event.defaultPrevented || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey);
  const isPageLink = link && Object.keys(CONFIG.pages).some((page) => link.href.startsWith(getPageUrl(page)));
  if (!isPlainClick || !isPageLink || link.target) return;
  event.preventDefault();
  navigate(link.href);
});
// A relative URL would resolve differently after navigation to a page of another depth.
document.querySelector("link[rel=icon]")?.setAttribute("href", ICON_URL);
document.body.replaceChildren(header, main, footer, status.root);
showPage();
