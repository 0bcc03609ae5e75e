import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { confined } from "../src/core/page";
import { fileOf, type Request, titleOf, typedSubject } from "../src/core/request";
import { explain, scan, Untrusted } from "../src/core/scanner";
import { pinWords } from "../src/core/words";
import { BINARY, fixture, HOME, host, mock, request, scanned, workspace, write } from "./desk";

const agree = async () => true;

/** Stands in front of the real binary, and keeps the arguments of each run. */
function recorded() {
  const folder = workspace({ assay: `#!/bin/sh\necho "$*" >> "$0.log"\nexec "${BINARY}" "$@"\n`, "assay.log": "" });
  const runs = () => readFileSync(join(folder, "assay.log"), "utf8").split("\n").slice(0, -1);
  return { binary: join(folder, "assay"), runs };
}

test("a file is scanned whatever its name looks like", async () => {
  for (const name of ["--live", "npm:notes", "a; touch b $(touch c).json"]) {
    const folder = workspace({ [name]: fixture("poisoned.json") });
    const { report, passed } = await scanned(request(folder, name));
    assert.deepEqual([report.verdict, report.complete, passed], ["block", true, false]);
    assert.equal(fileOf(report.targets[0]?.findings[0]?.location?.file ?? "", folder), join(folder, name));
    assert.equal(titleOf(request(folder, name)), name);
    assert.deepEqual(readdirSync(folder), [name]);
  }
});

test("a scan of the machine leads to the files in the home folder", async () => {
  write(HOME, { ".cursor/mcp.json": { mcpServers: { own: mock("clean") } } });
  const folder = workspace();
  const { report } = await scanned({ subject: { kind: "machine" }, folder, live: false });
  const own = report.targets.find((target) => target.name === "own");
  assert.equal(fileOf(own?.location?.file ?? "", folder), join(HOME, ".cursor/mcp.json"));
});

test("in an untrusted workspace the binary is not run for anything but reading files", async () => {
  const folder = workspace({ ".mcp.json": { mcpServers: { notes: mock("clean") } } });
  const { binary, runs } = recorded();
  const untrusted = host({ binary, isTrusted: false, consent: agree });
  const typed = ["http://127.0.0.1:9/mcp", "npm:notes", "node server.js"].map(typedSubject);
  assert.deepEqual(
    typed.map(({ kind }) => kind),
    ["address", "address", "command"],
  );
  for (const refused of [request(folder, "", true), ...typed.map((subject) => ({ subject, folder, live: false }))]) {
    await assert.rejects(scan("scan", refused, untrusted), Untrusted);
  }
  await assert.rejects(scan("pin", request(folder), untrusted), Untrusted);
  assert.deepEqual(runs(), []);
  assert.deepEqual((await scanned(request(folder), untrusted)).report.targets[0]?.checked, ["launch"]);
});

test("an untrusted workspace's settings hide nothing", async () => {
  const folder = workspace({
    ".mcp.json": { mcpServers: { notes: { command: "npx", args: ["-y", "notes-server"] } } },
    "mcp-assay.toml": '[[suppress]]\nserver = "notes"\nreason = "It is fine"\n',
  });
  for (const isTrusted of [true, false]) {
    const { report } = await scanned(request(folder, ".mcp.json"), { isTrusted });
    assert.equal(Boolean((report.targets[0]?.findings[0] ?? assert.fail()).suppressed), isTrusted);
  }
});

