// Formats text with the prettier package that the first argument names: one JSON line in, one out.
// It reports every file that it looks at. When to replace it is the supervisor's decision.
"use strict";

const fs = require("node:fs");
const modules = require("node:module");
const path = require("node:path");
const readline = require("node:readline");
const { fileURLToPath, pathToFileURL } = require("node:url");
const threads = require("node:worker_threads");

/** @typedef {{ file: string, text: string, folder: string, ignoreFiles: string[], keepsImports: boolean }} Request */

/** @type {Set<string>} */
const loaded = new Set();
const imports = new threads.MessageChannel();

/** @param {unknown} place */
function note(place) {
  if (typeof place !== "string" && !(place instanceof URL)) return;
  const name = String(place);
  if (name.startsWith("file:")) loaded.add(fileURLToPath(name));
  else if (!/^(node|data):/.test(name)) loaded.add(path.resolve(name));
}

// A module is evaluated once, so whatever it read then is as good as loaded.
function noteReads() {
  /** @type {[any, string][]} */
  const readers = [[fs, "readFileSync"], [fs, "existsSync"], [fs, "readFile"], [fs.promises, "readFile"]];
  for (const [owner, name] of readers) {
    owner[name] = new Proxy(owner[name], {
      apply: (read, self, args) => (note(args[0]), Reflect.apply(read, self, args)),
    });
  }
  modules.syncBuiltinESMExports();
}

// Throws where Node has neither way, and the plain command is used.
function noteImports() {
  const { registerHooks } = /** @type {any} */ (modules);
  if (registerHooks) {
    /** @type {(url: string, context: unknown, next: Function) => unknown} */
    const load = (url, context, next) => (note(url), next(url, context));
    registerHooks({ load });
    return;
  }
  const hooks = `let port;
    export const initialize = (data) => { port = data; };
    export const load = (url, context, next) => (port.postMessage(url), next(url, context));`;
  const options = { data: imports.port2, transferList: [imports.port2] };
  modules.register(`data:text/javascript,${encodeURIComponent(hooks)}`, options);
}

// A plugin that spins would never see its input close if the supervisor were killed.
function endWithSupervisor() {
  const watch = `const parent = ${process.ppid};
    const isThere = () => { try { return process.ppid === parent && process.kill(parent, 0); } catch {} };
    setInterval(() => isThere() || process.kill(process.pid, "SIGKILL"), 1000);`;
  new threads.Worker(watch, { eval: true, execArgv: [] }).unref();
}

/** @param {string} folder */
async function loadPrettier(folder) {
  const entry = path.join(folder, "index.mjs");
  return fs.existsSync(entry) ? import(pathToFileURL(entry).href) : require(folder);
}

/**
 * @param {any} prettier
 * @param {Request} request
 */
async function format(prettier, { file, text, ignoreFiles, keepsImports }) {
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

async function serve() {
  const write = process.stdout.write.bind(process.stdout);
  endWithSupervisor();
  noteImports();
  noteReads();
  let prettier;
  for await (const line of readline.createInterface({ input: process.stdin })) {
    /** @type {Request} */
    const request = JSON.parse(line);
    // Plugins are found from the working folder, but on Windows nobody could delete that folder.
    process.chdir(request.folder);
    prettier ??= await loadPrettier(process.argv[2]);
    const answer = await format(prettier, request);
    process.chdir(__dirname);
    for (let url; (url = threads.receiveMessageOnPort(imports.port1)); ) note(url.message);
    Object.keys(require.cache).forEach(note);
    write(`\n\x1ehookbelt ${JSON.stringify({ answer, loaded: [...loaded] })}\n`);
    loaded.clear();
  }
}

serve().finally(() => process.exit());
