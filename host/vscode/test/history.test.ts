import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { History, newScan, SCANS_KEPT } from "../src/core/history";
import { failedReport } from "../src/core/report";
import { typedSubject } from "../src/core/request";
import { historyRows } from "../src/core/rows/history";
import { toolRows } from "../src/core/rows/tools";
import { ICONS } from "../src/core/words";
import { fixture, flat, labelled, REPOSITORY, request, scanned, workspace, write } from "./desk";

const day = (number: number) => new Date(Date.UTC(2027, 0, number));

test("a scan comes back as it was stored, and only the newest are kept", async () => {
  const what = request(workspace({ "tools.json": fixture("poisoned.json") }), "tools.json");
  const { report, html } = await scanned(what);
  const history = new History(join(workspace(), "not", "yet"));
  assert.deepEqual(await history.list(), []);
  const scans = Array.from({ length: SCANS_KEPT + 2 }, (_, at) => newScan("scan", what, report, html, day(at + 1)));
  for (const scan of scans) {
    await history.add(scan);
  }
  const newest = scans.reverse().slice(0, SCANS_KEPT);
  assert.deepEqual(
    (await history.list()).map(({ id }) => id),
    newest.map(({ id }) => id),
  );
  assert.deepEqual(await history.open(newest[0]?.id ?? ""), newest[0]);
  await history.clear();
  assert.deepEqual(await history.list(), []);
});

test("a secret in a typed command is not stored", async () => {
  const token = `ghp_${"a1B2c3D4e5".repeat(3)}Zx9Qw7`;
  const [folder, store] = [workspace(), workspace()];
  const typed = { subject: typedSubject(`false --token ${token}`), folder, live: false };
  const { report, html } = await scanned(typed, { consent: async () => true });
  const scan = newScan("scan", typed, report, html);
  await new History(store).add(scan);
  assert.match(scan.title, /^false --token .*masked/);
  const files = readdirSync(join(store, scan.id)).map((name) => readFileSync(join(store, scan.id, name), "utf8"));
  assert.deepEqual([files.length, files.join("").includes(token)], [3, false]);
});

test("a damaged or newer scan is listed with its cause, beside the others", async () => {
  const store = workspace();
  const history = new History(store);
  const scans = [1, 2, 3, 4].map((at) => newScan("scan", request(store), failedReport("No"), undefined, day(at)));
  await Promise.all(scans.map((scan) => history.add(scan)));
  const [resaved, cut, newer, empty] = scans.map(({ id }) => join(store, id)) as [string, string, string, string];
  write(resaved, { "scan.json": `\ufeff${readFileSync(join(resaved, "scan.json"), "utf8").replaceAll("\n", "\r\n")}` });
  write(cut, { "scan.json": '{"version": 1,' });
  write(newer, { "scan.json": { version: 2 } });
  write(empty, { "scan.json": { version: 1 } });
  const described = historyRows(await history.list()).map((row) => row.description);
  assert.match(described.join("\n"), /^.*lacks its title.*\n.*has version 2.*\n.*JSON.*\nincomplete · .*$/);
});

test("the history of 0.3.0 opens", async () => {
  const history = new History(join(REPOSITORY, "fixtures/kept/0.3.0/vscode-history"));
  const [row] = historyRows(await history.list());
  assert.deepEqual([row?.label, row?.icon], ["tools.json", ICONS.block]);
  const { report, html, request } = await history.open(row?.scanId ?? "");
  assert.deepEqual(labelled(flat(toolRows(report)), "add").icon, ICONS.block);
  assert.match(html ?? "", /^<!doctype html>/);
  assert.equal(request?.subject.kind, "path");
});
