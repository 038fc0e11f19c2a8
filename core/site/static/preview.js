/** What a page shows until Python has loaded: its prerendered initial state, or the points of a link or a file. */
import { countBytes, fetchCompressed } from "./compressed.js";
import { CONFIG, translate } from "./config.js";
import { Points } from "./points.js";
import { siteState, storage } from "./storage.js";

const MAX_LINK_JSON_BYTES = 1_000_000;
const EDIT_ACTIONS = ["add", "move", "remove", "clear"];
const VIEW_ACTIONS = ["step", "look", "choose", "panel", "present", "dismiss", "pin"]; // none changes the points

/** Store what the previews of a later page load need to know of `reply`. @param {PageReply} reply */
export function recordPreviewState({ state, links }) {
  const { group, opening_run: openingRun, opening_points: openingPoints } = CONFIG.pages[state.lesson];
  siteState.modifiedGroups[group] ||= !state.points.startsWith(openingPoints);
  const needsLink = links && state.run !== openingRun && !siteState.modifiedGroups[group];
  siteState.lessonLinks[state.lesson] = needsLink ? links.address : "";
}

/** @param {PageRequest} request a page's first @returns {Promise<PageReply>} */
export async function createPreview(request) {
  const { page, language } = request;
  const { lesson, group } = CONFIG.pages[page];
  const [initialReply, base] = await Promise.all([fetchInitialReply(page, language), findBaseState(request)]);
  const actions = base.laterActions.filter(
    (action) => CONFIG.pages[action.lesson]?.group === group && !VIEW_ACTIONS.includes(action.do),
  );
  const otherActions = actions.filter((action) => CONFIG.pages[action.lesson].lesson !== lesson);
  // The board itself applies this lesson's pending edits. The result of any other action is known only to Python.
  const isExact = !otherActions.length && actions.every((action) => EDIT_ACTIONS.includes(action.do));
  const otherEdit = otherActions.find((action) => EDIT_ACTIONS.includes(action.do));
  const saved =
    base.saved ??
    (otherEdit && (await decodeLink((await fetchInitialReply(otherEdit.lesson, language)).links.address)));
  if (!saved) return isExact ? initialReply : disableEditing(initialReply);

  const preview = replacePoints(initialReply, saved, otherActions);
  const isSameLesson = saved.run.lesson === lesson;
  if (isSameLesson && page !== "home") replaceSettings(preview, saved);
  const showsEveryPoint = preview.points.x.length === saved.points?.x.length;
  return isExact && isSameLesson && showsEveryPoint && !saved.present ? preview : disableEditing(preview);
}

/** @param {string} page @param {string} language @returns {Promise<any>} */
const fetchInitialReply = async (page, language) =>
  JSON.parse(await (await fetchCompressed(`previews/${language}/${page}.bin`)).text());

/**
 * Return the latest known state of the page's dataset group (null if initial), and the pending actions after it.
 * @param {PageRequest} request
 */
async function findBaseState({ page, actions, restore }) {
  const { lesson, group } = CONFIG.pages[page];
  for (const [index, action] of [...actions.entries()].reverse()) {
    if (action.do !== "open") continue;
    const saved = action.file ? parseLesson(action.file) : await decodeLink(action.link ?? "");
    if (saved && CONFIG.pages[saved.run.lesson].group === group) {
      return { saved, laterActions: actions.slice(index + 1) };
    }
  }
  const storedLink = siteState.modifiedGroups[group] ? storage.load().links?.[group] : siteState.lessonLinks[lesson];
  const link = restore?.snapshot ? storedLink : restore?.address;
  const saved = link ? await decodeLink(link) : null;
  return { saved: saved && CONFIG.pages[saved.run.lesson].group === group ? saved : null, laterActions: actions };
}

/** Return null if `link` is corrupt; Python reports that. @param {string} link */
async function decodeLink(link) {
  let totalBytes = 0;
  const sizeLimit = countBytes((byteCount) => {
    totalBytes += byteCount;
    if (totalBytes > MAX_LINK_JSON_BYTES) throw new RangeError(`link exceeds ${MAX_LINK_JSON_BYTES} bytes`);
  });
  try {
    const binary = atob(link.replaceAll("-", "+").replaceAll("_", "/"));
    const stream = new Blob([Uint8Array.from(binary, (character) => character.charCodeAt(0))]).stream();
    const json = new Response(stream.pipeThrough(new DecompressionStream("deflate")).pipeThrough(sizeLimit));
    return parseLesson(await json.text());
  } catch {
    return null;
  }
}

