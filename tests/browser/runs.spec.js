// A run under way: pausing it, cancelling it, and what it refuses.

import { expect, test } from "./support/fixtures.js";
import { GROUP } from "./support/sim.js";
import { cancelDeletes, planDeletes } from "./support/stories.js";

test("a run pauses for a new token, whatever Escape does, and goes on", async ({
  app,
  sim,
  page,
  context,
}) => {
  await planDeletes(app, sim);
  await context.route(`${sim.url}/**/sites/app-shop?*`, async (route) => {
    if (route.request().method() === "DELETE") await sim.control("expire", { token: "a-token" });
    await route.continue();
  });
  await app.start("shop");
  await expect(app.dialog).toContainText("The run is paused");
  await expect(app.field("New access token")).toBeFocused();
  await app.picture("new-token");
  await page.keyboard.press("Escape");
  await page.keyboard.press("Escape");
  await app.field("New access token").fill("another-token");
  await app.click("Continue");
  await app.expectEnd();
  expect(await sim.names()).toEqual(["stshop"]);
});

test("a cancelled run sends no further delete", async ({ app, sim }) => {
  await cancelDeletes(app, sim);
  expect(await sim.names()).toContain("plan-shop");
  await expect(app.button("Resume")).toBeVisible();
});

test("a run that is cancelled while it reads writes nothing", async ({ app, sim }) => {
  await planDeletes(app, sim);
  const writes = async () => (await sim.log()).filter(({ method }) => method !== "GET");
  const before = await writes();
  await sim.stall("GET", "stshop");
  await app.start("shop");
  await app.click("Cancel the run");
  await app.expectEnd("The run did not go ahead.");
  expect(await writes()).toEqual(before);
  await expect(app.button("Resume")).toBeHidden();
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

test("a failure names the modules that it lies in", async ({ app, sim }) => {
  const files = {
    "main.bicep": "module platform 'platform.bicep' = { name: 'platform' }\n",
    "platform.bicep": "module workers 'workers.bicep' = { name: 'workers' }\n",
    "workers.bicep":
      "resource deep 'Microsoft.ManagedIdentity/userAssignedIdentities@2023-01-31' = {\n" +
      "  name: 'id-deep'\n  location: 'westeurope'\n}\n",
  };
  await app.planFiles(files, sim);
  const error = { status: 400, code: "NoRoom", message: "There is no room for it." };
  await sim.control("fault", { method: "PUT", pathContains: "/id-deep$", effect: { error } });
  await app.apply(undefined, "The run left something undone.");
  const failure = app.main.getByRole("alert").filter({ hasText: "In module" });
  await expect(failure).toContainText(error.message);
  await expect(failure).toContainText("In module platform › workers");
  await expect(failure).toContainText("workers.bicep:1");
});
