import { execFileSync } from "node:child_process";
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "./support/fixtures.js";
import { ARMPLAN, SUBSCRIPTION } from "./support/sim.js";

const PACKAGE = join(process.env.CARGO_TARGET_DIR ?? "target", "npm");
const FOLDER = "web/examples/1-web-app/files";

test("the page, the command line and the package give the same plan", async ({
  app,
  site,
  page,
}) => {
  await app.openExample("A web app");
  await app.link();
  const inPage = JSON.parse(await app.download("Download the plan file"));
  expect(inPage.changes).toHaveLength(8);

  const target = [
    "--subscription",
    SUBSCRIPTION,
    "--resource-group",
    "rg-demo",
    "--location",
    "westeurope",
    "--name",
    "shop",
  ];
  const args = [
    "plan",
    "main.json",
    "--parameters",
    "main.parameters.json",
    ...target,
    "--output",
    "json",
  ];
  expect(JSON.parse(execFileSync(ARMPLAN, args, { cwd: FOLDER })).changes).toEqual(inPage.changes);

  for (const name of readdirSync(PACKAGE))
    site.replaced.set(`package/${name}`, readFileSync(join(PACKAGE, name)));
  const files = Object.fromEntries(
    readdirSync(FOLDER).map((name) => [name, readFileSync(join(FOLDER, name), "utf8")]),
  );
  const { plan } = await page.evaluate(
    async ([url, input]) => (await import(url)).plan(input),
    [`${site.url}package/browser.js`, { files, request: inPage.request }],
  );
  expect(plan.changes).toEqual(inPage.changes);
});
