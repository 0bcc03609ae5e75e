// The report panel. It runs no script, loads no file and follows no command link.

import * as vscode from "vscode";
import { confined } from "../core/page";

const OPTIONS: vscode.WebviewPanelOptions & vscode.WebviewOptions = {
  enableScripts: false,
  enableForms: false,
  enableCommandUris: false,
  localResourceRoots: [],
  enableFindWidget: true,
};

export class ReportPanel implements vscode.Disposable {
  private panel: vscode.WebviewPanel | undefined;

  open(html: string): void {
    if (!this.panel) {
      const column = vscode.ViewColumn.Active;
      this.panel = vscode.window.createWebviewPanel("mcpAssay.report", "MCP Assay Report", column, OPTIONS);
      this.panel.onDidDispose(() => {
        this.panel = undefined;
      });
    }
    this.follow(html);
    this.panel.reveal();
  }

  /** An open panel shows the same scan as the views, and closes for one that has no report. */
  follow(html: string | undefined): void {
    if (html === undefined) {
      this.panel?.dispose();
    } else if (this.panel) {
      this.panel.webview.html = confined(html);
    }
  }

  dispose(): void {
    this.panel?.dispose();
  }
}
