/** Reads the assets that assets.py has gzipped. */

/** A stream that reports the size of each chunk that passes. @param {(byteCount: number) => void} onChunk */
export const countBytes = (onChunk) =>
  new TransformStream({
    transform(chunk, controller) {
      onChunk(chunk.length);
      controller.enqueue(chunk);
    },
  });

/**
 * @param {string | URL} url relative to this module
 * @param {{type?: string, onProgress?: (byteCount: number) => void}} [options] `type` is the result's MIME type
 */
export async function fetchCompressed(url, { type = "text/javascript", onProgress = () => {} } = {}) {
  const { ok, status, body } = await fetch(new URL(url, import.meta.url));
  if (!ok || !body) throw new Error(`${url}: HTTP ${status}`);
  const stream = body.pipeThrough(countBytes(onProgress)).pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream, { headers: { "Content-Type": type } }).blob();
}

/** Run a compressed classic script. @param {string} url */
export async function loadScript(url) {
  const src = URL.createObjectURL(await fetchCompressed(url));
  await new Promise((onload, onerror) => {
    document.head.append(Object.assign(document.createElement("script"), { src, onload, onerror }));
  });
  URL.revokeObjectURL(src);
}
