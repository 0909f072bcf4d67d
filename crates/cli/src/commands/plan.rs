//! `armplan plan`.

mod gate;

use std::path::Path;

use armplan_format::link::LeftOut;
use armplan_format::{Plan, Stop, StopCode, WarningCode};
use armplan_planner::{self as planner, Client, ShareOptions};
use armplan_report::{Tone, markdown_with_remedies, plan_sarif};

use super::{
    Against, Code, Planned, check_subject, connect, make_plan, plan_lines,
    tell_that_nothing_is_stored,
};
use crate::args::{self, PlanFormat};
use crate::net::block_on;
use crate::remedies::flags;
use crate::setup::Setup;
use crate::terminal::{self, Progress};
use crate::{Exit, stale_destroy};

const HAS_CHANGES: u8 = 3;
const HAS_DELETES: u8 = 4;
const GATE_FAILED: u8 = 5;
const LOCAL_PAGE: &str = "http://127.0.0.1:8080/";

/// A plan, and what it was made with.
struct Made {
    setup: Setup,
    client: Option<Client>,
    planned: Planned,
}

pub fn plan(args: &args::Plan) -> Code {
    let made = make_and_save(args);
    if let (Err(_), Some(path)) = (&made, &args.out) {
        stale_destroy::set_aside(path)?;
    }
    show(args, made?)
}

fn make_and_save(args: &args::Plan) -> Result<Made, Exit> {
    check_subject(&args.what, args.destroy, args.live)?;
    let setup = Setup::from_flags(&args.what, args.destroy)?;
    let client = if args.live { Some(connect(&args.what, &setup)?) } else { None };
    let against = match &client {
        Some(client) if args.cross_check => Against::AzureAndWhatIf(client),
        Some(client) => Against::Azure(client),
        None => Against::Nothing,
    };
    let planned = block_on(make_plan(&setup, against, &Progress::default()))??;
    if let Some(path) = &args.out {
        write(path, &planned.plan.to_json())?;
    }
    Ok(Made { setup, client, planned })
}

fn show(args: &args::Plan, made: Made) -> Code {
    let Made { setup, client, planned: Planned { plan, stops, .. } } = made;
    if let Some(path) = &args.sarif {
        write(path, &plan_sarif(&plan))?;
    }
    print(args, &setup, &plan)?;
    if args.out.is_none() {
        tell_that_nothing_is_stored(&args.what);
    }
    if let Some(client) = client {
        tell_of_stops(&plan, &stops);
        if args.validate {
            validate(&setup, &client)?;
        }
    }
    let passes = gate::passes(&plan, &args.fail_on);
    let has_failed = plan.warnings.iter().any(|warning| warning.code == WarningCode::FailedEntry);
    // A template that the user names is no stale sample.
    if has_failed || (args.what.template.is_some() && plan.left_out() > 0) {
        return Err(Exit::Reported);
    }
    if !passes {
        return Ok(GATE_FAILED);
    }
    if !args.detailed_exit_code {
        return Ok(0);
    }
    if plan.has_deletes() {
        return Ok(HAS_DELETES);
    }
    Ok(if plan.has_changes() || !plan.is_certain() { HAS_CHANGES } else { 0 })
}

fn write(path: &Path, text: &str) -> Result<(), String> {
    std::fs::write(path, text).map_err(|error| format!("cannot write {}: {error}", path.display()))
}

fn print(args: &args::Plan, setup: &Setup, plan: &Plan) -> Result<(), Exit> {
    // A pipeline passes a variable that nobody has set as an empty one.
    let page = args.page_url.as_deref().filter(|url| !url.is_empty());
    let link_to = |page| link(page, args, setup, plan);
    let text = match args.output {
        PlanFormat::Text => return terminal::result_lines(&plan_lines(plan, &args.what)),
        PlanFormat::Json => plan.to_json(),
        PlanFormat::Markdown => markdown_with_remedies(plan, page.map(link_to).as_deref(), flags),
        PlanFormat::Link => link_to(page.unwrap_or(LOCAL_PAGE)) + "\n",
        PlanFormat::Sarif => plan_sarif(plan),
    };
    terminal::result(&text)?;
    // The result goes to a program or a file, so the log would otherwise not show these.
    for warning in &plan.warnings {
        terminal::say(Tone::Caution, &format!("warning: {}", warning.message));
        terminal::remedies(&warning.remedies);
    }
    Ok(())
}

fn link(page: &str, args: &args::Plan, setup: &Setup, plan: &Plan) -> String {
    let options = ShareOptions { sources: args.link_sources, mask_ids: args.mask_ids };
    let link = planner::share(&setup.workspace, &setup.request, plan, options);
    if let Some(LeftOut { message, files, .. }) = &link.sources_left_out {
        terminal::say(Tone::Caution, &format!("warning: the link has no sources: {message}"));
        if !files.is_empty() {
            terminal::say(Tone::Quiet, &format!("  left out: {}", files.join(", ")));
        }
    }
    if link.summary_only {
        terminal::say(
            Tone::Caution,
            "warning: the plan is too large for a link, so this one is a summary; share the plan \
             file (--out) too",
        );
    }
    let (page, _fragment) = page.split_once('#').unwrap_or((page, ""));
    format!("{page}#{}", link.fragment)
}

fn tell_of_stops(plan: &Plan, stops: &[Stop]) {
    let warns_of = |code: WarningCode| plan.warnings.iter().any(|warning| warning.code == code);
    for stop in stops {
        let is_told = match stop.code {
            StopCode::UnfinishedRun => warns_of(WarningCode::UnfinishedRun),
            StopCode::NothingFound => warns_of(WarningCode::NothingFound),
            _ => false,
        };
        if !is_told {
            terminal::say(Tone::Caution, &format!("an apply would refuse: {}", stop.message));
            terminal::remedies(&stop.remedies);
        }
    }
}

fn validate(setup: &Setup, client: &Client) -> Result<(), Exit> {
    let failures = block_on(planner::validate(&setup.workspace, &setup.request, client))?;
    if failures.is_empty() {
        terminal::say(Tone::Good, "ARM's validation passed.");
        return Ok(());
    }
    for failure in failures {
        terminal::error(&format!("ARM's validation: {}: {}", failure.code, failure.message));
        terminal::remedies(&failure.remedies);
    }
    Err(Exit::Reported)
}
