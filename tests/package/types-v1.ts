// Frozen: the types of the first release. `released.ts` holds the present ones against them.

/**
 * In any JSON value of a plan, `{"$unknown": cause}` is not known yet and `{"$secret": true}` is
 * hidden.
 */
export type Json = null | boolean | number | string | Json[] | { [key: string]: Json };

export type Cloud = "public" | "usGovernment" | "china";
export type ScopeKind = "tenant" | "managementGroup" | "subscription" | "resourceGroup";
export type Action = "create" | "update" | "unchanged" | "delete" | "detach" | "read";
export type Decision =
  "delete" | "detach" | "protect" | "unprotect" | "include" | "deleteFirst" | "purge" | "absent";
export type ChangeId = string | { $unknown: string };

export interface Location {
  file: string;
  line: number;
  column: number;
  endLine: number;
  endColumn: number;
}

export interface Target {
  cloud?: Cloud;
  tenant?: string | null;
  subscription?: string | null;
  resourceGroup?: string | null;
  managementGroup?: string | null;
  location?: string | null;
  /** The deployment's name. */
  name?: string | null;
}

export interface Template {
  /** The path of an ARM template, a `.bicep` or a `.bicepparam` file. */
  entry: string;
  /** Later ones win. Text is converted to the parameter's declared type. */
  parameters?: ({ file: string } | { value: { name: string; text: string } })[];
  templateUri?: string;
  /** What the ownership record calls the file, if not `entry`. */
  knownAs?: string;
}

/** One workload. */
export interface Job {
  /** What should exist. Without it, nothing should. */
  template?: Template;
  /** An older version, as evidence of what was deployed. */
  from?: Template;
  fromName?: string;
  target?: Target;
  workload?: string;
  scope?: ScopeKind;
  evidence?: ({ deployment: string } | { series: string } | { stack: string })[];
  /** Not planned itself: it only keeps the other jobs from deleting what it declares. */
  bystander?: boolean;
}

export interface Request {
  jobs: Job[];
  destroy?: boolean;
  /** Resource ids by decision. */
  decisions?: { [decision in Decision]?: string[] } & { absentTemplates?: Template[] };
  noDelete?: boolean;
  deployAnyway?: boolean;
  takeOver?: boolean;
  acceptPlaceholders?: boolean;
  acceptOtherFile?: boolean;
  fillPlaceholders?: boolean;
  /** For placeholders and `readEnvironmentVariable`. Never stored. */
  variables?: Record<string, string>;
  bicepCache?: string;
  git?: string;
  notes?: Warning[];
}

export interface Warning {
  code: string;
  message: string;
  /** The apply is expected to fail, or to lose something. */
  severe?: boolean;
  source?: Location;
}

export interface Difference {
  path: string;
  kind: "change" | "drift" | "pending" | "incomparable" | "suppressed";
  before?: Json;
  after?: Json;
  note?: string;
}

export interface Blocker {
  kind:
    | "incomplete"
    | "unsettled"
    | "needsConsent"
    | "otherEntryFile"
    | "noDelete"
    | "unreadable"
    | "protected"
    | "foreignContents"
    | "otherOwner"
    | "lock"
    | "deny"
    | "inUse";
  message: string;
  ids?: string[];
  /** The decision that lifts it, made for each of `ids`. */
  remedy?: Decision;
}

export interface Removal {
  origin: "created" | "adopted" | "unknown";
  evidence: string;
  how: "request" | "first" | "withParent" | "byPut" | "alreadyGone";
  holdsData?: boolean;
  purge?: boolean;
  takesAlong?: { id: string; maker: "workload" | "azure" | "foreign" | "included" }[];
  notes?: string[];
  offers?: Decision[];
}

export interface Change {
  id: ChangeId;
  action: Action;
  reason: string;
  /** Empty when nothing is in the way. */
  blockers: Blocker[];
  type: string;
  apiVersion?: string;
  /** An index into `workloads`; 0 when left out. */
  workload?: number;
  maybe?: boolean;
  module?: string[];
  source?: Location;
  address?: string;
  body?: Json;
  diff?: Difference[];
  warnings?: Warning[];
  /** Indexes of the changes that finish before this one starts. */
  after?: number[];
  removal?: Removal;
}

