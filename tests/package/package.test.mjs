// The packed tarball, installed in an empty project as a user would.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { after, before, test } from "node:test";
import { pathToFileURL } from "node:url";
import Ajv from "ajv";
import { root } from "../../scripts/tools.mjs";

const json = (path) => JSON.parse(readFileSync(join(root, path), "utf8"));
const project = mkdtempSync(join(tmpdir(), "armplan-package-"));
const inProject = (command, ...args) =>
  execFileSync(command, args, { cwd: project, encoding: "utf8" });
const target = { subscription: "22222222-2222-2222-2222-222222222222", resourceGroup: "rg-test" };
const address = (name) =>
  `resource ${name} 'Microsoft.Network/publicIPAddresses@2023-05-01' = { name: '${name}' }\n`;
const input = (source) => ({
  files: { "main.bicep": source },
  request: { jobs: [{ template: { entry: "main.bicep" }, target }] },
});
let armplan;

before(async () => {
  const tarball = resolve(
    root,
    process.env.CARGO_TARGET_DIR ?? "target",
    `armplan-${json("crates/js/package/package.json").version}.tgz`,
  );
  writeFileSync(join(project, "package.json"), '{ "type": "module" }');
  inProject("npm", "install", "--offline", "--no-audit", "--no-fund", tarball);
  writeFileSync(join(project, "entry.js"), 'export * from "armplan";');
  armplan = await import(pathToFileURL(join(project, "entry.js")));
});

after(() => rmSync(project, { recursive: true }));

/** Starts a simulator for one test, and gives its address. */
async function simulate(context) {
  const simulator = spawn(process.env.ARMPLAN, ["sim", "--port", "0"]);
  context.after(() => simulator.kill());
  return String(await once(simulator.stdout, "data")).trim();
}

test("a type-checked script plans a template", () => {
  copyFileSync(join(root, "tests/package/consumer.ts"), join(project, "consumer.ts"));
  inProject("tsc", "--strict", "--module", "nodenext", "--target", "es2022", "consumer.ts");
  assert.equal(inProject("node", "consumer.js"), "delete old\ncreate new\n");
});

test("policies are checked against, and a file that is none is refused", () => {
  const rule = { if: { field: "name", equals: "web" }, then: { effect: "deny" } };
  const governed = (text) => ({ ...input(address("web")), policies: { "gate.json": text } });
  const { findings } = armplan.check(governed(JSON.stringify(rule)));
  assert.equal(findings[0].code, "policy-deny");
  assert.throws(() => armplan.plan(governed("{}")), /gate.json is no policy/);
});

test("a check and a plan have the same findings", () => {
  const mistaken = input(address("web").replace("'web'", "'web ip', location: 'westeurope'"));
  const { findings } = armplan.check(mistaken);
  assert.deepEqual(
    findings.map((finding) => finding.code),
    ["invalid-name"],
  );
  assert.deepEqual(armplan.plan(mistaken).plan.findings, findings);

  const index = { resources: { "Microsoft.Network/publicIPAddresses@2023-05-01-x": { $ref: "" } } };
  const exact = armplan.check({ ...mistaken, types: { "index.json": JSON.stringify(index) } });
  assert.equal(exact.findings[1].code, "unknown-api-version");
});

test("every type of the first release still fits its namesake, both ways", () => {
  for (const name of ["released.ts", "types-v1.ts"])
    copyFileSync(join(root, "tests/package", name), join(project, name));
  inProject(
    "tsc",
    "--strict",
    "--noEmit",
    "--module",
    "nodenext",
    "--target",
    "es2022",
    "released.ts",
  );
});

test("what lifts a stop comes as data", () => {
  const { stops } = armplan.plan({
    ...input(address("a")),
    request: { jobs: [{ template: { entry: "main.bicep" } }] },
  });
  assert.deepEqual(
    stops.map(({ code, remedies }) => [code, remedies]),
    [["no-target", [{ kind: "setTarget", part: "subscription" }]]],
  );
});

test("diagnostics are data, and a bad argument or link throws", () => {
  const { plan, diagnostics } = armplan.plan(input("output a string = nothing"));
  assert.deepEqual(
    [plan, diagnostics[0].location.line, diagnostics[0].location.column],
    [null, 1, 19],
  );
  assert.equal(armplan.expand(input("output a int = 1 + 1")).expansion.outputs.a, 2);
  assert.throws(() => armplan.plan({ files: {}, request: { jobs: 1 } }), /request/);
  const { fragment } = armplan.encodeLink(armplan.plan(input(address("a"))).plan, {
    sources: input(address("a")),
  });
  assert.equal(
    armplan.decodeLink(`https://plans.example/#${fragment}`).sources["main.bicep"],
    address("a"),
  );
  assert.throws(() => armplan.decodeLink(fragment.slice(0, -5)), /cut short/);
});

