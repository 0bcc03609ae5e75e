// One tree view. Labels and tooltips are plain strings, never Markdown.

import * as vscode from "vscode";
import { capped, type Row, shown } from "../core/rows/row";

const { Collapsed, Expanded, None } = vscode.TreeItemCollapsibleState;

export class Tree implements vscode.TreeDataProvider<Row>, vscode.Disposable {
  private rows: Row[] = [];
  private items = 0;
  private readonly ids = new WeakMap<Row, string>();
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChangeTreeData = this.changed.event;
  readonly view: vscode.TreeView<Row>;

  constructor(id: string) {
    this.view = vscode.window.createTreeView(id, { treeDataProvider: this });
  }

  set(rows: Row[]): void {
    this.rows = rows;
    this.changed.fire();
  }

  getChildren(row?: Row): Row[] {
    return capped(row ? (row.children ?? []) : this.rows);
  }

  getTreeItem(row: Row): vscode.TreeItem {
    const { icon, children, expanded, location, scanId, rule, config } = row;
    // With no id, a row would be folded like the row of the same label in the last scan.
    const id = this.ids.get(row) ?? String(this.items++);
    this.ids.set(row, id);
    const item: vscode.TreeItem = {
      ...shown(row),
      id,
      collapsibleState: children?.length ? (expanded ? Expanded : Collapsed) : None,
      contextValue: rule ? "finding" : config ? "launchOnly" : "",
    };
    if (icon) {
      item.iconPath = new vscode.ThemeIcon(icon.id, icon.color ? new vscode.ThemeColor(icon.color) : undefined);
    }
    if (location || scanId) {
      item.command = { title: "Open", command: "mcpAssay.openRow", arguments: [row] };
    }
    return item;
  }

  dispose(): void {
    this.view.dispose();
    this.changed.dispose();
  }
}
