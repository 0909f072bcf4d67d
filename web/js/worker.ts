// Both workers start here, and load the WebAssembly that their name says.

import { crash, post } from "./worker-host";

const ready = (self.name === "planner" ? import("./planner.js") : import("./runner.js")).then(async (module) => {
  await module.default();
  return module.answer;
});

addEventListener("message", ({ data }: MessageEvent<{ id: number; call: string }>) => {
  ready
    .then(async (answer) => post({ id: data.id, reply: await answer(data.call) }))
    .catch((error: unknown) => crash(String(error)));
});
// A trap inside a Rust future rejects no promise of ours.
addEventListener("unhandledrejection", (event) => crash(String(event.reason)));
