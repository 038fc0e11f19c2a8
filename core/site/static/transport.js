/** The front end's transport: a preview while Python loads, and Python's replies from then on. */
import { loadScript } from "./compressed.js";
import { runAfterPaint } from "./dom.js";
import { createPreview, recordPreviewState } from "./preview.js";
import { python } from "./python-worker.js";
import { status } from "./status.js";

/** It never settles if the script fails to load, since no reply can be drawn without it. */
const plotlyLoaded = new Promise((resolve) =>
  loadScript("plotly.bin").then(resolve, (error) => status.showLoadFailure(error)),
);

/** @param {AbortSignal} signal aborted when its page is unmounted @returns {Transport} */
export function createTransport(signal) {
  let isFirstRequest = true;
  return {
    async request(message) {
      if (isFirstRequest && !python.isReady) {
        isFirstRequest = false;
        const [preview] = await Promise.all([createPreview(message).catch(console.error), plotlyLoaded]);
        if (preview) return { ...preview, ack: message.id ?? "" };
      }
      if (!python.isReady) {
        await new Promise((resolve) => runAfterPaint(() => resolve(null))); // its download would delay the preview
        await Promise.all([python.start(), plotlyLoaded]);
      }
      if (signal.aborted) return new Promise(() => {}); // the next page sends the pending actions
      const reply = await python.request(message);
      status.finishLoading();
      if (reply.state) recordPreviewState(reply);
      return reply;
    },
  };
}
