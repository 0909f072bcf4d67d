//! The ownership record as it is stored: in a scope's deployment history, or as a file.
//!
//! The planner works on a model of this, `armplan_plan::Record`. Colleagues share one record
//! across releases, so whatever keeps a resource from being deleted must stand in a field that the
//! first release reads, where one can say it. What that release never acted on, such as
//! `reliedOn` and `surroundings`, has a field that it passes over.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use armplan_resource::{Pattern, ResourceId};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::stored::{self, FormatError, Unpacking, is_default};
use crate::{Ignore, Origin};

/// The newest version of the record.
pub const RECORD_VERSION: u32 = 1;
const WHAT: &str = "ownership record";
const MAX_UNPACKED_BYTES: usize = 256 << 20;

/// What a workload has written, and what was there before.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Record {
    /// The version of this format.
    pub version: u32,
    /// The workload's name.
    pub workload: String,
    /// Where the workload is deployed, and where this record lies.
    pub scope: ResourceId,
    pub run: Run,
    pub entries: BTreeMap<ResourceId, Entry>,
    /// What each module waited for, by its path. A key in brackets names no module, but a long list
    /// that all the copies of a loop waited for.
    #[serde(default, skip_serializing_if = "is_default")]
    pub modules: BTreeMap<String, Vec<Dependency>>,
    /// Never deleted, nor what holds them, until the user lifts that.
    #[serde(default, skip_serializing_if = "is_default")]
    pub protected: BTreeSet<ResourceId>,
    /// Detached, so that no evidence brings them back.
    #[serde(default, skip_serializing_if = "is_default")]
    pub released: BTreeMap<ResourceId, Release>,
    /// What the template writes only if it is absent or lists in a parent's body, and what its last
    /// deployment found there and did not get to write. No other workload deletes these. Records of
    /// early releases have none.
    #[serde(default, skip_serializing_if = "is_default")]
    pub relied_on: BTreeSet<ResourceId>,
    /// The digests of the ids of those of `released` that the workload had created. Records of
    /// early releases have none, and nor have they the next three.
    #[serde(default, skip_serializing_if = "is_default")]
    pub let_go: BTreeSet<String>,
    /// The digests of the ids of the top-level resources that the template only references.
    #[serde(default, skip_serializing_if = "is_default")]
    pub referenced: BTreeSet<String>,
    /// The digests of the ids that are declared, and are to be detached when they leave.
    #[serde(default, skip_serializing_if = "is_default")]
    pub to_detach: BTreeSet<String>,
    /// The paths that others own, as the last apply's decisions had them.
    #[serde(default, skip_serializing_if = "is_default")]
    pub ignored: Vec<Ignore>,
    /// For each id that a decisions file consents to delete, by its digest: the `since` of the
    /// resource that the consent was first used for.
    #[serde(default, skip_serializing_if = "is_default")]
    pub consented: BTreeMap<String, i64>,
    /// A deployment whose operations have not been taken in.
    #[serde(default, skip_serializing_if = "is_default")]
    pub pending: Option<Pending>,
    /// The stack that the template is deployed through.
    #[serde(default, skip_serializing_if = "is_default")]
    pub stack: Option<ResourceId>,
    /// Of the workload's own deployments, to tell them and their modules from other people's.
    #[serde(default, skip_serializing_if = "is_default")]
    pub correlation_ids: Vec<String>,
    /// The inputs that its entries were made from. Records of early releases have none.
    #[serde(default, skip_serializing_if = "is_default")]
    pub inputs: Vec<MadeFrom>,
}

