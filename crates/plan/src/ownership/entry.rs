//! What a record knows of one resource.

use std::collections::BTreeSet;
use std::rc::Rc;

use armplan_format::Origin;
use armplan_format::record::{Commit, Dependency, MadeFrom, ReadBack};
use armplan_reason::{Disowned, Doubt, Grounds, Hold};
use serde_json::Value;

use crate::{Declared, Node, Outline};

/// One resource of a workload. Times are Azure's, in milliseconds since the Unix epoch.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Entry {
    pub ownership: Ownership,
    /// Whether it was there before the workload first wrote it.
    pub origin: Origin,
    /// The evidence that brought it into the record, if it did not come by an apply.
    pub grounds: Option<Grounds>,
    /// The input that declared it, or that came with its evidence.
    pub made_from: Option<Rc<MadeFrom>>,
    /// Another project or stage under the workload's name has declared it too.
    pub is_shared: bool,
    /// That one's input, if it has no entry of its own by which the record would know it.
    pub shared_with: Option<Rc<MadeFrom>>,
    /// The user has detached it while it was declared. That takes effect when it leaves.
    pub detaches_later: bool,
    /// The first commit that is known to declare it, where the host knew one.
    pub commit: Option<Commit>,
    /// The latest one, where that is another.
    pub last_commit: Option<Commit>,
    /// Where it was applied from files that had no commit: a digest of their folder, or an empty
    /// text. That lasts until a commit is seen to declare it.
    pub outside_git: Option<String>,
    /// Why a run has held its delete for consent. That lasts until it is declared again.
    pub held: Option<Hold>,
    pub api_version: Option<String>,
    /// As in `Declared`.
    pub declaration: String,
    /// One of the template's files was empty while it was declared, so it is not from that file.
    pub beside_blank_file: bool,
    /// The copies of that declaration were written one at a time, and are deleted so.
    pub is_serial: bool,
    /// The names of the modules that it lay in, outermost first.
    pub module: Vec<String>,
    pub depends_on: Vec<Dependency>,
    /// The last applied body, without secrets.
    pub body: Option<Rc<Value>>,
    /// Where there is no `body`, the part of it that safety rests on.
    pub skeleton: Option<Rc<Value>>,
    /// The children that its body lists and someone else made, as `subnets/name` in lower case.
    pub adopted_children: BTreeSet<String>,
    /// The body of the pending deployment, where it differs.
    pub next_body: Option<Rc<Value>>,
    /// Where a read right after the write differed from `body`, and how.
    pub read_back: Option<ReadBack>,
    /// When the first deployment that wrote it began.
    pub since: Option<i64>,
    /// When it was last written.
    pub written_at: Option<i64>,
}

/// How far a resource is shown to be the workload's. Wherever there is a `Doubt`, deleting it
/// needs consent by name.
#[derive(Clone, Debug, PartialEq)]
pub enum Ownership {
    /// A deployment is about to write it, or may have. It is detached rather than deleted.
    Intended(Option<Doubt>),
    /// Evidence too weak to keep names it. It stands for this plan only, and is not stored.
    Supposed(Doubt),
    /// Evidence that the user picked names it.
    Inferred(Option<Doubt>),
    /// A `Create` operation of one of armplan's own deployments has named it.
    Written(Option<Doubt>),
    /// It is detached rather than deleted. If the template writes it again, it is as `before`.
    Disowned { why: Disowned, before: Box<Ownership> },
}

impl Default for Ownership {
    fn default() -> Self {
        Self::Inferred(None)
    }
}

impl Ownership {
    /// Whether nothing shows yet that a deployment wrote it.
    pub fn is_intended(&self) -> bool {
        matches!(self.undisowned(), Self::Intended(_))
    }

    /// Whether it stands for this plan only.
    pub fn is_supposed(&self) -> bool {
        matches!(self.undisowned(), Self::Supposed(_))
    }

    /// Whether one of armplan's own deployments has written it.
    pub fn is_written(&self) -> bool {
        matches!(self.undisowned(), Self::Written(_))
    }

