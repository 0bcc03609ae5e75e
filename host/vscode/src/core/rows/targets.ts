// What the views share about a target.

import { isLaunchOnly, summarise, type Target, VERDICTS } from "../report";
import { ICONS, joined, LAUNCH_ONLY, verdictIcon, verdictWords } from "../words";
import type { Row } from "./row";

export function worstFirst(targets: Target[]): Target[] {
  const rank = (target: Target) => 2 * VERDICTS.indexOf(target.verdict) + (isLaunchOnly(target) ? 0 : 1);
  return [...targets].sort((a, b) => rank(a) - rank(b));
}

function configOf(target: Target): string | undefined {
  return isLaunchOnly(target) ? target.location?.file : undefined;
}

export function launchOnlyRow(target: Target): Row {
  const { name, location } = target;
  return { label: name, description: LAUNCH_ONLY, icon: ICONS.unchecked, location, config: configOf(target) };
}

export function targetRow(target: Target): Row {
  const { name, kind, score, client, origin, checked, location } = target;
  const description = joined([
    verdictWords(target),
    isLaunchOnly(target) && LAUNCH_ONLY,
    score !== null && `${score}/100`,
    kind !== "server" && kind,
  ]);
  return {
    label: name,
    description,
    tooltip: [name, description, joined([client, origin]), `Checked: ${checked.join(", ") || "nothing"}`],
    icon: verdictIcon(summarise({ ...target, targets: [target] })),
    location,
    config: configOf(target),
  };
}
