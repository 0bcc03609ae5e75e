// How a result is put into words and icons, wherever it is shown.

import { changesFromPins, type Finding, type Report, type Summary, summarise, type Verdict } from "./report";
import { counted } from "./text";

export const LAUNCH_ONLY = "launch only; tools not checked";

/** A codicon, and a colour of the theme. */
export interface Icon {
  id: string;
  color?: string;
}

export const ICONS = {
  block: { id: "error", color: "problemsErrorIcon.foreground" },
  incomplete: { id: "question", color: "charts.purple" },
  warn: { id: "warning", color: "problemsWarningIcon.foreground" },
  allow: { id: "pass", color: "testing.iconPassed" },
  unchecked: { id: "circle-large-outline" },
  note: { id: "info" },
} satisfies Record<Verdict | "unchecked" | "note", Icon>;

/** Only what was checked in full gets the green tick. */
export function verdictIcon({ verdict, launchOnly }: Summary): Icon {
  return verdict === "allow" && launchOnly > 0 ? ICONS.unchecked : ICONS[verdict];
}

export function findingIcon({ suppressed, blocks, kind, severity }: Finding): Icon {
  if (suppressed) {
    return { id: "eye-closed" };
  }
  if (blocks) {
    return ICONS.block;
  }
  return kind === "hygiene" || severity === "low" || severity === "info" ? ICONS.note : ICONS.warn;
}

/** A blocked target may also have been checked only in part. */
export function verdictWords({ verdict, complete }: Pick<Summary, "verdict" | "complete">): string {
  return complete || verdict === "incomplete" ? verdict : `${verdict}, incomplete`;
}

export function summaryWords(summary: Summary): string {
  const { targets, flaws, launchOnly } = summary;
  return joined([
    verdictWords(summary),
    launchOnly > 0 && `tools of ${counted(launchOnly, "server")} not checked`,
    flaws > 0 && counted(flaws, "threat or weakness", "threats or weaknesses"),
    targets > 0 && counted(targets, "target"),
  ]);
}

export function firstError(report: Report): string | undefined {
  const failed = report.targets.find((target) => target.errors.length > 0);
  return report.errors[0] ?? (failed && `${failed.name}: ${failed.errors[0]}`);
}

export function pinWords(report: Report, passed: boolean): string {
  if (!passed) {
    return `Nothing was pinned: ${firstError(report) ?? "the scan blocks"}`;
  }
  const changes = changesFromPins(report);
  const { launchOnly } = summarise(report);
  const accepted = changes > 0 ? `, with ${counted(changes, "change")} accepted` : "";
  const unread = launchOnly > 0 ? ` The tools of ${counted(launchOnly, "server")} were not read.` : "";
  return `Pinned in mcp-assay.pins.json${accepted}.${unread}`;
}

export function timeWords(time: string): string {
  return new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
}

export function joined(parts: (string | false | null | undefined)[]): string {
  return parts.filter(Boolean).join(" · ");
}