test("a safeguard that is misspelt or misplaced holds the deletes", () => {
  const job = { template: { entry: "main.bicep" }, from: { entry: "old.bicep" }, target };
  const files = { "main.bicep": address("a"), "old.bicep": address("a") + address("b") };
  const planned = (options) => {
    const { plan } = armplan.plan({ files, request: { jobs: [job] }, ...options });
    const removed = plan.changes.find((change) => change.action === "delete");
    return [removed.blockers.length, plan.warnings?.map((warning) => warning.code) ?? []];
  };
  const held = [1, ["unknown-option"]];
  assert.deepEqual(planned({ request: { jobs: [job], nodelete: true } }), held);
  assert.deepEqual(planned({ request: { jobs: [{ ...job, noDelete: true }] } }), held);
  assert.deepEqual(planned({ request: { jobs: [job], nodelete: true, build: 41n } }), held);
  assert.deepEqual(planned({ decisions: { protect: [] } }), held);
  assert.deepEqual(planned({ label: "mine", request: { jobs: [job], note: undefined } }), [0, []]);
});

test("a plan is run with the host's token and progress events", async (context) => {
  const endpoint = await simulate(context);
  await fetch(`${endpoint}/_sim/expire`, { method: "POST", body: '{ "token": "old" }' });
  const states = [];
  let token = "old";
  const connection = {
    endpoint,
    getToken: async (rejection) => (token = rejection ? "new" : token),
    onProgress: ({ row }) => row && states.push(`${row.id.split("/").pop()} ${row.state}`),
  };
  const run = async (source) =>
    armplan.apply(
      input(source),
      (await armplan.planLive(input(source), connection)).plan,
      connection,
    );
  assert.equal((await run(address("a") + address("b"))).receipt.succeeded, true);
  const stale = (await armplan.planLive(input(address("b")), connection)).plan;
  assert.match(
    (await armplan.apply(input(address("a")), stale, connection)).refusal.message,
    /stale/,
  );
  await run(address("a"));
  assert.deepEqual(states.slice(-2), ["b running", "b deleted"]);
});

test("what getToken throws is the reason that is given", async (context) => {
  const connection = {
    endpoint: await simulate(context),
    getToken: () => Promise.reject(new Error("the popup was closed")),
  };
  const outcome = await armplan.planLive(input(address("a")), connection);
  assert.match(JSON.stringify(outcome), /`getToken` failed: Error: the popup was closed/);
});

test("an inventory and drift are read with a reader's token", async (context) => {
  const endpoint = await simulate(context);
  const [owner, reader] = ["owner", "reader"].map((it) => ({ endpoint, getToken: async () => it }));
  const source = input(address("a").replace("'a'", "'a', tags: { team: 'red' }"));
  await armplan.apply(source, (await armplan.planLive(source, owner)).plan, owner);
  const { id, owners } = (await armplan.inventory(target, reader)).resources.at(-1);
  assert.equal(owners[0].kind, "workload");

  const body = JSON.stringify({ id, body: { tags: { team: "blue" } } });
  await fetch(`${endpoint}/_sim/put`, { method: "POST", body });
  const drifted = async (options) =>
    (await armplan.drift(target, reader, options)).workloads[0].drifted;
  assert.equal((await drifted())[0].diff[0].before, "blue");
  const ignore = [{ resource: "a", path: "tags.team", reason: "Finance sets it" }];
  assert.deepEqual(await drifted({ ignore }), []);
  const slip = { ...target, resourceGroup: "rg-tset" };
  await assert.rejects(armplan.inventory(slip, reader), /does not exist/);
});

test("plans keep to the schema, which allows fields and remedies that it does not know", () => {
  const schema = json("docs/plan.schema.json");
  const valid = new Ajv({ allowUnionTypes: true }).compile(schema);
  for (const plan of [
    json("tests/fixtures/plan-v1.json"),
    armplan.plan(input(address("a"))).plan,
  ]) {
    assert.ok(valid(plan), JSON.stringify(valid.errors));
    const later = {
      ...plan.changes[0],
      later: 1,
      warnings: [{ code: "later", message: "", remedies: [{ kind: "later" }] }],
    };
    assert.ok(valid({ ...plan, later: 1, changes: [later] }), JSON.stringify(valid.errors));
    assert.ok(!valid({ ...plan, changes: [{ ...plan.changes[0], action: "explode" }] }));
  }
});
