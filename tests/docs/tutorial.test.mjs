// Runs the tutorial's commands in one shell, and looks for each line of the outputs that it shows.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { test } from "node:test";
import { ARMPLAN } from "../browser/support/sim.js";

const DIVIDER = "=== next step ===";

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  server.close();
  return port;
}

/** Each block of commands, with the lines of the block of output that follows it. */
function steps(tutorial) {
  const found = [];
  for (const [, language, text] of tutorial.matchAll(/^```(\w+)\n(.*?)^```$/gms)) {
    if (language === "sh") found.push({ commands: text, shown: [] });
    else found.at(-1).shown = text.trimEnd().split("\n");
  }
  return found;
}

test("the tutorial does what it says", async (context) => {
  const folder = mkdtempSync(join(tmpdir(), "armplan-tutorial-"));
  context.after(() => rmSync(folder, { recursive: true }));
  const all = steps(readFileSync("docs/tutorial.md", "utf8").replaceAll("7707", await freePort()));
  assert.ok(all.filter(({ shown }) => shown.length > 0).length >= 8);

  const script = all.map(({ commands }) => commands).join(`echo "${DIVIDER}"\n`);
  const stopSimulator = "trap 'kill $(jobs -p) 2>/dev/null || true' EXIT";
  const { status, stdout } = spawnSync("bash", ["-ec", `exec 2>&1\n${stopSimulator}\n${script}`], {
    cwd: folder,
    encoding: "utf8",
    env: { PATH: dirname(ARMPLAN) + delimiter + process.env.PATH, HOME: folder },
  });
  assert.equal(status, 0, stdout);
  const outputs = stdout.split(DIVIDER);
  for (const [index, { shown }] of all.entries()) {
    const printed = outputs[index].split("\n");
    for (const line of shown) {
      assert.ok(
        printed.some((it) => it.startsWith(line)),
        `"${line}" is not in:${outputs[index]}`,
      );
    }
  }
});
