// The page, in the words of its user.

import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { expect } from "@playwright/test";
import { asFiles, asText } from "./templates.js";

export class App {
  constructor(page, url) {
    this.page = page;
    this.url = url;
    this.main = page.getByRole("main");
    this.dialog = page.getByRole("dialog");
    this.details = page.getByRole("complementary", { name: "Details" });
    this.preview = page.getByRole("complementary", { name: "Offline plan" });
    this.editor = page.getByRole("textbox", { name: /^Text of / });
    this.rows = page.getByRole("treeitem", { level: 2 });
  }

  async visit(fragment = "") {
    await this.page.goto(this.url + fragment);
    await expect(this.page.locator(".shell h1")).toBeVisible();
  }

  button(name, within = this.page) {
    return within.getByRole("button", { name, exact: typeof name === "string" });
  }

  async click(name, within) {
    await this.button(name, within).click();
  }

  async go(title) {
    const link = this.page
      .getByRole("navigation", { name: "Main" })
      .getByRole("link", { name: title, exact: true });
    if (await this.button("Menu").isVisible()) await this.click("Menu");
    await link.click();
  }

  field(label) {
    return this.page.getByLabel(label).and(this.page.locator("input, select, textarea")).first();
  }

  /** The line of the resource with this name. */
  row(name) {
    return this.rows.filter({
      has: this.page.getByText(name, { exact: true }).and(this.page.locator("b")),
    });
  }

  async open(files) {
    await this.visit();
    await this.page.getByLabel("Choose files").setInputFiles(asFiles(files));
    await expect(this.page).toHaveURL(/#\/plan$/);
  }

  async openExample(title) {
    await this.visit();
    await this.click(new RegExp(`^${title}`));
  }

  async compareWith(files) {
    await this.click("Compare");
    await this.dialog.getByLabel("Choose older files").setInputFiles(asFiles(files));
  }

  /**
   * Drops real files from disk, as the system does. A path with a slash makes its folder the thing
   * that is dropped.
   */
  async drop(files) {
    const root = mkdtempSync(join(tmpdir(), "armplan-drop-"));
    for (const [path, content] of Object.entries(files)) {
      mkdirSync(dirname(join(root, path)), { recursive: true });
      writeFileSync(join(root, path), asText(content));
    }
    const dropped = [...new Set(Object.keys(files).map((path) => join(root, path.split("/")[0])))];
    const session = await this.page.context().newCDPSession(this.page);
    const drag = (type) =>
      session.send("Input.dispatchDragEvent", {
        type,
        x: 700,
        y: 400,
        data: { items: [], files: dropped, dragOperationsMask: 1 },
      });
    await drag("dragEnter");
    await drag("dragOver");
    await expect(this.page.getByText("Drop files or a folder")).toBeVisible();
    await drag("dragOver");
    await drag("drop");
    this.page.once("close", () => rmSync(root, { recursive: true }));
  }

  async connect(sim, token = "a-token") {
    await this.go("Connection");
    await this.field("Resource Manager endpoint").fill(sim.url);
    await this.field("Access token").fill(token);
    await this.click("Connect");
    await this.chooseGroup();
  }

  async chooseGroup() {
    await this.page.getByRole("combobox", { name: "Subscription" }).selectOption({ index: 1 });
    await this.page.getByRole("combobox", { name: "Resource group" }).selectOption("rg-test");
  }

  async planLive() {
    await this.go("Plan");
    await this.click(/^(Plan against Azure|Refresh)$/);
    await expect(this.main).toContainText("live, read from");
  }

  async expectCounts(counts) {
    for (const [action, count] of Object.entries(counts))
      await expect(this.button(`${count} ${action}`)).toBeVisible();
  }

  /** Starts the plan on show; `name` is what a plan with deletes makes the user type. */
  async start(name) {
    await this.main.locator(".commands > :is(.primary, .danger)").click();
    await this.confirm(name);
  }

  async confirm(name) {
    if (name) await this.field(`Type “${name}” to confirm`).fill(name);
    await this.click(/^(Apply|Delete)/, this.dialog);
    await expect(this.page).toHaveURL(/#\/run$/);
  }

  async expectEnd(outcome = "The run succeeded.") {
    const summary = this.main.getByRole("status").filter({ hasText: /^The run / });
    await summary.waitFor({ timeout: 60_000 });
    expect(await summary.textContent()).toContain(outcome);
  }

  async apply(name, outcome) {
    await this.start(name);
    await this.expectEnd(outcome);
  }

  async applyToDemo() {
    await this.click("Apply");
    await this.click(/^The demo subscription/);
    await this.confirm();
    await this.expectEnd();
  }

  /** The names of what the demo subscription holds. */
  async demoResources() {
    await this.go("Demo subscription");
    await expect(this.page.getByRole("heading", { name: "rg-demo" })).toBeVisible();
    return (await this.page.locator(".rows b").allTextContents()).toSorted();
  }

  async download(name, within) {
    const [download] = await Promise.all([
      this.page.waitForEvent("download"),
      this.click(name, within),
    ]);
    return readFileSync(await download.path(), "utf8");
  }

  async link(...switches) {
    await this.click("Share");
    for (const label of switches) await this.field(label).check();
    return this.dialog.getByRole("textbox", { name: "Link" }).inputValue();
  }

  async saved() {
    await expect(this.preview).toContainText("Saved in this browser");
  }

  /** All that the page's origin has stored, as one text. */
  async storage() {
    const state = await this.page.context().storageState({ indexedDB: true });
    return JSON.stringify([state, await this.page.evaluate(() => JSON.stringify(sessionStorage))]);
  }
}
