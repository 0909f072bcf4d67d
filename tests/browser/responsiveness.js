// A benchmark, not a test: the longest task on the page's thread while typing in a template, while
// scrolling a plan of 10,000 rows, and while exploring 20,000 resources. Run `npm run build`, then
// `npm run bench:page -- TEMPLATE [PARAMETERS]`. `ARMPLAN` names the binary that has the simulator.

import { readFileSync } from "node:fs";
import { constants, setPriority } from "node:os";
import { basename } from "node:path";
import { chromium, expect } from "@playwright/test";
import config, { chromium as options } from "../../playwright.config.js";
import { App } from "./support/app.js";
import { startSim } from "./support/sim.js";
import { startSite } from "./support/site.js";
import { many } from "./support/templates.js";

const paths = process.argv.slice(2);
if (paths.length === 0) throw new Error("Usage: npm run bench:page -- TEMPLATE [PARAMETERS]");

const site = await startSite();
const browser = await chromium.launch(options.launchOptions);
const page = await browser.newPage({ viewport: config.use.viewport, serviceWorkers: "block" });
const app = new App(page, site.url);

async function measure(label, act) {
  await page.waitForTimeout(2000);
  await browser.startTracing(page, { categories: ["toplevel"] });
  await act();
  const { traceEvents } = JSON.parse(await browser.stopTracing());
  const thread = ({ pid, tid }) => `${pid} ${tid}`;
  const main = new Set(
    traceEvents.filter(({ args }) => args?.name === "CrRendererMain").map(thread),
  );
  const tasks = traceEvents.filter(
    (event) => main.has(thread(event)) && event.name.endsWith("RunTask") && event.dur,
  );
  const longest = (field) =>
    (tasks.reduce((most, task) => Math.max(most, task[field] ?? 0), 0) / 1000).toFixed(1);
  const over = tasks.filter(({ dur }) => dur > 50_000).length;
  console.log(
    `${label}: ${tasks.length} tasks, ${over} over 50 ms, ` +
      `the longest ${longest("dur")} ms (most CPU time: ${longest("tdur")} ms)`,
  );
}

await app.open(Object.fromEntries(paths.map((path) => [basename(path), readFileSync(path)])));
await app.rows.first().waitFor();
await app.go("Files");
await app.editor.getByText('"1.0.0.0"').first().click();
await measure(`Typing in ${basename(paths[0])}`, async () => {
  // Bursts with pauses between them, so that each is planned and drawn.
  for (let burst = 0; burst < 20; burst++) {
    await page.keyboard.type("12345", { delay: 60 });
    await page.waitForTimeout(500);
  }
});
await expect(app.preview.locator(".tally")).toBeVisible();

await app.open({ "many.json": many(20, 500) });
await app.rows.first().hover();
await measure("Scrolling 10,000 rows", async () => {
  for (let turn = 0; turn < 200; turn++) {
    await page.mouse.wheel(0, turn % 2 ? 120 : 5200);
    await page.waitForTimeout(16);
  }
});
await expect(app.row("id-19-499")).toBeAttached();

const sim = await startSim();
for (let index = 0; index < 20_000; index++) {
  const subscription = `aaaaaaaa-0000-0000-0000-${String(index % 20).padStart(12, "0")}`;
  const group = `/subscriptions/${subscription}/resourceGroups/rg-${index % 500}`;
  const id = `${group}/providers/Microsoft.Network/publicIPAddresses/ip-${index}`;
  await sim.control("put", { id, body: { tags: { team: "shop" } } });
}
await sim.control("settle");
await sim.control("options", { latencyMs: 100, pageSize: 1000 });
// Azure does not run on the user's processor, and nor does this script.
for (const pid of [sim.pid, process.pid]) setPriority(pid, constants.priority.PRIORITY_LOW);
await app.pasteToken(sim);
await measure("Listing, sorting and searching 20,000 resources", async () => {
  await app.go("Resources");
  await app.main.getByText("is no proof").waitFor({ timeout: 300_000 });
  await app.click("In");
  await app.click("Next page");
  await app.download("Export to CSV");
  await app.field("Search").pressSequentially("ip-19999", { delay: 120 });
  await expect(app.main.getByRole("rowheader")).toHaveCount(1);
});

await sim.stop();
await browser.close();
site.stop();
