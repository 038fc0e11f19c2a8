/** anywidget's entry module. It requests the other modules from the kernel, and links them as blob URLs. */

const SCRIPTS_TIMEOUT_MS = 3000; // for another board's kernel, before asking our own

/** @param {string} source */
const createModuleUrl = (source) => URL.createObjectURL(new Blob([source], { type: "text/javascript" }));

/**
 * Return a function that imports a module by name.
 * @param {DataView<ArrayBuffer>} compressed @param {string} cacheKey
 */
async function linkModules(compressed, cacheKey) {
  const stream = new Blob([compressed]).stream().pipeThrough(new DecompressionStream("gzip"));
  const { modules, plotly } = await new Response(stream).json();
  // The page may have a Plotly of its own, which ours must not replace.
  const plotlyUrl = createModuleUrl(`const module = { exports: {} }, hostPlotly = window.Plotly;\n${plotly}
    window.Plotly = hostPlotly;
    export default module.exports;`);
  const preamble = `import Plotly from "${plotlyUrl}";
    const importModule = async (name) => (await globalThis[Symbol.for("${cacheKey}")].importer)(name);`;
  /** @type {Record<string, string>} */
  const urls = {};
  /** @param {string} name @returns {string} */
  function getUrl(name) {
    /** @type {string[]} From `split_at_imports` in modules.py: each odd element names a module. */
    const parts = modules[name];
    /** @param {string} part @param {number} index */
    const linkPart = (part, index) => (index % 2 ? getUrl(part) : part.replaceAll('import("./', 'importModule("'));
    urls[name] ??= createModuleUrl(preamble + parts.map(linkPart).join(""));
    return urls[name];
  }
  return (/** @type {string} */ name) => import(getUrl(name));
}

/** @param {{model: WidgetModel, el: HTMLElement}} widget */
function render({ model, el }) {
  const [config, viewId] = [model.get("_config"), Math.random().toString(36).slice(2)];
  // All the boards of one version share their modules.
  const [cacheKey, caches] = [`fitscope ${config.version}`, /** @type {any} */ (globalThis)];
  caches[Symbol.for(cacheKey)] ??= { importer: null, requested: false, waiting: [] };
  /** @type {ModuleCache} */
  const cache = caches[Symbol.for(cacheKey)];
  const notice = Object.assign(document.createElement("p"), {
    className: "fs-kernel-status",
    textContent: config.waiting,
  });
  el.replaceChildren(notice);
  /** @type {((reply: PageReply) => void)[]} The kernel answers in order. */
  const resolvers = [];
  /** @type {MountedPage | undefined} */
  let view;
  let isRemoved = false;

  /** @param {object} message */
  function send(message) {
    try {
      model.send({ view: viewId, ...message });
    } catch {
      el.prepend(Object.assign(notice, { textContent: config.stopped }));
    }
  }

  async function start() {
    /** @type {Transport["request"]} */
    const request = (request) => new Promise((resolve) => resolvers.push(resolve) && send({ request }));
    const importer = await /** @type {Promise<ModuleImporter>} */ (cache.importer);
    const { createView } = await importer("notebook-view.js");
    if (!isRemoved) view = createView(el, config, { request }, (/** @type {string} */ page) => send({ page }));
  }

  /** @param {{kind: string, view?: string}} message @param {DataView<ArrayBuffer>[]} buffers */
  function handleMessage({ kind, view: source }, [content]) {
    if (kind === "changed" && source !== viewId) view?.refresh();
    else if (kind === "reply" && source === viewId) {
      notice.remove();
      resolvers.shift()?.(JSON.parse(new TextDecoder().decode(content)));
    } else if (kind === "scripts") {
      cache.importer ??= linkModules(content, cacheKey);
      for (const callback of cache.waiting.splice(0)) callback();
    }
  }

  model.on("msg:custom", handleMessage);
  if (cache.importer) start();
  else {
    cache.waiting.push(start);
    setTimeout(() => isRemoved || cache.importer || send({}), cache.requested ? SCRIPTS_TIMEOUT_MS : 0);
    cache.requested = true;
  }
  return () => {
    isRemoved = true;
    model.off("msg:custom", handleMessage);
    view?.destroy();
  };
}

export default { render };
