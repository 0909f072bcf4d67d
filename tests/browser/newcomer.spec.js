import { expect, test } from "./support/fixtures.js";
import { asText, identity, parameterFile, shop, storage, template } from "./support/templates.js";

test("a template and its parameter file give a plan with evaluated properties", async ({ app }) => {
  await app.open({ "shop.json": shop(), "shop.parameters.json": parameterFile({ name: "books" }) });
  await app.expectCounts({ Create: 3, Update: 0, Delete: 0 });
  await expect(app.row("stbooks")).toBeVisible();
  await app.row("app-shop").click();
  await expect(app.details).toContainText("/providers/Microsoft.Web/serverfarms/plan-shop");
});

test("dropped files are planned like chosen ones", async ({ app }) => {
  await app.visit();
  await app.drop({
    "shop.json": shop(),
    "shop.parameters.json": parameterFile({ name: "toys", web: false }),
  });
  await app.expectCounts({ Create: 1 });
  await expect(app.row("sttoys")).toBeVisible();
});

test("with an older version, the plan has updates and deletes, each with its reason", async ({
  app,
}) => {
  const flagged = (on) => ({ on: { type: "bool", defaultValue: on } });
  const optional = identity("id-optional", { condition: "[parameters('on')]" });
  await app.open({
    "main.json": template(
      [storage("stdata", { sku: { name: "Standard_ZRS" } }), optional, identity("id-new")],
      flagged(false),
    ),
  });
  await app.compareWith({
    "main.json": template([storage("stdata"), optional, identity("id-old")], flagged(true)),
  });

  await app.expectCounts({ Create: 1, Update: 1, Delete: 2 });
  await expect(app.row("id-old")).toContainText("removed from the template");
  await expect(app.row("id-optional")).toContainText("condition is now false");
  await app.row("stdata").click();
  await expect(app.details.getByRole("deletion")).toContainText("Standard_LRS");
  await expect(app.details.getByRole("insertion")).toContainText("Standard_ZRS");
});

test("a broken template gives file, line, column and cause", async ({ app }) => {
  const text = asText(
    template([identity("[parameters('nmae')]")], { name: { type: "string", defaultValue: "x" } }),
  );
  const line = text.split("\n").findIndex((one) => one.includes("nmae")) + 1;
  await app.open({ "main.json": text });
  await expect(app.main.getByRole("alert")).toContainText("nmae");
  await expect(app.button("Apply")).toBeDisabled();
  await app.click(new RegExp(`^main.json:${line}:\\d+$`));
  await expect(app.page.locator(".cm-activeLine")).toContainText("nmae");
  await expect(app.page.locator(".cm-lintRange-error")).toBeVisible();
});

test("an example is applied to the demo, loses a condition, and is destroyed", async ({ app }) => {
  await app.openExample("A web app");
  await app.expectCounts({ Create: 8 });
  await app.applyToDemo();
  await expect(app.row("vnet-shop")).toContainText("Succeeded");
  expect(await app.demoResources()).toEqual(
    expect.arrayContaining(["vnet-shop", "pe-shop-blob", "plan-shop"]),
  );
  await app.go("Plan");
  await expect(app.main).toContainText("No changes.");

  await app.go("Parameters");
  await app.field("privateNetwork").uncheck();
  await app.go("Plan");
  await expect(app.row("vnet-shop")).toContainText("condition is now false");
  const deletes = app.rows.filter({ hasText: /^Delete / }).locator("b");
  await expect(deletes).toContainText(["pe-shop-blob", "vnet-shop", "nsg-shop"]);
  await app.click("Apply");
  await app.field("Type “shop” to confirm").fill("shap");
  await expect(app.button(/^Apply and delete/)).toBeDisabled();
  await app.confirm("shop");
  await app.expectEnd();
  await expect(app.row("nsg-shop")).toContainText("Deleted");
  const left = await app.demoResources();
  expect(left).toContain("plan-shop");
  expect(left.filter((name) => /^(pe|vnet|nsg)-/.test(name))).toEqual([]);

  await app.go("Plan");
  await app.click("Destroy");
  await expect(app.page.getByRole("heading", { name: "Plan to destroy" })).toBeVisible();
  await app.click("Destroy");
  await expect(app.dialog.getByRole("list", { name: "Deletes that lose data" })).toContainText(
    "stshop",
  );
  await app.confirm("shop");
  await app.expectEnd();
  expect(await app.demoResources()).toEqual([]);
});

test("the same over HTTP with a token, and a fresh profile destroys from the record alone", async ({
  app,
  sim,
  freshProfile,
}) => {
  await sim.deploy("someone-else", template([identity("id-foreign")]));
  await app.open({ "shop.json": shop() });
  await app.connect(sim);
  await app.planLive();
  await app.apply();
  expect(await sim.names()).toEqual(["app-shop", "id-foreign", "plan-shop", "stshop"]);

  await app.go("Parameters");
  await app.field("web").uncheck();
  await app.planLive();
  await app.expectCounts({ Delete: 2, Unchanged: 1 });
  await app.apply("shop");
  expect(
    (await sim.state()).removed
      .map((id) => id.split("/").at(-1))
      .filter((name) => name.endsWith("-shop")),
  ).toEqual(["app-shop", "plan-shop"]);
  expect(await sim.names()).toEqual(["id-foreign", "stshop"]);

  const colleague = await freshProfile();
  await colleague.visit();
  await colleague.connect(sim);
  await colleague.go("Deployments");
  await colleague.button("Plan to destroy shop").first().click();
  await colleague.expectCounts({ Delete: 1 });
  await colleague.apply("shop");
  expect(await sim.names()).toEqual(["id-foreign"]);
});
