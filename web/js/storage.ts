// IndexedDB, as texts by key. The page and the worker share it; `docs/app.md` lists what it holds.

import { createStore, del, get, getMany, keys, set } from "idb-keyval";

// Two copies of the app on one origin keep their work apart.
const texts = createStore(`armplan ${new URL(".", location.href).pathname}`, "texts");

export async function load(key: string): Promise<string | undefined> {
  return get<string>(key, texts);
}

export async function loadAll(prefix: string): Promise<string[]> {
  const matching = (await keys<string>(texts)).filter((key) => key.startsWith(prefix));
  return (await getMany<string>(matching, texts)).filter((text) => text !== undefined);
}

export async function store(key: string, text: string): Promise<void> {
  await set(key, text, texts);
}

export async function remove(key: string): Promise<void> {
  await del(key, texts);
}
