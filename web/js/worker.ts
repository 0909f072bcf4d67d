// Both workers start here. The planner runs the page's own WebAssembly, and the runner loads its
// own.

import { crash, post } from "./worker-host";
import type { ToWorker } from "./workers";

const shared = Promise.withResolvers<WebAssembly.Module>();

async function load(): Promise<(call: string) => Promise<string>> {
  const isPlanner = self.name === "planner";
  const glue = await (isPlanner ? import("./app.js") : import("./runner.js"));
  await glue.default(isPlanner ? { module_or_path: await shared.promise } : undefined);
  return glue.answer;
}

const ready = load();

addEventListener("message", ({ data }: MessageEvent<ToWorker>) => {
  if ("module" in data) return shared.resolve(data.module);
  ready
    .then(async (answer) => post({ id: data.id, reply: await answer(data.call) }))
    .catch((error: unknown) => crash(String(error)));
});
// A trap inside a Rust future rejects no promise of ours.
addEventListener("unhandledrejection", (event) => crash(String(event.reason)));
