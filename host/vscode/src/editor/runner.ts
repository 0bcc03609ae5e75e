// Runs one scan at a time, and shows and stores its result.

import * as vscode from "vscode";
import { type History, newScan, type Scan } from "../core/history";
import { failedReport } from "../core/report";
import { type Request, titleOf } from "../core/request";
import { type Host, type Result, scan, Untrusted, type Verb } from "../core/scanner";
import { inert, messageOf } from "../core/text";
import { firstError, joined, pinWords, summaryWords } from "../core/words";
import { type Actions, askToStart, notify, notifyFailure } from "./dialogs";
import type { Documents } from "./documents";
import * as settings from "./settings";
import type { Views } from "./views";

export class Runner implements vscode.Disposable {
  private running: AbortController | undefined;

  constructor(
    private readonly views: Views,
    private readonly history: History,
    private readonly documents: Documents,
  ) {}

  host(): Host {
    return {
      binary: settings.binary(),
      isTrusted: vscode.workspace.isTrusted,
      language: settings.language(),
      consent: (lines) => askToStart(lines, this.documents),
    };
  }

  /** A new scan stops the one that is running, whose result would otherwise replace its own. */
  async run(verb: Verb, request: Request): Promise<void> {
    this.running?.abort();
    const running = new AbortController();
    this.running = running;
    let result: Result | undefined;
    try {
      result = await this.withProgress(verb, request, running);
    } catch (error) {
      if (running.signal.aborted) {
        return;
      }
      if (!(error instanceof Untrusted)) {
        await this.views.show(newScan(verb, request, failedReport(messageOf(error))));
      }
      return notifyFailure(error);
    }
    if (result && !running.signal.aborted) {
      const done = newScan(verb, request, result.report, result.html);
      await this.history.add(done).catch((error) => notify("warning", `The scan was not saved: ${messageOf(error)}`));
      await this.views.show(done);
      announce(done, result.passed, this.views);
    }
  }

  private withProgress(verb: Verb, request: Request, running: AbortController): Thenable<Result | undefined> {
    const title = inert(`${verb === "pin" ? "Pinning" : "Scanning"}: ${titleOf(request)}`);
    const options = { location: vscode.ProgressLocation.Notification, title, cancellable: true };
    const host = { ...this.host(), signal: running.signal };
    return vscode.window.withProgress(options, (_, token) => {
      token.onCancellationRequested(() => running.abort());
      const aborted = new Promise<false>((resolve) => running.signal.addEventListener("abort", () => resolve(false)));
      return scan(verb, request, { ...host, consent: (lines) => Promise.race([host.consent(lines), aborted]) });
    });
  }

  dispose(): void {
    this.running?.abort();
  }
}

function announce(done: Scan, passed: boolean, views: Views): void {
  const { verb, title, summary, report, html } = done;
  // By the time that a button is pressed, another scan may be shown.
  const action = (command: string) => () => views.show(done).then(() => vscode.commands.executeCommand(command));
  const actions: Actions = { "Show Findings": action("mcpAssay.findings.focus") };
  if (html !== undefined) {
    actions["Show Report"] = action("mcpAssay.showReport");
  }
  if (verb === "pin") {
    notify(passed ? "information" : "error", pinWords(report, passed), actions);
    return;
  }
  const level = passed ? (summary.verdict === "allow" ? "information" : "warning") : "error";
  // The verdict comes first, where no name can push it out of sight.
  notify(level, `MCP Assay: ${joined([summaryWords(summary), title, firstError(report)])}`, actions);
}
