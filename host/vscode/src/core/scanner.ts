// Runs a scan or a pin, with the user's leave. Every such run goes through here, so trust and consent are checked once.

import { mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { type Output, run } from "./binary";
import { parseReport, type Report } from "./report";
import { type Request, reachesOut, targetArguments } from "./request";
import { messageOf, visible } from "./text";

export type Verb = "scan" | "pin";

export interface Host {
  binary: string;
  isTrusted: boolean;
  language: string | undefined;
  /** Asks whether these servers may be started or contacted. The lines are fit to be shown. */
  consent(lines: string[]): Promise<boolean>;
  signal?: AbortSignal;
}

export interface Result {
  report: Report;
  /** The binary's HTML report, which a usage error does not have. */
  html: string | undefined;
  /** Whether the exit code was 0. For `pin`, that means that the pins were written. */
  passed: boolean;
}

export class Untrusted extends Error {
  constructor() {
    super("This workspace is not trusted, so no server is started or contacted, and nothing is pinned");
  }
}

/** An untrusted folder's own settings could hide its weaknesses. */
export function settingsArguments({ isTrusted }: Pick<Host, "isTrusted">): string[] {
  return isTrusted ? [] : ["--no-settings"];
}

function commonArguments(host: Host): string[] {
  return [...settingsArguments(host), ...(host.language ? [`--lang=${host.language}`] : [])];
}

function failure({ code, stderr }: Output, cause: string): Error {
  const ending = code === null ? "was stopped by a signal" : `ended with exit code ${code}`;
  return new Error([`mcp-assay ${ending}, and ${cause}`, stderr.trim().slice(-500)].filter(Boolean).join(": "));
}

function reportOf(output: Output): Report {
  let report: Report;
  try {
    report = parseReport(output.stdout);
  } catch (error) {
    throw failure(output, output.stdout ? messageOf(error) : "gave no report");
  }
  if (output.code !== 0 && report.complete && report.verdict !== "block") {
    throw failure(output, "its report does not say why");
  }
  return report;
}

async function runOnce(verb: Verb, request: Request, host: Host, extra: string[] = []): Promise<Result> {
  const scratch = await mkdtemp(join(tmpdir(), "mcp-assay-"));
  try {
    const page = join(scratch, "report.html");
    const formats = ["--format=json", `--report=html=${page}`];
    const args = [verb, ...targetArguments(request), ...formats, ...commonArguments(host), ...extra];
    const output = await run(host.binary, args, request.folder, host.signal);
    const report = reportOf(output);
    return { report, html: await readFile(page, "utf8").catch(() => undefined), passed: output.code === 0 };
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

/** Resolves to nothing when the user says no. */
export async function scan(verb: Verb, request: Request, host: Host): Promise<Result | undefined> {
  if (!host.isTrusted && (verb === "pin" || reachesOut(request))) {
    throw new Untrusted();
  }
  const { subject } = request;
  if (subject.kind === "command" && !(await host.consent([`runs ${visible(subject.text)}`]))) {
    return undefined;
  }
  // Without --yes, the binary leaves alone whatever needs consent, and lists it. The question may stay open for long,
  // so the list is made again after a yes, and one that has changed is asked about anew.
  let agreed: string[] = [];
  for (;;) {
    const result = await runOnce(verb, request, host);
    const awaiting = result.report.awaiting_consent ?? [];
    if (awaiting.length === 0) {
      return result;
    }
    if (isDeepStrictEqual(awaiting, agreed)) {
      return runOnce(verb, request, host, ["--yes"]);
    }
    if (!(await host.consent(awaiting.join("\n\n").split("\n").map(visible)))) {
      return undefined;
    }
    agreed = awaiting;
  }
}

/** A rule's page, as plain text. */
export async function explain(rule: string, folder: string, host: Host): Promise<string> {
  const output = await run(host.binary, ["rules", "explain", ...commonArguments(host), "--", rule], folder);
  if (output.code !== 0) {
    throw failure(output, "did not explain the rule");
  }
  return output.stdout;
}
