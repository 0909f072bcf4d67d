// What the Bicep checks share: the corpus's cases, and the two compilers.
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

export const shared = resolve(
  process.env.ARMPLAN_SHARED ?? fileURLToPath(new URL("../../../shared", import.meta.url)),
);
export const engine = join(shared, "reference/engine");
export const scratch = mkdtempSync(join(tmpdir(), "armplan-bicep-"));
process.on("exit", () => rmSync(scratch, { recursive: true }));

export function run(command, args, input) {
  const result = spawnSync(command, args, { input, encoding: "utf8", maxBuffer: 1 << 30 });
  if (result.error) throw result.error;
  return result;
}

function built(result) {
  return {
    template: result.status === 0 ? JSON.parse(result.stdout) : undefined,
    errors: result.stderr,
  };
}

export function bicepBuild(path) {
  return built(run(engine, ["bicep", "build", "--no-restore", "--stdout", path]));
}

export function armplanBuild(armplan, path) {
  return built(run(armplan, ["build", path, "--bicep-cache", join(shared, "corpus/bicep-cache")]));
}

export function cases(only = "") {
  const names = readdirSync(join(shared, "corpus/bicep")).filter((name) => name.includes(only));
  return names.toSorted().map((name) => {
    const folder = join(shared, "corpus/bicep", name);
    const answer = JSON.parse(readFileSync(join(folder, "case.json"), "utf8"));
    return { name, folder, answer, entry: join(folder, answer.entry) };
  });
}
