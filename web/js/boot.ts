// Starts the page. Until the WebAssembly has loaded, the shell in `index.html` is on show.

import init from "./app.js";
import { sharedModule, startWorker } from "./workers";

/** Gives that shell the theme that the user has chosen, so that it does not change colour. */
function showTheme(): void {
  try {
    const { dark } = JSON.parse(localStorage.getItem("armplan settings") ?? "{}");
    if (typeof dark === "boolean") document.documentElement.className = dark ? "dark" : "light";
  } catch {
    // Where storage is off or damaged, the system's theme stays.
  }
}

showTheme();
startWorker("planner");
sharedModule()
  .then((module) => init({ module_or_path: module }))
  .catch((error: unknown) => {
    const message = `armplan could not start: ${String(error)}. Reload to try again.`;
    document.getElementById("loading")?.replaceChildren(message);
  });
