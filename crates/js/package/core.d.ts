// What wasm-bindgen generates from src/lib.rs, so that the package type-checks before it is built.

import type {
  Checked,
  Drift,
  Ended,
  Expanded,
  Inventory,
  Link,
  Outcome,
  Plan,
  Shared,
} from "./types.js";

export default function init(): Promise<unknown>;
export function initSync(options: { module: Uint8Array }): unknown;
export function expand(input: object, showSecrets: boolean): Expanded;
export function check(input: object): Checked;
export function plan(input: object): Outcome;
export function planLive(input: object, host: object): Promise<Outcome>;
export function apply(input: object, plan: Plan, host: object): Promise<Ended>;
export function inventory(target: object, host: object): Promise<Inventory>;
export function drift(
  target: object,
  workload: string | undefined,
  ignore: object,
  host: object,
): Promise<Drift>;
export function encodeLink(input: object, plan: Plan, options: object): Link;
export function decodeLink(link: string): Shared;
