// The parts of docs/report.schema.json that the extension reads. Every string in a report may be hostile.

export type Verdict = "allow" | "warn" | "incomplete" | "block";
export type Kind = "threat" | "weakness" | "capability" | "hygiene";
export type Severity = "critical" | "high" | "medium" | "low" | "info";

/** Lines and columns start at 1, and columns count code points. */
export interface Location {
  file: string;
  line: number;
  column: number;
}

export interface Finding {
  rule: string;
  title: string;
  kind: Kind;
  severity: Severity;
  confidence: string;
  blocks: boolean;
  suppressed?: { reason: string } | null;
  subject: { kind: string; name: string };
  evidence: string;
  decoded_from?: string | null;
  message: string;
  fix: string;
  location: Location | null;
  trace?: { location: Location; code: string }[];
  change?: { old: string | null; new: string | null } | null;
}

export interface Target {
  name: string;
  origin: string;
  kind: "server" | "skill" | "settings";
  client: string | null;
  location: Location | null;
  complete: boolean;
  verdict: Verdict;
  failed_gates: { gate: string }[];
  score: number | null;
  tool_names?: string[];
  checked: string[];
  notes: string[];
  errors: string[];
  findings: Finding[];
}

export interface Report {
  schema_version: 1;
  complete: boolean;
  verdict: Verdict;
  targets: Target[];
  errors: string[];
  warnings: string[];
  awaiting_consent?: string[];
}

/** Worst first. */
export const VERDICTS: readonly Verdict[] = ["block", "incomplete", "warn", "allow"];

export function parseReport(text: string): Report {
  let value: Partial<Record<keyof Report, unknown>> | null;
  try {
    value = JSON.parse(text);
  } catch {
    throw new Error("the report is not JSON");
  }
  if (typeof value?.schema_version === "number" && value.schema_version !== 1) {
    throw new Error(`the report has version ${value.schema_version}, and this extension reads version 1; update it`);
  }
  const isReport =
    value?.schema_version === 1 &&
    typeof value.complete === "boolean" &&
    VERDICTS.some((verdict) => verdict === value.verdict) &&
    [value.targets, value.errors, value.warnings].every(Array.isArray);
  if (!isReport) {
    throw new Error("the report is not one of mcp-assay's");
  }
  return value as Report;
}

/** Stands for a scan that gave no report, so that an earlier result is not taken for its own. */
export function failedReport(error: string): Report {
  return { schema_version: 1, complete: false, verdict: "incomplete", targets: [], errors: [error], warnings: [] };
}

export function isLaunchOnly(target: Target): boolean {
  return target.checked.length === 1 && target.checked[0] === "launch";
}

/** A report in brief, which is all that the history and the status bar need. */
export interface Summary {
  verdict: Verdict;
  complete: boolean;
  targets: number;
  /** Threats and weaknesses that are not suppressed. */
  flaws: number;
  /** Servers whose tools were not checked. */
  launchOnly: number;
}

export function isFlaw(finding: Finding): boolean {
  return !finding.suppressed && (finding.kind === "threat" || finding.kind === "weakness");
}

export function summarise({ verdict, complete, targets }: Pick<Report, "verdict" | "complete" | "targets">): Summary {
  return {
    verdict,
    complete,
    targets: targets.length,
    flaws: targets.flatMap((target) => target.findings).filter(isFlaw).length,
    launchOnly: targets.filter(isLaunchOnly).length,
  };
}

export function changesFromPins(report: Report): number {
  return report.targets.flatMap((target) => target.findings).filter((finding) => finding.change).length;
}
