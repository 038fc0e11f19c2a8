/** `TabStorage` in the browser's session storage, which ends with the tab. */
import { getPageDetails } from "./details.js";

export const IS_FRAMED = window !== window.top;

/**
 * The frames of one page share their storage, so each key holds the frame's index.
 * @param {Window} frame @returns {string}
 */
function getStorageKey(frame) {
  const { parent } = frame;
  if (parent === frame) return "fitscope";
  const siblings = Array.from({ length: parent.length }, (_, index) => parent[index]);
  return `${getStorageKey(parent)}.${siblings.indexOf(frame)}`;
}

const STORAGE_KEY = getStorageKey(window);

/** @type {TabStorage} */
export const browserStorage = {
  get details() {
    return getPageDetails();
  },

  load() {
    try {
      return JSON.parse(sessionStorage.getItem(STORAGE_KEY) ?? "{}");
    } catch {
      return {}; // some frames have no storage
    }
  },

  save(data) {
    try {
      sessionStorage.removeItem(STORAGE_KEY); // if `data` is over the quota, older data must not override the URL
      sessionStorage.setItem(STORAGE_KEY, JSON.stringify(data));
    } catch {
      // The address still holds this lesson.
    }
  },
};