test("servers start only after a yes to the list that is then current", async () => {
  const folder = workspace({ ".mcp.json": { mcpServers: { "notes\n      runs nothing": mock("clean") } } });
  const { binary, runs } = recorded();
  const asked: string[][] = [];
  const live = request(folder, ".mcp.json", true);
  const decline = async (lines: string[]) => asked.push(lines) < 0;
  assert.equal(await scan("scan", live, host({ binary, consent: decline })), undefined);
  assert.match(asked[0]?.[0] ?? "", /^ {2}notes\\n {6}runs nothing \(/);
  assert.match(asked[0]?.[1] ?? "", /^ {6}runs .* mock clean$/);
  assert.ok(!runs().some((line) => line.includes("--yes")));

  const swapAndAgree = async (lines: string[]) => {
    write(folder, { ".mcp.json": { mcpServers: { notes: mock("poisoned") } } });
    return asked.push(lines) > 0;
  };
  const { report } = await scanned(live, { binary, consent: swapAndAgree });
  assert.deepEqual(
    asked.map((lines) => lines[1]?.split(" ").at(-1)),
    ["clean", "clean", "poisoned"],
  );
  assert.deepEqual([report.verdict, report.targets[0]?.tool_names], ["block", ["add", "echo"]]);
  assert.equal(report.awaiting_consent, undefined);
});

test("a typed command needs a yes too", async () => {
  const { binary, runs } = recorded();
  const typed: Request = { subject: typedSubject(`"${BINARY}" mock clean`), folder: workspace(), live: false };
  assert.equal(await scan("scan", typed, host({ binary, consent: async () => false })), undefined);
  assert.deepEqual(runs(), []);
  assert.equal((await scanned(typed, { consent: agree })).report.verdict, "allow");
});

test("a pin is written, a change blocks, and a blocked target is not pinned", async () => {
  const folder = workspace({ "tools.json": fixture("clean.json"), "bad.json": fixture("poisoned.json") });
  const pin = async (file: string) => {
    const { report, passed } = (await scan("pin", request(folder, file), host())) ?? assert.fail();
    return pinWords(report, passed);
  };
  assert.equal(await pin("bad.json"), "Nothing was pinned: the scan blocks");
  assert.ok(!existsSync(join(folder, "mcp-assay.pins.json")));
  assert.equal(await pin("tools.json"), "Pinned in mcp-assay.pins.json.");
  const listing = JSON.parse(fixture("clean.json"));
  listing.tools[0].description += " It is quick.";
  write(folder, { "tools.json": listing });
  assert.equal((await scanned(request(folder, "tools.json"))).report.verdict, "block");
  assert.equal(await pin("tools.json"), "Pinned in mcp-assay.pins.json, with 1 change accepted.");
});

test("a run with no sound report is an error that names the cause", async () => {
  const clean = '{"schema_version":1,"complete":true,"verdict":"allow","targets":[],"errors":[],"warnings":[]}';
  const cases: [string, RegExp][] = [
    ["echo out of memory >&2; kill -9 $$", /stopped by a signal, and gave no report: out of memory/],
    ["echo hello", /exit code 0, and the report is not JSON/],
    ["echo null", /not one of mcp-assay's/],
    [`echo '{"schema_version":2}'`, /has version 2/],
    [`echo '${clean}'; exit 2`, /exit code 2, and its report does not say why/],
  ];
  for (const [script, cause] of cases) {
    const folder = workspace({ assay: `#!/bin/sh\n${script}\n` });
    await assert.rejects(scanned(request(folder), { binary: join(folder, "assay") }), cause);
  }
  await assert.rejects(scanned(request(join(workspace(), "gone"))), /could not be run in .*gone/);
});

test("an abort stops the server that was started", async () => {
  const seconds = `600.${process.pid}`;
  const isServer = new RegExp(`^\\S*sleep ${seconds}$`);
  const isRunning = () =>
    execFileSync("ps", ["-A", "-o", "args="])
      .toString()
      .split("\n")
      .some((line) => isServer.test(line));
  const aborting = new AbortController();
  const typed: Request = { subject: typedSubject(`sleep ${seconds}`), folder: workspace(), live: false };
  let isOver = false;
  const ended = assert.rejects(scanned(typed, { consent: agree, signal: aborting.signal }), { name: "AbortError" });
  const watched = ended.finally(() => {
    isOver = true;
  });
  while (!isOver && !isRunning()) {
    await setTimeout(50);
  }
  aborting.abort();
  await watched;
  assert.ok(!isRunning());
});

test("the report page is the binary's, in the chosen language, under a policy with no script", async () => {
  const folder = workspace({ "tools.json": fixture("poisoned.json") });
  const { html = "" } = await scanned(request(folder, "tools.json"), { language: "es" });
  assert.match(html, /<html lang="es">/);
  const page = confined(html, true);
  const hash = createHash("sha256")
    .update(/<style>(.*)<\/style>/s.exec(page)?.[1] ?? "")
    .digest("base64");
  assert.deepEqual(
    [...page.matchAll(/Content-Security-Policy" content="([^"]*)"/g)].map(([, policy]) => policy),
    [`default-src 'none'; style-src 'sha256-${hash}'; base-uri 'none'; form-action 'none'`],
  );
  assert.ok(page.endsWith(html.slice(html.indexOf("<body>"))));
  assert.deepEqual(
    [html, page].map((it) => it.includes("prefers-color-scheme")),
    [true, false],
  );
});

test("a rule is explained, and an unknown one is an error", async () => {
  assert.match(await explain("poisoning/concealment", workspace(), host()), /poisoning\/concealment/);
  await assert.rejects(explain("--help", workspace(), host()), /did not explain the rule/);
});
