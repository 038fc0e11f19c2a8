/** Loads the modules and style sheets that are served beside this file. */

/** @type {Map<string, Promise<unknown>>} */
const stylesheets = new Map();

/** @param {string} rel @param {string} name */
const appendLink = (rel, name) =>
  new Promise((onload) => {
    const href = new URL(name, import.meta.url);
    document.head.append(Object.assign(document.createElement("link"), { rel, href, onload, onerror: onload }));
  });

/** @param {string} name */
export function loadAsset(name) {
  if (!name.endsWith(".css")) return import(new URL(name, import.meta.url).href);
  if (!stylesheets.has(name)) stylesheets.set(name, appendLink("stylesheet", name));
  return stylesheets.get(name);
}

/**
 * Preload the first chart's assets while Streamlit connects. Starting earlier would delay Streamlit's own script.
 * @param {string[]} streamlitScripts which Streamlit would request sequentially @param {string[]} assets
 */
export function preloadAssets(streamlitScripts, assets) {
  const observer = new MutationObserver(() => {
    observer.disconnect();
    for (const script of streamlitScripts) import(new URL(script, document.baseURI).href);
    for (const name of assets) name.endsWith(".css") ? loadAsset(name) : appendLink("modulepreload", name);
  });
  observer.observe(/** @type {HTMLElement} */ (document.getElementById("root")), { childList: true });
}
