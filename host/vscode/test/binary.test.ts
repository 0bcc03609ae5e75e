import assert from "node:assert/strict";
import { delimiter, join, relative } from "node:path";
import { test } from "node:test";
import { locate } from "../src/core/binary";
import { HOME, workspace, write } from "./desk";

test("the binary is found by an absolute path, and never through the working folder", () => {
  const [clone, installed] = [workspace({ "mcp-assay": "" }), workspace({ "mcp-assay": "" })];
  const fromHere = relative(process.cwd(), clone);
  assert.equal(locate("", ["", fromHere, workspace(), installed].join(delimiter)), join(installed, "mcp-assay"));
  assert.throws(() => locate("", fromHere), /is not on PATH/);
  assert.throws(() => locate(join(fromHere, "mcp-assay"), installed), /must be an absolute path/);
  assert.throws(() => locate(clone, installed), /is not a program/);
  write(HOME, { "bin/assay": "" });
  assert.equal(locate(" ~/bin/assay ", installed), join(HOME, "bin/assay"));
});
