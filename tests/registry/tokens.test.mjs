// Who gets which token, with stand-ins for a registry that hands out tokens and for its storage.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { ARMPLAN } from "../browser/support/sim.js";

const TEMPLATE = JSON.stringify({ resources: [] });
const LAYER = {
  mediaType: "application/vnd.ms.bicep.module.layer.v1+json",
  digest: `sha256:${createHash("sha256").update(TEMPLATE).digest("hex")}`,
};

/** Notes the `authorization` header of each request. */
async function serve(context, answer) {
  const seen = [];
  const server = createServer((request, response) => {
    seen.push(request.headers.authorization);
    answer(request, response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  context.after(() => server.close().closeAllConnections());
  return { seen, host: `127.0.0.1:${server.address().port}` };
}

/** Plans a template with one module. `realmOf` says where the registry sends its users. */
async function plan(context, realmOf) {
  const storage = await serve(context, (_, response) => response.end(TEMPLATE));
  const registry = await serve(context, ({ url, headers }, response) => {
    if (url.startsWith("/token?")) return response.end('{"access_token": "for-pulling"}');
    if (headers.authorization !== "Bearer for-pulling") {
      const demand = `Bearer realm="http://${realmOf(registry, storage)}/token",service="x"`;
      return response.writeHead(401, { "www-authenticate": demand }).end();
    }
    if (url.includes("/manifests/")) return response.end(JSON.stringify({ layers: [LAYER] }));
    return response.writeHead(307, { location: `http://${storage.host}/blob` }).end();
  });
  const cwd = mkdtempSync(join(tmpdir(), "armplan-tokens-"));
  context.after(() => rmSync(cwd, { recursive: true }));
  writeFileSync(join(cwd, "main.bicep"), `module one 'br:${registry.host}/one:1' = {}\n`);
  const logins = `${registry.host}=its-token`;
  const env = { HOME: cwd, ARMPLAN_TOKEN: "arms-token", ARMPLAN_REGISTRY_LOGINS: logins };
  const ran = await promisify(execFile)(ARMPLAN, ["plan", "main.bicep", "--fetch"], { cwd, env });
  return { registry, storage, text: ran.stdout + ran.stderr };
}

test("the login goes to the registry's own token service, and no further", async (context) => {
  const { registry, storage, text } = await plan(context, (own) => own.host);
  assert.doesNotMatch(text, /INCOMPLETE/);
  const login = `Basic ${btoa("00000000-0000-0000-0000-000000000000:its-token")}`;
  assert.deepEqual(registry.seen, [undefined, login, "Bearer for-pulling", "Bearer for-pulling"]);
  assert.deepEqual(storage.seen, [undefined]);
});

test("a token service elsewhere and without TLS is not asked", async (context) => {
  const { registry, storage, text } = await plan(context, (_, other) => other.host);
  assert.match(text, /without TLS/);
  assert.deepEqual([registry.seen, storage.seen], [[undefined], []]);
});

test("an extension's types are restored as a module is", async (context) => {
  const types = readFileSync("tests/fixtures/extension/types.tgz");
  const layer = {
    mediaType: "application/vnd.ms.bicep.provider.layer.v1.tar+gzip",
    digest: `sha256:${createHash("sha256").update(types).digest("hex")}`,
  };
  const { host } = await serve(context, ({ url }, response) =>
    response.end(url.includes("/manifests/") ? JSON.stringify({ layers: [layer] }) : types),
  );
  const cwd = mkdtempSync(join(tmpdir(), "armplan-tokens-"));
  context.after(() => rmSync(cwd, { recursive: true }));
  const bed = "resource bed 'Garden.Beds/beds@2024-01-01' = { name: 'roses' }";
  writeFileSync(join(cwd, "main.bicep"), `extension 'br:${host}/garden:1'\n${bed}\n`);
  const words = ["plan", "main.bicep", "--fetch", "--output", "json"];
  const ran = await promisify(execFile)(ARMPLAN, words, { cwd, env: { HOME: cwd } });
  assert.equal(JSON.parse(ran.stdout).changes[0].reasonCode, "unmanaged");
  const cached = join(cwd, ".bicep/br", host.replace(":", "$"), "garden/1$/types.tgz");
  assert.deepEqual(readFileSync(cached), types);
});