    /// Why deleting it needs consent, whatever its type.
    pub fn doubt(&self) -> Option<&Doubt> {
        match self {
            Self::Intended(doubt) | Self::Inferred(doubt) | Self::Written(doubt) => doubt.as_ref(),
            Self::Supposed(doubt) => Some(doubt),
            Self::Disowned { before, .. } => before.doubt(),
        }
    }

    /// Why it is no longer the workload's to delete.
    pub fn disowned(&self) -> Option<&Disowned> {
        match self {
            Self::Disowned { why, .. } => Some(why),
            _ => None,
        }
    }

    /// The same, but no longer the workload's to delete.
    pub fn disown(&self, why: Disowned) -> Self {
        Self::Disowned { why, before: Box::new(self.undisowned().clone()) }
    }

    /// Replaces any doubt by this one.
    pub(crate) fn set_doubt(&mut self, new: Doubt) {
        match self {
            Self::Intended(doubt) | Self::Inferred(doubt) | Self::Written(doubt) => {
                *doubt = Some(new);
            }
            Self::Supposed(doubt) => *doubt = new,
            Self::Disowned { before, .. } => before.set_doubt(new),
        }
    }

    /// Moves it to another stage. What is disowned stays so.
    pub(crate) fn move_to(&mut self, stage: Self) {
        match self {
            Self::Disowned { before, .. } => **before = stage,
            _ => *self = stage,
        }
    }

    /// The template is about to write it, so it is the workload's again and worth storing.
    pub(crate) fn reclaim(&mut self) {
        *self = match self.undisowned() {
            Self::Supposed(doubt) => Self::Inferred(Some(doubt.clone())),
            stage => stage.clone(),
        };
    }

    fn undisowned(&self) -> &Self {
        match self {
            Self::Disowned { before, .. } => before,
            stage => stage,
        }
    }
}

impl Entry {
    /// As much of the last applied body as tells its inline children, and what it uses.
    pub fn body_or_skeleton(&self) -> Option<&Value> {
        self.body.as_deref().or(self.skeleton.as_deref())
    }

    /// The latest commit that is known to declare it.
    pub fn latest_commit(&self) -> Option<&Commit> {
        self.last_commit.as_ref().or(self.commit.as_ref())
    }

    /// The entry file that declared it.
    pub fn file(&self) -> Option<&str> {
        self.made_from.as_ref().map(|made_from| made_from.file.as_str())
    }

    /// Whether it lay in more modules than this declaration of it does.
    pub(crate) fn has_left_a_module(&self, outline: &Outline, declared: &Declared) -> bool {
        self.module.len() > outline.modules[declared.module].path.len()
    }

    /// Notes where in the template it is declared, and what it waits for there.
    pub(crate) fn describe(&mut self, outline: &Outline, declared: &Declared) {
        self.api_version = Some(declared.api_version.clone());
        self.declaration = declared.declaration.clone();
        self.is_serial = declared.is_serial;
        self.module = outline.modules[declared.module].path.clone();
        self.depends_on = dependencies(outline, &declared.depends_on);
    }
}

/// What each module and each shared wait waits for, by the name under which a record keeps that.
pub(super) fn lists_of_dependencies(
    outline: &Outline,
) -> impl Iterator<Item = (String, Vec<Dependency>)> {
    let modules = outline.modules.iter().map(|it| (it.path.join("/"), &it.depends_on));
    let waits = outline.shared_waits.iter().map(|it| (it.name.clone(), &it.depends_on));
    modules.chain(waits).map(|(name, nodes)| (name, dependencies(outline, nodes)))
}

/// The nodes by names that outlast the outline. A resource with an unknown name has none.
fn dependencies(outline: &Outline, nodes: &[Node]) -> Vec<Dependency> {
    let named = |node: &Node| match *node {
        Node::Resource(index) => {
            outline.resources[index].id.known().cloned().map(Dependency::Resource)
        }
        Node::Module(index) => Some(Dependency::Module(outline.modules[index].path.join("/"))),
        Node::SharedWait(index) => {
            Some(Dependency::Module(outline.shared_waits[index].name.clone()))
        }
    };
    nodes.iter().filter_map(named).collect()
}
