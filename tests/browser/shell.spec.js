import { expect, test } from "./support/fixtures.js";

/** Keeps the page's WebAssembly from arriving until the returned function is called. */
async function holdBackWasm(page) {
  let release;
  const released = new Promise((resolve) => (release = resolve));
  await page.route("**/*.wasm", async (route) => {
    await released;
    await route.continue();
  });
  return release;
}

/** What each part of the shell says, where it leads, and where it is. */
function measure(page) {
  const parts = ".top-bar, .top-bar > :is(a, .square), .side, .side > *, .shell > main";
  return page.locator(parts).evaluateAll((elements) =>
    elements.map((element) => ({
      text: element.matches("a, p") ? element.textContent.trim() : element.tagName,
      href: element.getAttribute("href"),
      icon: element.querySelector(":scope > svg use")?.getAttribute("href"),
      box: element.getBoundingClientRect().toJSON(),
    })),
  );
}

for (const width of [1440, 1000, 390]) {
  test(`at ${width} pixels the shell shows before the WebAssembly, and stays put`, async ({
    app,
    page,
  }) => {
    await page.setViewportSize({ width, height: 844 });
    const release = await holdBackWasm(page);
    await page.goto(app.url, { waitUntil: "domcontentloaded" });
    await expect(page.getByRole("banner").getByRole("link", { name: "armplan" })).toBeVisible();
    await expect(app.main.getByRole("status")).toHaveText("Loading armplan…");
    const menu = width > 820 ? page.getByRole("navigation", { name: "Main" }) : app.button("Menu");
    await expect(menu).toBeVisible();
    if (process.env.SCREENSHOTS)
      await page.screenshot({ path: `${process.env.SCREENSHOTS}/${width}-light-loading.png` });
    const before = await measure(page);

    release();
    await expect(
      page.getByRole("heading", { name: "Know what a deployment will do" }),
    ).toBeVisible();
    // The link to the page on show is in bold, but fills the same box.
    expect(await measure(page)).toEqual(before);
  });
}

test("a page and a theme that were chosen before the WebAssembly has loaded hold", async ({
  app,
  page,
}) => {
  await app.visit();
  await app.click("Use the dark theme");
  const release = await holdBackWasm(page);
  await page.reload({ waitUntil: "domcontentloaded" });
  await expect(page.locator("body")).toHaveCSS("background-color", "rgb(41, 41, 41)");
  await app.go("Connection");
  await expect(app.main).toHaveText(/Loading armplan…/);

  release();
  await expect(page.getByRole("heading", { name: "Connection" })).toBeVisible();
});

test("the shell says so when the WebAssembly cannot be loaded", async ({ app, page }) => {
  await page.route("**/*.wasm", (route) => route.fulfill({ status: 503 }));
  await page.goto(app.url);
  await expect(app.main.getByRole("status")).toHaveText(/^armplan could not start.*status 503/);
});
