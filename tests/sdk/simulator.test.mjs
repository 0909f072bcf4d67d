// A client that we did not write, against the simulator: Microsoft's SDK deploys, lists operations,
// reads and deletes.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { after, before, test } from "node:test";
import { ResourceManagementClient } from "@azure/arm-resources";
import { DeploymentsClient } from "@azure/arm-resourcesdeployments";

const SUBSCRIPTION = "22222222-2222-2222-2222-222222222222";
const POLLING = { updateIntervalInMs: 50 };
let server, endpoint, resources, deployments;

// The SDK sends its own token over HTTPS only, so a policy of ours adds one, and keeps every
// request on loopback.
function connect(Client) {
  const credential = { getToken: () => assert.fail("the SDK's own sign-in is not used") };
  const client = new Client(credential, SUBSCRIPTION, { endpoint, allowInsecureConnection: true });
  for (const name of ["bearerTokenAuthenticationPolicy", "proxyPolicy"])
    client.pipeline.removePolicy({ name });
  client.pipeline.addPolicy({
    name: "simulator",
    sendRequest(request, next) {
      assert.equal(new URL(request.url).origin, endpoint);
      request.headers.set("authorization", "Bearer test");
      return next(request);
    },
  });
  return client;
}

const control = (name, body) =>
  fetch(`${endpoint}/_sim/${name}`, { method: "POST", body: JSON.stringify(body) });

async function collect(pages) {
  const items = [];
  for await (const item of pages) items.push(item);
  return items;
}

function deploy(group, name, declared, outputs = {}) {
  const template = {
    $schema: "https://schema.management.azure.com/schemas/2019-04-01/deploymentTemplate.json#",
    contentVersion: "1.0.0.0",
    resources: declared.map((resource) => ({
      apiVersion: "2023-05-01",
      location: "westeurope",
      ...resource,
    })),
    outputs,
  };
  const body = { properties: { mode: "Incremental", template } };
  return deployments.deployments.createOrUpdate(group, name, body, POLLING).pollUntilDone();
}

before(async () => {
  server = spawn(process.env.ARMPLAN, ["sim", "--port", "0"], {
    stdio: ["ignore", "pipe", "inherit"],
  });
  [endpoint] = await once(createInterface({ input: server.stdout }), "line");
  assert.match(endpoint, /^http:\/\/127\.0\.0\.1:\d+$/);
  await control("options", { pageSize: 1, retryAfter: 0 });
  [resources, deployments] = [ResourceManagementClient, DeploymentsClient].map(connect);
});

after(() => server.kill());

test("the SDK deploys, lists operations, reads and deletes", async () => {
  await resources.resourceGroups.createOrUpdate("rg-sdk", { location: "westeurope" });
  const declared = [
    { type: "Microsoft.Storage/storageAccounts", name: "sdkstore" },
    {
      type: "Microsoft.Network/virtualNetworks",
      name: "net",
      properties: { subnets: [{ name: "apps" }] },
    },
  ];
  const blob = { type: "string", value: "[reference('sdkstore').primaryEndpoints.blob]" };
  const { properties } = await deploy("rg-sdk", "first", declared, { blob });
  assert.equal(properties.provisioningState, "Succeeded");
  assert.equal(properties.outputs.blob.value, "https://sdkstore.blob.core.windows.net/");

  const operations = await collect(deployments.deploymentOperations.list("rg-sdk", "first"));
  const creates = operations.filter(
    (operation) => operation.properties.provisioningOperation === "Create",
  );
  assert.deepEqual(creates.map((it) => it.properties.targetResource.resourceName).toSorted(), [
    "net",
    "sdkstore",
  ]);

  const network = properties.outputResources.find(({ id }) => id.endsWith("/net")).id;
  assert.equal(
    (await resources.resources.getById(network, "2023-05-01")).properties.subnets[0].name,
    "apps",
  );
  await resources.resources.beginDeleteByIdAndWait(network, "2023-05-01", POLLING);
  await assert.rejects(resources.resources.getById(network, "2023-05-01"), {
    code: "ResourceNotFound",
  });
  assert.deepEqual(
    (await collect(resources.resources.listByResourceGroup("rg-sdk"))).map((it) => it.name),
    ["sdkstore"],
  );

  await deployments.deployments.delete("rg-sdk", "first", POLLING).pollUntilDone();
  await resources.resourceGroups.beginDeleteAndWait("rg-sdk", POLLING);
  assert.equal((await resources.resourceGroups.checkExistence("rg-sdk")).body, false);
});

test("the SDK sees a failed deployment's cause", async () => {
  const effect = { error: { status: 409, code: "QuotaExceeded", message: "No room." } };
  await control("fault", { method: "PUT", pathContains: "/disks/big", effect });
  await assert.rejects(
    deploy("rg-test", "second", [{ type: "Microsoft.Compute/disks", name: "big" }]),
    /DeploymentFailed/,
  );
  const [operation] = await collect(deployments.deploymentOperations.list("rg-test", "second"));
  assert.equal(operation.properties.statusMessage.error.code, "QuotaExceeded");
});
