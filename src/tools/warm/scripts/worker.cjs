// Serves a tool from the package that the second argument names: one JSON line in, one out.
// When to replace this process is the supervisor's decision.
"use strict";

const readline = require("node:readline");
const { Worker } = require("node:worker_threads");

// In milliseconds of processor time. A request that takes more than its share counts as spinning.
const MIN_ALLOWANCE = 2500;
const ALLOWANCE_PER_BYTE = 0.04;
const ALLOWANCE_PER_INPUT = 1;

const [IDLE, BUSY, BEATING] = [0, 1, 2];
const state = new Int32Array(new SharedArrayBuffer(4));
/** The processor time at which the watchdog ends the process. */
const limit = new Float64Array(new SharedArrayBuffer(8));

function processorTime() {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

// A second thread prints empty lines while a request makes progress, which tells a slow process
// from a stuck one. It also ends a plugin that spins, which would never see its pipe close.
function startWatchdog() {
  const watchdog = `const parent = ${process.ppid}, { state, limit } = require("node:worker_threads").workerData;
    const isThere = () => { try { return process.ppid === parent && process.kill(parent, 0); } catch {} };
    let earlier = 0;
    setInterval(() => {
      const now = (${processorTime})(), isWorking = now - earlier > 3;
      earlier = now;
      if (!isThere() || (Atomics.load(state, 0) === ${BUSY} && now > limit[0])) process.kill(process.pid, "SIGKILL");
      if (!isWorking || Atomics.compareExchange(state, 0, ${BUSY}, ${BEATING}) !== ${BUSY}) return;
      try { require("node:fs").writeSync(1, "\\n"); } finally { Atomics.store(state, 0, ${BUSY}); }
    }, 250);`;
  new Worker(watchdog, { eval: true, execArgv: [], workerData: { state, limit } }).unref();
}

/** @type {(name: string, installation: string) => Promise<void>} */
async function serve(name, installation) {
  const write = process.stdout.write.bind(process.stdout);
  startWatchdog();
  const { observer, takeInputs } = require("./trace.cjs");
  const tool = require(`./${name}.cjs`);
  observer.onNewInput = () => (limit[0] += ALLOWANCE_PER_INPUT);
  let slowest = 0;
  for await (const line of readline.createInterface({ input: process.stdin })) {
    const { folder, task, changes, allowance } = JSON.parse(line);
    const began = processorTime();
    const usual = Math.max(MIN_ALLOWANCE, slowest) + task.bytes * ALLOWANCE_PER_BYTE;
    limit[0] = allowance === "unlimited" ? Infinity : began + usual;
    Atomics.store(state, 0, BUSY);
    // Plugins are found from the working folder, but on Windows nobody could delete that folder.
    process.chdir(folder);
    // There is none if the script finds this process out of date.
    const answer = await tool.answer(installation, task.input, changes);
    process.chdir(__dirname);
    slowest = Math.max(slowest, processorTime() - began);
    const json = JSON.stringify({ answer, inputs: takeInputs(), memory: process.memoryUsage.rss() });
    // A beat must not fall into the reply.
    while (Atomics.compareExchange(state, 0, BUSY, IDLE) === BEATING);
    write(`\n\x1ehookbelt ${json}\n`);
  }
}

serve(process.argv[2], process.argv[3]).finally(() => process.exit());
