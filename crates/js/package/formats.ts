// Made from crates/format by `npm run schema`. Do not edit.

/**
 * What happens to a resource, from the most dangerous to the least.
 */
export type Action = "delete" | "detach" | "update" | "create" | "read" | "unchanged";

/**
 * A project of the Azure Developer CLI, in one of its environments.
 */
export type Azd = {
/**
 * The `name` in `azure.yaml`.
 */
project: string, environment: string,
/**
 * The path of the environment's folder in `.azure`, which need not exist.
 */
folder: string,
/**
 * The names of the hooks that azd would run.
 */
hooks?: Array<string>,
/**
 * The target's group, where the environment has given it rather than the user.
 */
group?: string, };

/**
 * Something that stands in the way of a delete.
 */
export type Blocker = { kind: BlockerKind,
/**
 * Finer than `kind`: stable and in kebab case. Plans of early releases have none.
 */
code?: string,
/**
 * For people. Its wording may change.
 */
message: string,
/**
 * The locks, contents or other resources that the message names.
 */
ids?: Array<ResourceId>,
/**
 * The decision that lifts it, made for each of `ids`.
 */
remedy?: Decision,
/**
 * Every way to lift it, that decision among them.
 */
remedies?: Array<Remedy>, };

/**
 * The broad kind of a blocker.
 */
export type BlockerKind = "incomplete" | "unsettled" | "needsConsent" | "otherEntryFile" | "noDelete" | "unreadable" | "protected" | "foreignContents" | "otherOwner" | "lock" | "deny" | "inUse";

/**
 * One resource, and what happens to it.
 */
export type Change = { id: ChangeId,
/**
 * What it is, for people, where its name does not say: a role assignment's role, principal and
 * scope. Its wording may change.
 */
title?: string, action: Action,
/**
 * Why, for people. Its wording may change.
 */
reason: string,
/**
 * Why, for programs: stable and in kebab case. Plans of early releases have none.
 */
reasonCode?: string,
/**
 * What stands in the way of a delete. Empty when nothing does.
 */
blockers: Array<Blocker>,
/**
 * Such as `Microsoft.Network/virtualNetworks`.
 */
type: string,
/**
 * The template's or, for a delete, the one that it was last written with.
 */
apiVersion?: string,
/**
 * An index into the plan's workloads; 0 when left out.
 */
workload?: number,
/**
 * Its condition is not known yet.
 */
maybe?: boolean,
/**
 * The names of the modules that it lies in, outermost first.
 */
module?: Array<string>,
/**
 * The declaration or, for a delete, the condition that is now false. Inside a published
 * module, the user's line that calls it.
 */
source?: Location,
/**
 * `source` lies in the older version of its file, since the present one has no trace of it.
 */
sourceIsOld?: boolean,
/**
 * Which resource of the expansion this is, for asking where a value came from. Only what the
 * template declares has one.
 */
address?: string,
/**
 * What ARM will PUT or, for a delete, what it last did.
 */
body?: JsonValue,
/**
 * How the template differs from what is there now.
 */
diff?: Array<Difference>, warnings?: Array<Warning>,
/**
 * Indexes of the changes that must finish before this one starts.
 */
after?: Array<number>,
/**
 * Present for a delete or a detach, and only for those.
 */
removal?: Removal, };

/**
 * A resource's id, or why that is known only during the deployment.
 */
export type ChangeId = ResourceId | { $unknown: string, };

/**
 * What checking came to.
 */
export type Checked = {
/**
 * The gravest first. What is wrong with the template's text is among them.
 */
findings: Array<Finding>,
/**
 * How many more the decisions silence.
 */
silenced: number, missing: Array<Missing>, };

/**
 * One of Azure's separate clouds, each with endpoints of its own.
 */
export type Cloud = "public" | "usGovernment" | "china";

/**
 * A resource that goes along with a delete.
 */
export type Content = { id: ResourceId, maker: Maker, };

/**
 * How many changes there are of each action.
 */
export type Counts = {
/**
 * Deletes with nothing in their way.
 */
delete: number,
/**
 * Deletes that are held or blocked.
 */
blocked: number, detach: number, update: number, create: number, read: number, unchanged: number, };

/**
 * What the user can decide about one resource.
 */
export type Decision = "delete" | "detach" | "protect" | "unprotect" | "include" | "deleteFirst" | "purge" | "absent";

