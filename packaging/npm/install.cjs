"use strict";

const fs = require("node:fs");
const path = require("node:path");

/** @returns {string} The program in the optional dependency for this system. */
function nativeProgram() {
  const name = `hookbelt-${process.platform}-${process.arch}`;
  try {
    return require.resolve(`${name}/${process.platform === "win32" ? "hookbelt.exe" : "hookbelt"}`);
  } catch {
    console.error(
      `hookbelt: the package ${name} is missing. Either optional dependencies were left out, ` +
        "or there is no build for this system; `cargo install` then makes one.",
    );
    process.exit(1);
  }
}

/**
 * Makes the package's command the native program, so that no call pays for starting Node.
 * @returns {string} A path that runs the program, even if the package's folder is read-only.
 */
function install() {
  const program = nativeProgram();
  const command = path.join(__dirname, "bin", "hookbelt.exe");
  // Hooks start in parallel, so the command must be whole at every moment.
  const staged = `${command}.${process.pid}`;
  try {
    fs.copyFileSync(program, staged, fs.constants.COPYFILE_FICLONE);
    fs.chmodSync(staged, 0o755);
    fs.renameSync(staged, command);
  } catch (error) {
    fs.rmSync(staged, { force: true });
    if (require.main === module) throw error;
  }
  return program;
}

module.exports = { install };
if (require.main === module) install();
