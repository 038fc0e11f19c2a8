/** The tab's storage: the front end's data, with the site's own fields saved beside it. */
import { browserStorage } from "./browser-storage.js";

/**
 * `modifiedGroups`: the dataset groups in which any lesson has shown other points than its initial ones.
 * `lessonLinks`: in the other groups, the link of each lesson that differs from its initial state.
 * `courseFileChecksum`: of the course file that was last opened.
 * @type {{modifiedGroups: Record<string, boolean>, lessonLinks: Record<string, string>, courseFileChecksum?: number}}
 */
export const siteState = { modifiedGroups: {}, lessonLinks: {}, ...browserStorage.load().site };

/** @type {TabStorage} */
export const storage = { ...browserStorage, save: (data) => browserStorage.save({ ...data, site: siteState }) };