/**
 * Resource ids by decision. Unknown keys are refused: a misspelt `protect` must not pass in
 * silence.
 */
export type Decisions = { delete?: Array<ResourceId>, detach?: Array<ResourceId>, protect?: Array<ResourceId>, unprotect?: Array<ResourceId>, include?: Array<ResourceId>, deleteFirst?: Array<ResourceId>, purge?: Array<ResourceId>, absent?: Array<ResourceId>,
/**
 * For a resource, the fingerprint of all that others made in it, as a plan showed that. It may
 * go along for as long as nothing has come or gone.
 */
includeContents?: { [key in ResourceId]: string },
/**
 * Everything that these templates declare must be absent.
 */
absentTemplates?: Array<Template>,
/**
 * The findings that are not to be shown.
 */
silence?: Array<Silence>,
/**
 * The paths that others own.
 */
ignore?: Array<Ignore>, };

/**
 * How one ARM deployment went.
 */
export type DeploymentResult = { id: ResourceId,
/**
 * `running`, `succeeded`, `failed`, `cancelled` or, if it could not be read, `unconfirmed`.
 */
state: State,
/**
 * What Azure's support and its activity log know the deployment by.
 */
correlationId?: string,
/**
 * With secrets hidden.
 */
outputs?: { [key in string]: JsonValue },
/**
 * Why it did not succeed.
 */
errors?: Array<Failure>, };

/**
 * What is wrong with the input. Its texts never hold a secret.
 */
export type Diagnostic = { severity: Severity,
/**
 * Stable and in kebab case.
 */
code: string,
/**
 * There is none for what lies in no file, such as a missing target.
 */
location: Location | null, message: string,
/**
 * A likely mend, for people.
 */
hint: string | null,
/**
 * How evaluation came here, innermost first: a label such as "in module `network`" and its
 * place.
 */
trace: Array<[string, Location]>,
/**
 * What the user can do about it, other than edit the file.
 */
remedies?: Array<Remedy>, };

/**
 * One place where a resource's body differs.
 */
export type Difference = {
/**
 * For people, such as `properties.subnets[web].properties.addressPrefix`.
 */
path: string,
/**
 * The same for programs, since a key may itself hold a dot. Links, and plans of early
 * releases, have none.
 */
segments?: PropertyPath, kind: DifferenceKind,
/**
 * What is there now. Left out if nothing is.
 */
before?: JsonValue,
/**
 * What the template sets. Left out if it sets nothing.
 */
after?: JsonValue,
/**
 * Why it is folded or cannot be compared, or what else to know.
 */
note?: string,
/**
 * The same as a stable code in kebab case.
 */
noteCode?: string, };

/**
 * What a difference means for an apply.
 */
export type DifferenceKind = "change" | "drift" | "pending" | "incomparable" | "suppressed";

/**
 * The workloads that have their records in a scope, or in a scope below it.
 */
export type Drift = { workloads: Array<WorkloadDrift>,
/**
 * The histories and the resources that could not be read. They may hide drift.
 */
unread: Array<Gap>, };

/**
 * A resource that has changed in Azure since it was last applied.
 */
export type Drifted = { id: ResourceId,
/**
 * It is no longer there.
 */
deleted?: boolean,
/**
 * In each, `before` is what Azure has now, and `after` what was applied.
 */
diff: Array<Difference>, };

/**
 * How a call to apply ended. With a refusal, nothing was changed.
 */
export type Ended = { receipt: Receipt, refusal: null, } | { receipt: null, refusal: Refusal, };

/**
 * How a change ends a workload, other than by removing its template.
 */
export type Ending = { "stageRemoved": string } | { "continued": string } | { "templateStays": string } | { "uncommitted": string };

/**
 * What shows, in the job's scope, that resources belong to a workload with no record.
 */
export type Evidence = { "deployment": string } | { "series": string } | { "stack": string };

/**
 * What expanding a template came to.
 */
export type Expanded = {
/**
 * There is none when there are errors.
 */
expansion: Expansion | null, diagnostics: Array<Diagnostic>, missing: Array<Missing>, };

/**
 * One resource of an expansion. Any of its JSON values may be unknown or hidden.
 */
export type ExpandedResource = { id: JsonValue, type: string, apiVersion: JsonValue,
/**
 * What ARM would PUT.
 */
body: JsonValue,
/**
 * Its condition is not known yet.
 */
maybe?: true,
/**
 * False for what lives outside ARM, which armplan never reads or deletes.
 */
managed?: false, };

