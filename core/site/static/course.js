/** Opens the course file that a URL names with ?open=TITLE. */
import { CONFIG, getPageUrl, ROOT_URL } from "./config.js";
import { status } from "./status.js";
import { siteState } from "./storage.js";

/** @returns {CourseCard[]} */
export const getCourseCards = () =>
  CONFIG.course.map(({ title, lesson }) => ({ title, lesson, url: getPageUrl(lesson, { open: title }) }));

/**
 * Return the actions that open the URL's course file, if any, and remove ?open from the URL.
 * @param {string} page @param {AbortSignal} signal @returns {Promise<ActionFields[]>}
 */
export async function loadCourseActions(page, signal) {
  const url = new URL(location.href);
  const title = url.searchParams.get("open");
  if (title === null || page === "home") return [];
  const entry = CONFIG.course.find((file) => file.title === title && file.lesson === CONFIG.pages[page].lesson);
  const file = entry && (await fetchLessonFile(entry.path));
  if (signal.aborted) return [];
  if (!file) {
    status.showError("site.missing_course_file", title);
    return [];
  }
  url.searchParams.delete("open");
  history.replaceState(null, "", url);
  // An iframe gets its original URL again whenever its parent reloads, which must not discard the visitor's work.
  const isReload = window !== window.top && entry.restorable && entry.checksum === siteState.courseFileChecksum;
  siteState.courseFileChecksum = entry.checksum;
  return [isReload ? { do: "present", parts: file.saved.present } : { do: "open", file: file.text }];
}

/** Return null if it cannot be fetched or is not JSON. @param {string} path */
async function fetchLessonFile(path) {
  try {
    const response = await fetch(new URL(path, ROOT_URL), { cache: "no-cache" });
    const text = await response.text();
    return response.ok ? { text, saved: /** @type {SavedLesson} */ (JSON.parse(text)) } : null;
  } catch {
    return null;
  }
}
