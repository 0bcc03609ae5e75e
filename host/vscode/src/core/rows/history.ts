// The History view.

import type { Entry, Unreadable } from "../history";
import { joined, summaryWords, timeWords, verdictIcon, verdictWords } from "../words";
import { errorRow, type Row } from "./row";

function entryRow({ id, title, time, verb, summary, request }: Entry, isShown: boolean): Row {
  const manner = joined([verb === "pin" && "pin", request?.live && "live"]);
  const caveat = summary.launchOnly > 0 && "tools not checked";
  return {
    label: title,
    description: joined([isShown && "shown", verdictWords(summary), caveat, manner, timeWords(time)]),
    tooltip: [title, summaryWords(summary), joined([manner, timeWords(time)])],
    icon: verdictIcon(summary),
    scanId: id,
  };
}

export function historyRows(entries: (Entry | Unreadable)[], shownId?: string): Row[] {
  return entries.map((entry) =>
    "problem" in entry ? errorRow("This scan cannot be read", entry.problem) : entryRow(entry, entry.id === shownId),
  );
}
