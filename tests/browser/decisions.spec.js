// What the user decides about single resources, and how long that lasts.

import { expect, test } from "./support/fixtures.js";
import { GROUP } from "./support/sim.js";
import { planDeletes } from "./support/stories.js";
import { asFiles, identity, shop, storage, template } from "./support/templates.js";

const SITE = `${GROUP}/providers/Microsoft.Web/sites/app-shop`;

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

test("an unrelated file of the same name inherits no deletes", async ({
  app,
  sim,
  freshProfile,
}) => {
  await app.planFiles({ "main.json": template([storage("stteama")]) }, sim);
  await app.apply();

  const other = await freshProfile();
  await other.planFiles({ "main.json": template([identity("id-teamb")]) }, sim);
  await expect(other.main).toContainText("Deletes are held.");
  await other.click("Apply");
  await expect(other.dialog).toContainText("This run deletes nothing.");
  await expect(other.dialog.getByRole("textbox")).toHaveCount(0);
  await other.picture("confirm-without-deletes");
  await other.confirm();
  await other.expectEnd("The run ");
  expect(await sim.names()).toEqual(["id-teamb", "stteama"]);
});

test("a destroy whose deletes are all held cannot be started", async ({ app, sim }) => {
  await app.planFiles({ "main.json": template([identity("id-app")]) }, sim);
  await app.apply();
  await app.go("Decisions");
  await app.field("Skip all deletes").check();
  await app.go("Plan");
  await app.click("Destroy");
  await expect(app.main).toContainText("Nothing can be deleted yet.");
  await expect(app.button("Destroy")).toBeDisabled();
  await app.picture("all-held");
});

test("a loaded file adds to the decisions that were made", async ({ app }) => {
  await app.open({ "shop.json": shop() });
  await app.go("Decisions");
  await app.field("Resource id").fill(SITE);
  await app.click("Add");
  const file = { version: 1, protect: [GROUP] };
  await app.page.getByLabel("Load a file").setInputFiles(asFiles({ "team.json": file }));
  await expect(app.button("Withdraw rg-test")).toBeVisible();
  await expect(app.button("Withdraw app-shop")).toBeVisible();
});

test("what is wrong with an id is said once", async ({ app }) => {
  await app.visit("#/decisions");
  await app.field("Resource id").fill("app-shop");
  await app.click("Add");
  await expect(app.main.getByRole("alert")).toHaveText(
    "That is not a resource id: it must start with /.",
  );
});

test("a difference that the decisions ignore is folded, with its reason", async ({ app, sim }) => {
  const tagged = (costCentre) => template([identity("id-shared", { tags: { costCentre } })]);
  const ignore = [{ resource: "id-shared", path: "tags.costCentre", reason: "Finance sets it" }];
  await sim.deploy("finance", tagged("theirs"));
  const resources = [...tagged("ours").resources, identity("id-new")];
  await app.planFiles(
    { "main.json": template(resources), "armplan.decisions.json": { version: 1, ignore } },
    sim,
  );
  await app.expectCounts({ Create: 1, Unchanged: 1 });
  await app.click("1 Unchanged");
  await app.row("id-shared").click();
  const folded = app.details.locator("details", { hasText: "1 difference ignored by decision" });
  await expect(folded.locator("del")).toBeHidden();
  await folded.locator("summary").click();
  await expect(folded.locator("del")).toBeVisible();
  await expect(folded.locator("del")).toContainText("theirs");
  await expect(folded.locator("ins")).toContainText("ours");
  await expect(folded).toContainText("Finance sets it");
});
