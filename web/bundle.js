// Usage: node bundle.js SOURCES OUTPUT, in a folder that has node_modules. cmake/web.cmake runs it.
import { copyFile, readFile } from "node:fs/promises";
import { argv } from "node:process";

import { build } from "esbuild";

const LIBRARIES = ["preact", "uplot"];
const [sources, output] = argv.slice(2);

const notices = await Promise.all(
  LIBRARIES.map(async (name) => `/*! ${name}\n${await readFile(`node_modules/${name}/LICENSE`)}*/`),
);
await build({
  entryPoints: { app: `${sources}/main.tsx` },
  outdir: output,
  bundle: true,
  minify: true,
  target: ["chrome117", "firefox113", "safari16.4"],
  // An alias is looked up from this folder, and not from beside the sources.
  alias: Object.fromEntries(LIBRARIES.map((name) => [name, name])),
  banner: { js: notices.join("\n") },
  logLevel: "warning",
});
for (const name of ["index.html", "icon.svg"]) await copyFile(`${sources}/${name}`, `${output}/${name}`);
