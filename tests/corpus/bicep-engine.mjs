// Gives what `armplan build` emits for each Bicep case to Microsoft's template engine, and expects
// the recorded answers.
// Usage: node tests/corpus/bicep-engine.mjs ARMPLAN [ONLY]
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { armplanBuild, cases, engine, run, scratch, shared } from "./bicep-cases.mjs";

const [armplan, only = ""] = process.argv.slice(2);
const TYPES = {
  Object: "object",
  Array: "array",
  String: "string",
  Integer: "int",
  Boolean: "bool",
};

// The engine is older than types that take any value. Such a property of a type is dropped. Such a
// parameter starts as an object, and becomes whatever the engine says that it was given.
function openParameters(node, found = []) {
  const isOpen = (schema) =>
    schema && typeof schema === "object" && !schema.type && !schema.$ref && schema.metadata;
  if (node === null || typeof node !== "object") return found;
  if (node.type === "object" || node.type === "array") {
    for (const holder of [node, node.properties ?? {}]) {
      for (const key of Object.keys(holder)) {
        if (isOpen(holder[key]) && holder[key].metadata["__bicep_resource_derived_type!"])
          delete holder[key];
      }
    }
  }
  for (const section of node.languageVersion || node.contentVersion
    ? ["parameters", "outputs", "definitions"]
    : []) {
    for (const [name, schema] of Object.entries(node[section] ?? {}).filter(([, it]) =>
      isOpen(it),
    )) {
      schema.type = "object";
      found.push({ name, schema });
    }
  }
  Object.values(node).forEach((child) => openParameters(child, found));
  return found;
}

function retype({ open, result }) {
  const complaints = [result.error ?? "", ...(result.gaps ?? []).map((gap) => JSON.stringify(gap))];
  let changed = false;
  for (const complaint of complaints) {
    const wanted = TYPES[/(?:received a value of type|Actual) '(\w+)'/.exec(complaint)?.[1]];
    for (const { schema } of open.filter(({ name }) => wanted && complaint.includes(`'${name}'`))) {
      changed ||= schema.type !== wanted;
      schema.type = wanted;
    }
  }
  return changed;
}

const built = cases(only).map((it) => {
  const { template, errors } = armplanBuild(armplan, it.entry);
  if (!template) throw new Error(`${it.name} does not compile:\n${errors}`);
  return {
    ...it,
    template,
    open: openParameters(template),
    path: join(scratch, `${it.name}.template.json`),
  };
});
for (
  let round = 0, pending = built;
  pending.length > 0 && round < 30;
  round++, pending = pending.filter(retype)
) {
  pending.forEach(({ path, template }) => writeFileSync(path, JSON.stringify(template)));
  const input = pending
    .map(({ path, folder }) => `${path}\t${join(folder, "case.parameters.json")}\n`)
    .join("");
  const answers = run(engine, ["expand"], input).stdout.trim().split("\n");
  pending.forEach((it, index) => (it.result = JSON.parse(answers[index])));
}

// The corpus's own script does the comparing, with a stand-in for `armplan expand` that prints the
// engine's answer.
for (const { name, result } of built) {
  if (result.error) console.log(`${name}: ${result.error}`);
  writeFileSync(join(scratch, name), JSON.stringify(result));
}
const standIn = join(scratch, "answer");
writeFileSync(standIn, '#!/bin/sh\ncat "$(dirname "$0")/$(basename "$(dirname "$4")")"\n', {
  mode: 0o755,
});
const disputed = fileURLToPath(new URL("disputed-bicep.tsv", import.meta.url));
const check = run(join(shared, "corpus/check"), [
  standIn,
  "bicep",
  "--only",
  only,
  "--disputed",
  disputed,
]);
process.stdout.write(check.stdout + check.stderr);
process.exitCode = check.status;
