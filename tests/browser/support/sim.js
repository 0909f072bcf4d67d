// `armplan sim` on a free port, with its controls.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { resolve } from "node:path";
import { createInterface } from "node:readline";

export const ARMPLAN = resolve(process.env.ARMPLAN ?? "target/debug/armplan");
export const TENANT = "11111111-1111-1111-1111-111111111111";
/** Its one claim is the simulator's principal. */
export const TOKEN = "e30.eyJvaWQiOiIzMzMzMzMzMy0zMzMzLTMzMzMtMzMzMy0zMzMzMzMzMzMzMzMifQ.";
export const SUBSCRIPTION = "22222222-2222-2222-2222-222222222222";
export const GROUP = `/subscriptions/${SUBSCRIPTION}/resourceGroups/rg-test`;

export async function startSim() {
  const child = spawn(ARMPLAN, ["sim", "--port", "0"], { stdio: ["ignore", "pipe", "ignore"] });
  await once(child, "spawn");
  const [line] = await once(createInterface(child.stdout), "line");
  const [url] = /http:\/\/127\.0\.0\.1:\d+/.exec(line);

  async function call(method, path, body) {
    const headers = { authorization: "Bearer test", "content-type": "application/json" };
    const response = await fetch(
      url + path,
      body ? { method, headers, body: JSON.stringify(body) } : { method, headers },
    );
    const text = await response.text();
    if (!response.ok) throw new Error(`${method} ${path}: ${response.status} ${text}`);
    return text ? JSON.parse(text) : undefined;
  }
  const control = (name, body = {}) => call("POST", `/_sim/${name}`, body);
  const state = () => call("GET", "/_sim/state");
  return {
    url,
    pid: child.pid,
    call,
    control,
    state,
    log: () => call("GET", "/_sim/log"),
    /** The next such request never arrives. A deployment's own PUT goes on at `settle`. */
    stall: (method, ending) =>
      control("fault", {
        method,
        pathContains: `${ending}$`,
        times: 1,
        effect: { delay: { ms: 600_000 } },
      }),
    /** The names of the resources in `rg-test`, sorted. */
    names: async () =>
      (await state()).ids
        .filter((id) => id.startsWith(`${GROUP}/`))
        .map((id) => id.split("/").at(-1))
        .toSorted(),
    /** Deploys as any other tool would. */
    async deploy(name, template) {
      const path = `${GROUP}/providers/Microsoft.Resources/deployments/${name}`;
      await call("PUT", `${path}?api-version=2024-03-01`, {
        properties: { mode: "Incremental", template },
      });
      await control("settle");
    },
    async stop() {
      if (child.kill()) await once(child, "exit");
    },
  };
}
