/** Sends requests through a Streamlit component, one at a time. Streamlit may drop one, so each is retried. */

const RETRY_MS = 1500;

export class ComponentChannel {
  /** @type {Mount<unknown> | undefined} */
  mount;
  /** @type {{request: object, id: string, resolve(reply: any): void} | null} */
  inFlight = null;
  timer = 0;

  /** @param {Record<string, any>} request @param {string} id the expected `ack` of the reply */
  request(request, id = request.id) {
    return new Promise((resolve) => {
      this.inFlight = { request, id, resolve };
      this.send();
    });
  }

  send(attempt = 0) {
    clearTimeout(this.timer);
    if (!this.inFlight) return;
    this.mount?.setTriggerValue("request", this.inFlight.request);
    this.timer = window.setTimeout(() => this.send(attempt + 1), RETRY_MS * 2 ** Math.min(attempt, 3));
  }

  /** @param {Mount<unknown>} mount @param {{ack: string} | null} reply the latest from Python */
  update(mount, reply) {
    this.mount = mount;
    if (reply && reply.ack === this.inFlight?.id) this.close(reply);
  }

  /** Resolve the in-flight request with `reply`. @param {object | null} reply */
  close(reply = null) {
    this.inFlight?.resolve(reply);
    this.inFlight = null;
  }
}
