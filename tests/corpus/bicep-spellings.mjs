// Rewrites crates/bicep/src/spellings.txt: how Microsoft's compiler spells resource types, whatever
// their case in the source. It asks about the types and api-versions in ../shared and in
// bicep-types.txt, by compiling them in capitals.
import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { bicepBuild, scratch, shared } from "./bicep-cases.mjs";

const types = new Set();
const versions = new Map();
const namespaceOf = (type) => type.split("/")[0];

function note(type, version) {
  if (!/^[\w.]+(\/\w+)+$/.test(type) || !/^\d{4}-[\w-]+$/.test(version)) return;
  const key = namespaceOf(type.toUpperCase());
  types.add(type.toUpperCase());
  versions.set(key, (versions.get(key) ?? new Set()).add(version.toLowerCase()));
}

for (const line of readFileSync(join(shared, "arm/operations.tsv"), "utf8").split("\n")) {
  const fields = line.split("\t");
  note(fields[0], fields[6]);
}
for (const path of readdirSync(join(shared, "corpus"), { recursive: true })) {
  const text = () => readFileSync(join(shared, "corpus", path), "utf8");
  if (path.endsWith("/case.json"))
    JSON.parse(text()).resources.forEach((it) => note(it.type, it.apiVersion));
  if (path.endsWith(".bicep"))
    for (const [, type, version] of text().matchAll(/'([\w./]+)@([\w-]+)'/g)) note(type, version);
}

writeFileSync(
  join(scratch, "bicepconfig.json"),
  JSON.stringify({ analyzers: { core: { enabled: false } } }),
);

// A resource given where a number is wanted draws an error that names its type.
function ask(pairs) {
  const outputs = pairs.map((_, index) => `output o${index} int = r${index}`);
  const resources = pairs.map(([type, version], index) => {
    const name = type.split("/").slice(1).fill("a").join("/");
    return `resource r${index} '${type}@${version}' existing = { name: '${name}${index}' }`;
  });
  const path = join(scratch, "probe.bicep");
  writeFileSync(path, [...outputs, ...resources].join("\n"));
  const answers = bicepBuild(path).errors.matchAll(
    /\((\d+),\d+\) : Error .* is of type "([^"@]+)/g,
  );
  return [...answers]
    .filter(([, line]) => line <= pairs.length)
    .map(([, line, spelling]) => [spelling, pairs[line - 1][1]]);
}

const pairs = [...versions].flatMap(([namespace, known]) => {
  const own = [...types].filter((type) => namespaceOf(type) === namespace);
  return [...known].toSorted().flatMap((version) => own.map((type) => [type, version]));
});
for (const line of readFileSync(new URL("bicep-types.txt", import.meta.url), "utf8")
  .trim()
  .split("\n")) {
  const [type, version] = line.split("@");
  types.add(type.toUpperCase());
  pairs.unshift([type.toUpperCase(), version]);
}
const found = new Map([...types].toSorted().map((type) => [type, []]));
for (let start = 0; start < pairs.length; start += 400) {
  for (const [spelling, version] of ask(pairs.slice(start, start + 400))) {
    if (!types.has(spelling)) found.get(spelling.toUpperCase())?.push([spelling, version]);
  }
  console.error(`asked ${Math.min(start + 400, pairs.length)} of ${pairs.length}`);
}

// Each line is the newest spelling. The other spellings follow it, each with the versions that have
// it.
const lines = [...found.values()]
  .filter((answers) => answers.length > 0)
  .map((answers) => {
    const [newest] = answers.at(-1);
    const others = [...new Set(answers.map(([spelling]) => spelling))].filter(
      (spelling) => spelling !== newest,
    );
    const versionsOf = (wanted) =>
      answers.filter(([spelling]) => spelling === wanted).map(([, version]) => version);
    return [
      newest,
      ...others.map((spelling) => `${spelling}@${versionsOf(spelling).join("@")}`),
    ].join(" ");
  });
writeFileSync(
  new URL("../../crates/bicep/src/spellings.txt", import.meta.url),
  `${lines.join("\n")}\n`,
);
