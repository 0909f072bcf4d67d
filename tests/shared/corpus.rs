//! Applies every complete corpus case to the simulator. The next plan must be quiet, and one edit
//! one change.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::Path;

use armplan_format::{Action, Change, DifferenceKind, Parameter, Plan, Request};
use armplan_sim::Options;
use armplan_tests::{RequestExt, World, request};
use serde_json::Value;

const EDIT: &str = "edited-by-the-check";

/// How each case ends: its name, a tab, and its `Ending`. It lets a failure name the cases.
const RECORDED: &str = include_str!("../corpus/apply-and-replan.tsv");

/// `docs/testing.md` gives the same figures.
const EXPECTED: Counts =
    Counts { complete: 434, deployed: 432, quiet: 432, edited: 228, one_change: 228 };

/// How many cases came as far as each step.
#[derive(Debug, PartialEq)]
struct Counts {
    complete: usize,
    deployed: usize,
    quiet: usize,
    edited: usize,
    one_change: usize,
}

/// How far one case came.
enum Ending {
    /// Planning or the simulator refused it, with this code.
    NotDeployed(String),
    /// The plan after the apply has these changes.
    NotQuiet(Vec<String>),
    NothingToEdit,
    /// One edit gave these changes, and not the one that was made.
    WrongChanges(Vec<String>),
    OneChange,
}

/// What the plans after an apply could not judge. It is printed, and not checked.
#[derive(Debug, Default)]
struct Unjudged {
    /// Values that a quiet plan lists as not comparable, and the cases that have any.
    incomparable_values: usize,
    incomparable_cases: usize,
    /// Resources whose names or conditions differ with each deployment, such as by `newGuid()`.
    unnameable_resources: usize,
    /// Resources that take a value from one of those, and so cannot be compared either.
    pending_resources: usize,
}

pub fn check(corpus: &Path) {
    let mut endings = BTreeMap::new();
    let mut unjudged = Unjudged::default();
    for kind in ["arm", "bicep"] {
        for entry in std::fs::read_dir(corpus.join(kind)).unwrap().map(Result::unwrap) {
            if let Some((world, request)) = load_complete_case(corpus, &entry.path()) {
                let name = format!("{kind}/{}", entry.file_name().to_string_lossy());
                endings.insert(name, play(&world, &request, &mut unjudged));
            }
        }
    }
    let counts = Counts::of(&endings);
    println!("corpus against the simulator: {counts:#?}\n{unjudged:#?}");
    let differences = differences(&endings);
    assert!(
        differences.is_empty(),
        "these cases differ from tests/corpus/apply-and-replan.tsv:\n{}",
        differences.join("\n")
    );
    assert_eq!(counts, EXPECTED, "update `EXPECTED` and docs/testing.md along with the cases");
}

/// A line for each case that does not end as it is recorded, or is only on one side.
fn differences(endings: &BTreeMap<String, Ending>) -> Vec<String> {
    let recorded: BTreeMap<&str, &str> =
        RECORDED.lines().map(|line| line.split_once('\t').expect(line)).collect();
    let names: BTreeSet<&str> =
        recorded.keys().copied().chain(endings.keys().map(String::as_str)).collect();
    let mut differences = Vec::new();
    for name in names {
        let expected = recorded.get(name).copied().unwrap_or("no such case");
        let found = endings.get(name).map_or("no such case".into(), Ending::to_string);
        if found != expected {
            differences.push(format!("{name}: expected {expected}; found {found}"));
        }
    }
    differences
}

impl Counts {
    fn of(endings: &BTreeMap<String, Ending>) -> Self {
        let count = |test: fn(&Ending) -> bool| endings.values().filter(|it| test(it)).count();
        Self {
            complete: endings.len(),
            deployed: count(|it| !matches!(it, Ending::NotDeployed(_))),
            quiet: count(|it| !matches!(it, Ending::NotDeployed(_) | Ending::NotQuiet(_))),
            edited: count(|it| matches!(it, Ending::WrongChanges(_) | Ending::OneChange)),
            one_change: count(|it| matches!(it, Ending::OneChange)),
        }
    }
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotDeployed(code) => write!(f, "not deployed: {code}"),
            Self::NotQuiet(changes) => write!(f, "not quiet: {changes:?}"),
            Self::NothingToEdit => f.write_str("quiet"),
            Self::WrongChanges(changes) => write!(f, "quiet, but one edit gave {changes:?}"),
            Self::OneChange => f.write_str("quiet, then one change"),
        }
    }
}

impl Unjudged {
    fn add(&mut self, plan: &Plan) {
        let differences = plan.changes.iter().flat_map(|change| &change.diff);
        let incomparable =
            differences.filter(|found| found.kind == DifferenceKind::Incomparable).count();
        self.incomparable_values += incomparable;
        self.incomparable_cases += usize::from(incomparable > 0);
        self.unnameable_resources += plan.changes.iter().filter(|it| !is_certain(it)).count();
        self.pending_resources += plan.changes.iter().filter(|it| only_pending(it)).count();
    }
}

/// `None` for a case that Microsoft's engine does not expand completely.
fn load_complete_case(corpus: &Path, folder: &Path) -> Option<(World, Request)> {
    let case: Value = std::fs::read_to_string(folder.join("case.json")).unwrap().parse().unwrap();
    if case["complete"] != true {
        return None;
    }
    let world = World::new(Options { lenient: true, ..Options::default() });
    add_files(&world, folder, "");
    add_files(&world, &corpus.join("bicep-cache"), "cache/");
    let request = request(case["entry"].as_str().unwrap()).job(|job| {
        job.target.management_group = Some("mg-test".into());
        let template = job.template.as_mut().unwrap();
        template.parameters.push(Parameter::File("case.parameters.json".into()));
    });
    let mut request = request.consenting(|it| it.accept_placeholders = true);
    request.inputs.bicep_cache = "cache".into();
    Some((world, request))
}

