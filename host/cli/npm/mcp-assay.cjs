#!/usr/bin/env node
// Runs the binary for this machine, which lies in the same package.
const { spawn } = require("node:child_process");
const { existsSync } = require("node:fs");
const { constants } = require("node:os");
const { join } = require("node:path");

const UNCHECKED = 2;
const machine = `${process.platform}-${process.arch}`;
const binary = join(__dirname, machine, process.platform === "win32" ? "mcp-assay.exe" : "mcp-assay");

/** @param {string} cause */
function fail(cause) {
  console.error(`error: ${cause}; \`cargo install\` builds mcp-assay for any machine`);
  process.exit(UNCHECKED);
}

if (!existsSync(binary)) {
  fail(`this package has no binary for ${machine}`);
}
const child = spawn(binary, process.argv.slice(2), { stdio: "inherit" });
// The binary must hear of these, so that it stops the servers that it launched.
for (const signal of /** @type {const} */ (["SIGINT", "SIGTERM", "SIGHUP"])) {
  process.on(signal, () => {
    // On Windows the console tells the child itself, and `kill` would give it no time.
    if (process.platform !== "win32") child.kill(signal);
  });
}
child.on("error", (error) => fail(`${binary} could not be started: ${error.message}`));
child.on("exit", (code, signal) => process.exit(signal ? 128 + constants.signals[signal] : (code ?? UNCHECKED)));
