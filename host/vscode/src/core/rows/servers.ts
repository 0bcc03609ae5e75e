// The Servers view: each target with its verdict, worst first.

import type { Report, Target } from "../report";
import { ICONS } from "../words";
import { findingRow } from "./findings";
import { errorRow, type Row } from "./row";
import { targetRow, worstFirst } from "./targets";

/** The gates that a target can fail with no finding that blocks. */
const GATES: Record<string, string> = {
  min_score: "The score is under the minimum",
  policy: "It fails a gate of the policy",
  server_denied: "The policy denies this server",
  server_not_allowed: "The policy does not list this server",
};

function children(target: Target): Row[] {
  const gates = target.failed_gates.flatMap(({ gate }) => GATES[gate] ?? []);
  return [
    { label: target.origin, description: target.client ?? "", icon: { id: "link" }, location: target.location },
    ...target.errors.map((error) => errorRow(error)),
    ...gates.map((label) => ({ label, icon: { id: "law" } })),
    ...target.notes.map((label) => ({ label, icon: ICONS.note })),
    ...target.findings.map((finding) => findingRow(finding, target)),
  ];
}

export function serverRows({ errors, targets }: Report): Row[] {
  return [
    ...errors.map((error) => errorRow(error)),
    ...worstFirst(targets).map((target) => ({ ...targetRow(target), children: children(target) })),
  ];
}
