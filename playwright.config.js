import { defineConfig } from "@playwright/test";
import { findChromium } from "./scripts/tools.mjs";

// The tests serve `dist/` themselves, so build it first; `npm test` does.
export default defineConfig({
  testDir: "tests/browser",
  testMatch: "*.spec.js",
  // The tests mostly wait for simulated runs.
  workers: 2,
  forbidOnly: true,
  timeout: 180_000,
  expect: { timeout: 30_000 },
  reporter: "list",
  use: {
    viewport: { width: 1440, height: 900 },
    actionTimeout: 30_000,
    // Only the tests of working offline want one, and requests that it makes cannot be mocked.
    serviceWorkers: "block",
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
  },
});
