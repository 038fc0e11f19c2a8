/** Whether formulas, side charts and advanced settings are shown. */

const STORAGE_KEY = "fitscope-details";

/** Dispatches "change". */
export class Details extends EventTarget {
  open = false;

  toggle() {
    this.open = !this.open;
    this.dispatchEvent(new Event("change"));
  }
}

/** @type {Details | undefined} */
let pageDetails;

/** Return the instance that persists in localStorage. */
export function getPageDetails() {
  if (pageDetails) return pageDetails;
  const details = new Details();
  try {
    details.open = localStorage.getItem(STORAGE_KEY) === "open";
    details.addEventListener("change", () => localStorage.setItem(STORAGE_KEY, details.open ? "open" : ""));
  } catch {
    // Some frames have no storage, and the state then lasts until the page is unloaded.
  }
  pageDetails = details;
  return details;
}
