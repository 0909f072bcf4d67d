// Projects, their environments and versions, and their folders: what needs a real browser of it.

import { strFromU8, unzipSync } from "fflate";
import { expect, test } from "./support/fixtures.js";
import { asText, identity, shop, staged, template } from "./support/templates.js";

test("projects are listed, and can be renamed, copied, exported and deleted", async ({
  app,
  page,
}) => {
  const utf16 = Buffer.from(`\ufeff${asText(shop())}`, "utf16le");
  await app.open({ "shop.json": utf16, "notes.txt": "é\r\n" });
  await app.go("Home");
  await app.click("Paste a template");
  await app.field("ARM JSON or Bicep").fill(asText(template([identity("id-pasted")])));
  await app.click("Open");
  await expect(app.row("id-pasted")).toBeVisible();
  await app.go("Home");

  await app.click("Rename shop.json");
  await app.dialog.getByLabel("Name").fill("Shop");
  await app.click("Rename", app.dialog);
  await app.click("Duplicate Shop");
  await app.click("Delete Shop");
  await app.click("Delete the project");
  await app.stored(/^(?!.*"name":"Shop").*Shop \(copy\)/s);
  await page.reload();
  const zip = unzipSync(await app.downloadBytes("Export Shop (copy)"));
  expect([Buffer.from(zip["shop.json"]), strFromU8(zip["notes.txt"])]).toEqual([utf16, "é\r\n"]);
  await expect(page.locator(".projects a")).toHaveText(["Shop (copy)", "main.json"]);

  await page.getByRole("link", { name: "Shop (copy)" }).click();
  await expect(app.row("stshop")).toBeVisible();
  await page.goBack();
  await page.getByRole("link", { name: "main.json" }).click();
  await expect(app.row("id-pasted")).toBeVisible();
  await page.goto(`${app.url}#/graph`);
  await expect(page).toHaveURL(/#\/p\/\w+\/graph$/);
  await expect(app.main).toContainText("id-pasted");
});

test("two tabs follow each other, and neither overwrites the other", async ({ app, page }) => {
  await app.open({ "shop.json": shop() });
  await app.go("Parameters");
  await app.saved();
  const other = await app.newTab();
  await other.go("Parameters");
  await other.field("name").fill("theirs");
  await expect(app.field("name")).toHaveValue("theirs");

  // The other tab's next save comes while this one has not heard of it.
  await other.page.evaluate(() => (BroadcastChannel.prototype.postMessage = () => {}));
  await other.field("name").fill("later");
  await app.stored(/"later"/);
  await app.field("name").fill("mine");
  await expect(app.main).toContainText("shop.json is not saved.");
  await app.picture("conflict");
  await app.click("Keep mine as a copy");
  await app.saved();
  await Promise.all([page.reload(), other.page.reload()]);
  await expect(app.field("name")).toHaveValue("mine");
  await expect(other.field("name")).toHaveValue("later");
});

test("one control switches both versions, and Files shows their difference", async ({ app }) => {
  await app.open(staged("", ["app"]));
  await app.compareWith(staged("", ["app", "jobs"]));
  await expect(app.row("id-jobs-dev")).toContainText("Delete");
  await app.field("Environment").selectOption("prod");
  await expect(app.row("id-jobs-prod")).toContainText("Delete");
  await expect(app.main).toContainText("the older main.bicep (with prod.parameters.json)");
  await app.go("Files");
  await expect(app.editor.locator(".cm-deletedChunk")).toContainText("resource jobs");
  await app.click("Hide the changes");
  await expect(app.editor).not.toContainText("resource jobs");
});

test("an environment is offered the workload that Azure has of its files", async ({ app }) => {
  await app.open(staged(""));
  await app.click("Name it main-dev");
  await app.applyToDemo();
  await app.open(staged(""));
  await expect(app.main).toContainText("deployed here as the workload main-dev");
  await app.field("Environment").selectOption("prod");
  await expect(app.button("Name it main-prod")).toBeVisible();
  await app.go("Home");
  await app.page.getByRole("link", { name: "main.bicep", exact: true }).click();
  await app.go("Run");
  await expect(app.page.getByRole("list", { name: "Runs" })).toContainText("Apply main-dev");
});

test("the confirmation names the environment", async ({ app }) => {
  await app.open(staged(""));
  await app.field("Environment").selectOption("prod");
  await app.click("Apply");
  await app.click(/^The demo subscription/);
  await expect(app.dialog.locator(".facts")).toContainText(/Environment\s*prod/);
  await app.picture("confirm-environment");
});

test("a project stays tied to its folder, to reload and to save back", async ({ app, page }) => {
  const files = staged("infra");
  await app.openFolder(files);
  await app.go("Files");
  await app.typeAtTop("// Ours\n");
  await app.saved();
  await page.reload();
  await app.writeToDisk({ "infra/dev.parameters.json": files["infra/prod.parameters.json"] });
  await app.click("Reload from the folder");
  await expect(app.preview).toContainText("id-app-prod");
  await app.click("Save to the folder");
  await expect(page.getByText("Saved to the folder: infra/main.bicep.")).toBeVisible();
  expect(await app.readFromDisk("infra/main.bicep")).toBe(`// Ours\n${files["infra/main.bicep"]}`);
});

test("a file is found by search, and keeps its undo history meanwhile", async ({ app, page }) => {
  await app.open(staged(""));
  await app.go("Files");
  await app.typeAtTop("// Oops");
  await app.field("Find a file").fill("prod");
  await expect(page.locator(".file-list button")).toHaveText(["prod.parameters.json"]);
  await app.click("prod.parameters.json");
  await expect(app.editor).toContainText('"prod"');
  await app.field("Find a file").clear();
  await app.click("main.bicep");
  await expect(app.editor).toContainText("// Oops");
  await expect(async () => {
    await app.editor.press("Control+z");
    expect(await app.editor.textContent()).toMatch(/^param stage/);
  }).toPass();
  await expect(app.preview).toContainText("id-app-dev");
});
