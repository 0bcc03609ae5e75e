import assert from "node:assert/strict";
import { test } from "node:test";
import manifest from "../package.json";
import { run } from "../src/core/binary";
import { BINARY, workspace } from "./desk";

test("the extension has the binary's version", async () => {
  const { stdout } = await run(BINARY, ["--version"], workspace());
  assert.equal(stdout.trim(), `mcp-assay ${manifest.version}`);
});

test("a workspace cannot choose the binary", () => {
  assert.equal(manifest.contributes.configuration.properties["mcpAssay.path"].scope, "machine");
});

test("each menu and button names a declared command", () => {
  const { commands, menus, viewsWelcome } = manifest.contributes;
  const named = [...JSON.stringify([menus, viewsWelcome]).matchAll(/command(?:":"|:)([\w.]+)/g)].map(([, id]) => id);
  assert.ok(named.length > 0);
  assert.deepEqual(
    named.filter((id) => !commands.some(({ command }) => command === id)),
    [],
  );
});
