// What to scan, and the arguments that say so.

import { basename, isAbsolute, relative, resolve, sep } from "node:path";
import { expandHome } from "./binary";

export type Subject =
  | { kind: "machine" }
  | { kind: "path"; path: string }
  /** A URL or a package. Like a command, it may hold a secret, so it is never stored. */
  | { kind: "address"; text: string }
  | { kind: "command"; text: string };

export interface Request {
  subject: Subject;
  /** The working folder, whose settings and pins apply. */
  folder: string;
  /** Whether the servers of configs are started or contacted. */
  live: boolean;
}

export function typedSubject(typed: string): Subject {
  const text = typed.trim();
  return { kind: /^([a-z][a-z0-9+]+:\/\/|npm:|pypi:|git@)\S+$/i.test(text) ? "address" : "command", text };
}

/** Whether it does more than read files. */
export function reachesOut({ subject, live }: Request): boolean {
  return live || subject.kind === "address" || subject.kind === "command";
}

/** A path inside the working folder is relative, so that reports are short. It never reads as an option or a URL. */
function pathArgument(path: string, folder: string): string {
  const inside = relative(folder, path);
  if (isAbsolute(inside) || inside.split(sep)[0] === "..") {
    return resolve(path);
  }
  return inside ? `.${sep}${inside}` : ".";
}

export function targetArguments({ subject, folder, live }: Request): string[] {
  const flags = live ? ["--live"] : [];
  switch (subject.kind) {
    case "machine":
      return flags;
    case "path":
      return [pathArgument(subject.path, folder), ...flags];
    case "address":
      return [subject.text];
    case "command":
      return [`--stdio=${subject.text}`];
  }
}

/** `origin` is the report's form of what was typed, in which secrets are masked. */
export function titleOf({ subject, folder }: Request, origin?: string): string {
  switch (subject.kind) {
    case "machine":
      return "This machine";
    case "path":
      return pathArgument(subject.path, folder).replace(/^\.([\\/]|$)/, "") || basename(folder);
    default:
      return origin ?? (subject.kind === "command" ? "A command" : "An address");
  }
}

/** The file that a report's path stands for. */
export function fileOf(shown: string, folder: string): string {
  return resolve(folder, expandHome(shown));
}