/**
 * A template with every expression, loop and module evaluated.
 */
export type Expansion = { resources: Array<ExpandedResource>, outputs: { [key in string]: JsonValue },
/**
 * False when resources may be missing, as when a module could not be read.
 */
complete: boolean, };

/**
 * One innermost cause of an error.
 */
export type Failure = {
/**
 * Azure's own code, as a rule.
 */
code: string,
/**
 * With the secrets that we know taken out.
 */
message: string,
/**
 * What to do about it, for people.
 */
hint?: string,
/**
 * What the user can do about it in armplan.
 */
remedies?: Array<Remedy>,
/**
 * What Azure's support and its activity log know the request by.
 */
correlationId?: string,
/**
 * The resource that failed, where Azure names one.
 */
resource?: ResourceId,
/**
 * That resource's declaration or, inside a published module, the user's line that calls it.
 */
source?: Location,
/**
 * The names of the modules that it lies in, outermost first.
 */
module?: Array<string>, };

/**
 * Something that Azure will refuse or ignore. It stops nothing, and never quotes a secret.
 */
export type Finding = {
/**
 * Stable and in kebab case.
 */
code: string, severity: FindingSeverity,
/**
 * For people, with a likely mend. Its wording may change.
 */
message: string,
/**
 * There is none if it is about no resource, or one whose name is unknown or secret.
 */
resource: ResourceId | null,
/**
 * The property, such as `properties.subnets[1].name`.
 */
path: string | null,
/**
 * Where the user's own files set the value.
 */
source: Location | null,
/**
 * An index into the plan's workloads.
 */
workload?: number,
/**
 * That of the change which it is about.
 */
address?: string, };

/**
 * The gravest first.
 */
export type FindingSeverity = "error" | "warning" | "note";

/**
 * Something that could not be read.
 */
export type Gap = {
/**
 * The scope or the resource.
 */
scope: ResourceId,
/**
 * What of it is missing: stable and in kebab case.
 */
code: string,
/**
 * For people, with Azure's own words.
 */
message: string, };

/**
 * By which request a resource goes.
 */
export type How = "request" | "first" | "withParent" | "byPut" | "alreadyGone";

/**
 * A difference at or below this path makes no update. A deployment still overwrites it.
 */
export type Ignore = {
/**
 * A resource's id, its name, or its type. Without it, every resource is meant.
 */
resource?: string,
/**
 * A property as a plan shows it, such as `tags.owner`. An array's item may be left out, or be
 * `[*]`, to mean every one.
 */
path: string,
/**
 * Who sets it instead.
 */
reason: string, };

/**
 * The resources of a scope, and of all scopes below it.
 */
export type Inventory = {
/**
 * When the reading began, in seconds since the Unix epoch.
 */
madeAt: number,
/**
 * Groups, what stands directly in them, some children, and soft-deleted remains.
 */
resources: Array<InventoryItem>,
/**
 * What could not be read. Resources and owners may be missing for it.
 */
unread: Array<Gap>, };

/**
 * One resource of an inventory.
 */
export type InventoryItem = { id: ResourceId, type: string, location?: string, tags?: { [key in string]: string },
/**
 * The surest first. That there is none does not show that nobody needs it.
 */
owners: Array<Owner>,
/**
 * The history of its own group or subscription was not read, so an owner may well be missing.
 */
ownersUnread?: boolean,
/**
 * Why it seems to be left behind, for people.
 */
unused?: string,
/**
 * The same as a stable code in kebab case.
 */
unusedCode?: string, };

/**
 * How a request asks for one workload.
 */
export type Job = {
/**
 * What should exist. Without it, nothing should.
 */
template?: Template,
/**
 * An older version, as evidence of what was deployed.
 */
from?: Template,
/**
 * The name that `from` was deployed under, if not the target's.
 */
fromName?: string,
/**
 * Against Azure, the deployment's name defaults to the template's file name without its
 * ending.
 */
target?: Target,
/**
 * Defaults to the deployment's name.
 */
workload?: string,
/**
 * Without a template to say, defaults to the narrowest scope that the target names.
 */
scope?: ScopeKind,
/**
 * What shows which resources are the workload's, beside its record.
 */
evidence?: Array<Evidence>,
/**
 * Not planned itself: it only keeps the other jobs from deleting what its template declares.
 */
bystander?: boolean,
/**
 * Why it has no `template`, where the one that `from` deploys has not been removed.
 */
ending?: Ending,
/**
 * Makes it a clean-up: a destroy of these resources alone, with no template and no record.
 */
leftovers?: Leftovers, };

