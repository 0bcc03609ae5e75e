// The Findings view: what could not be checked, and then each finding by kind.

import { type Finding, isLaunchOnly, type Kind, type Report, type Severity, type Target } from "../report";
import { findingIcon, ICONS, joined } from "../words";
import { errorRow, type Row } from "./row";
import { launchOnlyRow } from "./targets";

const SEVERITIES: Severity[] = ["critical", "high", "medium", "low", "info"];
const GROUPS: [Kind | "suppressed", string][] = [
  ["threat", "Threats"],
  ["weakness", "Weaknesses"],
  ["capability", "Capabilities"],
  ["hygiene", "Hygiene"],
  ["suppressed", "Suppressed"],
];

function details(finding: Finding): Row[] {
  const { message, evidence, decoded_from, change, trace = [], suppressed, fix, location } = finding;
  const facts: [string, string, string | null | undefined][] = [
    ["comment", "", message],
    ["quote", decoded_from ? `Decoded from ${decoded_from}: ` : "Evidence: ", change ? undefined : evidence],
    ["diff-removed", "Pinned: ", change?.old],
    ["diff-added", "Now: ", change?.new],
    ["eye-closed", "Suppressed: ", suppressed?.reason],
    ["lightbulb", "Fix: ", fix],
  ];
  const steps = trace.map(({ code, location }) => ({
    label: code,
    description: `${location.file}:${location.line}`,
    icon: { id: "arrow-right" },
    location,
  }));
  const present = facts.filter(([, , text]) => text);
  return [...present.map(([id, name, text]) => ({ label: `${name}${text}`, icon: { id }, location })), ...steps];
}

export function findingRow(finding: Finding, target: Target): Row {
  const { title, rule, severity, kind, confidence, subject, blocks, location } = finding;
  const children = details(finding);
  return {
    label: title,
    description: joined([severity, target.name, subject.name !== target.name && subject.name]),
    tooltip: [
      title,
      joined([rule, `${severity} ${kind}`, `${confidence} confidence`, blocks && "blocks"]),
      joined([target.name, `${subject.kind} ${subject.name}`, location && `${location.file}:${location.line}`]),
      ...children.map((row) => row.label),
    ],
    icon: findingIcon(finding),
    children,
    // A live server's finding has no place of its own, but its entry in a config has.
    location: location ?? target.location,
    rule,
  };
}

function group(label: string, children: Row[], expanded: boolean): Row[] {
  return children.length > 0 ? [{ label, description: String(children.length), children, expanded }] : [];
}

export function findingRows({ targets, errors, warnings, complete }: Report): Row[] {
  const gaps = [
    ...errors.map((error) => errorRow(error)),
    ...targets.flatMap((target) => target.errors.map((error) => errorRow(`${target.name}: ${error}`))),
    ...targets.filter(isLaunchOnly).map(launchOnlyRow),
  ];
  const all = targets.flatMap((target) => target.findings.map((finding) => ({ finding, target })));
  all.sort((a, b) => SEVERITIES.indexOf(a.finding.severity) - SEVERITIES.indexOf(b.finding.severity));
  const kinds = GROUPS.flatMap(([kind, label]) => {
    const members = all.filter(({ finding }) => (finding.suppressed ? "suppressed" : finding.kind) === kind);
    const rows = members.map(({ finding, target }) => findingRow(finding, target));
    return group(label, rows, kind === "threat" || kind === "weakness" || members.some((it) => it.finding.blocks));
  });
  const notices = warnings.map((label) => ({ label, icon: ICONS.warn }));
  const rows = [
    ...group("Not checked", gaps, !complete || kinds.length === 0),
    ...group("Warnings", notices, true),
    ...kinds,
  ];
  return rows.length > 0 ? rows : [{ label: "No findings" }];
}
