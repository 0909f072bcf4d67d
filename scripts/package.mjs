// Builds the npm package into Cargo's target folder, as `npm/`, and packs it beside that.

import { copyFileSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { installWasmBindgen, installWasmTarget, root, run } from "./tools.mjs";

const SOURCE = "crates/js/package";

export function buildPackage() {
  const target = resolve(root, process.env.CARGO_TARGET_DIR ?? "target");
  const folder = join(target, "npm");
  installWasmTarget();
  installWasmBindgen();
  rmSync(folder, { recursive: true, force: true });
  run("cargo", [
    "build",
    "--package",
    "armplan-js",
    "--target",
    "wasm32-unknown-unknown",
    "--profile",
    "wasm",
  ]);
  const wasm = join(target, "wasm32-unknown-unknown/wasm/armplan_js.wasm");
  run("wasm-bindgen", [
    wasm,
    "--target",
    "web",
    "--no-typescript",
    "--remove-name-section",
    "--out-name",
    "core",
    "--out-dir",
    folder,
  ]);
  run("tsc", ["--project", SOURCE, "--outDir", folder]);
  const copies = {
    "package.json": `${SOURCE}/package.json`,
    "README.md": "docs/javascript.md",
    "plan.schema.json": "docs/plan.schema.json",
    LICENSE: "LICENSE",
  };
  for (const [name, path] of Object.entries(copies))
    copyFileSync(join(root, path), join(folder, name));
  run("npm", ["pack", folder, "--silent", "--pack-destination", target]);
}