/** Return null unless `json` names a page's lesson and has points that can be drawn. @param {string} json */
function parseLesson(json) {
  try {
    const saved = /** @type {SavedLesson} */ (JSON.parse(json));
    const { x, y, label, home } = saved.points ?? { x: [], y: [], label: [], home: [0, 1, 0, 1] };
    const isValid =
      [x, y, label, home].every((values) => values.every(Number.isFinite)) &&
      [y, label].every((values) => values.length === x.length) &&
      home[0] < home[1] &&
      home[2] < home[3];
    return isValid && Object.hasOwn(CONFIG.pages, saved.run.lesson) ? saved : null;
  } catch {
    return null;
  }
}

/**
 * Return `initialReply` without its fit, and with the points of `saved` after `edits`.
 * @param {any} initialReply @param {SavedLesson} saved @param {Action[]} edits
 */
function replacePoints(initialReply, saved, edits) {
  const { scene, state } = initialReply;
  const id = "preview";
  const preview = {
    ...initialReply,
    links: undefined,
    index: 0,
    frames: { 0: { layers: [], side_layers: [], swatches: [], score: "", caption: translate("site.awaiting_fit") } },
    state: { ...state, run: id, points: id, data: id },
    points: { ...initialReply.points, id },
    scene: {
      ...scene,
      id,
      renderer: id,
      steps: [0],
      playback_indices: [0],
      background: [],
      stop_reason: "",
      footnote: "",
    },
  };
  Object.assign(preview.scene, { side_chart: null, criterion: null, handles: null });
  if (!scene.setup.tools.includes("draw")) return preview; // its data is fixed, and in no link

  const {
    x = [],
    y = [],
    label = [],
    home = scene.axes.default_bounds,
    names,
    classes,
    dates = false,
  } = saved.points ?? {};
  const stride = Math.ceil(x.length / scene.setup.max_points);
  const [xs, ys, labels] = [x, y, label].map((values) => values.filter((_, index) => index % stride === 0));
  const points = new Points();
  points.setConfirmed({ id, x: xs, y: ys, label: labels, counts: null, is_test: null });
  points.applyPendingEdits(edits);

  const { setup } = scene;
  const maxLabel = Math.max(0, setup.classes.length + setup.unused_classes.length - 1);
  const columns = {
    x: points.list.map((point) => point.x),
    y: points.list.map((point) => point.y),
    label: points.list.map((point) => Math.max(0, Math.min(point.label, maxLabel))),
  };
  const bounds = [...extendRange(home[0], home[1], columns.x), ...extendRange(home[2], home[3], columns.y)];
  const axes = {
    ...scene.axes,
    default_bounds: home,
    has_dates: dates,
    ...(names && { axis_names: names, equal_aspect: false }),
  };
  preview.points = { id, ...columns, counts: null, is_test: null };
  Object.assign(preview.scene, { axes, data_bounds: bounds, render_bounds: bounds, point_count: columns.x.length });
  if (setup.classes.length) {
    const length = Math.max(2, classes?.length ?? 0, ...columns.label.map((value) => value + 1));
    const defaultNames = [...setup.classes, ...setup.unused_classes];
    const classNames = Array.from({ length }, (_, index) => String(classes?.[index] ?? defaultNames[index]));
    preview.scene.setup = { ...setup, classes: classNames.slice(0, maxLabel + 1), unused_classes: [] };
  }
  return preview;
}

/**
 * Return the range from `low` to `high`, extended with a margin to cover `values`.
 * @param {number} low @param {number} high @param {number[]} values
 */
function extendRange(low, high, values) {
  const [min, max] = [Math.min(low, ...values), Math.max(high, ...values)];
  const margin = 0.03 * (max - min);
  return [min < low ? min - margin : low, max > high ? max + margin : high];
}

/** Show the settings and the presentation mode of `saved`. @param {any} preview @param {SavedLesson} saved */
function replaceSettings({ page }, { run, present }) {
  for (const control of page.settings.flatMap((/** @type {SettingGroup} */ group) => group.controls)) {
    const value = run.settings?.[control.name];
    if (value !== undefined && typeof value === typeof control.value) control.value = value;
  }
  page.credit = "";
  if (present) Object.assign(page, { presenting: true, settings: [], stages: [] });
}

/** Leave only the Pan tool, since Python may have other points than these. @param {any} preview */
function disableEditing(preview) {
  preview.scene.setup = {
    ...preview.scene.setup,
    tools: ["pan"],
    unused_classes: [],
    hint: translate("site.read_only"),
  };
  preview.scene.handles = null;
  preview.state.tool = "pan";
  return preview;
}
