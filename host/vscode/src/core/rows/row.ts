// A row of a tree view, before it is escaped and handed to the editor.

import type { Location } from "../report";
import { inert, visible } from "../text";
import { ICONS, type Icon } from "../words";

/** The editor sends every child to its window at once, and hangs on a huge list. */
export const MOST_CHILDREN = 1000;

export interface Row {
  label: string;
  description?: string;
  /** Lines. By default, the label and the description. */
  tooltip?: string[];
  icon?: Icon;
  children?: Row[];
  expanded?: boolean;
  /** A click goes there. */
  location?: Location | null;
  /** A click shows this stored scan. */
  scanId?: string;
  /** The rule that the row offers to explain. */
  rule?: string;
  /** The config whose servers the row offers to start. */
  config?: string | undefined;
}

export function shown({ label, description = "", tooltip = [label, description] }: Row) {
  return {
    label: inert(label) || '""',
    description: inert(description),
    tooltip: tooltip.filter(Boolean).map(visible).join("\n"),
  };
}

export function capped(rows: Row[]): Row[] {
  const left = rows.length - MOST_CHILDREN;
  const more = { label: `${left} more are not shown`, description: "`mcp-assay scan --format json` has them all" };
  return left > 0 ? [...rows.slice(0, MOST_CHILDREN), { ...more, icon: { id: "ellipsis" } }] : rows;
}

export function errorRow(error: string, description = ""): Row {
  return { label: error, description, icon: ICONS.incomplete };
}
