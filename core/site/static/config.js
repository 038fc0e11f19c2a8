/** The site's configuration, its URLs, and its own messages in the visitor's language. */
import { storage } from "./storage.js";

/** @type {SiteConfig} */
export const CONFIG = JSON.parse(document.getElementById("config")?.textContent ?? "");
export const ROOT_URL = new URL("../../", import.meta.url);
export const RUNTIME_URL = new URL(`${CONFIG.runtime_path}/`, ROOT_URL);

/** The first supported language of the URL's, the tab's and the browser's. */
export function detectLanguage() {
  const candidates = [new URLSearchParams(location.search).get("lang"), storage.load().language, navigator.language];
  return candidates.map((tag) => tag?.split("-")[0]).find((code) => Object.hasOwn(CONFIG.languages, code)) ?? "en";
}

/** @param {string} key @param {string} [title] replaces {title} */
export const translate = (key, title = "") =>
  CONFIG.messages[document.documentElement.lang][key].replace("{title}", () => title);

/** @param {string} page @param {Record<string, string>} [query] */
export function getPageUrl(page, query = {}) {
  const search = new URLSearchParams({ lang: document.documentElement.lang, ...query });
  return new URL(`${page === "home" ? "" : `${page}/`}?${search}`, ROOT_URL).href;
}

export function getCurrentPage() {
  const [name] = location.pathname.slice(ROOT_URL.pathname.length).split("/");
  return Object.hasOwn(CONFIG.pages, name) ? name : "home";
}
