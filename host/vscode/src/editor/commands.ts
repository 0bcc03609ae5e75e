// The commands of package.json. Each decides what to scan, and leaves the rest to the runner.

import { join, relative } from "node:path";
import * as vscode from "vscode";
import type { History, Scan } from "../core/history";
import { changesFromPins } from "../core/report";
import { fileOf, type Request, typedSubject } from "../core/request";
import type { Row } from "../core/rows/row";
import { explain, Untrusted } from "../core/scanner";
import { counted } from "../core/text";
import { confirm, notify } from "./dialogs";
import { type Documents, reveal } from "./documents";
import type { Runner } from "./runner";
import type { Views } from "./views";
import { defaultFolder, LOCAL_SCHEMES } from "./workspace";

async function workspaceRequest(): Promise<Request | undefined> {
  const folders = vscode.workspace.workspaceFolders ?? [];
  if (folders.length === 0) {
    throw new Error("No folder is open. Open one, or scan this machine");
  }
  const folder = (folders.length === 1 ? folders[0] : await vscode.window.showWorkspaceFolderPick())?.uri.fsPath;
  return folder ? { subject: { kind: "path", path: folder }, folder, live: false } : undefined;
}

function requireTrust(): void {
  if (!vscode.workspace.isTrusted) {
    throw new Untrusted();
  }
}

/** A scan reads what is on disk, and its verdict must not be taken for one on what the editor shows. */
async function saveEdits({ subject }: Request): Promise<boolean> {
  const isScanned = ({ fsPath, scheme }: vscode.Uri) =>
    subject.kind === "path" && LOCAL_SCHEMES.includes(scheme) && !/^\.\.([\\/]|$)/.test(relative(subject.path, fsPath));
  const edited = vscode.workspace.textDocuments.filter(({ isDirty, uri }) => isDirty && isScanned(uri));
  if (edited.length === 0) {
    return true;
  }
  const question = `A scan reads files as they are saved. Save ${counted(edited.length, "file")} first?`;
  const answer = await vscode.window.showWarningMessage(question, { modal: true }, "Save and Scan", "Scan as Saved");
  if (answer === "Save and Scan") {
    return (await Promise.all(edited.map((document) => document.save()))).every(Boolean);
  }
  return answer !== undefined;
}

export function commands(runner: Runner, views: Views, history: History, documents: Documents) {
  async function scan(request: Request | undefined): Promise<void> {
    if (request && (await saveEdits(request))) {
      await runner.run("scan", request);
    }
  }

  function shownScan(): Scan {
    if (!views.scan) {
      throw new Error("Nothing has been scanned yet");
    }
    return views.scan;
  }

  function shownRequest(): Request {
    const { request } = shownScan();
    if (!request) {
      throw new Error("The history does not keep a typed command or address, which may hold a secret. Scan it anew");
    }
    return request;
  }

  /** With no config, it checks all that was scanned. */
  async function checkTools(config?: string): Promise<void> {
    requireTrust();
    const request = views.scan ? shownRequest() : await workspaceRequest();
    if (request) {
      const path = config && fileOf(config, request.folder);
      await scan({ ...request, subject: path ? { kind: "path", path } : request.subject, live: true });
    }
  }

  return {
    scanWorkspace: async () => scan(await workspaceRequest()),

    scanMachine: () => scan({ subject: { kind: "machine" }, folder: defaultFolder(), live: false }),

    async scanFile(given?: unknown) {
      const uri = given instanceof vscode.Uri ? given : vscode.window.activeTextEditor?.document.uri;
      if (!uri || !LOCAL_SCHEMES.includes(uri.scheme)) {
        throw new Error("Open a saved config, listing, skill or source file to scan it");
      }
      const own = vscode.workspace.getWorkspaceFolder(uri)?.uri.fsPath;
      // Trust does not cover the settings that may lie beside a file outside the workspace.
      await scan({ subject: { kind: "path", path: uri.fsPath }, folder: own ?? defaultFolder(), live: false });
    },

    async scanServer() {
      requireTrust();
      const typed = await vscode.window.showInputBox({
        title: "Scan a server",
        prompt: "A URL, npm:NAME, pypi:NAME, or the command that starts it",
        placeHolder: "node server.js",
        ignoreFocusOut: true,
      });
      if (typed?.trim()) {
        await scan({ subject: typedSubject(typed), folder: defaultFolder(), live: false });
      }
    },

    checkTools: ({ config }: Row) => checkTools(config),

    checkAllTools: () => checkTools(),

    rescan: async () => scan(views.scan ? shownRequest() : await workspaceRequest()),

    async pin() {
      requireTrust();
      const [{ title, report, summary }, request] = [shownScan(), shownRequest()];
      const changes = changesFromPins(report);
      const lines = [
        `It is scanned again, and what is read is recorded in ${join(request.folder, "mcp-assay.pins.json")}.`,
        changes > 0 ? `That accepts ${counted(changes, "change")} from the earlier pins.` : "Any later change blocks.",
      ];
      if (summary.launchOnly > 0) {
        lines.push(
          `Only the launch of ${counted(summary.launchOnly, "server")} is pinned. To pin tools, check them first.`,
        );
      }
      if ((await confirm(`Approve ${title} as it is now?`, lines, "Pin")) && (await saveEdits(request))) {
        await runner.run("pin", request);
      }
    },

    showReport() {
      const { html } = shownScan();
      if (html === undefined) {
        throw new Error("This scan did not start, so it has no report");
      }
      views.panel.open(html);
    },

    async explainRule({ rule }: Row) {
      if (rule) {
        await documents.show(rule, await explain(rule, views.scan?.request?.folder ?? defaultFolder(), runner.host()));
      }
    },

    async openRow({ scanId, location }: Row) {
      const request = views.scan?.request;
      if (scanId) {
        await views.show(scanId === views.scan?.id ? views.scan : await history.open(scanId));
      } else if (location && request && request.subject.kind !== "address") {
        await reveal(location, request.folder);
      } else if (location) {
        notify("information", `${location.file}:${location.line} is in what was fetched, and not on this machine.`);
      }
    },

    async clearHistory() {
      if (await confirm("Delete the stored scans?", [], "Delete")) {
        await history.clear();
        await views.show(undefined);
      }
    },
  };
}
