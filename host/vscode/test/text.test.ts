import assert from "node:assert/strict";
import { test } from "node:test";
import { inert, visible, wrapped } from "../src/core/text";

test("hidden characters are shown as docs/reports.md says", () => {
  assert.equal(visible("a\u200bb\r\n\t\u001b[2J"), "a<U+200B>b\\r\\n\\t<U+001B>[2J");
  assert.equal(visible(`${"\u200b".repeat(40)}${"\u{e0041}".repeat(2)}`), "<U+200B x40><U+E0041><U+E0041>");
  assert.equal(visible(`a${" ".repeat(24)}b\u2800\u3164\u00a0`), "a<U+0020 x24>b<U+2800><U+3164><U+00A0>");
  assert.equal(visible("años     日本 😀"), "años     日本 😀");
});

test("no link or icon survives in a notification", () => {
  assert.equal(
    inert("[a](command:x) [b]](https://a.example) $$(check)"),
    "[a] (command:x) [b]] (https://a.example) $$ (check)",
  );
});

test("a wrapped line loses nothing", () => {
  assert.equal(wrapped("ab😀cd e", 3), "ab😀\n        ↳cd \n        ↳e");
});