fn add_files(world: &World, folder: &Path, prefix: &str) {
    for entry in std::fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let path = format!("{prefix}{}", entry.file_name().to_string_lossy());
        match std::fs::read(entry.path()) {
            Ok(bytes) => world.files.borrow_mut().insert(&path, bytes),
            Err(_) => add_files(world, &entry.path(), &format!("{path}/")),
        }
    }
}

fn deploy(world: &World, request: &Request) -> Result<(), String> {
    let outcome = world.outcome(request);
    let cause = outcome
        .diagnostics
        .iter()
        .find(|report| report.is_error())
        .map(|report| report.code.clone())
        .or(outcome.stops.first().map(|stop| stop.code.to_string()));
    let plan = cause.map_or_else(|| Ok(outcome.plan.clone().unwrap()), Err)?;
    let receipt = world.carry_out(request, &plan).map_err(|refusal| refusal.to_string())?;
    let failure = receipt.deployments.iter().flat_map(|deployment| &deployment.errors).next();
    if receipt.succeeded {
        Ok(())
    } else {
        Err(failure.map_or(format!("{:?}", receipt.stopped), |failure| failure.code.clone()))
    }
}

/// Whether the resource has a known id and no unknown condition.
fn is_certain(change: &Change) -> bool {
    change.id.known().is_some() && !change.maybe
}

fn only_pending(change: &Change) -> bool {
    let mut real = change.diff.iter().filter(|found| found.kind.is_real()).peekable();
    real.peek().is_some() && real.all(|found| found.kind == DifferenceKind::Pending)
}

/// The changes that a plan is sure of, each as a line of text.
fn definite(plan: &Plan) -> Vec<String> {
    let has_unnamed = plan.changes.iter().any(|change| change.id.known().is_none());
    let named =
        plan.changes.iter().filter(|change| is_certain(change) && change.blockers.is_empty());
    let changing =
        named.filter(|change| !matches!(change.action, Action::Unchanged | Action::Read));
    let describe = |change: &Change| {
        let real: Vec<_> = change
            .diff
            .iter()
            .filter(|found| found.kind.is_real())
            .map(|found| (&found.path, found.kind))
            .collect();
        format!(
            "{} {} {}: {} {real:?}",
            change.action.as_str(),
            change.resource_type,
            change.id.name(),
            change.reason
        )
    };
    changing.filter(|change| !(has_unnamed && only_pending(change))).map(describe).collect()
}

/// Applies a case, plans again, edits one literal, and plans once more.
fn play(world: &World, request: &Request, unjudged: &mut Unjudged) -> Ending {
    if let Err(code) = deploy(world, request) {
        return Ending::NotDeployed(code);
    }
    let plan = world.plan(request);
    unjudged.add(&plan);
    let changes = definite(&plan);
    if !changes.is_empty() {
        return Ending::NotQuiet(changes);
    }
    if !edit_one_property(world, request, &plan) {
        return Ending::NothingToEdit;
    }
    let plan = world.plan(request);
    let differences = plan.changes.iter().flat_map(|change| &change.diff);
    let changed: Vec<_> = differences
        .filter(|found| matches!(found.kind, DifferenceKind::Change | DifferenceKind::Drift))
        .collect();
    if let [only] = changed[..]
        && let Some(after) = &only.after
        && (after == EDIT || armplan_format::marks::is_secret(after))
    {
        return Ending::OneChange;
    }
    Ending::WrongChanges(definite(&plan))
}

/// Replaces, in the source, a literal text that reaches exactly one property of one resource. False
/// if there is no such text.
fn edit_one_property(world: &World, request: &Request, plan: &Plan) -> bool {
    let expand = || {
        let expansion = armplan_planner::expand(&world.workspace(), request, true).expansion?;
        Some(serde_json::to_value(expansion).unwrap())
    };
    let Some(before) = expand() else { return false };
    let certain = plan.changes.iter().filter(|change| is_certain(change));
    let texts = certain
        .filter_map(|change| change.body.as_ref()?["properties"].as_object())
        .flat_map(|properties| properties.values().filter_map(Value::as_str));
    let files = world.files.borrow().clone();
    let paths: Vec<&str> =
        files.paths().filter(|path| *path != "case.json" && !path.starts_with("cache/")).collect();
    for text in texts {
        for &path in &paths {
            let Ok(bytes) = armplan_syntax::Files::read(&files, path) else { continue };
            let Ok(source) = armplan_planner::read_text(&bytes) else { continue };
            let quote = if path.ends_with(".bicep") { '\'' } else { '"' };
            let literal = format!("{quote}{text}{quote}");
            if source.matches(&literal).count() != 1 {
                continue;
            }
            let edited = source.replace(&literal, &format!("{quote}{EDIT}{quote}"));
            world.files.borrow_mut().insert(path, edited);
            let mut after = expand().unwrap_or_default();
            if undo_one_edit(&mut after, text) && after == before {
                return true;
            }
            world.files.borrow_mut().insert(path, source);
        }
    }
    false
}

/// Puts `text` back into the first property that the edit reached, and says whether there is one.
fn undo_one_edit(expansion: &mut Value, text: &str) -> bool {
    let resources = expansion["resources"].as_array_mut().into_iter().flatten();
    let mut properties = resources
        .filter(|resource| resource["id"].is_string() && resource["maybe"].is_null())
        .filter_map(|resource| resource["body"].get_mut("properties")?.as_object_mut())
        .flatten();
    let Some((_, value)) = properties.find(|(_, value)| *value == EDIT) else { return false };
    *value = text.into();
    true
}
