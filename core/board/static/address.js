/** Reads and writes the lesson's link in the URL fragment, which a browser never sends to a server. */

const OWN_ENTRY_STATE = { fitscope: true };

/**
 * Return the link in the current URL. `isOwnEntry` distinguishes a history entry that `writeLink` wrote, which may
 * be stale, from a link that the user opened. Version 1 links have the lesson and the step in the query string.
 */
export function readLink(state = history.state) {
  const [fragment, query] = [location.hash.slice(1), location.search].map((part) => new URLSearchParams(part));
  const step = fragment.has("lesson") ? "" : (query.get("step") ?? "");
  return {
    link: fragment.get("lesson") ?? query.get("lesson"),
    step: /^\d{1,9}$/.test(step) ? Number(step) : null,
    isOwnEntry: Boolean(state?.fitscope),
  };
}

/** Return whether this page was loaded by a reload or a history traversal, as opposed to a new navigation. */
export function isRevisit() {
  const [entry] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
  return entry.type !== "navigate";
}

/** A link ends with its checksum. @param {string} link */
export const getChecksum = (link) => link.slice(-16);

/** @param {string} language @param {string} link */
export function buildUrl(language, link) {
  const url = new URL(location.href);
  url.searchParams.set("lang", language);
  for (const name of ["lesson", "step"]) url.searchParams.delete(name);
  url.hash = link && `lesson=${link}`;
  return url.href;
}

/** @param {string} page @param {string} language @param {string} link */
export function writeLink(page, language, link) {
  const url = buildUrl(language, link);
  const isCurrentPage = location.pathname.split("/").includes(page);
  if (isCurrentPage && (url !== location.href || !readLink().isOwnEntry)) {
    history.replaceState(OWN_ENTRY_STATE, "", url);
  }
}
