// Every link from one page of the manual to another leads to a file, and to a heading in it.

import assert from "node:assert/strict";
import { existsSync, readFileSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";

const prose = (page) => readFileSync(page, "utf8").replaceAll(/^```.*?^```$/gms, "");

/** As GitHub makes them. */
function anchors(page) {
  return [...prose(page).matchAll(/^#+ (.*)$/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replaceAll(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );
}

test("the manual has no broken link", () => {
  const pages = readdirSync("docs").filter((name) => name.endsWith(".md"));
  const broken = [];
  for (const page of ["README.md", ...pages.map((name) => join("docs", name))]) {
    for (const [link, path, anchor] of prose(page).matchAll(/\]\(([^):#]*)(?:#([^)]*))?\)/g)) {
      const target = path ? join(dirname(page), path) : page;
      if (!existsSync(target) || (anchor && !anchors(target).includes(anchor))) {
        broken.push(`${page}: ${link}`);
      }
    }
  }
  assert.deepEqual(broken, []);
});
