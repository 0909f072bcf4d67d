// Runs that stopped, and what a resume may and may not do.

import { expect, test } from "./support/fixtures.js";
import { cancelDeletes, closeWhileDeploying, planDeletes } from "./support/stories.js";
import { identity, shop, sqlServer, template } from "./support/templates.js";

/** How often a deployment of this name has been sent. */
async function submissions(sim, name) {
  const isOne = ({ method, path }) => method === "PUT" && path.endsWith(`/deployments/${name}`);
  return (await sim.log()).filter(isOne).length;
}

test("a run resumes from its journal after the tab is closed", async ({ app, sim }) => {
  await planDeletes(app, sim);
  await sim.stall("DELETE", "app-shop");
  await app.start("shop");
  await expect(app.row("app-shop")).toContainText("Running");
  await app.stored(/"receipt"/, "journal/");
  await app.page.close();
  expect(await sim.names()).toContain("plan-shop");

  const reopened = await app.newTab();
  await expect(reopened.main).toContainText("A run of shop in rg-test did not finish.");
  await expect(reopened.main).toContainText(/Resuming deletes at once: .*plan-shop/);
  expect(await reopened.storage()).not.toContain("a-token");
  await reopened.connect(sim);
  await reopened.click("Resume");
  await reopened.expectEnd();
  expect(await sim.names()).toEqual(["stshop"]);
  await expect(reopened.button("Resume")).toBeHidden();
});

test("other tabs offer to resume a run only once its own tab is gone", async ({ app, sim }) => {
  await planDeletes(app, sim);
  const earlier = await app.newTab();
  await sim.stall("DELETE", "app-shop");
  await app.start("shop");
  await expect(app.row("app-shop")).toContainText("Running");
  const later = await app.newTab();
  for (const other of [earlier, later]) {
    await expect(other.main).toContainText("A run is under way in another tab.");
    await expect(other.button(/^(Resume|Discard)$/)).toHaveCount(0);
  }

  await app.page.close();
  for (const other of [earlier, later]) await expect(other.button("Resume")).toBeVisible();
});

test("a resume does not delete what has been protected since", async ({ app, sim }) => {
  await cancelDeletes(app, sim);
  await app.planLive();
  await app.row("plan-shop").click();
  await app.details.getByRole("switch", { name: "Protect" }).check();
  await expect(app.row("plan-shop")).toContainText("protected");
  await app.click("Resume");
  await expect(app.page).toHaveURL(/\/run$/);
  await app.expectEnd("The run did not go ahead.");
  await expect(app.main.getByRole("alert")).toContainText("plan-shop");
  expect(await sim.names()).toContain("plan-shop");
});

test("a resume skips all deletes once that is switched on", async ({ app, sim }) => {
  await cancelDeletes(app, sim);
  await app.go("Decisions");
  await app.field("Skip all deletes").check();
  await app.click("Resume");
  await expect(app.page).toHaveURL(/\/run$/);
  await app.expectEnd("The run ");
  await expect(app.row("plan-shop")).toContainText("Held");
  expect(await sim.names()).toContain("plan-shop");
});

test("a resume is refused once a colleague has run", async ({ app, sim, freshProfile }) => {
  await cancelDeletes(app, sim, "plan-shop");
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

test("a resume repeats no finished update, and so needs no secret", async ({ app, sim }) => {
  const server = sqlServer("sql-qa", {
    tags: { tier: "[parameters('tier')]" },
    properties: { administratorLogin: "ada", administratorLoginPassword: "[parameters('pin')]" },
  });
  const parameters = {
    tier: { type: "string", defaultValue: "bronze" },
    pin: { type: "secureString" },
  };
  await app.open({ "update.json": template([server], parameters) });
  await app.connect(sim);
  await app.go("Parameters");
  await app.field("pin").fill("correct-horse-9");
  await app.planLive();
  await app.apply();
  await app.go("Parameters");
  await app.field("tier").fill("gold");
  await app.planLive();

  const tab = await closeWhileDeploying(app, sim, "sql-qa");
  await tab.click("Resume");
  await tab.expectEnd();
  expect(await submissions(sim, "update")).toBe(2);
});

test("a resumed create reports what its deployment made", async ({ app, sim }) => {
  const value = "[reference('id-tags').principalId]";
  const outputs = { principal: { type: "string", value } };
  await app.planFiles({ "tags.json": template([identity("id-tags")], {}, { outputs }) }, sim);

  const tab = await closeWhileDeploying(app, sim, "id-tags");
  await tab.click("Resume");
  await tab.expectEnd("The run succeeded. 1 succeeded");
  const receipt = JSON.parse(await tab.download("Download the receipt"));
  expect(receipt.deployments).toHaveLength(1);
  expect(receipt.outputs.principal).toMatch(/^[0-9a-f-]{36}$/);
  expect(await submissions(sim, "tags")).toBe(1);
});

test("an outcome that cannot be read is no failure, and is resumed", async ({ app, sim }) => {
  await app.planFiles({ "shop.json": shop() }, sim);
  await sim.stall("PUT", "stshop");
  await app.start();
  await expect(app.row("stshop")).toContainText("Running");
  const effect = { markup: { status: 502 } };
  await sim.control("fault", { method: "GET", pathContains: "deployments/shop$", effect });
  await app.expectEnd("could not be read, and it may still finish");
  await expect(app.main).not.toContainText(/did not succeed|<html/i);
  await app.picture("unknown-outcome");

  await sim.call("DELETE", "/_sim/fault");
  await sim.control("settle");
  await app.click("Resume");
  await expect(app.main).toContainText("The run succeeded.");
  expect(await submissions(sim, "shop")).toBe(1);
});

test("from another project, a stopped run leads to its own", async ({ app, sim, page }) => {
  await cancelDeletes(app, sim);
  await app.openExample("A web app");
  await expect(app.row("plan-shop")).toBeVisible();
  await expect(app.button("Resume")).toBeHidden();
  await page.getByRole("link", { name: "Open shop.json" }).click();
  await expect(app.button("Resume")).toBeVisible();
  await expect(page.getByRole("list", { name: "Runs" })).toContainText("Succeeded");
  await app.picture("past-runs");
});

test("a run that was refused leaves nothing to resume", async ({ app, sim }) => {
  await app.open({ "shop.json": shop() });
  await app.connect(sim, "reader");
  await app.planLive();
  await app.apply(undefined, "The run did not go ahead.");
  expect(await app.storage()).not.toContain("journal/");
  await expect(app.button("Resume")).toBeHidden();
});
