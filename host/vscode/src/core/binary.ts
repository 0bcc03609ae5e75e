// Finding and running mcp-assay. No shell is ever involved.

import { spawn } from "node:child_process";
import { accessSync, constants, statSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, isAbsolute, join } from "node:path";
import { buffer } from "node:stream/consumers";

export class MissingBinary extends Error {}

export interface Output {
  /** Null when a signal ended it. */
  code: number | null;
  stdout: string;
  stderr: string;
}

export function expandHome(path: string): string {
  return /^~[\\/]/.test(path) ? join(homedir(), path.slice(2)) : path;
}

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/**
 * The absolute path of the binary. The system's own search is not used: it would look in the working folder, on
 * Windows or with a relative entry in PATH, and that folder may be a stranger's clone.
 */
export function locate(setting: string, searchPath = process.env.PATH ?? ""): string {
  const given = expandHome(setting.trim());
  if (given) {
    if (!isAbsolute(given)) {
      throw new MissingBinary(`mcpAssay.path must be an absolute path, and is ${given}`);
    }
    if (!isProgram(given)) {
      throw new MissingBinary(`mcpAssay.path names ${given}, which is not a program`);
    }
    return given;
  }
  const name = process.platform === "win32" ? "mcp-assay.exe" : "mcp-assay";
  const folders = searchPath.split(delimiter).filter((folder) => isAbsolute(folder));
  const found = folders.map((folder) => join(folder, name)).find(isProgram);
  if (!found) {
    throw new MissingBinary("mcp-assay is not on PATH. Install it, or set mcpAssay.path in your user settings");
  }
  return found;
}

/** An abort sends SIGTERM, on which the binary stops the servers that it started. It then throws, once that is over. */
export async function run(binary: string, args: string[], folder: string, signal?: AbortSignal): Promise<Output> {
  signal?.throwIfAborted();
  const child = spawn(binary, args, { cwd: folder, stdio: ["ignore", "pipe", "pipe"], windowsHide: true });
  const stop = () => child.kill();
  signal?.addEventListener("abort", stop);
  const closed = new Promise<number | null>((resolve, reject) => {
    child.on("close", resolve);
    child.on("error", (error) => reject(new Error(`${binary} could not be run in ${folder}: ${error.message}`)));
  });
  try {
    const [code, stdout, stderr] = await Promise.all([closed, buffer(child.stdout), buffer(child.stderr)]);
    signal?.throwIfAborted();
    return { code, stdout: stdout.toString(), stderr: stderr.toString() };
  } finally {
    signal?.removeEventListener("abort", stop);
  }
}
