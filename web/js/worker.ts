// Both workers start here, and load the WebAssembly that their name says.

import { unpack } from "./unpack";
import { crash, post } from "./worker-host";

async function load(): Promise<(call: string) => Promise<string>> {
  const isPlanner = self.name === "planner";
  const wasm = isPlanner ? unpack("planner") : undefined;
  const module = await (isPlanner ? import("./planner.js") : import("./runner.js"));
  await module.default(await wasm);
  return module.answer;
}

const ready = load();

addEventListener("message", ({ data }: MessageEvent<{ id: number; call: string }>) => {
  ready
    .then(async (answer) => post({ id: data.id, reply: await answer(data.call) }))
    .catch((error: unknown) => crash(String(error)));
});
// A trap inside a Rust future rejects no promise of ours.
addEventListener("unhandledrejection", (event) => crash(String(event.reason)));
