// Lets typescript-eslint keep the files that it has parsed, and nothing that is out of date.
//
// By itself it hears of no change but to the file being linted. It gets its types in one of three
// ways, by its version and settings: a program, a watch program or a project service.
"use strict";

const modules = require("node:module");
const path = require("node:path");

/** @typedef {{ files: string[], hasNewStructure: boolean }} Changes */

const PARSER = /@typescript-eslint[\\/](typescript-estree|project-service|tsconfig-utils)[\\/]dist/;

/** @type {Map<string, Map<string, any>>} Syntax trees, by compiler settings and by file. */
const trees = new Map();
/** @type {Map<string, any>} */ const programs = new Map();
/** @type {Map<string, any>} */ const configurations = new Map();
/** @type {Set<{ file: string, tell: Function }>} */ const watchers = new Set();
/** @type {Set<any>} */ const services = new Set();
/** @type {Set<Function>} typescript-eslint's functions that empty its caches. */ const clearers = new Set();
/** @type {Set<string>} Files that were linted with a text that is not the saved one. */ const unsaved = new Set();
/** @type {any} */ let system;
let isParsing = false;

/** @type {<Key, Value>(map: Map<Key, Value>, key: Key, make: () => Value) => Value} */
const entry = (map, key, make) => map.get(key) ?? /** @type {any} */ (map.set(key, make()).get(key));
/** @param {string} file */
const withSlashes = (file) => file.replaceAll(path.sep, "/");
/** @param {string} settings */
const treesFor = (settings) => entry(trees, settings, () => new Map());

/** @type {(ts: any) => object} */
const reusingPrograms = (ts) => ({
  getParsedCommandLineOfConfigFile: (/** @type {any[]} */ ...given) =>
    entry(configurations, JSON.stringify([given[0], given[1], given[2].getCurrentDirectory(), given[5]]), () =>
      ts.getParsedCommandLineOfConfigFile(...given),
    ),
  /** @type {(roots: string[], options: any, host: any) => unknown} */
  createProgram(roots, options, host) {
    const settings = JSON.stringify([options, host.jsDocParsingMode]);
    const [parsed, parse] = [treesFor(settings), host.getSourceFile];
    /** @type {(file: string, how: any, onError: unknown, mustBeNew?: boolean) => unknown} */
    host.getSourceFile = (file, how, onError, mustBeNew) => {
      if (mustBeNew || parsed.get(file)?.impliedNodeFormat !== how.impliedNodeFormat) parsed.delete(file);
      return entry(parsed, file, () => parse(file, how, onError));
    };
    return programs.set(settings, ts.createProgram(roots, options, host, programs.get(settings))).get(settings);
  },
});

/** @type {(ts: any) => object} */
const reusingWatchPrograms = (ts) => ({
  createWatchProgram(/** @type {any} */ host) {
    const { watchFile } = host;
    /** @type {(file: string, callback: Function) => unknown} */
    host.watchFile = (file, callback) => {
      const watcher = { file, tell: () => callback(file, ts.FileWatcherEventKind.Changed) };
      const { close } = watchFile(file, callback);
      watchers.add(watcher);
      return { close: () => (watchers.delete(watcher), close()) };
    };
    return ts.createWatchProgram(host);
  },
});

/** @type {(ts: any) => object} */
const reusingServices = (ts) => ({
  server: ts.server?.ProjectService && {
    ...ts.server,
    ProjectService: class extends ts.server.ProjectService {
      constructor(/** @type {unknown} */ options) {
        super(options);
        services.add(this);
      }
      /** @type {(settings: string, key: string, tree: any) => void} */
      setDocument(settings, key, tree) {
        super.setDocument(settings, key, tree);
        treesFor(settings).set(key, tree);
      }
      /** @type {(settings: string, key: string) => unknown} */
      getDocument(settings, key) {
        const [tree, text] = [treesFor(settings).get(key), this.getScriptInfoForPath(key).getSnapshot()];
        return tree?.text === text.getText(0, text.getLength()) ? tree : undefined;
      }
    },
  },
});

/** @type {(parse: Function) => (code: unknown, options: any) => unknown} */
const tracked = (parse) => (code, options) => {
  // Programs that the settings bring along are not ours to keep current.
  isParsing = !options?.programs && !!(options?.project || options?.projectService || options?.EXPERIMENTAL_useProjectService);
  try {
    if (isParsing && options.filePath && system.readFile(options.filePath) !== code) unsaved.add(options.filePath);
    return parse(code, options);
  } finally {
    isParsing = false;
  }
};

/** @type {Map<unknown, object>} */
const adapted = new Map();
const load = modules.prototype.require;
modules.prototype.require = function (/** @type {string} */ name) {
  const loaded = load.call(this, name);
  if (!PARSER.test(this.filename)) return loaded;
  if (loaded?.createWatchProgram) {
    system = loaded.sys;
    const reusing = [reusingPrograms, reusingWatchPrograms, reusingServices];
    return entry(adapted, loaded, () => Object.assign({}, loaded, ...reusing.map((it) => it(loaded))));
  }
  if (name === "./parser" && loaded.clearProgramCache && !clearers.has(loaded.clearProgramCache)) {
    loaded.parseAndGenerateServices = tracked(loaded.parseAndGenerateServices);
  }
  for (const key of name.startsWith(".") ? Object.keys(loaded) : []) {
    if (key.startsWith("clear") && loaded[key]) clearers.add(loaded[key]);
  }
  return loaded;
};

/** Makes the next run see what a new process would. @param {Changes} changes */
function refresh({ files, hasNewStructure }) {
  const changed = new Set([...files, ...unsaved].map(withSlashes));
  isParsing = true;
  // A code block in Markdown is linted as a file that is not there.
  const isOutdated = hasNewStructure || [...unsaved].some((file) => !system.fileExists(file));
  unsaved.clear();
  if (isOutdated) for (const kept of [programs, configurations, watchers, services]) kept.clear();
  for (const parsed of trees.values()) for (const file of changed) parsed.delete(file);
  for (const { file, tell } of watchers) if (changed.has(file)) tell();
  for (const service of services) {
    for (const file of changed) {
      const script = service.getScriptInfo(file);
      if (script?.isScriptOpen()) script.open(system.readFile(file));
      else script?.reloadFromFile();
    }
  }
  isParsing = false;
  // The first is all the others. The second is filled when the settings load, which is once.
  const spared = ["clearCaches", "clearCandidateTSConfigRootDirs"];
  if (watchers.size) spared.push("clearWatchCaches");
  if (services.size) spared.push("clearTSServerProjectService");
  for (const clear of clearers) if (!spared.includes(clear.name)) clear();
}

module.exports = { isParsing: () => isParsing, refresh };
