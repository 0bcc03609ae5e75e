// Outside text, made fit to be shown.

/** The classes of `is_hidden` in host/model, and runs of spaces long enough to push text out of sight. */
const HIDDEN = /( ) {23,}|((?! )[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u2800])(?:\2{3,})?/gu;
const NAMED: Record<string, string> = { "\n": "\\n", "\r": "\\r", "\t": "\\t" };

/** One line, with hidden characters by code point, as the binary's reports show them. */
export function visible(text: string): string {
  return text.replace(HIDDEN, (run) => {
    const characters = [...run];
    const code = (run.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, "0");
    return NAMED[run] ?? `<U+${code}${characters.length > 1 ? ` x${characters.length}` : ""}>`;
  });
}

/** For a notification, where VS Code makes a link of `[label](command:...)`, or a label, where `$(name)` is an icon. */
export function inert(text: string): string {
  return visible(text).replace(/([\]$])\(/g, "$1 (");
}

/** An editor does not wrap by default, so the end of a long line would be out of sight. */
export function wrapped(line: string, width = 72): string {
  return (line.match(new RegExp(`.{1,${width}}`, "gsu")) ?? []).join("\n        ↳");
}

export function counted(count: number, one: string, many = `${one}s`): string {
  return `${count} ${count === 1 ? one : many}`;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** From a report's column, in code points from 1, to the editor's, in UTF-16 units from 0. */
export function editorColumn(line: string, column: number): number {
  return [...line].slice(0, Math.max(column - 1, 0)).join("").length;
}
