// Keeps one whole version of the app for use offline. It answers for the app's own files and for
// nothing else.

import { anyRunGoesOn } from "./lock";

declare const self: ServiceWorkerGlobalScope;
/** Each file's name and hash. */
declare const FILES: Record<string, string>;
declare const VERSION: string;

const { scope } = self.registration;
const PREFIX = `armplan ${scope} `;
const CACHE = PREFIX + VERSION;
const SETTINGS = "config.json";

async function install(): Promise<void> {
  // A host that is half way through an upload fails the hashes, and the old version stays. Hosts
  // edit the settings and the policy in the HTML, so those have no fixed hash.
  const requests = Object.entries(FILES).map(([name, hash]) => {
    const integrity = name === SETTINGS || name.endsWith(".html") ? "" : hash;
    // Some hosts redirect `index.html` to its folder, and a navigation refuses a redirected answer.
    return new Request(name === "index.html" ? "./" : name, { cache: "no-cache", integrity });
  });
  await (await caches.open(CACHE)).addAll(requests);
}

async function activate(): Promise<void> {
  const older = (await caches.keys()).filter((name) => name.startsWith(PREFIX) && name !== CACHE);
  await Promise.all(older.map((name) => caches.delete(name)));
  await self.clients.claim();
}

async function answer(name: string, request: Request): Promise<Response> {
  const cache = await caches.open(CACHE);
  if (name === SETTINGS) {
    const fresh = await fetch(request, { signal: AbortSignal.timeout(3000) }).catch(
      () => undefined,
    );
    if (fresh?.ok) await cache.put(name, fresh);
  }
  return (
    (await cache.match(name === "index.html" ? "./" : name, { ignoreVary: true })) ?? fetch(request)
  );
}

self.addEventListener("install", (event) => event.waitUntil(install()));
self.addEventListener("activate", (event) => event.waitUntil(activate()));

self.addEventListener("fetch", (event) => {
  const { origin, pathname } = new URL(event.request.url);
  const url = origin + pathname;
  const name = url.slice(scope.length) || "index.html";
  // Signing in needs the network anyway, and its reply page must come as the host sends it.
  if (
    event.request.method === "GET" &&
    url.startsWith(scope) &&
    Object.hasOwn(FILES, name) &&
    name !== "signin.html"
  ) {
    event.respondWith(answer(name, event.request));
  }
});

// The one message is "update now". Every tab then reloads, so none may be in the middle of a run.
self.addEventListener("message", (event) => {
  event.waitUntil(anyRunGoesOn().then((busy) => (busy ? undefined : self.skipWaiting())));
});
