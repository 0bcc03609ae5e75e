// Notifications and questions. All their text goes through `inert`.

import * as vscode from "vscode";
import { MissingBinary } from "../core/binary";
import { Untrusted } from "../core/scanner";
import { inert, messageOf, wrapped } from "../core/text";
import type { Documents } from "./documents";

/** What a dialog holds without running off a small screen. */
const DIALOG_LINES = 20;
const DIALOG_CHARACTERS = 1000;

const SHOW = {
  information: vscode.window.showInformationMessage,
  warning: vscode.window.showWarningMessage,
  error: vscode.window.showErrorMessage,
};

export type Level = keyof typeof SHOW;

/** By the labels of their buttons. */
export type Actions = Record<string, () => unknown>;

export function notify(level: Level, message: string, actions: Actions = {}): void {
  SHOW[level](inert(message), ...Object.keys(actions))
    .then((chosen) => chosen && actions[chosen]?.())
    .then(undefined, notifyFailure);
}

export function notifyFailure(error: unknown): void {
  const { executeCommand } = vscode.commands;
  const message = `${messageOf(error)}.`;
  if (error instanceof MissingBinary) {
    notify("error", message, {
      "Open Settings": () => executeCommand("workbench.action.openSettings", "mcpAssay.path"),
    });
  } else if (error instanceof Untrusted) {
    notify("warning", message, { "Manage Trust": () => executeCommand("workbench.trust.manage") });
  } else {
    notify("error", message);
  }
}

export async function confirm(question: string, lines: string[], yes: string): Promise<boolean> {
  const detail = lines.map(inert).join("\n");
  return (await vscode.window.showWarningMessage(inert(question), { modal: true, detail }, yes)) === yes;
}

/** A list that is too long for a dialog is opened in an editor. It is never cut, since any part may be the harmful one. */
export async function askToStart(lines: string[], documents: Documents): Promise<boolean> {
  const yes = "Start and Scan";
  if (lines.length <= DIALOG_LINES && lines.join("").length <= DIALOG_CHARACTERS) {
    return confirm("Let mcp-assay start or contact these servers?", lines, yes);
  }
  await documents.show("Servers to start", lines.map((line) => wrapped(line)).join("\n"));
  const question = "Let mcp-assay start or contact all the servers that the editor now lists?";
  return (await vscode.window.showWarningMessage(question, yes, "Cancel")) === yes;
}
