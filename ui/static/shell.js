/** On every page: translates Streamlit's own controls, and reruns the script on reconnecting or before a download. */
import { createToken } from "./dom.js";
import { deferDownloads } from "./downloads.js";
import { setLanguage } from "./translation.js";

/** @typedef {Mount<{rerun_id: string, language: string, translations: import("./translation.js").Translations}>} ShellMount */

export default class Shell {
  lifetime = new AbortController();
  app = /** @type {HTMLElement} */ (document.querySelector("[data-testid=stApp]"));
  /** @type {ShellMount | undefined} */
  mount;
  // Streamlit itself reruns on reconnecting only sometimes, and a new server does not know the language.
  observer = new MutationObserver(() => {
    const isConnected = this.app.dataset.testConnectionState === "CONNECTED";
    if (isConnected) this.mount?.setTriggerValue("reconnect", this.mount.data.language);
  });

  constructor() {
    this.observer.observe(this.app, { attributeFilter: ["data-test-connection-state"] });
    deferDownloads(this, this.lifetime.signal);
  }

  get isIdle() {
    return this.app.dataset.testScriptState === "notRunning";
  }

  /** @param {ShellMount} mount */
  update(mount) {
    this.mount = mount;
    setLanguage(mount.data.language, mount.data.translations);
  }

  /** Run the script with every widget's current value. Return a predicate for whether that run has ended. */
  rerun() {
    const id = createToken();
    this.mount?.setTriggerValue("rerun", id);
    return () => this.mount?.data.rerun_id === id && this.isIdle;
  }

  destroy() {
    this.lifetime.abort();
    this.observer.disconnect();
  }
}
