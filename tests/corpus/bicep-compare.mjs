// Compares what the corpus's answers cannot show with Microsoft's compiler: each resource's
// dependencies, and every expression that holds `reference()` or `list*()`. Cases that its 2024
// release cannot compile offline are left out.
// Usage: node tests/corpus/bicep-compare.mjs ARMPLAN [ONLY]
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { armplanBuild, bicepBuild, cases } from "./bicep-cases.mjs";

const [armplan, only] = process.argv.slice(2);

function usesRegistry(folder) {
  const files = readdirSync(folder, { recursive: true }).filter((file) => file.endsWith(".bicep"));
  return files.some((file) => /'(br|ts)[/:]/.test(readFileSync(join(folder, file), "utf8")));
}

// The two ask for different versions of the deployments API, which mean the same.
const plain = (text) => text.replaceAll("'2025-04-01'", "'2022-09-01'");

// Releases differ on whether to wait for an existing resource, so this sees through them to what is
// written.
function dependencies(resource, resources) {
  const through = (name) =>
    resources[name]?.existing ? dependencies(resources[name], resources) : [name];
  return [...new Set((resource.dependsOn ?? []).flatMap(through))].toSorted();
}

function runTimeFacts(node, place) {
  if (typeof node === "string")
    return /^\[.*\b(references?|list\w*)\(/s.test(node) ? [`${place} = ${plain(node)}`] : [];
  if (node === null || typeof node !== "object") return [];
  if (node.contentVersion && node.resources && place.endsWith(".properties.template"))
    return facts(node, place);
  const isLoops = place.endsWith(".copy") && Array.isArray(node);
  return Object.entries(node).flatMap(([key, child]) =>
    runTimeFacts(child, `${place}.${isLoops ? child.name : key}`),
  );
}

function facts(template, place) {
  const written = Object.values(template.resources).filter((resource) => !resource.existing);
  const ofResources = written.flatMap((resource) => {
    const here = `${place} > ${resource.type} ${resource.name}`;
    const waits = dependencies(resource, template.resources).map(
      (name) => `${here} waits for ${name}`,
    );
    return [here, ...waits, ...runTimeFacts(resource, here)];
  });
  return [...ofResources, ...runTimeFacts(template.outputs ?? {}, `${place} > outputs`)];
}

const count = { compared: 0, leftOut: 0, differing: 0, dependencies: 0, expressions: 0 };
for (const { name, folder, entry } of cases(only)) {
  const theirs = usesRegistry(folder) ? undefined : bicepBuild(entry).template;
  if (!theirs) {
    count.leftOut++;
    continue;
  }
  const { template, errors } = armplanBuild(armplan, entry);
  const [wanted, got] = [facts(theirs, name), template ? facts(template, name) : [errors]];
  const lacking = wanted.filter((fact) => !got.includes(fact)).map((fact) => `- ${fact}`);
  const extra = got.filter((fact) => !wanted.includes(fact)).map((fact) => `+ ${fact}`);
  [...lacking, ...extra].forEach((line) => console.log(line));
  count.compared++;
  count.differing += Number(lacking.length + extra.length > 0);
  count.dependencies += wanted.filter((fact) => fact.includes(" waits for ")).length;
  count.expressions += wanted.filter((fact) => fact.includes(" = [")).length;
}
console.log(count);
process.exitCode = count.differing > 0 || count.compared === 0 ? 1 : 0;
