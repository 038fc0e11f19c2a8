/** The page's side of worker.js. One Python serves every page that the tab visits. */
import { RUNTIME_URL } from "./config.js";
import { status } from "./status.js";

const WORKER_URL = new URL("worker.js", import.meta.url).href;

class PythonWorker {
  /** @type {Worker | null} */
  #worker = null;
  /** @type {Map<number, PromiseWithResolvers<PageReply>>} */
  #pendingRequests = new Map();
  #lastId = 0;
  /** @type {PromiseWithResolvers<void>} */
  #startup = Promise.withResolvers();
  isReady = false;

  /** Start Python, once. If it fails to load, the status says so and the result never settles. */
  start() {
    if (!this.#worker) {
      // A sandboxed iframe has an opaque origin, which may start a worker only from a data URL.
      const wrapper = `data:text/javascript,${encodeURIComponent(`import ${JSON.stringify(WORKER_URL)}`)}`;
      this.#worker = new Worker(origin === "null" ? wrapper : WORKER_URL, { type: "module" });
      this.#worker.onerror = (event) => status.showLoadFailure(event.message ?? `${WORKER_URL} failed to load`);
      this.#worker.onmessage = ({ data }) => this.#handleMessage(data);
      this.#worker.postMessage({ runtimeUrl: RUNTIME_URL.href });
    }
    return this.#startup.promise;
  }

  /** Call this only after `start` has resolved. @param {PageRequest} message @returns {Promise<PageReply>} */
  request(message) {
    const [id, reply] = [++this.#lastId, Promise.withResolvers()];
    this.#pendingRequests.set(id, reply);
    this.#worker?.postMessage({ id, json: JSON.stringify(message), isDownload: Boolean(message.download) });
    return reply.promise;
  }

  /** @param {WorkerMessage} message */
  #handleMessage(message) {
    if (message.type === "progress") status.addProgress(message.byteCount);
    else if (message.type === "failure") status.showLoadFailure(message.error);
    else if (message.type === "ready") {
      this.isReady = true;
      this.#startup.resolve();
    } else {
      const reply = this.#pendingRequests.get(message.id);
      this.#pendingRequests.delete(message.id);
      if (message.json) reply?.resolve(JSON.parse(message.json));
      else reply?.reject(new Error(message.error));
    }
  }
}

export const python = new PythonWorker();
