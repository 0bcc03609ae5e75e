// Which of the editor's files and folders the binary can read.

import { homedir } from "node:os";
import * as vscode from "vscode";

/** The user's own settings.json and mcp.json have the second. In a remote window they are on another machine. */
export const LOCAL_SCHEMES = vscode.env.remoteName ? ["file"] : ["file", "vscode-userdata"];

export function defaultFolder(): string {
  return vscode.workspace.workspaceFolders?.find(({ uri }) => uri.scheme === "file")?.uri.fsPath ?? homedir();
}

/** The language server knows only `file:` addresses, and its answers must reach the document that was opened. */
export function fileAddresses() {
  const opened = new Map<string, vscode.Uri>();
  return {
    code2Protocol(uri: vscode.Uri): string {
      const address = (LOCAL_SCHEMES.includes(uri.scheme) ? uri.with({ scheme: "file" }) : uri).toString();
      opened.set(address, uri);
      return address;
    },
    protocol2Code(address: string): vscode.Uri {
      const uri = vscode.Uri.parse(address);
      return opened.get(uri.toString()) ?? uri;
    },
  };
}
