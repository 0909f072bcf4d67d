// A benchmark, not a test: how long a visitor waits for a first plan on a slow line, and for a plan
// and its findings after a keystroke. `npm run bench -- waits` runs it, and reads what it prints.

import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import { chromium, expect } from "@playwright/test";
import config, { chromium as options } from "../../playwright.config.js";
import { firstDownload, gzippedSizes } from "../../scripts/size.mjs";
import { App } from "./support/app.js";
import { startSite } from "./support/site.js";

/** 10 Mbit/s. */
const BYTES_A_MILLISECOND = 1250;
const ROUND_TRIP = 40;
const PACKET = 16_384;
const VISITS = 5;
/** How long `web/js/editor.ts` waits for a further key before it reports an edit. */
const PAUSE = 120;
/** As many again come first, to warm up. */
const KEYSTROKES = 14;

/** `word` is part of the resources' names, and the first of its kind in the template. */
const [word, ...paths] = process.argv.slice(2);
const browser = await chromium.launch(options.launchOptions);
const median = (times) => times.toSorted((a, b) => a - b)[Math.floor(times.length / 2)];

/** One line for all requests, of the page and of its workers, from a host that has gzipped them. */
function slowLine() {
  const gzipped = new Map();
  let freeAt = 0;
  return async (response, headers, body = "") => {
    const { url } = response.req;
    if (!gzipped.has(url)) gzipped.set(url, gzipSync(body, { level: 9 }));
    const bytes = gzipped.get(url);
    await sleep(ROUND_TRIP);
    response.writeHead(response.statusCode, { ...headers, "content-encoding": "gzip" });
    freeAt = Math.max(freeAt, performance.now());
    for (let start = 0; start < bytes.length && !response.destroyed; start += PACKET) {
      const packet = bytes.subarray(start, start + PACKET);
      freeAt += packet.length / BYTES_A_MILLISECOND;
      await sleep(Math.max(0, freeAt - performance.now()));
      response.write(packet);
    }
    response.end();
  };
}

/** In the page: presses the example as soon as it is there, and notes when its plan is drawn. */
function visitAtOnce() {
  let isPressed = false;
  window.planShown = new Promise((resolve) => {
    new MutationObserver(() => {
      if (document.querySelector('[role="treeitem"][aria-level="2"]')) {
        requestAnimationFrame(() => resolve(performance.now()));
      } else if (!isPressed) {
        const buttons = [...document.querySelectorAll("button")];
        const example = buttons.find((button) => button.textContent.startsWith("A web app"));
        isPressed = example !== undefined;
        example?.click();
      }
    }).observe(document, { childList: true, subtree: true });
  });
}

async function firstVisit() {
  const site = await startSite(slowLine());
  const times = [];
  // The first has the host gzip its files.
  for (let visit = 0; visit <= VISITS; visit++) {
    const page = await browser.newPage({ viewport: config.use.viewport });
    await page.addInitScript(visitAtOnce);
    await page.goto(site.url, { waitUntil: "commit" });
    times.push(await page.evaluate(() => window.planShown));
    await page.close();
    await sleep(1000);
  }
  site.stop();
  return median(times.slice(1));
}

/** In the page: notes how long after a key the plan and the findings are drawn, in either order. */
function timeKeystrokes() {
  let pressedAt;
  window.waits = [];
  window.addEventListener("keydown", (event) => (pressedAt = event.timeStamp), true);
  window.Worker = class extends Worker {
    constructor(...given) {
      super(...given);
      this.addEventListener("message", ({ data }) => {
        if (!/"outcome"|"troubles"/.test(data.reply)) return;
        requestAnimationFrame(() => window.waits.push(performance.now() - pressedAt));
      });
    }
  };
}

async function keystroke() {
  const site = await startSite();
  const page = await browser.newPage({ viewport: config.use.viewport, serviceWorkers: "block" });
  await page.addInitScript(timeKeystrokes);
  const app = new App(page, site.url);
  await app.open(Object.fromEntries(paths.map((path) => [basename(path), readFileSync(path)])));
  await app.rows.first().waitFor();
  await app.go("Files");
  await app.preview.getByText("Checked against").waitFor();
  await app.editor.getByText(`"${word}"`).first().click();
  await page.keyboard.press("End");
  for (const key of ["ArrowLeft", "ArrowLeft"]) await page.keyboard.press(key);

  const times = [];
  for (let turn = 0; turn < 2 * KEYSTROKES; turn++) {
    await page.evaluate(() => (window.waits = []));
    await page.keyboard.press(turn % 2 ? "Backspace" : "7");
    await sleep(600);
    await expect(app.preview.getByText(`${word}7`).first()).toHaveCount(turn % 2 ? 0 : 1);
    await page.waitForFunction(() => window.waits.length >= 2);
    times.push(await page.evaluate(() => window.waits.at(-1)));
  }
  await page.close();
  site.stop();
  return median(times.slice(KEYSTROKES)) - PAUSE;
}

const download = ROUND_TRIP + firstDownload(gzippedSizes()) / BYTES_A_MILLISECOND;
console.log(JSON.stringify({ visit: await firstVisit(), download, keystroke: await keystroke() }));
await browser.close();
