import * as core from "./core.js";
import type {
  Checked,
  Connection,
  Drift,
  Ended,
  Expanded,
  Ignore,
  Input,
  Inventory,
  Link,
  Outcome,
  Plan,
  Progress,
  Shared,
  Target,
} from "./types.js";

export type * from "./types.js";

function open({ files, oldFiles, types, policies, request, ...others }: Input) {
  const bytes = (content: string | Uint8Array) =>
    typeof content === "string" ? new TextEncoder().encode(content) : content;
  const pairs = (set: Input["files"]) =>
    Object.entries(set).map(([path, content]) => [path, bytes(content)]);
  return {
    files: pairs(files),
    oldFiles: oldFiles && pairs(oldFiles),
    types: types && pairs(types),
    policies: policies && pairs(policies),
    request,
    otherKeys: Object.keys(others),
  };
}

function host(connection: Connection) {
  let tokenFailure: string | undefined;
  async function token(rejection?: Parameters<Connection["getToken"]>[0]) {
    tokenFailure = undefined;
    try {
      return await connection.getToken(rejection);
    } catch (error) {
      tokenFailure = String(error);
      return null;
    }
  }
  return {
    endpoint: String(connection.endpoint),
    token,
    tokenFailure: () => tokenFailure,
    notify: (progress: Progress) => connection.onProgress?.(progress),
    aborted: () => connection.signal?.aborted ?? false,
  };
}

/** The resources and outputs of the first job's template. */
export function expand(input: Input, { showSecrets = false } = {}): Expanded {
  return core.expand(open(input), showSecrets);
}

/** What Azure will refuse or ignore, with no network. A plan has the same findings. */
export function check(input: Input): Checked {
  return core.check(open(input));
}

/** Plans with no network. */
export function plan(input: Input): Outcome {
  return core.plan(open(input));
}

/** Plans against Azure. Needs only the right to read. */
export function planLive(input: Input, connection: Connection): Promise<Outcome> {
  return core.planLive(open(input), host(connection));
}

/**
 * Does what `reviewed` shows and nothing else, or refuses. Asking the user to confirm is the
 * caller's part.
 */
export function apply(input: Input, reviewed: Plan, connection: Connection): Promise<Ended> {
  return core.apply(open(input), reviewed, host(connection));
}

/**
 * What a target holds, whose each resource is, and what seems left behind. Needs only the right to
 * read. It rejects if the target does not exist or cannot be reached.
 */
export function inventory(target: Target, connection: Connection): Promise<Inventory> {
  return core.inventory(target, host(connection));
}

/** What has changed in Azure since each workload in a target was applied. It rejects likewise. */
export function drift(
  target: Target,
  connection: Connection,
  { workload, ignore = [] }: { workload?: string; ignore?: Ignore[] } = {},
): Promise<Drift> {
  return core.drift(target, workload, ignore, host(connection));
}

/** With `sources`, the link also holds that input's files, without their secrets. */
export function encodeLink(
  shared: Plan,
  { sources, maskIds = false }: { sources?: Input; maskIds?: boolean } = {},
): Link {
  const input = sources ?? { files: {}, request: shared.request ?? { jobs: [] } };
  return core.encodeLink(open(input), shared, { sources: sources !== undefined, maskIds });
}

/**
 * Takes a URL or its fragment. Throws an error that says whether the link is cut, corrupt,
 * oversized or newer.
 */
export function decodeLink(link: string): Shared {
  return core.decodeLink(link);
}
