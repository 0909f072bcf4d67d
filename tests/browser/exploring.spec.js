// What is in Azure already: browsing it, cleaning it up, its drift, and taking it over.

import { expect, test } from "./support/fixtures.js";
import { GROUP } from "./support/sim.js";
import { identity, shop, template } from "./support/templates.js";

const id = (path) => `${GROUP}/providers/Microsoft.${path}`;
const IDLE = id("Network/publicIPAddresses/ip-idle");
const names = (app) => app.main.getByRole("rowheader").getByRole("link");
const open = (app, name) => names(app).getByText(name, { exact: true }).click();

async function writes(sim) {
  const isRead = ({ method, path }) => method === "GET" || path.includes("Microsoft.ResourceGraph");
  return (await sim.log()).filter((call) => !isRead(call));
}

/** Someone makes these, and Resource Graph catches up. */
async function make(sim, ...ids) {
  for (const one of ids) await sim.control("put", { id: one, body: {} });
  await sim.control("settle");
}

async function explore(app, sim, screen, token) {
  await app.visit();
  await app.pasteToken(sim, token);
  await app.page.getByRole("link", { name: "Explore what is there" }).click();
  await app.go(screen);
}

test("from connecting to a finished clean-up, with no write before the confirmation", async ({
  app,
  sim,
}) => {
  await make(sim, IDLE, id("Compute/disks/disk-old"), id("Storage/storageAccounts/stkept"));
  await explore(app, sim, "Left behind");
  await expect(names(app)).toHaveText(["disk-old", "ip-idle", "rg-demo"]);
  await app.field("Select ip-idle").check();
  await app.field("Select disk-old").check();
  await app.click("Plan to delete 2 resources");
  await app.expectCounts({ Delete: 1, "Held or blocked": 1 });
  await app.row("disk-old").click();
  await app.click("Delete it");
  await app.expectCounts({ Delete: 2 });
  await app.click("Destroy");
  await expect(app.dialog).toContainText("This holds data, which will be lost.");
  expect(await writes(sim)).toEqual([]);

  await app.confirm("clean-up");
  await app.expectEnd();
  expect(await sim.names()).toEqual(["stkept"]);
  // Resource Graph still has both.
  await app.page.getByRole("link", { name: "See what is still left behind" }).click();
  await expect(names(app)).toHaveText(["rg-demo"]);
});

test("what Resource Graph calls unused, and has since been attached, is blocked", async ({
  app,
  sim,
}) => {
  await make(sim, IDLE);
  await sim.control("options", { graphLagMs: 600_000 });
  const ipConfigurations = [{ name: "own", properties: { publicIPAddress: { id: IDLE } } }];
  const card = id("Network/networkInterfaces/nic-new");
  await sim.control("put", { id: card, body: { properties: { ipConfigurations } } });
  await explore(app, sim, "Left behind");
  await app.field("Select ip-idle").check();
  await app.click("Plan to delete 1 resource");
  await app.expectCounts({ "Held or blocked": 1 });
  await app.row("ip-idle").click();
  await expect(app.details).toContainText(/nic-new still uses it/);
  await expect(app.button("Destroy")).toBeDisabled();
  await app.click("Keep everything");
  await expect(app.field("Select ip-idle")).toBeChecked();
});

test("a reader goes from a drifted workload to its difference", async ({
  app,
  sim,
  freshProfile,
}) => {
  await app.planFiles({ "shop.json": shop() }, sim);
  await app.apply();
  const plan = id("Web/serverfarms/plan-shop");
  const body = (await sim.state()).resources[plan];
  await sim.control("put", { id: plan, body: { ...body, sku: { ...body.sku, name: "P2v3" } } });
  await sim.call("DELETE", "/_sim/log");

  const colleague = await freshProfile();
  await explore(colleague, sim, "Workloads", "reader");
  await expect(colleague.main.getByRole("row", { name: /^shop/ })).toContainText(
    /Finished.*1 resource drifted/,
  );
  await open(colleague, "shop");
  const difference = colleague.details.locator(".diff");
  await expect(difference).toHaveText(/sku\.name.*applied "B1".*now "P2v3"/);
  await colleague.details.getByRole("link", { name: "plan-shop" }).click();
  await expect(colleague.details).toContainText(/Workload shop.*Used by.*app-shop.*Written by/);
  expect(await writes(sim)).toEqual([]);
});

test("the sample estate is browsed, and the address brings the same rows back", async ({
  app,
  page,
}) => {
  await app.visit();
  await app.click("Explore a sample estate");
  const scope = page.getByRole("navigation", { name: "Scope" });
  for (const label of ["Contoso (management group)", "Online (management group)"]) {
    await app.field("Go into").selectOption({ label });
    await expect(scope.getByRole("link").last()).toHaveText(label.split(" ")[0]);
  }
  await app.field("Go into").selectOption({ index: 1 });
  await app.field("Go into").selectOption({ label: "rg-shop" });
  await app.field("Owner").selectOption("workload");
  await app.field("Search").pressSequentially("web shop");
  await app.click("Name");
  await expect(names(app)).toHaveText(["plan-shop", "app-shop"]);
  await open(app, "app-shop");

  await page.reload();
  await expect(names(app)).toHaveText(["plan-shop", "app-shop"]);
  await expect(app.details).toContainText(/Uses.*plan-shop.*Locks.*httpsOnly/);
  await page.goBack();
  await expect(app.details).toBeHidden();
  const lines = (await app.download("Export to CSV")).trim().split("\r\n");
  expect(lines.map((line) => line.split(",")[0])).toEqual(["name", "plan-shop", "app-shop"]);
});

test("a failed deployment shows its cause, and is taken over", async ({ app, sim }) => {
  const error = { status: 409, code: "NoRoom", message: "<b>Full</b>." };
  const fault = { method: "PUT", pathContains: "/id-b$", times: 1, effect: { error } };
  await sim.control("fault", fault);
  const second = identity("id-b", { dependsOn: ["id-a"] });
  await sim.deploy("trial", template([identity("id-a"), second]));
  await explore(app, sim, "History");
  await open(app, "trial");
  await expect(app.details).toContainText(/NoRoom <b>Full<\/b>.*It wrote before it failed.*id-a/);
  await app.click("Open as a project");
  await expect(app.main).toContainText("live, read from");
  await app.expectCounts({ Create: 1, Unchanged: 1 });
  await app.apply();
  expect(await sim.names()).toEqual(["id-a", "id-b"]);
});

test("rows show while owners are read, a reading is cancelled, and gaps are named", async ({
  app,
  sim,
}) => {
  await make(sim, IDLE);
  await sim.stall("GET", "/rg-test/providers/Microsoft.Resources/deployments");
  await explore(app, sim, "Resources");
  const row = app.main.getByRole("row", { name: /^ip-idle/ });
  await expect(row).toContainText("Not read");
  await app.click("Cancel");
  await expect(app.main).toContainText("You cancelled the reading");
  await expect(app.button("Export to CSV")).toBeDisabled();

  const error = { status: 403, code: "AuthorizationFailed", message: "Not for you." };
  await sim.control("fault", { pathContains: "Microsoft.ResourceGraph", effect: { error } });
  await app.click("Refresh");
  await expect(row).toContainText("Nobody known");
  await expect(app.main).toContainText(/Resource Graph has refused.*Not for you/);
});
