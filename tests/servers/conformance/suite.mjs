// Runs the official conformance suite with these arguments, on loopback alone and on Node 20 too.
import { mkdtempSync, rmSync } from "node:fs";
import { register } from "node:module";
import { Server } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";

process.env.CONFORMANCE_TURNS = mkdtempSync(join(tmpdir(), "conformance-"));
process.on("exit", () => rmSync(process.env.CONFORMANCE_TURNS, { recursive: true }));

// Giving `listen` a host would make it asynchronous, and the suite reads its port at once.
const bind = Server.prototype._listen2;
Server.prototype._listen2 = function (_address, port, _family, ...rest) {
  return bind.call(this, "127.0.0.1", port, 4, ...rest);
};

// It imports `globSync`, which came with Node 22, and which no client scenario uses.
const asModule = (source) => `data:text/javascript,${encodeURIComponent(source)}`;
const fs = asModule(`export * from "node:fs"; export const globSync = undefined;`);
register(
  asModule(`export const resolve = (name, context, next) =>
    next(name === "fs" && context.parentURL.endsWith("conformance/dist/index.js") ? ${JSON.stringify(fs)} : name, context);`),
);
await import("../../../target/test-conformance/node/node_modules/@modelcontextprotocol/conformance/dist/index.js");