export type JsonValue = number | string | boolean | Array<JsonValue> | { [key in string]: JsonValue } | null;

/**
 * Tells a link's sender why it has no sources.
 */
export type LeftOut = {
/**
 * Stable and in kebab case.
 */
code: string,
/**
 * For people. Its wording may change.
 */
message: string,
/**
 * The paths of the files that the link would have held, in either version.
 */
files: Array<string>, };

/**
 * Resources that the user has picked from an inventory. That is no consent by name.
 */
export type Leftovers = { ids: Array<ResourceId>,
/**
 * The inventory's `madeAt`. What a deployment has written since then is blocked.
 */
listedAt: number, };

/**
 * A link, and what its recipient will see.
 */
export type Link = {
/**
 * Goes after the `#` of the page's address.
 */
fragment: string,
/**
 * The same as in `shared`.
 */
summaryOnly: boolean, shared: Shared,
/**
 * Present if sources were asked for, and the link has none.
 */
sourcesLeftOut?: LeftOut, };

/**
 * A place as people name it. Lines and columns start at 1, and columns count characters.
 */
export type Location = { file: string, line: number, column: number, endLine: number, endColumn: number,
/**
 * The version that `file` is of; `new` when left out.
 */
version?: Version, };

/**
 * Who made something that goes along with a delete.
 */
export type Maker = "workload" | "azure" | "foreign" | "included";

/**
 * A file that the plan lacks. Add it under `path`, and call again.
 */
export type Missing = { path: string,
/**
 * Where it can be fetched, if the user allows.
 */
url: string | null,
/**
 * The registry module that it is, as `HOST/PATH:TAG` or `HOST/PATH@sha256:DIGEST`.
 */
module?: string,
/**
 * What kind of file it is, for people.
 */
message: string,
/**
 * The version that lacks it; `new` when left out.
 */
version?: Version, };

/**
 * Whether a resource was there before its workload, from the safest to delete to the least.
 */
export type Origin = "created" | "unknown" | "adopted";

/**
 * What planning came to.
 */
export type Outcome = {
/**
 * There is none when there are errors, unless it is of two commits and only leaves out the
 * workloads that have them.
 */
plan: Plan | null, diagnostics: Array<Diagnostic>, missing: Array<Missing>,
/**
 * Why an apply would refuse.
 */
stops: Array<Stop>, };

/**
 * Someone with a claim to a resource.
 */
export type Owner = { kind: OwnerKind,
/**
 * For Azure, the name of what it made the resource for, or else `Azure`.
 */
name: string,
/**
 * A workload's scope, the id of a stack or a deployment, or what Azure made the resource for.
 */
id?: ResourceId,
/**
 * What shows it, for people.
 */
evidence: string, };

/**
 * From the surest claim to the least.
 */
export type OwnerKind = "workload" | "stack" | "deployment" | "azure";

/**
 * One source of parameter values.
 */
export type Parameter = { "file": string } | { "value": { name: string, text: string, } };

/**
 * An armplan plan file. It never holds a secret: in any JSON value of it, `{"$unknown": cause}`
 * is not known yet and `{"$secret": true}` is hidden.
 */
export type Plan = {
/**
 * The version of this format.
 */
version: 1,
/**
 * False when some part of a template could not be expanded. An incomplete plan deletes
 * nothing.
 */
complete: boolean,
/**
 * Whether Azure was read.
 */
live: boolean,
/**
 * Whether it removes all that its workloads own, instead of deploying their templates.
 */
destroy: boolean,
/**
 * Seconds since the Unix epoch.
 */
madeAt: number,
/**
 * The cloud that its ids belong to. It never chooses an endpoint.
 */
cloud: Cloud,
/**
 * In the order in which they are deployed.
 */
workloads: Array<Workload>,
/**
 * Those of all workloads. Deletes stand in an order that is safe to run.
 */
changes: Array<Change>,
/**
 * Those that are about no single change.
 */
warnings?: Array<Warning>,
/**
 * What checking the templates has found, the gravest first.
 */
findings?: Array<Finding>,
/**
 * What a reviewer must not miss, by kind.
 */
risks?: Array<Risk>,
/**
 * The paths of the decisions files that were found and read.
 */
decisionFiles?: Array<string>,
/**
 * What was asked, without secrets, so that an apply can plan again and compare.
 */
request?: Request,
/**
 * The names of the parameters whose typed values `request` leaves out, as secrets.
 */
withheld?: Array<string>,
/**
 * Present if this is only a summary: the counts of the whole plan. `changes` then has only the
 * most dangerous ones, without their details or their order.
 */
summary?: Counts, };

