// Opening files at a finding, and showing plain text that cannot be edited.

import * as vscode from "vscode";
import type { Location } from "../core/report";
import { fileOf } from "../core/request";
import { editorColumn } from "../core/text";

const SCHEME = "mcp-assay";

export async function reveal({ file, line, column }: Location, folder: string): Promise<void> {
  const document = await vscode.workspace.openTextDocument(vscode.Uri.file(fileOf(file, folder)));
  // The file may have shrunk since the scan.
  const { text, lineNumber } = document.lineAt(Math.max(Math.min(line, document.lineCount) - 1, 0));
  const position = new vscode.Position(lineNumber, editorColumn(text, column));
  await vscode.window.showTextDocument(document, {
    selection: new vscode.Range(position, position),
    preserveFocus: true,
  });
}

export class Documents implements vscode.TextDocumentContentProvider, vscode.Disposable {
  private readonly texts = new Map<string, string>();
  private count = 0;
  private readonly subscriptions = vscode.Disposable.from(
    vscode.workspace.registerTextDocumentContentProvider(SCHEME, this),
    vscode.workspace.onDidCloseTextDocument(({ uri }) => uri.scheme === SCHEME && this.texts.delete(uri.query)),
  );

  provideTextDocumentContent(uri: vscode.Uri): string | undefined {
    return this.texts.get(uri.query);
  }

  /** Each text gets an address of its own, so that the editor never shows an earlier one from its cache. */
  async show(title: string, text: string): Promise<void> {
    const query = `${Date.now()}-${this.count++}`;
    this.texts.set(query, text);
    await vscode.window.showTextDocument(vscode.Uri.from({ scheme: SCHEME, path: `/${title}.txt`, query }));
  }

  dispose(): void {
    this.subscriptions.dispose();
  }
}
