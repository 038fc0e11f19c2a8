/**
 * Copy the browser libraries that package.json pins into core/frontend/vendor as ES modules, so that the app
 * needs no npm. With --check, write nothing, and exit with 1 if a copy is out of date.
 */
import { existsSync, readFileSync, writeFileSync } from "node:fs";

const OUTPUT_DIRECTORY = new URL("../core/frontend/vendor/", import.meta.url);
const KATEX_FONTS = /KaTeX_(AMS|Caligraphic-Regular|Main|Math|Size)/; // other families fall back to the browser's

/** @param {string} path @param {BufferEncoding} [encoding] */
const readPackageFile = (path, encoding = "utf8") =>
  readFileSync(new URL(`../node_modules/${path}`, import.meta.url), encoding);

/** Wrap CommonJS files as one ES module, with no access to the page's globals. @param {string[]} paths */
const wrapCommonJs = (...paths) =>
  [
    "const module = { exports: {} }, exports = module.exports, window = undefined;",
    ...paths.map((path) => readPackageFile(path)),
    "export default module.exports;",
  ].join("\n");

/** Inline the fonts, since a notebook has no URL to serve them from. */
function buildKatexStyle() {
  const css = readPackageFile("katex/dist/katex.min.css").replace(/@font-face{[^}]*}/g, (rule) => {
    const [, path] = rule.match(/url\((.*?\.woff2)\)/);
    const source = `src:url(data:font/woff2;base64,${readPackageFile(`katex/dist/${path}`, "base64")})`;
    return KATEX_FONTS.test(path) ? rule.replace(/src:[^}]*/, source) : "";
  });
  return `export default ${JSON.stringify(css)};`;
}

/** By module name: its package and its source. */
const MODULES = {
  preact: ["preact", readPackageFile("preact/dist/preact.mjs")],
  htm: ["htm", readPackageFile("htm/dist/htm.mjs")],
  gifenc: ["gifenc", readPackageFile("gifenc/dist/gifenc.esm.js")],
  "markdown-it": ["markdown-it", wrapCommonJs("markdown-it/dist/browser/markdown-it.umd.min.js")],
  katex: ["katex", wrapCommonJs("katex/dist/katex.min.js")],
  "katex-style": ["katex", buildKatexStyle()],
  prism: ["prismjs", wrapCommonJs("prismjs/components/prism-core.min.js", "prismjs/components/prism-python.min.js")],
};

for (const [name, [packageName, source]] of Object.entries(MODULES)) {
  const { version } = JSON.parse(readPackageFile(`${packageName}/package.json`));
  const licenceFile = ["LICENSE", "LICENSE.md"].find((file) =>
    existsSync(new URL(`../node_modules/${packageName}/${file}`, import.meta.url)),
  );
  const licence = readPackageFile(`${packageName}/${licenceFile}`).replaceAll("\r", "").trim();
  const code = source.replace(/^\/\/# sourceMappingURL=.*$/m, "").trim();
  const content = `// @ts-nocheck\n/*! ${packageName} ${version}, copied by scripts/vendor.js.\n\n${licence}\n*/\n${code}\n`;
  const target = new URL(`${name}.js`, OUTPUT_DIRECTORY);
  if (!process.argv.includes("--check")) writeFileSync(target, content);
  else if (!existsSync(target) || readFileSync(target, "utf8") !== content) {
    console.error(`${name}.js differs from ${packageName} ${version}: run "npm run vendor".`);
    process.exitCode = 1;
  }
}