/// The input that a resource was deployed from.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct MadeFrom {
    /// The entry file.
    pub file: String,
    /// The project's template that the entry file names, if that is a `.bicepparam` file.
    #[serde(skip_serializing_if = "is_default")]
    pub template: Option<String>,
    /// The entry file is an azd project's.
    #[serde(skip_serializing_if = "is_default")]
    pub of_azd: bool,
    /// The project's decisions files that were left behind as the entry file moved.
    #[serde(skip_serializing_if = "is_default")]
    pub left_decisions: BTreeSet<String>,
    /// A digest of what the host knew the project by.
    #[serde(skip_serializing_if = "is_default")]
    pub project: Option<String>,
    /// A digest of where the project lay on its machine.
    #[serde(skip_serializing_if = "is_default")]
    pub folder: Option<String>,
    /// Each from the entry's folder.
    #[serde(skip_serializing_if = "is_default")]
    pub parameter_files: Vec<String>,
    /// Those of them, and of the files of single values, that lie in the project, each from its
    /// root, as `file` is. Records of early releases have none.
    #[serde(skip_serializing_if = "is_default")]
    pub parameter_paths: Vec<String>,
    /// How many `.bicepparam` files were read because another extends them.
    #[serde(skip_serializing_if = "is_default")]
    pub extended_files: usize,
    /// Each parameter by its name in lower case: its value if that is short, `{"digest": …}` if
    /// not, and null if it has none that was given or is literal. Of a secret, only whether it is
    /// empty. Members of objects, tags and environment variables that could name a stage follow as
    /// `config.env`, `tags.env` and `$env`.
    #[serde(skip_serializing_if = "is_default")]
    pub values: Option<BTreeMap<String, Value>>,
    /// Which of those were given rather than left to their defaults, and, after a `$`, the
    /// environment variables that were asked for and had a value.
    #[serde(skip_serializing_if = "is_default")]
    pub given: BTreeSet<String>,
    /// Which of the parameters were typed, as opposed to coming from a file.
    #[serde(skip_serializing_if = "is_default")]
    pub typed: BTreeSet<String>,
    /// The paths of the members of its objects, in lower case, such as `config.apps.0.plan`.
    #[serde(skip_serializing_if = "is_default")]
    pub members: BTreeSet<String>,
    /// For each object or list among its parameters, each data file that it loads, and, after a
    /// `$`, each variable that is short: how often each word stands in it, by a short digest of
    /// the word.
    #[serde(skip_serializing_if = "is_default")]
    pub words: BTreeMap<String, BTreeMap<String, u32>>,
    /// A short digest of each member that the template has looked for and could do without, of the
    /// keys beside it, of each such parameter of its modules, and of each word that it has compared
    /// a value with. Records of early releases have none.
    #[serde(skip_serializing_if = "is_default")]
    pub lookups: Option<BTreeSet<String>>,
    /// For a template that is deployed above any group: the group that was named all the same, or
    /// an empty text.
    #[serde(skip_serializing_if = "is_default")]
    pub ignored_group: Option<String>,
    /// How many keys each of its JSON and YAML files repeats, by the file's name. That of the
    /// entry file is empty.
    #[serde(skip_serializing_if = "is_default")]
    pub repeated_keys: BTreeMap<String, usize>,
    /// Records of early releases have none.
    #[serde(skip_serializing_if = "is_default")]
    pub surroundings: Option<Surroundings>,
    /// Another project or stage has been deployed under the workload's name since.
    #[serde(skip_serializing_if = "is_default")]
    pub set_aside: bool,
}

/// What a template could learn from outside its files and values.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Surroundings {
    /// The deployment's name.
    pub deployment: String,
    /// The group's location or, above a group, the deployment's.
    #[serde(skip_serializing_if = "is_default")]
    pub location: Option<String>,
    /// Of each group that it read and deployed to, without those that could be secrets.
    #[serde(skip_serializing_if = "is_default")]
    pub group_tags: BTreeMap<ResourceId, Tags>,
    /// The subscription's id, in the case that it was given in.
    #[serde(skip_serializing_if = "is_default")]
    pub subscription: Option<String>,
    /// The same of the group's name.
    #[serde(skip_serializing_if = "is_default")]
    pub group: Option<String>,
    /// The object id of whoever deployed it.
    #[serde(skip_serializing_if = "is_default")]
    pub deployer: Option<String>,
}

