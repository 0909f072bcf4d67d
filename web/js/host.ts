// Everything that the app's WebAssembly imports. `web/src/host.rs` declares the same.

import { blobUrl } from "./blobs";
import { type Content, bytesOf } from "./contents";
import type { AskAbout, Editor } from "./editor";
import * as files from "./files";
import { offerFolder } from "./folders";
import type { Account, Registration } from "./signin";

export { canPickFolder, pickFolder, readFolder, tieFolder, writeFolder } from "./folders";
export { commit, load, loadAll, loadTogether, remove, store, watchStorage } from "./storage";
export { coverPage } from "./covering";
export { watchOtherTabs } from "./tabs";
export { anyRunGoesOn, holdRun, installUpdate, workOffline } from "./updates";
export { callWorker, listenToWorkers } from "./workers";

export function readChosenFiles(input: HTMLInputElement): Promise<files.Upload[]> {
  offerFolder(undefined);
  return files.readChosenFiles(input);
}

export function readDroppedFiles(transfer: DataTransfer): Promise<files.Upload[]> {
  offerFolder(transfer.items[0]?.getAsFileSystemHandle?.());
  return files.readDroppedFiles(transfer);
}

export async function createEditor(
  parent: HTMLElement,
  onTyping: (key: string) => void,
  onEdit: (key: string, text: string) => void,
  onAsk: AskAbout,
): Promise<Editor> {
  return new (await import("./editor")).Editor(parent, onTyping, onEdit, onAsk);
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

const askBeforeLeaving = (event: Event) => event.preventDefault();

export function warnBeforeLeaving(warn: boolean): void {
  if (warn) addEventListener("beforeunload", askBeforeLeaving);
  else removeEventListener("beforeunload", askBeforeLeaving);
}

export function replaceAddress(href: string): void {
  history.replaceState(history.state, "", href);
}

/** Eight letters and digits. */
export function randomName(): string {
  const numbers = crypto.getRandomValues(new Uint8Array(8));
  return Array.from(numbers, (number) => (number % 36).toString(36)).join("");
}

let fetching = new AbortController();

export function untilFetchingStops(): AbortSignal {
  return fetching.signal;
}

export function stopFetching(): void {
  fetching.abort();
  fetching = new AbortController();
}

export function downloadFile(name: string, content: Content): void {
  download(name, bytesOf(content));
}

export async function downloadZip(name: string, contents: [string, Content][]): Promise<void> {
  download(name, (await import("./zip")).zip(contents));
}

export function download(name: string, data: BlobPart): void {
  downloadBlob(name, blobUrl(data));
}

/** `href` is from `blobUrl`, here or in a worker. */
export function downloadBlob(name: string, href: string): void {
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

export function bringIntoSight(element: Element): void {
  element.scrollIntoView({ block: "nearest" });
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
