/** The app's `Transport`: by POST (server/rpc.py), or through Streamlit's websocket whenever that fails. */
import { ComponentChannel } from "./component-channel.js";
import { createToken } from "./dom.js";

const FIRST_POST_TIMEOUT_MS = 3000; // a proxy may hold a POST without ever responding

export class StreamlitTransport {
  channel = new ComponentChannel();
  endpoint = { path: "", header: "", token: "" };
  /** @type {"untried" | "pending" | "working"} */
  postStatus = "untried";
  /** Aborts when the token changes, since the old server may never respond. */
  tokenLifetime = new AbortController();

  /** Return whether Python has a new session. @param {Mount<{endpoint: Endpoint, fallback: {ack: string} | null}>} mount */
  update(mount) {
    const { endpoint, fallback } = mount.data;
    const isNewSession = endpoint.token !== this.endpoint.token;
    this.endpoint = endpoint;
    this.channel.update(mount, fallback);
    if (!isNewSession) return false;
    this.tokenLifetime.abort();
    this.tokenLifetime = new AbortController();
    this.channel.close(); // so that `request` retries
    return true;
  }

  /** @param {PageRequest} request @returns {Promise<PageReply>} */
  async request(request) {
    const message_id = createToken();
    const reply =
      (await this.post(request)) ?? (await this.channel.request({ ...request, message_id }, message_id))?.reply;
    return reply ?? this.request(request);
  }

  /** Resolve with null if there is no reply. @param {PageRequest} request */
  post(request) {
    if (this.postStatus === "pending") return null;
    const { path, header, token } = this.endpoint;
    const options = { method: "POST", headers: { [header]: token }, signal: this.tokenLifetime.signal };
    const reply = fetch(new URL(path, document.baseURI), { ...options, body: JSON.stringify(request) })
      .then((response) => (response.status === 200 ? response.json() : null))
      .catch(() => null);
    if (this.postStatus === "working") return reply;
    this.postStatus = "pending";
    reply.then((content) => {
      this.postStatus = content ? "working" : "untried";
    });
    return Promise.race([reply, new Promise((resolve) => setTimeout(resolve, FIRST_POST_TIMEOUT_MS, null))]);
  }
}
