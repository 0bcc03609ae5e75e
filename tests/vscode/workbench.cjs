// Starts code-server on loopback, and works its window as a user does.
const { execFileSync, spawn } = require("node:child_process");
const { join } = require("node:path");
const { createInterface } = require("node:readline");

// With no gallery, telemetry or update check, it contacts nobody.
exports.start = async (home, vsix) => {
  const cache = process.env.XDG_CACHE_HOME ?? join(process.env.HOME, ".cache");
  const env = { PATH: process.env.PATH, HOME: home, XDG_CACHE_HOME: cache, EXTENSIONS_GALLERY: "{}" };
  const data = ["--user-data-dir", join(home, "data")];
  execFileSync("code-server", [...data, "--install-extension", vsix], { env });
  const options = ["--bind-addr", "127.0.0.1:0", "--auth", "none", "--disable-telemetry", "--disable-update-check"];
  const server = spawn("code-server", [...data, ...options, "--disable-proxy"], { env, detached: true });
  process.on("exit", () => server.exitCode === null && process.kill(-server.pid, "SIGKILL"));
  server.stderr.resume();
  for await (const line of createInterface({ input: server.stdout })) {
    const url = /listening on (http:\/\/127\.0\.0\.1:\d+)/.exec(line)?.[1];
    if (url) {
      server.stdout.resume();
      return url;
    }
  }
  throw new Error("code-server ended before it listened");
};

exports.workbench = (page) => {
  // The palette closes whenever something else takes the focus, as happens when a workspace becomes trusted.
  async function pick(prefix, text, tries = 6) {
    const brief = { timeout: 10_000 };
    try {
      await page.keyboard.press("F1");
      await page.locator(".quick-input-box input").fill(prefix + text, brief);
      await page.locator(".quick-input-list .monaco-list-row", { hasText: text }).first().click(brief);
    } catch (error) {
      if (tries === 1) throw error;
      await pick(prefix, text, tries - 1);
    }
  }
  const view = (name) => page.locator(".pane", { has: page.locator(".pane-header h3", { hasText: name }) });
  const dialog = page.locator(".monaco-dialog-box");
  return {
    view,
    dialog,
    command: (title) => pick(">", title),
    open: (file) => pick("", file),
    row: (name, hasText) => view(name).locator(".monaco-list-row", { hasText }).first(),
    toast: (hasText) => page.locator(".notification-toast", { hasText }).first(),
    status: (hasText) => page.locator(".statusbar-item", { hasText }).first(),
    answer: (name) => dialog.getByRole("button", { name, exact: true }).click(),
    report: page.frameLocator("iframe.webview").frameLocator("#active-frame"),
  };
};