/**
 * News from a live plan or a run.
 */
export type Progress = { "event": "phase", label: string, } | { "event": "reading", done: number, total: number, } | { "event": "change", index: number, row: Row, };

/**
 * The steps from a body's root to one of its values.
 */
export type PropertyPath = Array<Segment>;

/**
 * What a run did.
 */
export type Receipt = {
/**
 * The version of this format.
 */
version: 1,
/**
 * The run's id, which it keeps when it is resumed.
 */
run: string,
/**
 * Seconds since the Unix epoch.
 */
startedAt: number,
/**
 * There is none while the run goes on.
 */
finishedAt: number | null,
/**
 * Nothing was left undone.
 */
succeeded: boolean,
/**
 * Why the run stopped early, for people. Plan and apply again, with `takeOver`, to go on.
 */
stopped?: string,
/**
 * The same as a stable code in kebab case.
 */
stoppedCode?: string,
/**
 * One for each deployment that the run started.
 */
deployments: Array<DeploymentResult>,
/**
 * The outputs of all the deployments together.
 */
outputs: { [key in string]: JsonValue },
/**
 * One for each change of the plan, in the same order.
 */
results: Array<Row>, };

/**
 * Why a run did not start. Nothing has been changed.
 */
export type Refusal = {
/**
 * Stable and in kebab case.
 */
code?: string,
/**
 * For people. Its wording may change.
 */
message: string,
/**
 * The single causes, a sentence each.
 */
details: Array<string>,
/**
 * What lifts those causes.
 */
remedies?: Array<Remedy>, };

/**
 * A change to the request that lifts a blocker or a stop, or answers a warning or an error.
 * Later releases may add kinds.
 */
export type Remedy = { "kind": "decide", decision: Decision, ids: Array<ResourceId>, } | { "kind": "includeContents", id: ResourceId, shown: string, } | { "kind": "acceptOtherFile" } | { "kind": "nameWorkload", suggestion?: string, } | { "kind": "allowDeletes" } | { "kind": "deployAnyway" } | { "kind": "takeOver" } | { "kind": "fillPlaceholders" } | { "kind": "acceptPlaceholders" } | { "kind": "giveParameters", names: Array<string>, } | { "kind": "setTarget", part: TargetPart, } | { "kind": "giveTemplateUri" };

/**
 * The details of a delete or a detach.
 */
export type Removal = { origin: Origin,
/**
 * When the workload first wrote it, in milliseconds since the Unix epoch by Azure's clock.
 * That tells it from a later resource of the same id.
 */
since?: number,
/**
 * Why we take it to belong to the workload, for people.
 */
evidence: string, how: How,
/**
 * It, or something that goes with it, is of a type that holds data.
 */
holdsData?: boolean,
/**
 * Its soft-deleted remains are purged too.
 */
purge?: boolean,
/**
 * Everything that goes with it, apart from the plan's own deletes.
 */
takesAlong?: Array<Content>,
/**
 * What stays behind, or how long it can be restored, for people.
 */
notes?: Array<string>,
/**
 * The decisions that would change what happens to it.
 */
offers?: Array<Decision>, };

/**
 * All that a plan is made from, apart from the files. In JSON its three parts are one object.
 */
