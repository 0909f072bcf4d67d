//! Finds the decisions files that apply to a request, in the same way for every host.

use std::collections::BTreeSet;
use std::rc::Rc;

use armplan_format::{Decision, Decisions, Diagnostic};
use armplan_reason::{InputError, Warning};
use armplan_report::words;
use armplan_syntax::{ReadError, join_path};

use crate::evaluated::Evaluated;
use crate::misnamed_decisions::refuse_misnamed;
use crate::paths::{is_url, path_from};
use crate::planned::PlannedWorkload;
use crate::read_text;
use crate::session::Session;

/// The name under which a decisions file is found without being named.
pub const DECISIONS_FILE: &str = "armplan.decisions.json";

/// The decisions that count in whichever version of a file they stand.
const KEEPING: [Decision; 2] = [Decision::Protect, Decision::Detach];

/// Where a decisions file may lie.
struct Place {
    path: String,
    /// Its template is gone, so the file may have gone with it.
    is_gone: bool,
    /// It lies beside none of the files that were given. It may have been written with others in
    /// mind, so it counts only where it keeps something.
    is_apart: bool,
}

impl Session<'_> {
    /// Adds the decisions of the file beside each template and each parameter file, of the one at
    /// the workspace's root, and of those between a template and its project's root. Every one
    /// counts, since overlooking a `protect` cannot be undone. This is called again once the
    /// records are known, and then starts afresh.
    pub fn read_decision_files(&mut self) -> Result<(), InputError> {
        self.consents.decisions = self.request.consents.decisions.clone();
        self.decision_files.clear();
        self.decision_notes.clear();
        // What must be absent is a part of the workspace's own plans. A destroy of something that
        // is only named, such as another tool's deployment, is none of those.
        let is_foreign = self.request.inputs.destroy
            && self.workloads.iter().all(|it| it.template.is_none() && it.older.is_none());
        let mut folders = BTreeSet::new();
        for Place { path, is_gone, is_apart } in self.places() {
            if self.decision_files.contains(&path) || is_url(&path) {
                continue;
            }
            folders.insert(path.trim_end_matches(DECISIONS_FILE).to_owned());
            self.heed_versions_between(&path);
            let mut bytes = self.workspace.new.read(&path);
            if bytes.is_err() && is_gone {
                bytes = self.workspace.old.read(&path);
            }
            let found = parse_if_there(&path, bytes)?;
            self.heed_working_tree(&path, found.as_ref())?;
            let Some(mut decisions) = found else { continue };
            if is_foreign {
                decisions.withdraw_absent();
            }
            let keeping = decisions.clone().only_keeping();
            let is_outdated = !is_apart && decisions != keeping && self.is_behind(&path);
            if is_outdated {
                self.decision_notes.push(Warning::DecisionsOutdated(path.clone()));
            }
            self.consents.decisions.merge(if is_apart || is_outdated {
                keeping
            } else {
                decisions
            });
            self.decision_files.push(path);
        }
        for folder in folders {
            refuse_misnamed(&*self.workspace.new, &folder, &self.consents.decisions)?;
        }
        let wanted = &self.consents.decisions.absent_templates;
        self.absent.retain(|template| wanted.contains(&template.loaded.given));
        Ok(())
    }

    /// A plan of commits reads the head's file. But what someone has protected or detached on the
    /// way to the head must stay too.
    fn heed_versions_between(&mut self, path: &str) {
        let Some(checkout) = &self.workspace.checkout else { return };
        for text in checkout.versions_between(path) {
            // A later commit may have mended a version that does not parse.
            let version = parse(path, text.as_bytes()).unwrap_or_default();
            self.consents.decisions.merge(newly_kept(&version, &Decisions::default()));
        }
    }

    /// So must what they have kept since. A pipeline will not see that, so the plan warns of it.
    fn heed_working_tree(
        &mut self,
        path: &str,
        of_head: Option<&Decisions>,
    ) -> Result<(), InputError> {
        let Some(checkout) = &self.workspace.checkout else { return Ok(()) };
        let Some(version) = parse_if_there(path, checkout.in_working_tree(path))? else {
            return Ok(());
        };
        let is_in_head = |decision| {
            version.ids(decision).iter().all(|id| of_head.is_some_and(|it| it.has(decision, id)))
        };
        if !KEEPING.into_iter().all(is_in_head) {
            self.decision_notes.push(Warning::DecisionsUncommitted(path.into()));
        }
        self.consents.decisions.merge(newly_kept(&version, &Decisions::default()));
        Ok(())
    }

    /// Whether a record knows of later work than the checkout that has the file at `path`. That
    /// work may have taken a decision back.
    fn is_behind(&self, path: &str) -> bool {
        let Some(checkout) = &self.workspace.checkout else { return false };
        let is_ahead = |workload: &PlannedWorkload| {
            let template = workload.template.as_ref().or(workload.older.as_ref());
            let entry = template.map_or(path, Evaluated::entry);
            let revision = workload.revision_of(entry, checkout.as_ref());
            revision.is_behind() || revision.lacked_base.is_some()
        };
        self.is_live && !self.consents.accept_other_file && self.workloads.iter().any(is_ahead)
    }

    /// A file that is both beside one template and above another comes first as the former.
    fn places(&self) -> Vec<Place> {
        let mut places =
            vec![Place { path: DECISIONS_FILE.into(), is_gone: false, is_apart: false }];
        for workload in &self.workloads {
            let template = workload.template.as_ref().or(workload.older.as_ref());
            let is_gone = workload.template.is_none();
            if let Some(template) = template {
                places.extend(beside(template).map(|path| Place {
                    path,
                    is_gone,
                    is_apart: false,
                }));
                places.extend(above(template).map(|path| Place { path, is_gone, is_apart: true }));
            }
            let earlier: Vec<String> = match template {
                Some(template) => {
                    recorded(workload).iter().map(|it| located(it, template)).collect()
                }
                None => self.places_with_no_template(workload),
            };
            let earlier = earlier.into_iter();
            places.extend(earlier.map(|path| Place { path, is_gone: false, is_apart: true }));
        }
        for job in self.request.inputs.jobs.iter().filter(|job| job.bystander) {
            let paths = job.template.iter().map(|it| join_path(&it.entry, DECISIONS_FILE));
            places.extend(paths.map(|path| Place { path, is_gone: false, is_apart: true }));
        }
        places.sort_by_key(|place| place.is_apart);
        places
    }

    /// Those that the recorded template would lead to. The command may run in its project's root,
    /// or in any folder of the project.
    fn places_with_no_template(&self, workload: &PlannedWorkload) -> Vec<String> {
        let mut paths = recorded(workload);
        let inputs = workload.record.entries.values().flat_map(|entry| &entry.made_from);
        for file in BTreeSet::from_iter(inputs.map(|input| &input.file)) {
            paths.extend(folders_above(file, file.matches('/').count()));
        }
        let checkout = self.workspace.checkout.as_ref();
        let here = checkout.and_then(|checkout| checkout.known_here_as(DECISIONS_FILE));
        let from_here = here.iter().flat_map(|here| paths.iter().map(|path| path_from(here, path)));
        paths.iter().cloned().chain(from_here).collect()
    }
}

