// Bundles the extension into dist/, with the licences of all that the bundle holds.

import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

const { metafile } = await build({
  entryPoints: ["src/extension.ts"],
  outfile: "dist/extension.js",
  bundle: true,
  minify: true,
  platform: "node",
  target: "node20",
  external: ["vscode"],
  preserveSymlinks: true,
  metafile: true,
});

const packages = Object.keys(metafile.inputs).flatMap(
  (file) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? [],
);
const notices = ["../..", ...new Set(packages)].map((folder) => {
  const files = readdirSync(folder).filter((name) => /^licen[cs]e/i.test(name));
  if (files.length === 0) {
    throw new Error(`${folder} is bundled, and has no licence file`);
  }
  const name = folder === "../.." ? "mcp-assay, under either licence" : folder.split("node_modules/").at(-1);
  return [`==== ${name}`, ...files.map((file) => readFileSync(`${folder}/${file}`, "utf8"))].join("\n\n");
});
writeFileSync("dist/LICENSE.txt", notices.join("\n\n"));
