// The client of `mcp-assay lsp`, which gives the diagnostics, hovers and code actions.

import * as vscode from "vscode";
import { LanguageClient, RevealOutputChannelOn, ShowMessageNotification } from "vscode-languageclient/node";
import { MissingBinary, run } from "../core/binary";
import { settingsArguments } from "../core/scanner";
import { notify, notifyFailure } from "./dialogs";
import * as settings from "./settings";
import { defaultFolder, fileAddresses, LOCAL_SCHEMES } from "./workspace";

/** By name and not by language, since VS Code alone knows no TOML. The server ignores what is not about MCP. */
const PATTERNS = ["**/*.{json,jsonc,jsonl,toml,yaml,yml}", "**/SKILL.md", "**/*.{js,mjs,cjs,jsx,ts,mts,cts,tsx,py,go}"];

export class LanguageServer {
  private readonly log = vscode.window.createOutputChannel("MCP Assay", { log: true });
  private client: LanguageClient | undefined;
  private queue = Promise.resolve();

  /** Restarts wait for each other, so that two servers never run at once. */
  restart(): Promise<void> {
    this.queue = this.queue
      .then(() => this.stop())
      .then(() => this.start())
      .catch(notifyFailure);
    return this.queue;
  }

  async dispose(): Promise<void> {
    await this.queue;
    await this.stop();
    this.log.dispose();
  }

  private async start(): Promise<void> {
    const [command, cwd] = [settings.binary(), defaultFolder()];
    const args = ["lsp", ...settingsArguments(vscode.workspace)];
    // The client would report an older binary as a broken pipe, five times over.
    if ((await run(command, [...args, "--help"], cwd)).code !== 0) {
      throw new MissingBinary(`${command} has no language server. The extension needs mcp-assay 0.3.0 or later`);
    }
    this.client = new LanguageClient(
      settings.SECTION,
      "MCP Assay",
      { command, args, options: { cwd } },
      {
        documentSelector: LOCAL_SCHEMES.flatMap((scheme) => PATTERNS.map((pattern) => ({ scheme, pattern }))),
        initializationOptions: { lang: settings.language() },
        uriConverters: fileAddresses(),
        markdown: { isTrusted: false, supportHtml: false },
        outputChannel: this.log,
        revealOutputChannelOn: RevealOutputChannelOn.Never,
      },
    );
    // The client's own handler would make links of whatever the message quotes.
    this.client.onNotification(ShowMessageNotification.type, ({ message }) => notify("warning", message));
    await this.client.start();
  }

  private async stop(): Promise<void> {
    const { client } = this;
    this.client = undefined;
    // One that failed to start, or has crashed, refuses to stop.
    await client?.dispose().catch((error) => this.log.warn(String(error)));
  }
}
