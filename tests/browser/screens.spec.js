// Walks through every screen, on a desktop and on a phone, and has axe check each in both themes.
// With SCREENSHOTS set to a folder, it also leaves a picture of each there.

import axe from "axe-core";
import { expect, test } from "./support/fixtures.js";
import { asFiles, identity, parameterFile, staged, template } from "./support/templates.js";

function checker(page, width) {
  return async (name) => {
    await page.evaluate(axe.source);
    for (const colorScheme of ["dark", "light"]) {
      await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
      const { violations } = await page.evaluate(() =>
        window.axe.run({ resultTypes: ["violations"] }),
      );
      const serious = violations.filter(
        ({ impact }) => impact === "serious" || impact === "critical",
      );
      expect
        .soft(
          serious.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`)),
          `${name}, ${colorScheme}`,
        )
        .toEqual([]);
      if (process.env.SCREENSHOTS)
        await page.screenshot({
          path: `${process.env.SCREENSHOTS}/${width}-${colorScheme}-${name}.png`,
        });
    }
    const overflow = await page
      .locator(".shell > main")
      .evaluate((main) => main.scrollWidth - main.clientWidth);
    expect.soft(overflow, `${name} fits the width`).toBe(0);
  };
}

for (const viewport of [
  { width: 1440, height: 900 },
  { width: 390, height: 844 },
]) {
  test.describe(`at ${viewport.width} pixels`, () => {
    test.use({ viewport });
    test.slow();

    test("the screens of planning", async ({ app, page }) => {
      const check = checker(page, viewport.width);
      await app.visit();
      await check("home");
      await app.go("Plan");
      await check("empty");
      await app.openExample("Review a change");
      await app.expectCounts({ Update: 3 });
      await check("plan");
      await app.rows.filter({ hasText: /^Update storders/ }).click();
      await check("details");
      await app.click("Close the details");
      await app.click("Graph");
      await check("graph");
      await app.click("Compare");
      await check("compare");
      await app.click("Close");
      const link = await app.link();
      await check("share");
      await page.goto(link);
      await app.expectCounts({ Update: 3 });
      await check("shared");
      await page.goto(link.slice(0, -9));
      await expect(app.main).toContainText("cannot be opened");
      await check("cut-link");
      await app.visit(`#/uri/${encodeURIComponent("https://templates.example/azuredeploy.json")}`);
      await check("consent");

      await app.openExample("A web app");
      await app.go("Parameters");
      await expect(app.preview).toContainText("plan-shop");
      await check("parameters");
      await app.go("Files");
      await expect(app.editor).toBeVisible();
      await check("files");
      await app.click("New file");
      await check("paste");
      await app.click("Close");
      await app.open({
        "main.json": template([identity("[parameters('nmae')]")], { name: { type: "string" } }),
        "p.json": parameterFile({ name: "x" }),
      });
      await expect(app.main.getByRole("alert")).toBeVisible();
      await check("errors");
    });

    test("the screens of projects", async ({ app, page }) => {
      const check = checker(page, viewport.width);
      await app.openExample("A web app");
      await app.stored(/A web app/);
      await app.openFolder({ ...staged("infra", ["app", "api"]), "infra/.env": "OWNER=ops" });
      await app.compareWith(staged("", ["app", "jobs"]));
      await app.expectCounts({ Delete: 1 });
      await check("environments");
      await app.click("Dismiss");
      await app.go("Files");
      await app.button("main.bicep changed").first().click();
      await expect(app.editor.getByText("jobs").first()).toBeInViewport();
      await check("difference");
      await page.getByLabel("Add files").setInputFiles(asFiles({ "main.bicep": "" }));
      await expect(app.dialog).toBeVisible();
      await check("replace");
      await app.click("Cancel");
      await app.go("Home");
      await page.locator(".projects").scrollIntoViewIfNeeded();
      await check("projects");
      await app.click("Delete infra");
      await check("delete-project");
    });

    test("the screens of applying", async ({ app, page, sim }) => {
      const check = checker(page, viewport.width);
      await app.openExample("A web app");
      await app.click("Apply");
      await check("where");
      await app.openExample("A flag is turned off");
      await app.apply();
      await app.click(/^Next: /);
      await app.expectCounts({ Detach: 3 });
      // Only the live plan knows this, and its arrival moves the rows.
      await expect(app.main).toContainText("already gone");
      // Scrolling gives the list's elements other lines, so the row is looked up again after it.
      await app.row("app-fabrikam").scrollIntoViewIfNeeded();
      await page.evaluate(
        () => new Promise((done) => requestAnimationFrame(() => setTimeout(done))),
      );
      await app.row("app-fabrikam").click();
      await expect(app.details.getByRole("heading").first()).toHaveText("app-fabrikam");
      await check("delete");
      await app.click("Close the details");
      await app.click("Apply");
      await check("confirm");
      await app.confirm("partners");
      await app.expectEnd("left something undone");
      await check("run");
      await app.go("Deployments");
      await expect(app.button("Export the record of partners")).toBeVisible();
      await check("deployments");
      await app.demoResources();
      await check("demo");
      await app.go("Decisions");
      await check("decisions");
      await app.go("Connection");
      await check("connection");
      await app.connect(sim);
      await check("connected");
      await sim.control("expire", { token: "a-token" });
      await app.click("Plan against Azure");
      await expect(app.dialog).toBeVisible();
      await check("token");
    });

    test("the screens of exploring", async ({ app, page }) => {
      const check = checker(page, viewport.width);
      const look = async (name, text) => {
        await app.main.getByRole("rowheader").getByRole("link", { name, exact: true }).click();
        await expect(app.details).toContainText(text);
      };
      await app.visit("#/resources");
      await check("explore-empty");
      await app.click("Explore a sample estate");
      await expect(app.main).toContainText("is no proof");
      await expect(app.main).toContainText("Two owners");
      await check("resources");
      await look("stshopassets", "Properties");
      await check("resource");
      await app.click("Close the details");
      await app.go("Workloads");
      await expect(app.main).toContainText("2 resources drifted");
      await check("workloads");
      await look("shop", "P2v3");
      await check("drift");
      await app.click("Close the details");
      await app.go("History");
      await expect(app.main).toContainText("hotfix");
      await check("history");
      await look("trial", "SkuNotAvailable");
      await check("failure");
      await app.click("Close the details");
      await app.go("Left behind");
      await app.field("Select all on this page").check();
      await check("left-behind");
      await app.click(/^Plan to delete/);
      await expect(app.row("pip-trial")).toBeAttached();
      await check("clean-up");
      await app.click("Destroy");
      await check("clean-up-confirm");
    });
  });
}

test("the theme can be chosen, and is remembered", async ({ app, page }) => {
  await app.visit();
  await app.click("Use the dark theme");
  await page.reload();
  await expect(page.locator("body")).toHaveCSS("background-color", "rgb(41, 41, 41)");
});
