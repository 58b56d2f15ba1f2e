// Formats a text as `prettier --stdin-filepath` would.
"use strict";

const fs = require("node:fs");
const path = require("node:path");
const { pathToFileURL } = require("node:url");
const { observer } = require("./trace.cjs");

/** @typedef {{ file: string, text: string, ignoreFiles: string[], keepsImports: boolean }} Input */

/** @type {any} */
let prettier;

/** @param {string} installation */
async function load(installation) {
  const entry = path.join(installation, "index.mjs");
  return fs.existsSync(entry) ? import(pathToFileURL(entry).href) : require(installation);
}

/** @type {(installation: string, input: Input) => Promise<object>} */
async function answer(installation, { file, text, ignoreFiles, keepsImports }) {
  // It looks for a shebang in a file whose name does not tell its language.
  observer.useOf = (_, other) => (other === file && !path.basename(file).includes(".") ? "uncached" : "loaded");
  prettier ??= await load(installation);
  for (const ignorePath of ignoreFiles) {
    const { ignored } = await prettier.getFileInfo(file, { ignorePath, resolveConfig: false });
    if (ignored) return { formatted: text };
  }
  const config = await prettier.resolveConfig(file, { editorconfig: true });
  const options = { ...config, filepath: file };
  if (keepsImports) options.organizeImportsSkipDestructiveCodeActions = true;
  try {
    return { formatted: await prettier.format(text, options) };
  } catch (/** @type {any} */ error) {
    if (error?.message?.startsWith("No parser could be inferred")) return { formatted: text };
    if (error?.loc) return { refused: String(error) };
    throw error;
  }
}

module.exports = { answer };
