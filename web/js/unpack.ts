import { XzReadableStream } from "xz-decompress";

/** Set by the build: debug builds are too large to be worth packing. */
declare const PACKED: boolean;

/** The WebAssembly that the first plan waits for comes packed, whatever the host compresses. */
export async function unpack(name: string): Promise<{ module_or_path: Response }> {
  const response = await fetch(`${name}_bg.wasm${PACKED ? ".xz" : ""}`);
  if (!response.ok || !response.body) throw new Error(`${response.url} answered with status ${response.status}`);
  const bytes = PACKED ? new XzReadableStream(response.body) : response.body;
  return { module_or_path: new Response(bytes, { headers: { "content-type": "application/wasm" } }) };
}
