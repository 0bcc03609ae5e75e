// Everything that shows a scan: the four trees, the status bar and the report panel.

import * as vscode from "vscode";
import type { History, Scan } from "../core/history";
import { findingRows } from "../core/rows/findings";
import { historyRows } from "../core/rows/history";
import { serverRows } from "../core/rows/servers";
import { toolRows } from "../core/rows/tools";
import { inert } from "../core/text";
import { joined, summaryWords, timeWords, verdictIcon, verdictWords } from "../core/words";
import { ReportPanel } from "./panel";
import { Tree } from "./tree";

export class Views implements vscode.Disposable {
  private readonly servers = new Tree("mcpAssay.servers");
  private readonly findings = new Tree("mcpAssay.findings");
  private readonly tools = new Tree("mcpAssay.tools");
  private readonly earlier = new Tree("mcpAssay.history");
  private readonly status = vscode.window.createStatusBarItem("mcpAssay.verdict", vscode.StatusBarAlignment.Left);
  readonly panel = new ReportPanel();
  private shown: Scan | undefined;

  constructor(private readonly history: History) {
    this.status.name = "MCP Assay";
    this.status.command = "mcpAssay.findings.focus";
  }

  get scan(): Scan | undefined {
    return this.shown;
  }

  async show(scan: Scan | undefined): Promise<void> {
    this.shown = scan;
    this.servers.set(scan ? serverRows(scan.report) : []);
    this.findings.set(scan ? findingRows(scan.report) : []);
    this.tools.set(scan ? toolRows(scan.report) : []);
    this.servers.view.description = scan ? inert(joined([scan.title, timeWords(scan.time)])) : "";
    const flaws = scan?.summary.flaws;
    this.findings.view.badge = flaws ? { value: flaws, tooltip: "Threats and weaknesses" } : undefined;
    this.panel.follow(scan?.html);
    this.showStatus();
    await vscode.commands.executeCommand("setContext", "mcpAssay.hasScan", scan !== undefined);
    await this.showHistory();
  }

  async showHistory(): Promise<void> {
    this.earlier.set(historyRows(await this.history.list(), this.shown?.id));
  }

  private showStatus(): void {
    if (!this.shown) {
      this.status.hide();
      return;
    }
    const { summary, title, time } = this.shown;
    const caveat = summary.launchOnly > 0 ? ", tools not checked" : "";
    this.status.text = `$(${verdictIcon(summary).id}) MCP: ${verdictWords(summary)}${caveat}`;
    this.status.tooltip = [title, summaryWords(summary), timeWords(time)].map(inert).join("\n");
    const tone = { block: "error", incomplete: "warning", warn: "warning", allow: undefined }[summary.verdict];
    this.status.backgroundColor = tone ? new vscode.ThemeColor(`statusBarItem.${tone}Background`) : undefined;
    this.status.show();
  }

  dispose(): void {
    vscode.Disposable.from(this.servers, this.findings, this.tools, this.earlier, this.status, this.panel).dispose();
  }
}
