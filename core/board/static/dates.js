/** Dates on an axis. Python sends them as days since 1970. */
import { clamp } from "./dom.js";

export const DAY_MS = 86_400_000;

/** Plotly uses a date string unchanged, but would convert a timestamp to the browser's time zone. */
export const formatDate = (/** @type {number} */ days) =>
  new Date(clamp(days, -700_000, 2_900_000) * DAY_MS).toISOString().slice(0, -1).replace("T", " ");

/** Single-line tick formats that are the same in every language. */
export const DATE_TICKS = [
  { dtickrange: [null, 59_000], value: "%H:%M:%S" },
  { dtickrange: [59_000, DAY_MS - 1], value: "%m-%d %H:%M" },
  { dtickrange: [DAY_MS - 1, 27 * DAY_MS], value: "%Y-%m-%d" },
  { dtickrange: [27 * DAY_MS, "M11"], value: "%Y-%m" },
  { dtickrange: ["M11", null], value: "%Y" },
];