/** An armplan plan file. It never holds a secret. */
export interface Plan {
  version: 1;
  /** An incomplete plan deletes nothing. */
  complete: boolean;
  /** Whether Azure was read. */
  live: boolean;
  destroy: boolean;
  /** Seconds since the Unix epoch. */
  madeAt: number;
  cloud: Cloud;
  workloads: {
    name: string;
    scope: string;
    deployment: string;
    entry?: string;
    deploys: boolean;
    outputs?: Record<string, Json>;
  }[];
  /** Deletes stand in an order that is safe to run. */
  changes: Change[];
  warnings?: Warning[];
  request?: Request;
}

export interface Diagnostic {
  severity: "error" | "warning";
  code: string;
  location: Location | null;
  message: string;
  hint: string | null;
  trace: [label: string, location: Location][];
}

/** Add the file under `path`, and call again. */
export interface Missing {
  path: string;
  url: string | null;
  message: string;
}

export interface Expanded {
  /** `null` when there are errors. */
  expansion: {
    resources: {
      id: Json;
      type: string;
      apiVersion: Json;
      body: Json;
      maybe?: true;
      managed?: false;
    }[];
    outputs: Record<string, Json>;
    complete: boolean;
  } | null;
  diagnostics: Diagnostic[];
  missing: Missing[];
}

export interface Outcome {
  /** `null` when there are errors. */
  plan: Plan | null;
  diagnostics: Diagnostic[];
  missing: Missing[];
  /** Why an apply would refuse. */
  stops: { code: string; message: string }[];
}

export type State =
  | "pending"
  | "running"
  | "retrying"
  | "succeeded"
  | "skipped"
  | "cancelled"
  | "deleted"
  | "unconfirmed"
  | "alreadyGone"
  | "detached"
  | "held"
  | "blocked"
  | "dropped"
  | "failed"
  | "waitingOn";

export interface Failure {
  code: string;
  message: string;
  hint?: string;
  correlationId?: string;
  resource?: string;
  source?: Location;
}

export interface Row {
  id: ChangeId;
  action: Action;
  state: State;
  message?: string;
  error?: Failure;
  waitingOn?: string;
  startedAt?: number;
  finishedAt?: number;
}

export interface Receipt {
  version: 1;
  run: string;
  startedAt: number;
  finishedAt: number | null;
  /** Nothing was left undone. */
  succeeded: boolean;
  /** Why the run stopped early. Plan and apply again, with `takeOver`, to go on. */
  stopped?: string;
  deployments: {
    id: string;
    state: State;
    correlationId?: string;
    outputs?: Record<string, Json>;
    errors?: Failure[];
  }[];
  outputs: Record<string, Json>;
  /** One for each change of the plan, in the same order. */
  results: Row[];
}

/** With a refusal, nothing was changed. */
export type Ended =
  | { receipt: Receipt; refusal: null }
  | { receipt: null; refusal: { message: string; details: string[] } };

export type Progress =
  | { event: "phase"; label: string }
  | { event: "reading"; done: number; total: number }
  | { event: "change"; index: number; row: Row };

export interface Shared {
  plan: Plan;
  counts: Record<Action | "blocked", number>;
  /** The plan was too large, and only its most dangerous changes are here. */
  summaryOnly?: boolean;
  masked?: boolean;
  sources?: Record<string, string>;
}

export interface Link {
  /** Goes after the `#` of the page's address. */
  fragment: string;
  summaryOnly: boolean;
  shared: Shared;
}

export interface Input {
  /** By path, with `/` between folders. */
  files: Record<string, string | Uint8Array>;
  /** Where each job's `from` is read, if not from `files`. */
  oldFiles?: Record<string, string | Uint8Array>;
  request: Request;
}

export interface Connection {
  /** ARM's origin, such as `https://management.azure.com`. The token goes nowhere else. */
  endpoint: string;
  /**
   * Called before each request, and with a rejection after a 401. The run pauses meanwhile; `null`
   * stops it.
   */
  getToken(rejection?: {
    message: string;
    claims?: string;
  }): string | null | Promise<string | null>;
  onProgress?(progress: Progress): void;
  /** Cancels a run. */
  signal?: { readonly aborted: boolean };
}
