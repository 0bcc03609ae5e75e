// Earlier scans, one folder each, so that windows which share a store do not overwrite each other.

import { randomUUID } from "node:crypto";
import { mkdir, readdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { parseReport, type Report, type Summary, summarise, VERDICTS } from "./report";
import { type Request, titleOf } from "./request";
import type { Verb } from "./scanner";
import { messageOf } from "./text";

export const SCANS_KEPT = 20;
const VERSION = 1;
/** The time first, so that names sort by age. */
const FOLDER_NAME = /^\d{8}T\d{9}Z-[0-9a-f]{8}$/;

export interface Entry {
  id: string;
  /** In RFC 3339. */
  time: string;
  title: string;
  verb: Verb;
  summary: Summary;
  /** A stored scan of a typed command or address has none. */
  request: Request | undefined;
}

export interface Scan extends Entry {
  report: Report;
  html: string | undefined;
}

export interface Unreadable {
  id: string;
  problem: string;
}

export function newScan(verb: Verb, request: Request, report: Report, html?: string, now = new Date()): Scan {
  const time = now.toISOString();
  const id = `${time.replace(/[-:.]/g, "")}-${randomUUID().slice(0, 8)}`;
  const title = titleOf(request, report.targets[0]?.origin);
  return { id, time, title, verb, summary: summarise(report), request, report, html };
}

export class History {
  constructor(private readonly folder: string) {}

  async add({ id, report, html, request, ...rest }: Scan): Promise<void> {
    const isTyped = request !== undefined && "text" in request.subject;
    const entry = { version: VERSION, ...rest, request: isTyped ? undefined : request };
    const draft = join(this.folder, `${id}.draft`);
    await mkdir(draft, { recursive: true, mode: 0o700 });
    try {
      await writeFile(join(draft, "scan.json"), `${JSON.stringify(entry, null, 2)}\n`);
      await writeFile(join(draft, "report.json"), JSON.stringify(report));
      if (html !== undefined) {
        await writeFile(join(draft, "report.html"), html);
      }
      await rename(draft, join(this.folder, id));
    } finally {
      await rm(draft, { recursive: true, force: true });
    }
    await this.remove((await this.ids()).slice(SCANS_KEPT));
  }

  /** Newest first. */
  async list(): Promise<(Entry | Unreadable)[]> {
    const read = (id: string) => this.entry(id).catch((error) => ({ id, problem: messageOf(error) }));
    return Promise.all((await this.ids()).map(read));
  }

  async open(id: string): Promise<Scan> {
    const entry = await this.entry(id);
    const report = parseReport(await this.read(id, "report.json"));
    return { ...entry, report, html: await this.read(id, "report.html").catch(() => undefined) };
  }

  async clear(): Promise<void> {
    await this.remove(await this.ids());
  }

  private async ids(): Promise<string[]> {
    const names = await readdir(this.folder).catch((error: NodeJS.ErrnoException) =>
      error.code === "ENOENT" ? [] : Promise.reject(error),
    );
    return names
      .filter((name) => FOLDER_NAME.test(name))
      .sort()
      .reverse();
  }

  private async read(id: string, name: string): Promise<string> {
    return new TextDecoder().decode(await readFile(join(this.folder, id, name)));
  }

  private async entry(id: string): Promise<Entry> {
    const { version, time, title, verb, summary, request } = JSON.parse(await this.read(id, "scan.json"));
    if (version !== VERSION) {
      throw new Error(`scan.json has version ${JSON.stringify(version)}, and this extension reads version ${VERSION}`);
    }
    if (typeof title !== "string" || Number.isNaN(Date.parse(time)) || !VERDICTS.includes(summary?.verdict)) {
      throw new Error("scan.json lacks its title, time or verdict");
    }
    return { id, time, title, verb, summary, request };
  }

  private async remove(ids: string[]): Promise<void> {
    await Promise.all(ids.map((id) => rm(join(this.folder, id), { recursive: true, force: true })));
  }
}
