// The Tools view: each server's tools, with the findings on them.

import { type Finding, isLaunchOnly, type Report, type Target } from "../report";
import { counted } from "../text";
import { findingIcon, ICONS, joined } from "../words";
import { findingRow } from "./findings";
import { errorRow, type Row } from "./row";
import { targetRow, worstFirst } from "./targets";

function toolRow(name: string, findings: Finding[], target: Target): Row {
  const [worst] = findings;
  const found = worst ? counted(findings.length, "finding") : target.complete && "no findings";
  return {
    label: name,
    description: joined([found, !target.complete && "not checked in full"]),
    icon: worst ? findingIcon(worst) : target.complete ? { id: "symbol-method" } : ICONS.incomplete,
    children: findings.map((finding) => findingRow(finding, target)),
    location: worst?.location ?? null,
  };
}

function toolsOf(target: Target): Row[] {
  const names = new Set(target.tool_names);
  // The report has the worst findings first, and so the worst tools come first here.
  const tools = new Map<string, Finding[]>();
  for (const finding of target.findings) {
    const { kind, name } = finding.subject;
    // A call in source is named for the tool that reaches it.
    if (kind === "tool" || (kind === "code" && names.has(name))) {
      const findings = tools.get(name) ?? [];
      findings.push(finding);
      tools.set(name, findings);
    }
  }
  const all = new Set([...tools.keys(), ...names]);
  return [...all].map((name) => toolRow(name, tools.get(name) ?? [], target));
}

function serverRow(target: Target): Row {
  const children = [...target.errors.map((error) => errorRow(error)), ...toolsOf(target)];
  if (children.length === 0 && !isLaunchOnly(target)) {
    children.push({ label: "No tools were found" });
  }
  return { ...targetRow(target), children, expanded: true };
}

export function toolRows({ errors, targets }: Report): Row[] {
  const servers = worstFirst(targets).filter((target) => target.kind === "server");
  const rows = [...errors.map((error) => errorRow(error)), ...servers.map(serverRow)];
  return rows.length > 0 ? rows : [{ label: "This scan has no servers" }];
}
