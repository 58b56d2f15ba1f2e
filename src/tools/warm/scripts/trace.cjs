// Notes all that this process looks at, so that the supervisor can tell when it is out of date.
"use strict";

const children = require("node:child_process");
const fs = require("node:fs");
const modules = require("node:module");
const path = require("node:path");
const { fileURLToPath } = require("node:url");
const threads = require("node:worker_threads");

/**
 * Of a "place", only what kind of thing is there counts. An "untraceable" input is one that the
 * supervisor cannot look at again, such as the output of a program.
 * @typedef {"file" | "place" | "listing" | "variable" | "untraceable"} Kind
 * @typedef {"loaded" | "source" | "uncached"} Use
 * A change to what is "loaded" takes a new process. One to a "source" is passed to the tool's
 * script. What is "uncached" is read anew for every request.
 */

/** A tool's script puts in what it knows. */
const observer = {
  /** @type {(kind: Kind, file: string) => Use} */
  useOf: () => "loaded",
  onNewInput() {},
};

const { existsSync } = fs;
const CHANNEL = "hookbelt";
const otherThreads = new threads.BroadcastChannel(CHANNEL);
const known = new Set();
/** @type {{ kind: Kind, name: string, isSource: boolean }[]} */
const unreported = [];

/** @type {(kind: Kind, name: string, use?: Use) => void} */
function note(kind, name, use = "loaded") {
  const key = `${use} ${kind} ${name}`;
  if (use === "uncached" || known.has(key)) return;
  known.add(key);
  if (!threads.isMainThread) return otherThreads.postMessage({ kind, name });
  unreported.push({ kind, name, isSource: use === "source" });
  observer.onNewInput();
}

/** @param {unknown} place */
function pathOf(place) {
  if (typeof place !== "string" && !(place instanceof URL)) return;
  const name = String(place);
  if (name.startsWith("file:")) return fileURLToPath(name);
  if (!/^(node|data):/.test(name)) return path.resolve(name);
}

/** @type {(kind: Kind, place: unknown) => void} */
function noteAccess(kind, place) {
  const file = pathOf(place);
  if (file && !known.has(`loaded ${kind} ${file}`)) note(kind, file, observer.useOf(kind, file));
}

/**
 * Notes the places that an import may lead to. What is loaded goes by its real path, which stays
 * as it is when a link is pointed elsewhere.
 * @type {(specifier: string, importer: unknown) => void}
 */
function noteSearch(specifier, importer) {
  if (specifier.startsWith("file:")) return note("file", fileURLToPath(specifier));
  const from = pathOf(importer);
  if (!from || modules.isBuiltin(specifier)) return;
  if (specifier.startsWith(".") && from.includes("node_modules")) return;
  if (specifier.startsWith(".") || path.isAbsolute(specifier)) {
    for (const ending of ["", ".js", ".json"]) note("file", path.resolve(from, "..", specifier) + ending);
    return;
  }
  const name = specifier.split("/", specifier.startsWith("@") ? 2 : 1).join("/");
  for (let folder = from; folder !== (folder = path.dirname(folder)); ) {
    const place = path.join(folder, "node_modules", name);
    note("place", place);
    if (existsSync(place)) return note("file", path.join(place, "package.json"));
  }
}

/** @type {(owner: any, names: string[], observe: (...args: any[]) => unknown) => void} */
function watch(owner, names, observe) {
  for (const name of names.flatMap((name) => [name, `${name}Sync`])) {
    if (!owner[name]) continue;
    owner[name] = new Proxy(owner[name], {
      apply: (call, self, args) => (observe(...args), Reflect.apply(call, self, args)),
    });
  }
}

function noteReads() {
  for (const owner of [fs, fs.promises]) {
    watch(owner, ["readFile", "createReadStream"], (file) => noteAccess("file", file));
    watch(owner, ["open"], (file, flags) => /^[wa]/.test(flags) || noteAccess("file", file));
    watch(owner, ["exists", "stat", "lstat", "access", "realpath", "readlink"], (place) => noteAccess("place", place));
    watch(owner, ["readdir", "opendir"], (folder, options) =>
      noteAccess(options?.recursive ? "untraceable" : "listing", folder),
    );
    watch(owner, ["glob"], () => note("untraceable", "glob"));
  }
  watch(fs.realpathSync, ["native"], (place) => noteAccess("place", place));
  watch(children, ["exec", "execFile", "spawn", "fork"], () => note("untraceable", "program"));
  process.env = new Proxy(process.env, {
    get: (all, name) => (note("variable", String(name)), Reflect.get(all, name)),
    has: (all, name) => (note("variable", String(name)), name in all),
    set: (all, name, value) => Reflect.set(all, name, value),
  });
}

// Throws where Node has neither way, and the plain command is used.
function noteImports() {
  watch(modules, ["_resolveFilename"], (specifier, parent) => noteSearch(specifier, parent?.filename));
  watch(modules.prototype, ["load"], (file) => note("file", file));
  const { registerHooks } = /** @type {any} */ (modules);
  if (registerHooks) {
    /** @type {(specifier: string, context: any, next: Function) => unknown} */
    const resolve = (specifier, context, next) => (noteSearch(specifier, context.parentURL), next(specifier, context));
    /** @type {(url: string, context: unknown, next: Function) => unknown} */
    const load = (url, context, next) => (noteSearch(url, undefined), next(url, context));
    registerHooks({ resolve, load });
    return;
  }
  const hooks = `import { BroadcastChannel } from "node:worker_threads";
    const main = new BroadcastChannel("${CHANNEL}");
    main.unref();
    export const resolve = (name, context, next) => (main.postMessage({ name, importer: context.parentURL }), next(name, context));
    export const load = (name, context, next) => (main.postMessage({ name }), next(name, context));`;
  modules.register(`data:text/javascript,${encodeURIComponent(hooks)}`);
}

// eslint-plugin-prettier, for one, does its work in a thread.
function noteThreads() {
  /** @type {any} */ (threads).Worker = new Proxy(threads.Worker, {
    construct(Worker, [script, options], subclass) {
      const execArgv = [...(options?.execArgv ?? []), "--require", __filename];
      return Reflect.construct(Worker, [script, { ...options, execArgv }], subclass);
    },
  });
}

/** @param {any} message */
function hear({ kind, name, importer }) {
  if (kind) note(kind, name);
  else noteSearch(name, importer);
}

/** What has been looked at for the first time since the last call. */
function takeInputs() {
  for (let got; (got = threads.receiveMessageOnPort(/** @type {any} */ (otherThreads))); ) hear(got.message);
  return unreported.splice(0);
}

if (threads.isMainThread) otherThreads.onmessage = (/** @type {any} */ event) => hear(event.data);
otherThreads.unref();
noteImports();
noteReads();
noteThreads();
modules.syncBuiltinESMExports();

module.exports = { note, observer, takeInputs, watch };
