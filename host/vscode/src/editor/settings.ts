import * as vscode from "vscode";
import { locate } from "../core/binary";

export const SECTION = "mcpAssay";

/** The setting's scope already keeps a workspace from choosing the program. This does not rely on that. */
export function binary(): string {
  const setting = vscode.workspace.getConfiguration(SECTION).inspect("path")?.globalValue;
  return locate(typeof setting === "string" ? setting : "");
}

/** With none, the binary follows its own settings and the locale. */
export function language(): string | undefined {
  const setting = vscode.workspace.getConfiguration(SECTION).get("language");
  if (setting === "en" || setting === "es") {
    return setting;
  }
  return /^es\b/.test(vscode.env.language) ? "es" : undefined;
}
