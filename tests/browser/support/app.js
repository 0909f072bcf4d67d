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

  /** Starts the page with these settings, and these texts in IndexedDB. */
  async startFrom(settings, texts) {
    await this.visit();
    await this.page.evaluate(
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
    await this.page.reload();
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
    await expect(this.page).toHaveURL(/#\/p\/\w+\/plan$/);
  }

  /**
   * Opens files that all lie in one folder. The folder is in the origin's private file system,
   * since a test cannot operate the system's own picker.
   */
  async openFolder(files) {
    await this.visit();
    await this.writeToDisk(files);
    await this.page.evaluate((name) => {
      window.showDirectoryPicker = async () =>
        (await navigator.storage.getDirectory()).getDirectoryHandle(name);
    }, Object.keys(files)[0].split("/")[0]);
    await this.page.getByText("Choose a folder").click();
    await expect(this.page).toHaveURL(/\/plan$/);
  }

  async writeToDisk(files) {
    const texts = Object.entries(files).map(([path, content]) => [path, asText(content)]);
    await this.page.evaluate(async (all) => {
      for (const [path, text] of all) {
        const parts = path.split("/");
        const name = parts.pop();
        let folder = await navigator.storage.getDirectory();
        for (const part of parts) folder = await folder.getDirectoryHandle(part, { create: true });
        const file = await (await folder.getFileHandle(name, { create: true })).createWritable();
        await file.write(text);
        await file.close();
      }
    }, texts);
  }

  /** The text of a file that lies directly in that folder. */
  async readFromDisk(path) {
    return this.page.evaluate(async ([top, name]) => {
      const folder = await (await navigator.storage.getDirectory()).getDirectoryHandle(top);
      return (await (await folder.getFileHandle(name)).getFile()).text();
    }, path.split("/"));
  }

  /** Types at the start of the file in the editor. */
  async typeAtTop(text) {
    await this.editor.focus();
    await this.page.keyboard.press("Control+Home");
    await this.page.keyboard.type(text);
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
    // A real drag repeats this too. One that comes while the page is redrawn can miss it.
    await expect(async () => {
      await drag("dragOver");
      await expect(this.page.getByText("Drop files or a folder")).toBeVisible({ timeout: 1000 });
    }).toPass({ timeout: 20_000 });
    await drag("dragOver");
    await drag("drop");
    this.page.once("close", () => rmSync(root, { recursive: true }));
  }

  /** The app in another tab of the same browser. */
  async newTab() {
    const tab = new App(await this.page.context().newPage(), this.url);
    await tab.visit();
    return tab;
  }

  async pasteToken(sim, token = "a-token") {
    await this.go("Connection");
    await this.field("Resource Manager endpoint").fill(sim.url);
    await this.field("Access token").fill(token);
    await this.click("Connect");
  }

  async connect(sim, token) {
    await this.pasteToken(sim, token);
    await this.chooseGroup();
  }

  /** Opens the files, and leaves their live plan on show. */
  async planFiles(files, sim) {
    await this.open(files);
    await this.connect(sim);
    await this.planLive();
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
    await expect(this.page).toHaveURL(/\/run$/);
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
    return (await this.downloadBytes(name, within)).toString();
  }

  async downloadBytes(name, within) {
    const [download] = await Promise.all([
      this.page.waitForEvent("download"),
      this.click(name, within),
    ]);
    return readFileSync(await download.path());
  }

  async link(...switches) {
    await this.click("Share");
    for (const label of switches) await this.field(label).check();
    return this.dialog.getByRole("textbox", { name: "Link" }).inputValue();
  }

  async saved() {
    await expect(this.preview).toContainText("Saved in this browser");
  }

  /** Waits until the stored projects, or any stored text with this key, matches. */
  async stored(pattern, prefix = "project") {
    const read = async (start) => {
      const opening = indexedDB.open(`armplan ${location.pathname}`);
      await new Promise((resolve) => opening.addEventListener("success", resolve));
      const store = opening.result.transaction("texts").objectStore("texts");
      const reading = store.getAll(IDBKeyRange.bound(start, `${start}\uffff`));
      await new Promise((resolve) => reading.addEventListener("success", resolve));
      opening.result.close();
      return reading.result.join("\n");
    };
    await expect.poll(() => this.page.evaluate(read, prefix)).toMatch(pattern);
  }

  /** Leaves a picture of the screen in the folder that SCREENSHOTS names, if any. */
  async picture(name) {
    if (process.env.SCREENSHOTS)
      await this.page.screenshot({ path: `${process.env.SCREENSHOTS}/${name}.png` });
  }

  /** All that the page's origin has stored, as one text. */
  async storage() {
    const state = await this.page.context().storageState({ indexedDB: true });
    return JSON.stringify([state, await this.page.evaluate(() => JSON.stringify(sessionStorage))]);
  }
}
