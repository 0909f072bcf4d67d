// Everything that the workers' WebAssembly imports. `web/src/workers/host.rs` declares the same.

import type { FromWorker } from "./workers";

export { blobUrl } from "./blobs";
export { load, remove, store } from "./storage";

export function post(message: FromWorker): void {
  postMessage(message, { transfer: [] });
}

export function notify(notice: string): void {
  post({ notice });
}

export function crash(cause: string): void {
  post({ crash: cause });
}
