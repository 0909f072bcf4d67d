import { App } from "./support/app.js";
import { expect, test } from "./support/fixtures.js";
import { GROUP } from "./support/sim.js";
import { asFiles, identity, shop, storage, template } from "./support/templates.js";

const SITE = `${GROUP}/providers/Microsoft.Web/sites/app-shop`;

/** Applies the shop, and leaves on show the plan that deletes its site and plan. */
async function planDeletes(app, sim) {
  await app.open({ "shop.json": shop() });
  await app.connect(sim);
  await app.planLive();
  await app.apply();
  await app.go("Parameters");
  await app.field("web").uncheck();
  await app.planLive();
}

const slowSiteDelete = (sim, ms) =>
  sim.control("fault", {
    method: "DELETE",
    pathContains: "app-shop$",
    times: 1,
    effect: { delay: { ms } },
  });

test("a run pauses for a new token and goes on", async ({ app, sim }) => {
  await planDeletes(app, sim);
  await slowSiteDelete(sim, 2000);
  await app.start("shop");
  await expect(app.row("app-shop")).toContainText("Running");
  await sim.control("expire", { token: "a-token" });
  await expect(app.dialog).toContainText("The run is paused");
  await app.field("New access token").fill("another-token");
  await app.click("Continue");
  await app.expectEnd();
  expect(await sim.names()).toEqual(["stshop"]);
});

test("a run resumes from its journal after the tab is closed", async ({
  app,
  sim,
  context,
  site,
}) => {
  await planDeletes(app, sim);
  await slowSiteDelete(sim, 3000);
  await app.start("shop");
  await expect(app.row("app-shop")).toContainText("Running");
  await app.page.close();
  expect(await sim.names()).toContain("plan-shop");

  const reopened = new App(await context.newPage(), site.url);
  await reopened.visit();
  await expect(reopened.main).toContainText("A run of shop in rg-test did not finish.");
  expect(await reopened.storage()).not.toContain("a-token");
  await reopened.connect(sim);
  await reopened.click("Resume");
  await reopened.expectEnd();
  expect(await sim.names()).toEqual(["stshop"]);
  await expect(reopened.button("Resume")).toBeHidden();
});

test("other tabs offer to resume a run only once its own tab is gone", async ({
  app,
  sim,
  context,
  site,
}) => {
  await planDeletes(app, sim);
  const earlier = new App(await context.newPage(), site.url);
  await earlier.visit();
  await slowSiteDelete(sim, 600_000);
  await app.start("shop");
  await expect(app.row("app-shop")).toContainText("Running");
  const later = new App(await context.newPage(), site.url);
  await later.visit();
  for (const other of [earlier, later]) {
    await expect(other.main).toContainText("A run is under way in another tab.");
    await expect(other.button(/^(Resume|Discard)$/)).toHaveCount(0);
  }

  await app.page.close();
  for (const other of [earlier, later]) await expect(other.button("Resume")).toBeVisible();
});

test("a cancelled run sends no further delete", async ({ app, sim }) => {
  await cancelDeletes(app, sim);
  expect(await sim.names()).toContain("plan-shop");
  await expect(app.button("Resume")).toBeVisible();
});

/** Leaves a stopped run that has not yet sent the delete of the site's plan. */
async function cancelDeletes(app, sim) {
  await planDeletes(app, sim);
  await slowSiteDelete(sim, 3000);
  await app.start("shop");
  await expect(app.row("app-shop")).toContainText("Running");
  await app.click("Cancel the run");
  await app.expectEnd("The run stopped.");
}

