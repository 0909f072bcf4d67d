// Calls to the workers, as promises. Calls, replies and notices are JSON that only the Rust sides
// read.

export type ToWorker = { module: WebAssembly.Module } | { id: number; call: string };
export type FromWorker = { id: number; reply: string } | { notice: string } | { crash: string };

interface Running {
  worker: Worker;
  pending: Map<number, { resolve: (reply: string) => void; reject: (error: Error) => void }>;
}

const running = new Map<string, Running>();
let nextId = 0;
let compiled: Promise<WebAssembly.Module> | undefined;
let listeners: { onNotice: (notice: string) => void; onCrash: (name: string) => void } | undefined;

/** The page and the planner run the same WebAssembly, which is downloaded and compiled once. */
export function sharedModule(): Promise<WebAssembly.Module> {
  return (compiled ??= fetch("app_bg.wasm").then(async (response) => {
    if (!response.ok) throw new Error(`${response.url} answered with status ${response.status}`);
    return WebAssembly.compile(await response.arrayBuffer());
  }));
}

export function listenToWorkers(
  onNotice: (notice: string) => void,
  onCrash: (name: string) => void,
): void {
  listeners = { onNotice, onCrash };
}

export function startWorker(name: string): Running {
  const started: Running = {
    worker: new Worker("worker.js", { type: "module", name }),
    pending: new Map(),
  };
  const { worker, pending } = started;
  // The next call starts a new one.
  const crashed = (cause: string) => {
    if (running.get(name) !== started) return;
    worker.terminate();
    running.delete(name);
    listeners?.onCrash(name);
    for (const { reject } of pending.values()) reject(new Error(`The ${name} stopped: ${cause}`));
  };
  worker.addEventListener("error", (event) => crashed(event.message ?? "it could not be loaded"));
  worker.addEventListener("message", ({ data }: MessageEvent<FromWorker>) => {
    if ("crash" in data) crashed(data.crash);
    else if ("notice" in data) listeners?.onNotice(data.notice);
    else {
      pending.get(data.id)?.resolve(data.reply);
      pending.delete(data.id);
    }
  });
  if (name === "planner") {
    sharedModule().then(
      (module) => worker.postMessage({ module }, []),
      (error: unknown) => crashed(String(error)),
    );
  }
  running.set(name, started);
  return started;
}

export function callWorker(name: string, call: string): Promise<string> {
  const { worker, pending } = running.get(name) ?? startWorker(name);
  const id = nextId++;
  worker.postMessage({ id, call }, []);
  return new Promise((resolve, reject) => pending.set(id, { resolve, reject }));
}
