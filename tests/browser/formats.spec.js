// What the first release stored or sent still opens, from the places where it put it.

import { readFileSync } from "node:fs";
import { expect, test } from "./support/fixtures.js";

const fixture = (path) => readFileSync(path, "utf8").trim();

test("stored work, settings and a stopped run of version 1 open", async ({ app, page }) => {
  const texts = {
    project: fixture("web/fixtures/project-v1.json"),
    "journal/b63d6472118a": fixture("tests/fixtures/journal-v1.json"),
  };
  const settings = { version: 1, dark: true, demo: false, endpoint: "http://127.0.0.1:1" };
  await app.visit();
  await page.evaluate(
    async (stored) => {
      localStorage.setItem("armplan settings", JSON.stringify(stored.settings));
      const opening = indexedDB.open(`armplan ${location.pathname}`);
      await new Promise((resolve) => opening.addEventListener("success", resolve));
      const writing = opening.result.transaction("texts", "readwrite");
      for (const [key, text] of Object.entries(stored.texts)) {
        writing.objectStore("texts").put(text, key);
      }
      await new Promise((resolve) => writing.addEventListener("complete", resolve));
    },
    { texts, settings },
  );
  await page.reload();

  await expect(app.main).toContainText(/Your work\s*shop\s*3 files/);
  await expect(app.button("Use the light theme")).toBeVisible();
  await app.go("Decisions");
  await expect(app.button("Withdraw rg-shop")).toBeVisible();
  await app.go("Connection");
  await expect(app.field("Resource Manager endpoint")).toHaveValue(settings.endpoint);
  await expect(app.main).toContainText(/A run of main in \S+ did not finish/);
  await app.click("Discard");
  await expect(app.button("Resume")).toBeHidden();
});

test("a link of version 1 opens", async ({ app }) => {
  await app.visit(new URL(fixture("tests/fixtures/link-v1.txt")).hash);
  await expect(app.main).toContainText("This plan is the sender's claim.");
  await app.rows.first().click();
  await expect(app.details).toContainText("Ownership");
});