export type Request = {
/**
 * One for each workload.
 */
jobs: Array<Job>,
/**
 * Remove everything that the workloads own. A job's template is then evidence of what that
 * is.
 */
destroy?: boolean,
/**
 * Fill `${VAR}` placeholders from `variables`.
 */
fillPlaceholders?: boolean,
/**
 * The file that `variables` were read from. Like a parameter file, it tells stages apart.
 */
envFile?: string,
/**
 * The files that typed values were read from, as by `NAME=@FILE`. They tell stages apart too.
 */
valueFiles?: Array<string>,
/**
 * The path of Bicep's module cache among the files.
 */
bicepCache?: string,
/**
 * The two commits, as `BASE..HEAD`, when the files come from git.
 */
git?: string,
/**
 * What was noticed while the jobs were put together. The plan shows these among its warnings,
 * and one with the code `incomplete` makes it so.
 */
notes?: Array<Warning>,
/**
 * What the user has decided about single resources.
 */
decisions?: Decisions,
/**
 * Hold every delete.
 */
noDelete?: boolean,
/**
 * Deploy even if no difference can be seen.
 */
deployAnyway?: boolean,
/**
 * Go on although another run of the workload is unfinished. Never stored.
 */
takeOver?: boolean,
/**
 * Go on although a parameter still holds `${VAR}`, `$(VAR)` or `#{VAR}#`.
 */
acceptPlaceholders?: boolean,
/**
 * The template is the workload's own, although the record names another file.
 */
acceptOtherFile?: boolean,
/**
 * For placeholders and `readEnvironmentVariable`. Never stored.
 */
variables?: { [key in string]: string }, };

/**
 * Compares without regard to case, as ARM does; displays as the author wrote it.
 *
 * No segment is empty, `.` or `..`, so a URL made from an id cannot collapse into another
 * resource's. The tenant's root is `/`.
 */
export type ResourceId = string;

/**
 * One way in which a plan makes things worse, or will fail. It stops nothing.
 */
export type Risk = { kind: RiskKind,
/**
 * Finer than `kind`: stable and in kebab case.
 */
code: string,
/**
 * For people. Its wording may change.
 */
message: string,
/**
 * An index into the plan's changes. There is none if it is about no single change.
 */
change?: number,
/**
 * The property, such as `properties.securityRules[0]`.
 */
path?: string,
/**
 * Where the value is set, or else where the resource is declared.
 */
source?: Location,
/**
 * It rests on a value that is unknown or secret, or on a default of Azure's.
 */
uncertain?: boolean,
/**
 * The plan has it as a finding or a warning too, under the same code.
 */
repeated?: boolean, };

/**
 * The broad kind of a risk, in the order in which they are shown.
 */
export type RiskKind = "data-loss" | "privilege" | "exposure" | "weakening" | "will-fail";

/**
 * How far one change of the plan has come.
 */
export type Row = { id: ChangeId,
/**
 * Present where `id` is not known.
 */
type?: string,
/**
 * What an unknown `id` came to, where the deployment's operations leave no doubt.
 */
writtenAs?: ResourceId,
/**
 * As the reviewed plan had it.
 */
action: Action, state: State,
/**
 * What is happening or has happened, for people.
 */
message?: string,
/**
 * The same as a stable code in kebab case.
 */
messageCode?: string,
/**
 * Present when the state is `failed`.
 */
error?: Failure,
/**
 * The delete or the deployment whose failure keeps this one from starting.
 */
waitingOn?: ResourceId,
/**
 * Seconds since the Unix epoch. What needed no request has none.
 */
startedAt?: number, finishedAt?: number, };

/**
 * How far a run has come.
 */
export type RunState = "finished" | "failed" | "stopped" | "unfinished";

/**
 * A run that has stored a workload's record.
 */
export type RunSummary = {
/**
 * Seconds since the Unix epoch.
 */
startedAt: number,
/**
 * The user's name, where the token had one.
 */
by?: string, state: RunState, };

/**
 * What a template can be deployed to.
 */
export type ScopeKind = "tenant" | "managementGroup" | "subscription" | "resourceGroup";

/**
 * One step of a path: an object's key, or an array's item.
 */
export type Segment = string | {
/**
 * The value of the key that tells the array's items apart, or else the item's index.
 */
item: string, };

/**
 * An error stops a plan, and a warning does not.
 */
export type Severity = "error" | "warning";

/**
 * All that a link holds.
 */
export type Shared = {
/**
 * Without the bodies that do not change.
 */
plan: Plan,
/**
 * Of the whole plan, also in a summary.
 */
counts: Counts,
/**
 * The plan was too large, and only its most dangerous changes are here, without details.
 */
summaryOnly?: boolean,
/**
 * Subscription and tenant ids are stand-ins.
 */
masked?: boolean,
/**
 * The new version's texts by path, with secrets blanked. With any sources the plan has its
 * request too.
 */
sources?: { [key in string]: string },
/**
 * The same of the older version. A text that is the same as in `sources` is `null`.
 */
oldSources?: { [key in string]: string | null }, };

