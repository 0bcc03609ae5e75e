// A thin client of the mcp-assay binary. `core` knows nothing of VS Code, and `editor` connects the two.

import { join } from "node:path";
import * as vscode from "vscode";
import { History } from "./core/history";
import { commands } from "./editor/commands";
import { notifyFailure } from "./editor/dialogs";
import { Documents } from "./editor/documents";
import { LanguageServer } from "./editor/language-server";
import { Runner } from "./editor/runner";
import { SECTION } from "./editor/settings";
import { Views } from "./editor/views";

let languageServer: LanguageServer | undefined;

function register(name: string, command: (argument: never) => unknown): vscode.Disposable {
  return vscode.commands.registerCommand(`${SECTION}.${name}`, async (argument: never) => {
    try {
      await command(argument);
    } catch (error) {
      // VS Code would show the error itself, and make links of its text.
      notifyFailure(error);
    }
  });
}

export function activate(context: vscode.ExtensionContext): void {
  const history = new History(join((context.storageUri ?? context.globalStorageUri).fsPath, "history"));
  const documents = new Documents();
  const views = new Views(history);
  const runner = new Runner(views, history, documents);
  const server = new LanguageServer();
  const restartLanguageServer = () => server.restart();
  const all = { ...commands(runner, views, history, documents), restartLanguageServer };
  context.subscriptions.push(
    documents,
    views,
    runner,
    ...Object.entries(all).map(([name, command]) => register(name, command)),
    vscode.workspace.onDidGrantWorkspaceTrust(restartLanguageServer),
    vscode.workspace.onDidChangeConfiguration((event) => event.affectsConfiguration(SECTION) && server.restart()),
  );
  languageServer = server;
  void server.restart();
  views.showHistory().catch(notifyFailure);
}

export async function deactivate(): Promise<void> {
  await languageServer?.dispose();
}