test("a resume does not delete what has been protected since", async ({ app, sim }) => {
  await cancelDeletes(app, sim);
  await app.planLive();
  await app.row("plan-shop").click();
  await app.details.getByRole("switch", { name: "Protect" }).check();
  await expect(app.row("plan-shop")).toContainText("protected");
  await app.click("Resume");
  await expect(app.page).toHaveURL(/#\/run$/);
  await app.expectEnd("The run did not go ahead.");
  await expect(app.main.getByRole("alert")).toContainText("plan-shop");
  expect(await sim.names()).toContain("plan-shop");
});

test("a resume skips all deletes once that is switched on", async ({ app, sim }) => {
  await cancelDeletes(app, sim);
  await app.go("Decisions");
  await app.field("Skip all deletes").check();
  await app.click("Resume");
  await expect(app.page).toHaveURL(/#\/run$/);
  await app.expectEnd("The run ");
  await expect(app.row("plan-shop")).toContainText("Held");
  expect(await sim.names()).toContain("plan-shop");
});

test("a run that is cancelled while it reads writes nothing", async ({ app, sim }) => {
  await planDeletes(app, sim);
  const writes = async () => (await sim.log()).filter(({ method }) => method !== "GET");
  const before = await writes();
  const effect = { delay: { ms: 600_000 } };
  await sim.control("fault", { method: "GET", pathContains: "stshop$", times: 1, effect });
  await app.start("shop");
  await app.click("Cancel the run");
  await app.expectEnd("The run did not go ahead.");
  expect(await writes()).toEqual(before);
  await expect(app.button("Resume")).toBeHidden();
});

test("a resume is refused once a colleague has run", async ({ app, sim, freshProfile }) => {
  await cancelDeletes(app, sim);
  await sim.control("settle");
  const colleague = await freshProfile();
  await colleague.open({ "shop.json": shop() });
  await colleague.connect(sim);
  await colleague.planLive();
  await colleague.apply();

  await app.go("Plan");
  await app.click("Resume");
  await app.expectEnd("The run did not go ahead.");
  expect(await sim.names()).toEqual(["app-shop", "plan-shop", "stshop"]);
});

test("a stale plan is refused, with what changed", async ({ app, sim }) => {
  await planDeletes(app, sim);
  await sim.control("remove", {
    id: `${GROUP}/providers/Microsoft.Storage/storageAccounts/stshop`,
  });
  await app.apply("shop", "The run did not go ahead.");
  await expect(app.main.getByRole("alert")).toContainText("stshop");
  expect(await sim.names()).toContain("app-shop");
});

test("foreign contents block a delete until they are included", async ({ app, sim }) => {
  await planDeletes(app, sim);
  await sim.control("put", { id: `${SITE}/slots/staging`, body: { location: "westeurope" } });
  await app.planLive();
  await app.row("app-shop").click();
  await expect(app.details).toContainText("made by someone else");
  await app.click("Include in the delete");
  await app.expectCounts({ Delete: 2 });
  await app.click(/^Apply/, app.main);
  await expect(app.dialog.getByLabel("Included in the deletes")).toContainText("app-shop/staging");
  await app.confirm("shop");
  await app.expectEnd();
  expect(await sim.names()).toEqual(["stshop"]);

  await app.go("Decisions");
  await expect(app.main).toContainText("Nothing yet.");
});

test("decisions keep a resource, and travel as a file", async ({ app, sim, freshProfile }) => {
  await planDeletes(app, sim);
  await app.row("plan-shop").click();
  await app.details.getByRole("switch", { name: "Detach" }).check();
  await app.expectCounts({ Delete: 1, Detach: 1 });
  await app.apply("shop");
  expect(await sim.names()).toEqual(["plan-shop", "stshop"]);

  await app.go("Decisions");
  const file = await app.download("Download the file");
  expect(JSON.parse(file).detach).toEqual([
    `${GROUP}/providers/Microsoft.Web/serverfarms/plan-shop`,
  ]);
  const colleague = await freshProfile();
  await colleague.open({ "shop.json": shop(), "armplan.decisions.json": file });
  await colleague.go("Decisions");
  await expect(colleague.main).toContainText(/In force\s*armplan.decisions.json/);
});

test("a decisions file holds in a live plan, also after a reload", async ({ app, sim }) => {
  const protect = [
    `${GROUP}/providers/Microsoft.Web/serverfarms/plan-shop`,
    `${GROUP}/providers/Microsoft.KeyVault/vaults/kv-shop`,
  ];
  await planDeletes(app, sim);
  await app.open({ "shop.json": shop(), "armplan.decisions.json": { version: 1, protect } });
  await app.go("Parameters");
  await app.field("web").uncheck();
  await app.saved();
  await app.page.reload();
  await app.connect(sim);
  await app.planLive();
  await expect(app.row("plan-shop")).toContainText("protected");
  await app.apply("shop");
  expect(await sim.names()).toEqual(["plan-shop", "stshop"]);
});

test("a resource that must be absent is deleted, whoever made it", async ({ app, sim }) => {
  await sim.deploy("legacy", template([identity("id-legacy")]));
  await app.open({ "main.json": template([identity("id-new")]) });
  await app.connect(sim);
  await app.go("Decisions");
  await app
    .field("Resource id")
    .fill(`${GROUP}/providers/Microsoft.ManagedIdentity/userAssignedIdentities/id-legacy`);
  await app.click("Add");
  await app.planLive();
  await app.apply("main");
  expect(await sim.names()).toEqual(["id-new"]);
});

test("another tool's deployment is destroyed, its data only with consent by name", async ({
  app,
  sim,
}) => {
  await sim.deploy("pipeline-17", template([identity("id-app"), storage("stdata")]));
  await app.visit();
  await app.connect(sim);
  await app.go("Deployments");
  await app.click("Plan to destroy pipeline-17");
  await app.expectCounts({ Delete: 1, "Held or blocked": 1 });
  await app.row("stdata").click();
  await expect(app.details).toContainText("pipeline-17");
  await app.click("Delete it");
  await app.expectCounts({ Delete: 2 });
  await app.apply("pipeline-17");
  expect(await sim.names()).toEqual([]);
});

test("a series of deployments is evidence for a template", async ({ app, sim }) => {
  await sim.deploy("build-1", template([identity("id-kept"), identity("id-dropped")]));
  await sim.deploy("build-2", template([identity("id-kept")]));
  await app.open({ "main.json": template([identity("id-kept")]) });
  await app.connect(sim);
  await app.go("Deployments");
  await app.field("Series of deployments").fill("build-");
  await app.button("Use as evidence: build-").click();
  await app.planLive();
  await expect(app.row("id-dropped")).toContainText(/^Delete/);
});

test("a stack is picked and destroyed", async ({ app, sim }) => {
  const properties = {
    template: template([identity("id-stacked")]),
    actionOnUnmanage: { resources: "detach" },
    denySettings: { mode: "denyDelete" },
  };
  await sim.call(
    "PUT",
    `${GROUP}/providers/Microsoft.Resources/deploymentStacks/platform?api-version=2024-03-01`,
    { properties },
  );
  await sim.control("settle");
  await app.visit();
  await app.connect(sim);
  await app.go("Deployments");
  await app.click("Plan to destroy platform");
  await app.apply("platform");
  expect(await sim.names()).not.toContain("id-stacked");
});

test("a record is exported, and imported where it was lost", async ({ app, sim }) => {
  await planDeletes(app, sim);
  await app.go("Deployments");
  const record = await app.download("Export the record of shop");
  for (const id of (await sim.state()).deployments)
    await sim.call("DELETE", `${id}?api-version=2024-03-01`);
  await sim.control("settle");
  await app.click("Refresh");
  await expect(app.main).toContainText("armplan has applied nothing here yet.");

  await app.page
    .getByLabel("Import a record")
    .setInputFiles(asFiles({ "shop.record.json": record }));
  await expect(app.button("Export the record of shop")).toBeVisible();
  await app.planLive();
  await app.expectCounts({ Delete: 2 });
});