/// What a version of a file protects or detaches, and an `earlier` one does not.
pub(crate) fn newly_kept(version: &Decisions, earlier: &Decisions) -> Decisions {
    let mut kept = Decisions::default();
    for decision in KEEPING {
        for id in version.ids(decision).difference(earlier.ids(decision)) {
            kept.add(decision, id.clone());
        }
    }
    kept
}

/// Beside the files that the workload was made from, by their paths in the project. Those may have
/// moved, and left the file behind.
fn recorded(workload: &PlannedWorkload) -> BTreeSet<String> {
    let inputs = workload.record.entries.values().flat_map(|entry| &entry.made_from);
    let files = inputs.flat_map(|it| {
        it.template.iter().chain([&it.file]).chain(&it.parameter_paths).chain(&it.left_decisions)
    });
    let files: BTreeSet<&String> = files.collect();
    files.into_iter().map(|file| join_path(file, DECISIONS_FILE)).collect()
}

/// Where to read a file whose path is from the root of the template's project.
fn located(path: &str, template: &Evaluated) -> String {
    join_path(template.entry(), &path_from(&template.recorded_file(), path))
}

/// Those of the `read` files that only the record has led to. It must go on doing so.
pub(crate) fn left_behind(workload: &PlannedWorkload, read: &[String]) -> BTreeSet<String> {
    let Some(template) = workload.wanted() else { return BTreeSet::new() };
    let mut paths = recorded(workload);
    paths.retain(|path| {
        let path = located(path, template);
        read.contains(&path) && !beside(template).chain(above(template)).any(|it| it == path)
    });
    paths
}

fn beside(template: &Evaluated) -> impl Iterator<Item = String> {
    let loaded = &template.loaded;
    let paths = loaded.given.paths().chain(loaded.template_path.as_deref());
    paths.map(|path| join_path(path, DECISIONS_FILE))
}

fn above(template: &Evaluated) -> impl Iterator<Item = String> {
    folders_above(template.entry(), template.depth())
}

/// The places in so many folders above that of `file`.
fn folders_above(file: &str, count: usize) -> impl Iterator<Item = String> {
    (1..=count).map(|up| join_path(file, &("../".repeat(up) + DECISIONS_FILE)))
}

/// The decisions in a file that the user names, with the paths in them taken from its folder.
pub fn read_decisions(path: &str, bytes: &[u8]) -> Result<Decisions, Box<Diagnostic>> {
    parse(path, bytes).map_err(|error| Box::new(words::input_error(&error)))
}

/// A file that cannot be read may protect anything, so it does not count as missing.
fn parse_if_there(
    path: &str,
    read: Result<Rc<[u8]>, ReadError>,
) -> Result<Option<Decisions>, InputError> {
    match read {
        Ok(bytes) => parse(path, &bytes).map(Some),
        Err(ReadError::Missing) => Ok(None),
        Err(ReadError::Unreadable(cause)) => Err(InputError::File { path: path.into(), cause }),
    }
}

fn parse(path: &str, bytes: &[u8]) -> Result<Decisions, InputError> {
    let unusable = |cause: String| InputError::File { path: path.into(), cause };
    let text = read_text(bytes).map_err(unusable)?;
    let decisions = Decisions::from_json(&text).map_err(|error| unusable(error.to_string()))?;
    Ok(decisions.read_from(path))
}
