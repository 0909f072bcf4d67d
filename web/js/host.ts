// Everything that the app's WebAssembly imports. `web/src/host.rs` declares the same.

import type { Editor } from "./editor";
import type { Account, Registration } from "./signin";

export { readChosenFiles, readDroppedFiles } from "./files";
export { load, loadAll, remove, store } from "./storage";
export { watchOtherTabs } from "./tabs";
export { anyRunGoesOn, holdRun, installUpdate, workOffline } from "./updates";
export { callWorker, listenToWorkers } from "./workers";

export async function createEditor(
  parent: HTMLElement,
  onEdit: (key: string, text: string) => void,
): Promise<Editor> {
  return new (await import("./editor")).Editor(parent, onEdit);
}

export async function signIn(registration: Registration, claims?: string): Promise<Account> {
  return (await import("./signin")).signIn(registration, claims);
}

export async function renewToken(): Promise<Account> {
  return (await import("./signin")).renew();
}

export async function signOut(): Promise<void> {
  await (await import("./signin")).signOut();
}

export function download(name: string, text: string): void {
  const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export async function copy(text: string): Promise<void> {
  await navigator.clipboard.writeText(text);
}

export function formatTime(seconds: number): string {
  return new Date(seconds * 1000).toLocaleString(undefined, {
    dateStyle: "medium",
    timeStyle: "short",
  });
}

export function prefersDark(): boolean {
  return matchMedia("(prefers-color-scheme: dark)").matches;
}

/**
 * Calls back with the element's height now and whenever it changes, until the returned function is
 * called.
 */
export function watchHeight(element: Element, onHeight: (height: number) => void): () => void {
  const observer = new ResizeObserver(() => onHeight(element.clientHeight));
  observer.observe(element);
  return () => observer.disconnect();
}
