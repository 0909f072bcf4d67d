//! All that a plan is decided from.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use armplan_format::marks::secret;
use armplan_format::record::MadeFrom;
use armplan_format::{Consents, Decision, Decisions, Ending, Leftovers, PropertyPath};
use armplan_reason::{Surrounding, Warning};
use armplan_resource::ResourceId;
use armplan_syntax::Location;
use serde_json::Value;

use crate::{Bystander, Declared, Live, Outline, Policy, Record, Revision, secret_texts};

/// What `decide` is asked.
pub struct Question<'a> {
    /// In the order in which they are deployed.
    pub workloads: Vec<Rc<Workload>>,
    /// Whether the workloads are being removed, rather than their templates merely gone.
    pub destroy: bool,
    pub consents: &'a Consents,
    /// The decisions of this very request, without those of the files that were found.
    pub asked: &'a Decisions,
    /// What was noticed while the request was put together. One with the code `incomplete` holds
    /// every delete.
    pub notes: Vec<Warning>,
    pub bystanders: &'a [Bystander],
    pub absent: Vec<Absent>,
    /// What Azure has answered so far. There is none in an offline plan.
    pub live: Option<&'a Live>,
    /// Whether a run acts on the draft at once. That run plans again between its deployments and
    /// the deletes that follow them.
    pub is_surveyed_later: bool,
    /// Whether a resource's type says that Azure does not return this part of it.
    pub is_write_only: &'a dyn Fn(&Declared, &PropertyPath) -> bool,
    /// There is none where no policy is known.
    pub policy: Option<&'a dyn Policy>,
}

/// One workload, as it is given to be planned.
pub struct Workload {
    pub name: String,
    /// Where it is deployed.
    pub scope: ResourceId,
    /// The name of its deployment.
    pub deployment: String,
    /// What should exist. Without it, nothing should.
    pub wanted: Option<Rc<Outline>>,
    /// Why it has no `wanted`, where its template has not been removed.
    pub ending: Option<Ending>,
    /// There is one where `wanted` looks for an optional resource that is missing.
    pub if_found: Option<Rc<IfFound>>,
    /// One for each of the record's surroundings that differ from today's.
    pub if_unchanged: Vec<Rc<IfUnchanged>>,
    pub resting_on_azure: Option<Rc<RestingOnAzure>>,
    /// For each resource that seems to have moved to a file which it does not read, that file.
    pub moved_to: HashMap<ResourceId, String>,
    /// An older template or, in a destroy, the template being destroyed.
    pub older: Option<Rc<Outline>>,
    /// What the record notes of the template that the user gave, or that a commit has removed.
    /// There is none offline.
    pub made_from: Option<Rc<MadeFrom>>,
    pub revision: Revision,
    /// One of the template's files has no text at all.
    pub has_blank_file: bool,
    /// Where those of the template's files repeat a key that repeat more than they did.
    pub repeated_keys: Vec<Location>,
    /// The parameters, data files and variables in which a word has given way to one that is a slip
    /// away.
    pub mistyped_in: Vec<String>,
    /// Each text, in lower case, that a parameter has now and none had before, with that parameter.
    pub new_texts: HashMap<String, String>,
    /// The record's other entry files, templates and parameter files that still lie in the
    /// template's project.
    pub files_still_there: Vec<String>,
    /// Outside git a record has no whole path, but only a digest of the entry file's folder. These
    /// are the digests of other folders nearby that have a file of its name.
    pub namesake_folders: Vec<String>,
    /// What the record calls the entry file that the user gave as the older one.
    pub older_file: Option<String>,
    /// The deployment or series that a destroy is given, if that wrote little of the record.
    pub unrelated_evidence: Option<String>,
    /// Its stored record with all the evidence taken in, or an empty one.
    pub record: Record,
    /// Submit the template even if no difference can be seen.
    pub must_deploy: bool,
    pub given_secrets: GivenSecrets,
    /// Present for a clean-up, which has no template and keeps no record.
    pub leftovers: Option<Leftovers>,
}

/// A template of which the user says that everything it declares must be absent.
pub struct Absent {
    /// For the target of the first workload.
    pub outline: Rc<Outline>,
    /// Whether this very request names it, rather than a file that is found for any target.
    pub is_asked: bool,
}

/// What a template might give if the optional resources that it looks for were there.
pub struct IfFound {
    /// The first of those.
    pub missing: ResourceId,
    /// With all that it takes from them unknown.
    pub outline: Outline,
}

/// What a template would give with the surroundings or the values that it was deployed with.
pub struct IfUnchanged {
    /// How today's differ.
    pub changed: Vec<Surrounding>,
    pub outline: Outline,
}

/// What leaves a template only for what that has read from Azure.
pub struct RestingOnAzure {
    pub ids: HashSet<ResourceId>,
    /// What it has read. Nothing shows which of these matters.
    pub read: Vec<ResourceId>,
}

/// The values that the user has given, as opposed to those that a template or Azure generates.
#[derive(Clone, Default)]
pub struct GivenSecrets {
    /// Of secure parameters. Each may be only a part of a secret, as in a connection string.
    pub secure: Vec<String>,
    /// Of other parameters. Such a value is a secret only where it is the whole of one.
    pub plain: Vec<String>,
}

impl GivenSecrets {
    /// Whether this secret is, or has in it, something that the user gave.
    pub(crate) fn are_in(&self, revealed: &Value) -> bool {
        let mut texts = Vec::new();
        secret_texts(&secret(), revealed, &mut texts);
        texts.iter().any(|text| {
            self.plain.contains(text) || self.secure.iter().any(|given| text.contains(given))
        })
    }
}

impl Workload {
    /// The group that the user has named, although the template is deployed above any group.
    pub(crate) fn ignored_group(&self) -> Option<&str> {
        self.made_from.as_ref()?.ignored_group.as_deref().filter(|group| !group.is_empty())
    }
}

impl Question<'_> {
    /// Every template that the plan rests on.
    pub(crate) fn outlines(&self) -> impl Iterator<Item = &Outline> {
        let planned = self.workloads.iter().flat_map(|one| one.wanted.iter().chain(&one.older));
        planned.chain(self.absent.iter().map(|it| &it.outline)).map(Rc::as_ref)
    }

    /// The template of each workload that has one, with that workload's index.
    pub(crate) fn wanted(&self) -> impl Iterator<Item = (usize, &Outline)> {
        let workloads = self.workloads.iter().enumerate();
        workloads.filter_map(|(index, workload)| Some((index, workload.wanted.as_deref()?)))
    }

    /// Whether the user has made this decision for this very resource.
    pub(crate) fn decided(&self, decision: Decision, id: &ResourceId) -> bool {
        self.consents.decisions.has(decision, id)
    }
}