/// Values by their keys.
pub type Tags = BTreeMap<String, String>;

/// A commit of the repository that a template lies in.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Commit {
    pub id: String,
    /// Seconds since the Unix epoch.
    pub made_at: u64,
    /// The files had been changed since, so what they declared may be only in a later commit.
    #[serde(default, skip_serializing_if = "is_default")]
    pub modified: bool,
    /// Where the template's own files were among those: a digest of that working tree's place.
    /// Records of early releases have none.
    #[serde(default, skip_serializing_if = "is_default")]
    pub uncommitted_in: Option<String>,
    /// Those of the other repositories that files were read from.
    #[serde(default, skip_serializing_if = "is_default")]
    pub beside: Vec<Commit>,
}

/// The run that wrote a record.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Run {
    /// Empty in a record that has never been stored.
    pub id: String,
    /// The user's name, where the token has one.
    pub by: Option<String>,
    /// Seconds since the Unix epoch.
    pub started_at: u64,
    /// Until it has, no other run of the workload starts unless it takes over.
    pub finished: bool,
    /// It ended before it had tried everything, so its host may offer to resume it.
    #[serde(skip_serializing_if = "is_default")]
    pub stopped: bool,
    /// The runs whose records this one replaces.
    pub supersedes: BTreeSet<String>,
}

/// One resource of the workload. Times are Azure's, in milliseconds since the Unix epoch.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Entry {
    pub origin: Origin,
    /// No `Create` operation has confirmed a write yet.
    #[serde(skip_serializing_if = "is_default")]
    pub intended: bool,
    /// A `Create` operation of one of armplan's deployments has named it.
    #[serde(skip_serializing_if = "is_default")]
    pub confirmed: bool,
    /// What it rests on, for people, where the workload did not first write it through armplan.
    #[serde(skip_serializing_if = "is_default")]
    pub evidence: Option<String>,
    /// Why deleting it needs consent whatever its type, for people.
    #[serde(skip_serializing_if = "is_default")]
    pub doubt: Option<String>,
    /// The same for programs. Records of early releases have none.
    #[serde(skip_serializing_if = "is_default")]
    pub doubt_code: Option<String>,
    /// The user has detached it while it was declared. That takes effect when it leaves.
    #[serde(skip_serializing_if = "is_default")]
    pub detaches_later: bool,
    /// Why a run has held its delete for consent, as a code. For earlier releases it also stands as
    /// the `doubt`, with the code `held`, unless there is another.
    #[serde(skip_serializing_if = "is_default")]
    pub held: Option<String>,
    /// Why it is no longer the workload's to delete, for people.
    #[serde(skip_serializing_if = "is_default")]
    pub disowned: Option<String>,
    /// The same for programs. Records of early releases have none.
    #[serde(skip_serializing_if = "is_default")]
    pub disowned_code: Option<String>,
    /// The entry file that declared it.
    #[serde(skip_serializing_if = "is_default")]
    pub file: Option<String>,
    /// An index into the record's inputs, for all else that it was made from.
    #[serde(skip_serializing_if = "is_default")]
    pub input: Option<usize>,
    /// Another project or stage under the workload's name has declared it too.
    #[serde(skip_serializing_if = "is_default")]
    pub shared: bool,
    /// An index into the record's inputs, for that one, if it has no entry of its own.
    #[serde(skip_serializing_if = "is_default")]
    pub shared_with: Option<usize>,
    /// The first commit that is known to declare it, where the host knew one.
    #[serde(skip_serializing_if = "is_default")]
    pub commit: Option<Commit>,
    /// The latest one, where that is another.
    #[serde(skip_serializing_if = "is_default")]
    pub last_commit: Option<Commit>,
    /// Where it was applied from files that had no commit: a digest of their folder, or an empty
    /// text if the host knew none.
    #[serde(skip_serializing_if = "is_default")]
    pub outside_git: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub api_version: Option<String>,
    /// Which declaration of the template it came from.
    #[serde(skip_serializing_if = "is_default")]
    pub declaration: String,
    /// One of the template's files was empty while it was declared, so it is not from that file.
    #[serde(skip_serializing_if = "is_default")]
    pub beside_blank_file: bool,
    /// The copies of that declaration were written one at a time.
    #[serde(skip_serializing_if = "is_default")]
    pub serial: bool,
    /// The names of the modules that it lay in, outermost first.
    #[serde(skip_serializing_if = "is_default")]
    pub module: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub depends_on: Vec<Dependency>,
    /// The last applied body, without secrets.
    #[serde(skip_serializing_if = "is_default")]
    pub body: Option<Rc<Value>>,
    /// Where there is no `body`, what safety needs of it: the names of its inline children, and the
    /// ids that it uses.
    #[serde(skip_serializing_if = "is_default")]
    pub skeleton: Option<Rc<Value>>,
    /// The children that its body lists and someone else made, as `subnets/name` in lower case.
    #[serde(skip_serializing_if = "is_default")]
    pub adopted_children: BTreeSet<String>,
    /// The body of the pending deployment, where it differs.
    #[serde(skip_serializing_if = "is_default")]
    pub next_body: Option<Rc<Value>>,
    /// Where a read right after the write differed from `body`, and how.
    #[serde(skip_serializing_if = "is_default")]
    pub echo: Option<ReadBack>,
    /// When the first deployment that wrote it began.
    #[serde(skip_serializing_if = "is_default")]
    pub since: Option<i64>,
    /// When it was last written.
    #[serde(skip_serializing_if = "is_default")]
    pub written_at: Option<i64>,
}

