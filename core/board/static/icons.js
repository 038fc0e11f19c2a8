/** The board's icons, as strokes on a 20 × 20 grid. */

/** @type {Record<string, string>} */
export const ICON_PATHS = {
  draw: "M10 4v12M4 10h12",
  spray: "M5 6h.01M10 4h.01M15 7h.01M8 10h.01M13 12h.01M4 13h.01M9 16h.01M16 16h.01",
  erase: "M8 16l-4.5-4.5 8-8 5.5 5.5-7 7zM7 8l5.5 5.5M8 16h9",
  pan: "M10 2v16M2 10h16M8 4l2-2 2 2M8 16l2 2 2-2M4 8l-2 2 2 2M16 8l2 2-2 2",
  hand: "M6.5 13.5l7-7M2.5 13.5h4v4h-4zM13.5 2.5h4v4h-4z",
  predict: "M6.5 7a3.5 3.5 0 1 1 5 3.2c-1 .5-1.5 1.2-1.5 2.3M10 16.5h.01",
  probe: "M10 5a5 5 0 1 0 0 10 5 5 0 0 0 0-10M10 2v5M10 13v5M2 10h5M13 10h5",
  reset_handles: "M5 5l10 10M15 5L5 15",
  undo: "M7 4L3 8l4 4M3 8h9a4.5 4.5 0 0 1 0 9H8",
  redo: "M13 4l4 4-4 4M17 8H8a4.5 4.5 0 0 0 0 9h4",
  clear: "M3 6h14M8 6V3h4v3M5 6l1 11h8l1-11",
  zoom_in: "M9 3a6 6 0 1 0 0 12A6 6 0 0 0 9 3M13.5 13.5L18 18M6.5 9h5M9 6.5v5",
  zoom_out: "M9 3a6 6 0 1 0 0 12A6 6 0 0 0 9 3M13.5 13.5L18 18M6.5 9h5",
  reset_view: "M3 7V3h4M13 3h4v4M17 13v4h-4M7 17H3v-4",
  first: "M5 4v12M15 4l-7 6 7 6z",
  back: "M13 4l-6 6 6 6",
  play: "M6 3.5l10 6.5-10 6.5z",
  pause: "M7 4v12M13 4v12",
  forward: "M7 4l6 6-6 6",
  last: "M15 4v12M5 4l7 6-7 6z",
  link: "M8 12l4-4M9 5.5l1.5-1.5a3.5 3.5 0 0 1 5.5 5.5L14.5 11M11 14.5L9.5 16A3.5 3.5 0 0 1 4 10.5L5.5 9",
  details: "M3 4h14v12H3zM12 4v12M12 10h5",
  guide: "M10 5v12M10 5C8 3.5 5 3.5 2.5 4v11.5c2.5-.5 5.5-.5 7.5 1.5 2-2 5-2 7.5-1.5V4C15 3.5 12 3.5 10 5",
  experiments: "M7 3h6M8 3v5l-4.5 8a1 1 0 0 0 1 1.5h11a1 1 0 0 0 1-1.5L12 8V3M6 12.5h8",
  panels: "M10 3l8 4-8 4-8-4zM2 10.5l8 4 8-4M2 14l8 4 8-4",
  save: "M10 12V2.5M6.5 5.5l3.5-3 3.5 3M6.5 8.5H4V17h12V8.5h-2.5",
  pin: "M7 3h6M8 3v5l-3 4h10l-3-4V3M10 12v6",
  class0: "M10 5a5 5 0 1 0 0 10 5 5 0 0 0 0-10",
  class1: "M10 4.5l6 10.5H4z",
  class2: "M5.5 5.5h9v9h-9z",
  class3: "M10 4l6 6-6 6-6-6z",
  class4: "M8 4h4v4h4v4h-4v4H8v-4H4V8h4z",
  class5: "M7 4.5l3 3 3-3L15.5 7l-3 3 3 3-2.5 2.5-3-3-3 3L4.5 13l3-3-3-3z",
  add_class: "M10 2.5a7.5 7.5 0 1 0 0 15 7.5 7.5 0 0 0 0-15M10 7v6M7 10h6",
};

/** @param {string} name */
export function createIcon(name) {
  const [svg, path] = ["svg", "path"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  svg.setAttribute("viewBox", "0 0 20 20");
  svg.setAttribute("aria-hidden", "true");
  svg.setAttribute("class", `fs-icon-${name}`);
  if (name.startsWith("class")) svg.setAttribute("style", `fill: var(--fs-c${name.at(-1)}); stroke: none`);
  path.setAttribute("d", ICON_PATHS[name]);
  svg.append(path);
  return svg;
}

/** @param {string} name */
export const hasIcon = (name) => name in ICON_PATHS;
