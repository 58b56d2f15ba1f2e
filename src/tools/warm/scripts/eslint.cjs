// Runs eslint's own command line again and again in one process.
"use strict";

const fs = require("node:fs");
const modules = require("node:module");
const path = require("node:path");
const { note, observer } = require("./trace.cjs");
const typescript = require("./typescript.cjs");

const { readFileSync } = fs;
const SOURCE = /\.([cm]?[jt]sx?|vue|svelte|astro)$/;
/** What eslint lists folders and keeps its `--cache` with. */
const ESLINT_HELPER = /\/node_modules\/(@humanfs|file-entry-cache|flat-cache)\//;
const IMPORT_PLUGIN = /\/eslint-(plugin-(i|import|import-x)|module-utils)\//;

let eslintFolder = "";
/** The options of the first run, if a script of the project has looked at the command line. */
let optionsSeen = "";
/** @type {Map<any, Map<string, { ask: () => unknown, result: string }>>} */
const nativeResolvers = new Map();

/** The frames of the stack that are neither Node's nor ours, innermost first. */
function callers() {
  const { stackTraceLimit, prepareStackTrace } = Error;
  Object.assign(Error, { stackTraceLimit: 40, prepareStackTrace: (/** @type {any[]} */ ...given) => given[1] });
  const frames = /** @type {NodeJS.CallSite[]} */ (/** @type {unknown} */ (new Error().stack));
  Object.assign(Error, { stackTraceLimit, prepareStackTrace });
  const files = frames.map((frame) => frame.getFileName() ?? "node:");
  return files.filter((it) => !it.startsWith("node:") && !it.startsWith(__dirname)).map((it) => it.replaceAll("\\", "/"));
}

/** @param {string} file */
function isModule(file) {
  const { useOf } = observer;
  observer.useOf = () => "uncached";
  try {
    return SOURCE.test(file) && /^(import|export) [\w{*"']/m.test(readFileSync(file, "utf8"));
  } catch {
    return false;
  } finally {
    observer.useOf = useOf;
  }
}

// Any plugin may keep what it has read. The exceptions are those known to look again.
observer.useOf = (kind, file) => {
  if (typescript.isParsing()) return kind === "file" && file.endsWith(".json") ? "loaded" : "source";
  if (file.includes("node_modules")) return "loaded";
  const stack = callers();
  const [reader = ""] = stack;
  // This rule remembers what every file that it has linted exports.
  if (stack.some((it) => it.endsWith("/no-unused-modules.js"))) note("untraceable", "no-unused-modules");
  if (reader.startsWith(eslintFolder) || ESLINT_HELPER.test(reader)) return "uncached";
  // An import plugin has TypeScript read a tsconfig for its options, and drops the list of files.
  const isImportPlugin = IMPORT_PLUGIN.test(stack.find((it) => !it.includes("/typescript/lib/")) ?? "");
  // It checks a module's time before it trusts its cache, but never doubts that a file is no module.
  return isImportPlugin && (kind === "listing" || (kind === "file" && isModule(file))) ? "uncached" : "loaded";
};

// Native code reads files unseen. The resolver of the import plugins can be asked again instead.
process.dlopen = new Proxy(process.dlopen, {
  apply(dlopen, self, args) {
    Reflect.apply(dlopen, self, args);
    const resolver = args[0].exports.ResolverFactory?.prototype;
    if (!resolver?.clearCache) return note("untraceable", args[1]);
    for (const name of ["sync", "resolveFileSync"].filter((name) => resolver[name])) {
      const resolve = resolver[name];
      resolver[name] = function (/** @type {string[]} */ ...question) {
        const ask = () => resolve.apply(this, question);
        const [result, asked] = [ask(), nativeResolvers.get(this) ?? new Map()];
        nativeResolvers.set(this, asked.set(`${name} ${question}`, { ask, result: JSON.stringify(result) }));
        return result;
      };
    }
  },
});

function importsLeadElsewhere() {
  return [...nativeResolvers].some(([resolver, asked]) => {
    resolver.clearCache();
    return [...asked.values()].some(({ ask, result }) => JSON.stringify(ask()) !== result);
  });
}

function forgetImportCycles() {
  const graphs = Object.keys(require.cache).filter((it) => it.endsWith("scc.js"));
  for (const file of graphs) require.cache[file]?.exports.default?.clearCache?.();
}

/** @param {() => Promise<number>} run */
async function capture(run) {
  const printed = { stdout: "", stderr: "" };
  for (const name of /** @type {const} */ (["stdout", "stderr"])) {
    process[name].write = (text, /** @type {any[]} */ ...rest) => {
      printed[name] += Buffer.from(text);
      rest.find((it) => typeof it === "function")?.();
      return true;
    };
  }
  const code = await run();
  // Node prints a warning a moment after it is raised.
  await new Promise(setImmediate);
  return { code, ...printed };
}

/**
 * An exception ends the process, and the plain command words it.
 * @param {string} installation
 * @param {{ words: string[], options: string[] }} input
 * @param {import("./typescript.cjs").Changes} changes
 */
async function answer(installation, { words, options }, changes) {
  if ((optionsSeen && optionsSeen !== JSON.stringify(options)) || importsLeadElsewhere()) return;
  eslintFolder = path.join(installation, "/").replaceAll("\\", "/");
  const argv = [process.execPath, path.join(installation, "bin", "eslint.js"), ...words];
  Object.defineProperty(process, "argv", {
    get() {
      if (callers()[0]?.includes("/node_modules/") === false) optionsSeen = JSON.stringify(options);
      return argv;
    },
  });
  typescript.refresh(changes);
  forgetImportCycles();
  return capture(() => require(path.join(installation, "lib", "cli.js")).execute(argv, null, true));
}

/** @type {any} */ (modules).enableCompileCache?.();

module.exports = { answer };
