// What `npm start`, `npm test` and the other scripts do. Each first installs whatever it lacks.

import { existsSync, readdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { buildPackage } from "./package.mjs";
import * as tools from "./tools.mjs";

const { root, run } = tools;
const WASM = ["--target", "wasm32-unknown-unknown"];
/** The packages that run as WebAssembly; clippy reaches the other crates through them. */
const WASM_PACKAGES = ["web", "crates/js"].filter((folder) =>
  existsSync(join(root, folder, "Cargo.toml")),
);

/**
 * @param {"build" | "serve"} command
 * @param {string[]} args `--debug` gives a quick, unoptimised build; the rest goes to Trunk.
 */
function trunk(command, args) {
  tools.installWasmTarget();
  tools.installTrunk();
  tools.installWasmBindgen();
  const release = !args.includes("--debug");
  // Trunk builds one binary at a time; Cargo links both side by side.
  run("cargo", [
    "build",
    "--manifest-path",
    "web/Cargo.toml",
    "--bins",
    ...WASM,
    "--profile",
    release ? "wasm" : "dev",
  ]);
  run("trunk", [
    command,
    "--offline",
    ...(release ? ["--release"] : []),
    ...args.filter((arg) => arg !== "--debug"),
  ]);
}

function nodeTests() {
  const files = readdirSync(join(root, "tests"), { recursive: true, encoding: "utf8" });
  return files
    .filter((file) => /\.test\.m?js$/.test(file) && !file.includes("node_modules"))
    .map((file) => join("tests", file));
}

/** @param {string[]} args Go to `cargo test`, such as part of a test's name. */
function nativeTests(args) {
  run("cargo", ["test", "--workspace", ...args]);
}

/** Writes the JSON Schema and the TypeScript types anew, from the Rust types. */
function schema() {
  run("cargo", ["test", "--workspace", "--test", "generated"], { ARMPLAN_GENERATE: "1" });
}

/** The scenarios once more, against an Azure with all its habits, and with fewer random ones. */
function scenariosWithHabits() {
  run("cargo", ["test", "--workspace", "--test", "scenarios"], {
    ARMPLAN_HABITS: "all",
    ARMPLAN_MODEL_SEEDS: "0..20",
  });
}

function test() {
  nativeTests([]);
  scenariosWithHabits();
  if (!process.env.ARMPLAN) {
    run("cargo", ["build", "--workspace", "--bin", "armplan"]);
    process.env.ARMPLAN = resolve(root, process.env.CARGO_TARGET_DIR ?? "target", "debug/armplan");
  }
  trunk("build", []);
  buildPackage();
  const files = nodeTests();
  if (files.length > 0) run("node", ["--test", ...files]);
  if (!tools.findChromium()) run("playwright", ["install", "chromium"]);
  if (!tools.findFirefox()) run("playwright", ["install", "firefox"]);
  run("playwright", ["test"]);
  run("node", ["scripts/size.mjs"]);
}

function lint() {
  tools.installWasmTarget();
  tools.installComponent("rustfmt");
  tools.installComponent("clippy");
  run("oxlint", ["--deny-warnings"]);
  for (const project of [".", "web/js/offline"]) run("tsc", ["--project", project]);
  run("node", ["scripts/columns.mjs"]);
  run("cargo", ["fmt", "--all", "--check"]);
  run("cargo", ["clippy", "--workspace", "--all-targets", "--", "-D", "warnings"]);
  for (const folder of WASM_PACKAGES) {
    run("cargo", [
      "clippy",
      "--manifest-path",
      `${folder}/Cargo.toml`,
      ...WASM,
      "--",
      "-D",
      "warnings",
    ]);
  }
}

/** @param {string[]} rows The rows of the benchmark to measure; none means all. */
function bench(rows) {
  tools.installWasmTarget();
  tools.installWasmBindgen();
  if (rows.length === 0 || rows.includes("waits")) trunk("build", []);
  run("cargo", ["run", "--release", "--bin", "armplan-bench", "--", ...rows], {
    CHROMIUM: tools.findChromium() ?? "",
  });
  if (rows.length > 0) return;
  const largest = "../shared/corpus/arm/avm-storage-storage-account";
  const target = process.env.CARGO_TARGET_DIR ?? "target";
  process.env.ARMPLAN ??= resolve(root, target, "release/armplan");
  run("node", [
    "tests/browser/responsiveness.js",
    `${largest}/main.test.json`,
    `${largest}/case.parameters.json`,
  ]);
  run("node", ["scripts/size.mjs"]);
}

const [task = "", ...args] = process.argv.slice(2);
/** @type {Record<string, () => void>} */
const tasks = {
  start: () => trunk("serve", args),
  build: () => trunk("build", args),
  test,
  "test:quick": () => nativeTests(args),
  lint,
  "lint:workflows": () => run("node", ["scripts/workflows.mjs"]),
  bench: () => bench(args),
  package: buildPackage,
  schema,
};

if (task !== "test:quick") tools.installPackages();
const chosen = tasks[task];
if (!chosen) throw new Error(`Usage: node scripts/run.mjs ${Object.keys(tasks).join("|")}`);
chosen();
