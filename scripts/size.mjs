// Checks how much `dist/` makes a visitor download before the first plan.

import { readFileSync, readdirSync } from "node:fs";
import { gzipSync } from "node:zlib";

/** Not a target: it makes sure that nobody adds much to the download unawares. */
const BUDGET = 1_700_000;
/** Loaded when first used. A browser test checks that the first plan asks for none of them. */
export const LATER = /^(runner|built-in-types|editor-|zip-|signin|logo-\d+\.png)/;

/** @param {number} bytes */
const kilobytes = (bytes) => `${(bytes / 1000).toFixed(1).padStart(8)} kB`;

/** Each file at the top of `dist/`, gzipped. */
export function gzippedSizes() {
  const files = readdirSync("dist", { withFileTypes: true }).filter((entry) => entry.isFile());
  return files.map(({ name }) => ({
    name,
    size: gzipSync(readFileSync(`dist/${name}`), { level: 9 }).length,
  }));
}

/** @param {{ name: string, size: number }[]} sizes */
export function firstDownload(sizes) {
  return sizes.filter(({ name }) => !LATER.test(name)).reduce((sum, { size }) => sum + size, 0);
}

if (process.argv[1]?.endsWith("size.mjs")) {
  const sizes = gzippedSizes();
  for (const { name, size } of sizes.toSorted((a, b) => b.size - a.size)) {
    console.log(`${kilobytes(size)}  ${name}${LATER.test(name) ? " (later)" : ""}`);
  }
  const total = firstDownload(sizes);
  console.log(`${kilobytes(total)}  gzipped until the first plan, of at most ${BUDGET / 1000}`);
  if (total > BUDGET) process.exit(1);
}
