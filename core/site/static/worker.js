/** The Web Worker: it starts Pyodide, and passes each request to the front end's `RequestHandler`. */
import { fetchCompressed } from "./compressed.js";

/** @param {WorkerMessage} message */
const post = (message) => postMessage(message);

/** @param {string} runtimeUrl the directory of Pyodide and the third-party packages */
async function loadPython(runtimeUrl) {
  /** @param {string} url @param {string} [type] */
  const fetchFile = (url, type) =>
    fetchCompressed(url, { type, onProgress: (byteCount) => post({ type: "progress", byteCount }) });
  // Pyodide has no option for this file, and only warns if its own fetch of it fails.
  const wasm = fetchFile(`${runtimeUrl}wasm.bin`, "application/wasm");
  const nativeFetch = fetch.bind(self);
  self.fetch = async (url, options) =>
    String(url).endsWith("/pyodide.asm.wasm") ? new Response(await wasm) : nativeFetch(url, options);

  const startPyodide = async () => {
    const [{ loadPyodide }, emscripten, stdLibURL] = await Promise.all([
      import(`${runtimeUrl}pyodide.js`),
      fetchFile(`${runtimeUrl}emscripten.bin`).then((blob) => import(URL.createObjectURL(blob))),
      fetchFile(`${runtimeUrl}stdlib.bin`).then(URL.createObjectURL),
    ]);
    return loadPyodide({ indexURL: runtimeUrl, stdLibURL, createPyodideModule: emscripten.default });
  };
  const archives = Promise.all([`${runtimeUrl}wheels.bin`, "core.bin"].map((url) => fetchFile(url)));
  const [pyodide] = await Promise.all([startPyodide(), archives, wasm]);
  await unpackArchives(pyodide, await archives);
  return pyodide;
}

/** @param {any} pyodide @param {Blob[]} archives */
async function unpackArchives(pyodide, archives) {
  for (const archive of archives) pyodide.unpackArchive(await archive.arrayBuffer(), "zip");
  pyodide.runPython("import importlib; importlib.invalidate_caches()");
}

/**
 * Install the templates, scripts and packages that only exports use.
 * @param {any} pyodide @param {string} runtimeUrl
 */
async function loadExportFiles(pyodide, runtimeUrl) {
  const urls = ["plotly.bin", "exports.bin", `${runtimeUrl}export-packages.bin`];
  const [plotly, ...archives] = await Promise.all(urls.map((url) => fetchCompressed(url)));
  await unpackArchives(pyodide, archives);
  pyodide.FS.writeFile(
    pyodide.runPython("from core.board.files import PLOTLY_PATH; str(PLOTLY_PATH)"),
    await plotly.text(),
  );
}

/**
 * Return an asset's bytes, or undefined if it cannot be fetched. Python calls this, so it is synchronous.
 * @param {string} name
 */
function readAsset(name) {
  const request = Object.assign(new XMLHttpRequest(), { responseType: "arraybuffer" });
  request.open("GET", new URL(name, import.meta.url), false);
  try {
    request.send();
  } catch {
    return undefined;
  }
  return request.status === 200 ? new Uint8Array(request.response) : undefined;
}

/** @param {string} runtimeUrl */
async function serveRequests(runtimeUrl) {
  Object.assign(self, { readAsset });
  const pyodide = await loadPython(runtimeUrl);
  const handleJson = pyodide.runPython(`
from core.frontend.contents import LESSON_PAGES
from core.frontend.handler import RequestHandler

handler = RequestHandler(pages=LESSON_PAGES)
lambda body: handler.handle_json(body).decode()`);
  let hasExportFiles = false;
  self.onmessage = async ({ data: { id, json, isDownload } }) => {
    try {
      if (isDownload && !hasExportFiles) {
        await loadExportFiles(pyodide, runtimeUrl);
        hasExportFiles = true;
      }
      post({ type: "reply", id, json: handleJson(json) });
    } catch (error) {
      post({ type: "reply", id, error: String(error) });
    }
  };
  post({ type: "ready" });
}

self.onmessage = ({ data }) =>
  serveRequests(data.runtimeUrl).catch((error) => post({ type: "failure", error: String(error) }));
