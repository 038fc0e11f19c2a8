/** Resolves colour names such as "ink" or "c0" for the page's theme, and defines Plotly's base styles. */

/** Return "dark" if the text colour of `root` is light, or else "light". @param {HTMLElement} root */
export function getTheme(root) {
  const [red, green, blue] = (getComputedStyle(root).color.match(/[\d.]+/g) ?? []).map(Number);
  return red + green + blue > 384 ? "dark" : "light";
}

/**
 * Set the theme's --fs-* variables on `root`, and return its palette.
 * @param {HTMLElement} root @param {Palettes} palettes
 */
export function applyPalette(root, palettes) {
  const palette = palettes[getTheme(root)];
  for (const [name, colour] of Object.entries(palette)) root.style.setProperty(`--fs-${name}`, colour);
  return palette;
}

/** Return [red, green, blue] of "#rrggbb". @param {string} hex */
export const parseHexColour = (hex) => [1, 3, 5].map((offset) => parseInt(hex.slice(offset, offset + 2), 16));

/** @param {string} hex @param {number} opacity */
export const withOpacity = (hex, opacity) => `rgba(${parseHexColour(hex)},${opacity})`;

/** Plotly interprets tags and entities in its labels. @param {string} text */
export const escapeHtml = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

export const CONFIG = { displayModeBar: false, showSendToCloud: false, showTips: false, doubleClick: false };

/** @param {HTMLElement} container @param {Palette} palette */
export function createBaseLayout(container, palette) {
  const { fontFamily, fontSize } = getComputedStyle(container);
  return {
    width: container.clientWidth,
    height: container.clientHeight,
    paper_bgcolor: palette.paper,
    plot_bgcolor: palette.paper,
    font: { family: fontFamily, size: parseFloat(fontSize), color: palette.muted },
    showlegend: false,
    dragmode: false,
    hovermode: false,
  };
}

/** @param {string} title @param {Palette} palette */
export const createBaseAxis = (title, palette) => ({
  title: { text: escapeHtml(title) },
  gridcolor: palette.grid,
  zerolinecolor: palette.rule,
  linecolor: palette.rule,
  exponentformat: "SI",
  minorloglabels: "complete",
  fixedrange: true,
  // Otherwise Plotly measures every tick label, which is half the cost of a redraw.
  ticklabeloverflow: "allow",
  tickangle: 0,
});
