//! `armplan apply` and `armplan destroy`.

use std::path::Path;
use std::sync::atomic::Ordering;

use armplan_format::{Parameter, Plan, Receipt, Refusal, Request, Stop, Template};
use armplan_planner::{self as planner, Client};
use armplan_report::{Tone, receipt_lines, words};

use super::{
    Against, Code, Planned, check_subject, connect, make_plan, plan_lines,
    tell_that_nothing_is_stored,
};
use crate::Exit;
use crate::args::{self, Format, RunArgs, What};
use crate::disk::read_text;
use crate::net::block_on;
use crate::parameter_flags::parameters;
use crate::remedies::flags;
use crate::request::check_parameters_have_a_template;
use crate::setup::Setup;
use crate::terminal::{self, Progress};

pub fn apply(args: &args::Apply) -> Code {
    let Some(path) = &args.plan else {
        check_subject(&args.what, false, true)?;
        return run(&args.what, &args.run, &Setup::from_flags(&args.what, false)?, None);
    };
    let plan = Plan::from_json(&read_text(path)?).map_err(|error| format!("{path}: {error}"))?;
    let request = plan.request.clone();
    let request = request.ok_or("this plan file does not say what was planned; plan again")?;
    if let Some(template) = &args.what.template {
        check_is_plan_of(template, path, &request)?;
    }
    if request.inputs.jobs.iter().all(|job| job.template.is_none() && job.from.is_none())
        && request.inputs.destroy
    {
        check_parameters_have_a_template(&args.what)?;
    }
    check_secrets_are_given(&plan, &parameters(&args.what.input.parameters)?)?;
    run(&args.what, &args.run, &Setup::from_plan(&args.what, request)?, Some(plan))
}

/// A default, such as `newGuid()`, would otherwise take a secret's place unseen.
fn check_secrets_are_given(plan: &Plan, given: &[Parameter]) -> Result<(), Exit> {
    let could_give = |parameter: &Parameter, wanted: &str| match parameter {
        Parameter::Value { name, .. } => name.eq_ignore_ascii_case(wanted),
        Parameter::File(_) => true,
    };
    match plan.withheld.iter().find(|name| !given.iter().any(|it| could_give(it, name))) {
        Some(name) if plan.workloads.iter().any(|it| it.deploys) => Err(Exit::Failed(format!(
            "An apply needs a value for `{name}`: the plan was made with one, and a plan file \
             holds no secret. Give it again with --parameters"
        ))),
        _ => Ok(()),
    }
}

/// Whoever names a template means to apply that, whatever a plan file has come to hold. It may lie
/// in another folder by now, or have been built.
fn check_is_plan_of(template: &str, path: &str, planned: &Request) -> Result<(), Exit> {
    if planned.inputs.destroy {
        return Err(Exit::Failed(format!(
            "{path} is the plan of a destroy, which does not apply {template}. To destroy, leave \
             the template out; to apply it, plan again"
        )));
    }
    let is_other =
        |it: &&Template| Path::new(&it.entry).file_stem() != Path::new(template).file_stem();
    let jobs = planned.inputs.jobs.iter().filter(|job| !job.bystander);
    match jobs.filter_map(|job| job.template.as_ref().or(job.from.as_ref())).find(is_other) {
        Some(other) => Err(Exit::Failed(format!(
            "{path} is a plan of {}, not of {template}. Leave the template out, or plan again",
            other.entry
        ))),
        None => Ok(()),
    }
}

pub fn destroy(args: &args::Destroy) -> Code {
    check_subject(&args.what, true, true)?;
    run(&args.what, &args.run, &Setup::from_flags(&args.what, true)?, None)
}

/// Carries out `from_file`, or else a plan that is made now.
fn run(what: &What, args: &RunArgs, setup: &Setup, from_file: Option<Plan>) -> Code {
    let client = connect(what, setup)?;
    let progress = Progress::default();
    let ended = block_on(async {
        let Planned { plan, stops, look } =
            plan_to_run(what, args, setup, from_file, &client, &progress).await?;
        review(what, args, &plan, &stops)?;
        cancel_on_interrupt(&progress);
        let Setup { workspace, request, .. } = setup;
        let ended = planner::apply_after(look, workspace, request, &plan, &client, &progress).await;
        progress.clear();
        ended.map(|receipt| (receipt, plan.left_out())).map_err(refused)
    })?;
    let (receipt, left_out) = ended.inspect_err(|_| tell_that_nothing_is_stored(what))?;
    if let (Some(marker), None) = (progress.marker.take(), &receipt.stopped) {
        marker.release();
    }
    print(args, &receipt, setup.request.inputs.destroy)?;
    if left_out > 0 {
        terminal::say(Tone::Caution, &format!("warning: {}", words::left_out_of_run(left_out)));
    }
    Ok(if receipt.succeeded { 0 } else { 1 })
}

fn refused(refusal: Refusal) -> Exit {
    terminal::error(&refusal.to_string());
    terminal::remedies(&refusal.remedies);
    Exit::Reported
}

async fn plan_to_run(
    what: &What,
    args: &RunArgs,
    setup: &Setup,
    from_file: Option<Plan>,
    client: &Client,
    progress: &Progress,
) -> Result<Planned, Exit> {
    let Some(mut plan) = from_file else {
        // However quick a review is, Azure is read anew after it.
        let against = if args.yes { Against::AzureToApply(client) } else { Against::Azure(client) };
        return make_plan(setup, against, progress).await;
    };
    if what.input.fetch {
        // Only for the downloads, which the apply's own plan needs.
        make_plan(setup, Against::Nothing, progress).await?;
    }
    if setup.request.consents.no_delete {
        planner::switch_deletes_off(&mut plan);
    }
    let Setup { workspace, request, .. } = setup;
    let heeded = planner::heed_protections(workspace, request, &mut plan, client, progress).await;
    progress.clear();
    heeded.map_err(refused)?;
    Ok(Planned { plan, stops: Vec::new(), look: None })
}

/// Shows the plan, and fails unless it can start and the user agrees.
fn review(what: &What, args: &RunArgs, plan: &Plan, stops: &[Stop]) -> Result<(), Exit> {
    let lines = plan_lines(plan, what);
    match args.output {
        Format::Text => terminal::result_lines(&lines)?,
        Format::Json => terminal::aside(&terminal::styled(&lines)),
    }
    for stop in stops {
        terminal::error(&stop.message);
        terminal::remedies(&stop.remedies);
    }
    if !stops.is_empty() {
        return Err(Exit::Reported);
    }
    let does_anything = plan.has_changes() || plan.workloads.iter().any(|it| it.deploys);
    if does_anything && !args.yes {
        terminal::confirm(plan)?;
    }
    Ok(())
}

fn print(args: &RunArgs, receipt: &Receipt, is_of_destroy: bool) -> Result<(), Exit> {
    match args.output {
        Format::Text => {
            terminal::result("\n")?;
            terminal::result_lines(&receipt_lines(receipt, is_of_destroy, flags))?;
        }
        Format::Json => terminal::result(&receipt.to_json())?,
    }
    if let Some(why) = &receipt.stopped {
        terminal::error(&format!("the run stopped: {why}\nRun the same command again to resume."));
    }
    Ok(())
}

/// The first Ctrl-C cancels the run and stores the record. The second ends the process, which is
/// safe too.
fn cancel_on_interrupt(progress: &Progress) {
    let interrupted = progress.interrupted.clone();
    tokio::spawn(async move {
        while tokio::signal::ctrl_c().await.is_ok() {
            if interrupted.swap(true, Ordering::Relaxed) {
                std::process::exit(1);
            }
        }
    });
}
