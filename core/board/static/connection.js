/**
 * Keeps one request in flight. Options requested meanwhile are merged and sent with the next, so a fast drag
 * is refitted as often as Python can reply.
 */

import { createToken } from "./dom.js";

export class Connection {
  client = createToken();
  requestCount = 0;
  /** @type {RequestOptions | null} */
  queued = null;
  /** @type {(RequestOptions & {id: string}) | null} */
  inFlight = null;

  /**
   * @param {(request: object) => void} post
   * @param {() => object} getContext returns the board's state; called when a request is sent
   */
  constructor(post, getContext) {
    this.post = post;
    this.getContext = getContext;
  }

  get isIdle() {
    return !this.inFlight && !this.queued;
  }

  /** @param {RequestOptions} [options] */
  send(options = {}) {
    this.queued = { ...this.queued, ...options };
    this.flush();
  }

  /** Return the request in flight if `id` is its id, or else null. @param {string} id */
  acknowledge(id) {
    const request = this.inFlight?.id === id ? this.inFlight : null;
    if (request) this.inFlight = null;
    return request;
  }

  flush() {
    if (this.inFlight || !this.queued) return;
    this.inFlight = { ...this.queued, ...this.getContext(), id: `${this.client}.${++this.requestCount}` };
    this.queued = null;
    this.post(this.inFlight);
  }

  /** Abandon the request in flight, and send the queued one. */
  fail() {
    this.inFlight = null;
    this.flush();
  }

  close() {
    this.inFlight = this.queued = null;
  }
}
