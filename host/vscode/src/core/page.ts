// The binary's HTML report, made ready for a webview.

import { createHash } from "node:crypto";

/**
 * Puts a policy before all else that allows the report's style sheet and nothing more. It does not rest on the page's
 * own policy, which also allows a script.
 */
export function confined(html: string): string {
  const style = /<style>(.*?)<\/style>/s.exec(html)?.[1] ?? "";
  // A parser reads every line end as LF before it takes the hash.
  const hash = createHash("sha256").update(style.replace(/\r\n?/g, "\n")).digest("base64");
  const policy = `default-src 'none'; style-src 'sha256-${hash}'; base-uri 'none'; form-action 'none'`;
  return `<!doctype html><meta http-equiv="Content-Security-Policy" content="${policy}">${html}`;
}
