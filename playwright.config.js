import { defineConfig } from "@playwright/test";
import { findChromium, findFirefox } from "./scripts/tools.mjs";

export const chromium = {
  launchOptions: {
    executablePath: findChromium(),
    args: [
      "--disable-gpu",
      "--disable-quic",
      "--no-first-run",
      "--disable-background-networking",
      "--disable-component-update",
      "--disable-sync",
      "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    ],
  },
};

const firefox = {
  browserName: "firefox",
  // This channel drives a stock Firefox through WebDriver BiDi; without one, Playwright has its
  // own. Playwright is pinned, since from 1.65 it sends a command that Firefox 157 does not know.
  channel: findFirefox() && "moz-firefox",
  launchOptions: {
    executablePath: findFirefox(),
    firefoxUserPrefs: { "network.dns.disabled": true },
  },
};

// The tests serve `dist/` themselves, so build it first; `npm test` does.
export default defineConfig({
  testDir: "tests/browser",
  testMatch: "*.spec.js",
  // The tests mostly wait for simulated runs.
  workers: 2,
  // On a busy machine a click can land while rows move. A test that needs this is listed as flaky.
  retries: 1,
  forbidOnly: true,
  timeout: 180_000,
  expect: { timeout: 30_000 },
  reporter: "list",
  use: {
    viewport: { width: 1440, height: 900 },
    actionTimeout: 30_000,
    // Only the tests of working offline want one, and requests that it makes cannot be mocked.
    serviceWorkers: "block",
  },
  projects: [
    { name: "chromium", use: chromium, testIgnore: "firefox.spec.js" },
    { name: "firefox", use: firefox, testMatch: "firefox.spec.js" },
  ],
});
