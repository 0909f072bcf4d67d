//! Applies every complete corpus case to the simulator. The next plan must be quiet, and one edit
//! one change.

use std::collections::BTreeMap;
use std::path::Path;

use armplan_format::{Action, DifferenceKind, Parameter, Plan, Request};
use armplan_sim::Options;
use armplan_tests::{RequestExt, World, request};
use serde_json::Value;

const EDIT: &str = "edited-by-the-check";

#[derive(Debug, Default)]
struct Tally {
    complete: usize,
    deployed: usize,
    quiet: usize,
    /// Values that a quiet plan lists as not comparable, and the cases that have any.
    incomparable_values: usize,
    incomparable_cases: usize,
    /// Resources whose names or conditions differ with each deployment, such as by `newGuid()`.
    unnameable_resources: usize,
    /// Resources that take a value from one of those, and so cannot be compared either.
    pending_resources: usize,
    edited: usize,
    one_change: usize,
}

pub fn check(corpus: &Path) {
    let (mut tally, mut undeployable, mut faults) =
        (Tally::default(), BTreeMap::<String, usize>::new(), Vec::new());
    for kind in ["arm", "bicep"] {
        for folder in
            std::fs::read_dir(corpus.join(kind)).unwrap().map(|entry| entry.unwrap().path())
        {
            let case: Value =
                std::fs::read_to_string(folder.join("case.json")).unwrap().parse().unwrap();
            if case["complete"] != true {
                continue;
            }
            tally.complete += 1;
            let world = World::new(Options { lenient: true, ..Options::default() });
            add_files(&world, &folder, "");
            add_files(&world, &corpus.join("bicep-cache"), "cache/");
            let request = request(case["entry"].as_str().unwrap()).job(|job| {
                job.target.management_group = Some("mg-test".into());
                job.template
                    .as_mut()
                    .unwrap()
                    .parameters
                    .push(Parameter::File("case.parameters.json".into()));
            });
            let mut request = request.consenting(|it| it.accept_placeholders = true);
            request.inputs.bicep_cache = "cache".into();
            match deploy(&world, &request) {
                Ok(()) => faults.extend(
                    replan(&world, &request, &mut tally)
                        .err()
                        .map(|fault| format!("{}: {fault}", folder.display())),
                ),
                Err(cause) => *undeployable.entry(cause).or_default() += 1,
            }
        }
    }
    println!("corpus against the simulator: {tally:#?}\nnot deployed, by cause: {undeployable:#?}");
    assert!(faults.is_empty() && tally.deployed * 10 >= tally.complete * 9, "{faults:#?}");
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

fn only_pending(change: &armplan_format::Change) -> bool {
    let mut real = change.diff.iter().filter(|found| found.kind.is_real()).peekable();
    real.peek().is_some() && real.all(|found| found.kind == DifferenceKind::Pending)
}

fn definite(plan: &Plan) -> Vec<String> {
    let has_unnamed = plan.changes.iter().any(|change| change.id.known().is_none());
    let named = plan.changes.iter().filter(|change| {
        change.id.known().is_some() && !change.maybe && change.blockers.is_empty()
    });
    let changing =
        named.filter(|change| !matches!(change.action, Action::Unchanged | Action::Read));
    let describe = |change: &armplan_format::Change| {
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

fn replan(world: &World, request: &Request, tally: &mut Tally) -> Result<(), String> {
    tally.deployed += 1;
    let plan = world.plan(request);
    let incomparable = plan
        .changes
        .iter()
        .flat_map(|change| &change.diff)
        .filter(|found| found.kind == DifferenceKind::Incomparable)
        .count();
    tally.incomparable_values += incomparable;
    tally.incomparable_cases += usize::from(incomparable > 0);
    tally.unnameable_resources +=
        plan.changes.iter().filter(|change| change.id.known().is_none() || change.maybe).count();
    tally.pending_resources += plan.changes.iter().filter(|change| only_pending(change)).count();
    if !definite(&plan).is_empty() {
        return Err(format!("not quiet: {:?}", definite(&plan)));
    }
    tally.quiet += 1;
    if edit_one_property(world, request, &plan).is_none() {
        return Ok(());
    }
    tally.edited += 1;
    let plan = world.plan(request);
    let differences = plan.changes.iter().flat_map(|change| &change.diff);
    let changes: Vec<_> = differences
        .filter(|found| matches!(found.kind, DifferenceKind::Change | DifferenceKind::Drift))
        .collect();
    match changes[..] {
        [only]
            if only
                .after
                .as_ref()
                .is_some_and(|after| after == EDIT || armplan_format::marks::is_secret(after)) =>
        {
            tally.one_change += 1
        }
        _ => return Err(format!("one edit gave {:?}", definite(&plan))),
    }
    Ok(())
}

/// Replaces, in the source, a literal text that reaches exactly one property of one resource.
fn edit_one_property(world: &World, request: &Request, plan: &Plan) -> Option<()> {
    let expand = || {
        armplan_planner::expand(&world.workspace(), request, true)
            .expansion
            .map(|found| serde_json::to_value(found).unwrap())
    };
    let before = expand()?;
    let bodies = plan
        .changes
        .iter()
        .filter(|change| change.id.known().is_some() && !change.maybe)
        .filter_map(|change| change.body.as_ref());
    let mut texts = bodies
        .flat_map(|body| body["properties"].as_object().into_iter().flatten())
        .filter_map(|(_, value)| value.as_str());
    let files = world.files.borrow().clone();
    let paths: Vec<&str> =
        files.paths().filter(|path| *path != "case.json" && !path.starts_with("cache/")).collect();
    let edit = |text: &str, path: &str| {
        let source =
            armplan_planner::read_text(&armplan_syntax::Files::read(&files, path).ok()?).ok()?;
        let quote = if path.ends_with(".bicep") { '\'' } else { '"' };
        let literal = format!("{quote}{text}{quote}");
        (source.matches(&literal).count() == 1).then_some(())?;
        world
            .files
            .borrow_mut()
            .insert(path, source.replace(&literal, &format!("{quote}{EDIT}{quote}")));
        let mut after = expand().unwrap_or_default();
        let is_named =
            |resource: &&mut Value| resource["id"].is_string() && resource["maybe"].is_null();
        let named = after["resources"].as_array_mut().into_iter().flatten().filter(is_named);
        let mut properties = named
            .filter_map(|resource| resource["body"].get_mut("properties")?.as_object_mut())
            .flatten();
        let undone =
            properties.find(|(_, value)| *value == EDIT).map(|(_, value)| *value = text.into());
        let reaches_one = undone.is_some() && after == before;
        reaches_one.then_some(()).or_else(|| {
            world.files.borrow_mut().insert(path, source);
            None
        })
    };
    texts.find_map(|text| paths.iter().find_map(|path| edit(text, path)))
}
