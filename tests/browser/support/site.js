// A plain static host: it serves `dist/` from a sub-path, under a policy at least as strict as the
// page's own.

import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";

const FOLDER = "/tools/armplan/";
const POLICY =
  "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; " +
  "connect-src 'self' https: http://127.0.0.1:*";
const TYPES = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".css": "text/css",
  ".wasm": "application/wasm",
  ".svg": "image/svg+xml",
  ".png": "image/png",
};

function sendAtOnce(response, headers, body) {
  response.writeHead(response.statusCode, headers).end(body);
}

/** `send(response, headers, body)` stands for the network. By default it is as fast as can be. */
export async function startSite(send = sendAtOnce) {
  const site = { requests: [], replaced: new Map(), down: false };
  const server = createServer(async (request, response) => {
    if (site.down) return request.socket.destroy();
    const { pathname } = new URL(request.url, "http://127.0.0.1");
    const name = pathname.slice(FOLDER.length) || "index.html";
    site.requests.push(name);
    const body =
      site.replaced.get(name) ?? (await readFile(join("dist", name)).catch(() => undefined));
    const headers = {
      "content-type": TYPES[extname(name)] ?? "application/json",
      "content-security-policy": POLICY,
    };
    response.statusCode = body !== undefined && pathname.startsWith(FOLDER) ? 200 : 404;
    await send(response, headers, body);
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  site.url = `http://127.0.0.1:${server.address().port}${FOLDER}`;
  site.stop = () => {
    server.closeAllConnections();
    server.close();
  };
  return site;
}
