// A Trunk hook: writes the service worker with the hash of every file.

import { createHash } from "node:crypto";
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";

const folder = process.env.TRUNK_STAGING_DIR ?? "dist";
/** @param {string | Buffer} content */
const hash = (content) => createHash("sha256").update(content).digest("base64");

// In a debug build a service worker would only serve stale files.
if (process.env.TRUNK_PROFILE === "release") {
  const names = readdirSync(folder).toSorted();
  const files = JSON.stringify(
    Object.fromEntries(
      names.map((name) => [name, `sha256-${hash(readFileSync(join(folder, name)))}`]),
    ),
  );
  await build({
    entryPoints: ["web/js/offline/sw.ts"],
    define: { FILES: files, VERSION: JSON.stringify(hash(files).slice(0, 16)) },
    bundle: true,
    outfile: join(folder, "sw.js"),
  });
}
