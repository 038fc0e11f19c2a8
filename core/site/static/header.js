/** The top bar, with the name, the pages and the languages, and the home page's footer. */
import { CONFIG, getPageUrl, RUNTIME_URL, translate } from "./config.js";
import { html } from "./html.js";
import { Menu } from "./menu.js";

export const ICON_URL = new URL("icon.svg", import.meta.url).href;

/** On a phone, one menu replaces those of the sections. @param {{page: string, language: string, onLanguageChange: (language: string) => void}} props */
export function Header({ page, language, onLanguageChange }) {
  /** @param {string} name */
  const renderLink = (name) => html`
    <a class="fs-button" href=${getPageUrl(name)} role="menuitem" aria-current=${name === page && "page"}>
      ${translate(`${name}.title`)}
    </a>`;
  const sections = CONFIG.sections.map(
    ([section, pages]) => html`<${Menu} label=${translate(`app.${section}`)}>${pages.map(renderLink)}<//>`,
  );
  const otherLanguages = Object.entries(CONFIG.languages).filter(([code]) => code !== language);
  const languages = otherLanguages.map(
    ([code, name]) =>
      html`<button type="button" class="fs-button" lang=${code} onClick=${() => onLanguageChange(code)}>${name}</button>`,
  );
  return html`
    <a class="site-logo" href=${getPageUrl("home")}><img src=${ICON_URL} alt="" width="28" height="28" />Fitscope</a>
    <nav class="site-sections" aria-label=${translate("site.pages")}>${sections}</nav>
    <nav class="site-lessons" aria-label=${translate("site.pages")}>
      <${Menu} label=${translate("site.lessons")}>${CONFIG.course_order.map(renderLink)}<//>
    </nav>
    <div class="site-languages" role="group" aria-label=${translate("app.language")}>${languages}</div>`;
}

export const Footer = () =>
  html`<a href=${new URL("licences.txt", RUNTIME_URL).href}>${translate("site.licences")}</a>`;
