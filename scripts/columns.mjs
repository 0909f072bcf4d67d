// Fails on source lines of more than 100 columns. rustfmt leaves comments, strings and macros
// alone.

import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { root } from "./tools.mjs";

const MAX_COLUMNS = 100;
const GENERATED = join("crates", "js", "package", "formats.ts");

let found = 0;
for (const folder of ["crates", "scripts", "tests", "web"]) {
  for (const name of readdirSync(join(root, folder), { recursive: true, encoding: "utf8" })) {
    const path = join(folder, name);
    if (!/\.(rs|ts|m?js)$/.test(path) || path === GENERATED || /\btarget\b[\\/]/.test(path))
      continue;
    for (const [index, line] of readFileSync(join(root, path), "utf8").split(/\r?\n/).entries()) {
      if (Array.from(line).length <= MAX_COLUMNS) continue;
      console.error(`${path}:${index + 1}: longer than ${MAX_COLUMNS} columns`);
      found += 1;
    }
  }
}
if (found > 0) process.exit(1);
