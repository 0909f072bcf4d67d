// The page's side of the service worker: installing it, offering an update, and holding one off
// during a run.

import { RUN_LOCK, anyRunGoesOn } from "./offline/lock";
import { announceRun } from "./tabs";

export { anyRunGoesOn };

const HOUR = 3_600_000;

export async function workOffline(onUpdate: () => void): Promise<void> {
  const workers: ServiceWorkerContainer | undefined = navigator.serviceWorker;
  // Debug builds, private windows and pages on plain HTTP have none, and work online all the same.
  const registration = await workers?.register("sw.js").catch(() => undefined);
  if (!workers || !registration) return;

  let controlled = workers.controller !== null;
  workers.addEventListener("controllerchange", () => {
    if (controlled) location.reload();
    controlled = true;
  });
  const offer = () => registration.waiting && workers.controller && onUpdate();
  const watch = () => registration.installing?.addEventListener("statechange", offer);
  registration.addEventListener("updatefound", watch);
  watch();
  offer();
  setInterval(() => registration.update().catch(() => undefined), HOUR);
}

export async function installUpdate(): Promise<void> {
  const waiting = (await navigator.serviceWorker.getRegistration())?.waiting;
  waiting?.postMessage("update", []);
}

const askBeforeLeaving = (event: Event) => event.preventDefault();

/** Marks this tab as running until the returned function is called. */
export function holdRun(): () => void {
  let release: (() => void) | undefined;
  const ended = new Promise<void>((resolve) => (release = resolve));
  void navigator.locks?.request(RUN_LOCK, { mode: "shared" }, () => ended);
  announceRun(ended);
  addEventListener("beforeunload", askBeforeLeaving);
  return () => {
    removeEventListener("beforeunload", askBeforeLeaving);
    release?.();
  };
}
