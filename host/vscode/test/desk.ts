// A temporary home and workspace, in which the tests run the real binary.

import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import type { Request } from "../src/core/request";
import type { Row } from "../src/core/rows/row";
import { type Host, type Result, scan } from "../src/core/scanner";

export const BINARY = process.env.MCP_ASSAY_BINARY ?? assert.fail("run the tests with scripts/vscode");
/** The tests run as dist/tests.js. */
export const REPOSITORY = resolve(__dirname, "../../..");

const root = realpathSync(mkdtempSync(join(tmpdir(), "assay-vscode-")));
process.on("exit", () => rmSync(root, { recursive: true, force: true }));
// The cache of compiled packs stays the user's, since filling a new one would take most of the tests' time.
const cache = process.env.XDG_CACHE_HOME ?? join(process.env.HOME ?? root, ".cache");
export const HOME = join(root, "home");
for (const name of Object.keys(process.env).filter((name) => name !== "PATH")) {
  delete process.env[name];
}
Object.assign(process.env, { HOME, XDG_CACHE_HOME: cache });

export function fixture(name: string): string {
  return readFileSync(join(REPOSITORY, "fixtures", name), "utf8");
}

export function write(folder: string, files: Record<string, string | object>): void {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), typeof content === "string" ? content : JSON.stringify(content), { mode: 0o755 });
  }
}

export function workspace(files: Record<string, string | object> = {}): string {
  const folder = mkdtempSync(join(root, "my work "));
  write(folder, files);
  return folder;
}

export function request(folder: string, file = "", live = false): Request {
  return { subject: { kind: "path", path: join(folder, file) }, folder, live };
}

export function host(overrides: Partial<Host> = {}): Host {
  const consent = (lines: string[]) => assert.fail(`consent was asked for: ${lines}`);
  return { binary: BINARY, isTrusted: true, language: undefined, consent, ...overrides };
}

export async function scanned(what: Request, overrides: Partial<Host> = {}): Promise<Result> {
  return (await scan("scan", what, host(overrides))) ?? assert.fail("the scan was declined");
}

export function mock(behaviour: string) {
  return { command: BINARY, args: ["mock", behaviour] };
}

export function flat(rows: Row[]): Row[] {
  return rows.flatMap((row) => [row, ...flat(row.children ?? [])]);
}

export function labelled(rows: Row[] | undefined, label: string): Row {
  return rows?.find((row) => row.label === label) ?? assert.fail(`no ${label} in ${rows?.map((row) => row.label)}`);
}
