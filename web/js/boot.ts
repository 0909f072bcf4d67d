import init from "./app.js";
import { unpack } from "./unpack";
import { startWorker } from "./workers";

// The worker downloads and compiles while the page does.
startWorker("planner");
unpack("app").then(init).catch((error: unknown) => {
  const message = document.getElementById("splash-message");
  if (message) message.textContent = `armplan could not start: ${String(error)}. Reload to try again.`;
});
