/** Mounts the front end in Streamlit (lesson_page.py). */
import { browserStorage } from "./browser-storage.js";
import { mount } from "./mount.js";
import { isMenuOpen } from "./streamlit-page.js";
import { StreamlitTransport } from "./transport.js";

/** @typedef {{page: string, language: string, endpoint: Endpoint, fallback: {ack: string} | null, import_count: number}} Data */

export default class LessonHost {
  transport = new StreamlitTransport();
  /** @type {MountedPage | undefined} */
  mountedPage;
  component = /** @type {Mount<Data>} */ (/** @type {unknown} */ (null));

  /** @param {HTMLElement} parent */
  constructor(parent) {
    this.parent = parent;
  }

  /** @param {Mount<Data>} component */
  update(component) {
    const [previous, { page, language, import_count }] = [this.component?.data, component.data];
    this.component = component;
    const isNewSession = this.transport.update(component);
    if (page !== previous?.page || language !== previous.language) this.mountPage(page, language);
    else if (isNewSession || import_count !== previous.import_count) this.mountedPage?.refresh();
  }

  /** @param {string} page @param {string} language */
  mountPage(page, language) {
    this.mountedPage?.destroy();
    this.mountedPage = mount(this.parent, {
      page,
      language,
      transport: this.transport,
      storage: browserStorage,
      router: {
        navigate: (page) => this.component.setTriggerValue("navigate", page),
        getUrl: (page) => new URL(`${page}?lang=${language}`, document.baseURI).href,
        setPresenting: (presenting) => document.body.classList.toggle("fs-navigation-hidden", presenting),
        isMenuOpen,
      },
      openTableImport: () => this.component.setTriggerValue("import", true),
    });
  }

  destroy() {
    this.mountedPage?.destroy();
    this.transport.channel.inFlight = null;
  }
}