/**
 * Hides the findings that match all that it gives.
 */
export type Silence = { code: string,
/**
 * A resource's id, its name, or its type.
 */
resource?: string,
/**
 * A property, with or without the indexes of arrays.
 */
path?: string,
/**
 * Why the finding is wrong, or does not matter.
 */
reason: string, };

/**
 * Where a change stands in a run. All but the first three are final.
 */
export type State = "pending" | "running" | "retrying" | "succeeded" | "skipped" | "cancelled" | "deleted" | "unconfirmed" | "alreadyGone" | "detached" | "held" | "blocked" | "dropped" | "failed" | "waitingOn";

/**
 * Why an apply would refuse to start.
 */
export type Stop = {
/**
 * Stable and in kebab case.
 */
code: string,
/**
 * For people. Its wording may change.
 */
message: string,
/**
 * What lifts it.
 */
remedies?: Array<Remedy>, };

/**
 * What the user said of the place. The template's scope picks which parts count. Offline, a part
 * that is missing becomes a visible placeholder such as `{subscription}`.
 */
export type Target = { cloud?: Cloud,
/**
 * The tenant's GUID.
 */
tenant?: string | null,
/**
 * The subscription's GUID.
 */
subscription?: string | null,
/**
 * The group's name.
 */
resourceGroup?: string | null,
/**
 * The management group's id, which is not its display name.
 */
managementGroup?: string | null,
/**
 * The group's location or, above a group, the deployment's.
 */
location?: string | null,
/**
 * The deployment's name.
 */
name?: string | null, };

/**
 * A field of a target that can be missing.
 */
export type TargetPart = "subscription" | "resourceGroup" | "managementGroup" | "location";

/**
 * A template with its parameters.
 */
export type Template = {
/**
 * The path of an ARM template, a `.bicep` or a `.bicepparam` file.
 */
entry: string,
/**
 * Later ones win.
 */
parameters?: Array<Parameter>,
/**
 * Where the template is published, for `deployment().properties.templateLink`.
 */
templateUri?: string,
/**
 * What the ownership record calls this file, where `entry` depends on the folder that a
 * command runs in.
 */
knownAs?: string,
/**
 * Any text that is the same for all copies of the project and differs between projects, such
 * as its repository's address. The ownership record keeps a digest of it.
 */
project?: string,
/**
 * Stands for where this copy of the project lies. It counts where there is no `project`, and
 * for less, since a copy elsewhere may be the same project.
 */
folder?: string,
/**
 * Present if it is an azd project's, so that azd's rules apply to its parameters.
 */
azd?: Azd, };

/**
 * Which of the two sets of files that a plan compares. One path may name a file in each.
 */
export type Version = "new" | "old";

/**
 * Something that the reviewer should know. It stops nothing.
 */
export type Warning = {
/**
 * Stable and in kebab case.
 */
code: string,
/**
 * For people. Its wording may change.
 */
message: string,
/**
 * The apply is expected to fail, or to lose something.
 */
severe?: boolean,
/**
 * The place in a template that it is about.
 */
source?: Location,
/**
 * What the user can do about it.
 */
remedies?: Array<Remedy>, };

/**
 * A named set of resources that one template deploys to one scope.
 */
export type Workload = {
/**
 * With the scope, it finds the workload's ownership record.
 */
name: string,
/**
 * What it is, for people, where its name was made from paths. Its wording may change.
 */
label?: string,
/**
 * The group, subscription, management group or tenant that it is deployed to.
 */
scope: ResourceId,
/**
 * The deployment's name.
 */
deployment: string,
/**
 * The template's path.
 */
entry?: string,
/**
 * Whether an apply submits the template.
 */
deploys: boolean,
/**
 * The template's outputs, as far as they are known before a deployment.
 */
outputs?: { [key in string]: JsonValue }, };

/**
 * One workload, held against its record.
 */
export type WorkloadDrift = { name: string, scope: ResourceId,
/**
 * How many resources it has.
 */
resources: number,
/**
 * Its last run first, and then any other that has not finished.
 */
runs: Array<RunSummary>, drifted: Array<Drifted>,
/**
 * Those that have no read, that could not be read, or of which the record has no body.
 */
uncompared: Array<ResourceId>,
/**
 * How many differences lie in paths that others own.
 */
ignored: number,
/**
 * How many values Azure does not give back, such as secrets and a site's `siteConfig`.
 */
unseen: number, };
