/** Preact templates as tagged strings, which need no build step. Interpolated text is never read as markup. */
import htm from "./htm.js";
import { h } from "./preact.js";

/** @type {(strings: TemplateStringsArray, ...values: unknown[]) => any} */
export const html = htm.bind(h);
