/** The front end's one entry point. host.d.ts describes what a host supplies. */
import { PageController } from "./page-controller.js";

/**
 * Show a lesson or the home page in `parent`. The host loads `STYLESHEETS` of assets.py, and Plotly.
 * @param {HTMLElement} parent @param {HostOptions} host @returns {MountedPage}
 */
export function mount(parent, host) {
  const page = new PageController(parent, host);
  return { refresh: () => page.board.connection.send(), destroy: () => page.destroy() };
}
