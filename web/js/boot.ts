import init from "./app.js";
import { sharedModule, startWorker } from "./workers";

startWorker("planner");
sharedModule()
  .then((module) => init({ module_or_path: module }))
  .catch((error: unknown) => {
    const message = document.getElementById("splash-message");
    if (message) message.textContent = `armplan could not start: ${String(error)}. Reload to try again.`;
  });