/// What Azure returned right after a write, for each property path where that was not what was
/// sent.
pub type ReadBack = BTreeMap<String, Value>;

/// What a resource or a module waited for when it was deployed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Dependency {
    Resource(ResourceId),
    /// Its name after those of the modules around it, with `/` between them.
    Module(String),
}

/// Why a workload has let go of a resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Release {
    /// ARM cannot delete it, or Azure made it for the workload. It may still go with its parent.
    Undeletable,
    /// It is meant to stay.
    Kept,
}

/// A deployment that a run was about to start, or was waiting for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Pending {
    pub deployment: ResourceId,
    /// The mark that the run gave it.
    pub run: String,
    /// The entry file that it deploys.
    #[serde(default, skip_serializing_if = "is_default")]
    pub file: Option<String>,
    /// An index into the record's inputs, for all else that it deploys from.
    #[serde(default, skip_serializing_if = "is_default")]
    pub input: Option<usize>,
    /// Resources whose names only the operations will tell.
    #[serde(default, skip_serializing_if = "is_default")]
    pub unnamed: Vec<(Pattern, Entry)>,
}

impl Record {
    /// Opens an exported record of this or an earlier release.
    pub fn from_json(text: &str) -> Result<Self, FormatError> {
        stored::read(WHAT, RECORD_VERSION, text)
    }

    /// The text of an exported record.
    pub fn to_json(&self) -> String {
        stored::pretty(self)
    }

    /// Compressed, as text, which is how a deployment holds it.
    pub fn pack(&self) -> String {
        stored::pack(self)
    }

    /// Opens what `pack` gave, in this or an earlier release.
    pub fn unpack(packed: &str) -> Result<Self, FormatError> {
        let cause = match stored::unpack(packed, MAX_UNPACKED_BYTES) {
            Ok(json) => return Self::from_json(&json),
            Err(Unpacking::Corrupt) => "corrupt",
            Err(Unpacking::Oversized) => "oversized",
        };
        Err(FormatError::Invalid { what: WHAT, cause: cause.into() })
    }
}
