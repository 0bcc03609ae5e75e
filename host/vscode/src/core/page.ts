// The binary's HTML report, made ready for a webview.

import { createHash } from "node:crypto";

/** VS Code adds a style sheet of its own, which would give code the colours of another background. */
const RESET = "code { color: inherit; background: none; padding: 0; }\n";

/**
 * Gives the page the editor's theme in place of the system's, and a policy that allows its style sheet and nothing
 * more, in place of its own, which also allows a script.
 */
export function confined(html: string, isDark: boolean): string {
  const sheet = /<style>(.*?)<\/style>/s;
  // A parser reads every line end as LF before it takes the hash.
  const written = (sheet.exec(html)?.[1] ?? "").replace(/\r\n?/g, "\n");
  const style = RESET + written.replace("screen and (prefers-color-scheme: dark)", isDark ? "screen" : "not all");
  const hash = createHash("sha256").update(style).digest("base64");
  const policy = `default-src 'none'; style-src 'sha256-${hash}'; base-uri 'none'; form-action 'none'`;
  const head = `<meta http-equiv="Content-Security-Policy" content="${policy}"><style>${style}</style>`;
  const rest = html.replace(sheet, "").replace(/<meta http-equiv="Content-Security-Policy"[^>]*>/, "");
  return `<!doctype html>${head}${rest}`;
}
