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
  private html: string | undefined;
  private readonly themeListener = vscode.window.onDidChangeActiveColorTheme(() => this.follow(this.html));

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
    this.html = html;
    if (html === undefined) {
      this.panel?.dispose();
    } else if (this.panel) {
      const { Dark, HighContrast } = vscode.ColorThemeKind;
      this.panel.webview.html = confined(html, [Dark, HighContrast].includes(vscode.window.activeColorTheme.kind));
    }
  }

  dispose(): void {
    this.themeListener.dispose();
    this.panel?.dispose();
  }
}
