//! What each command does. Each returns its exit code.

use std::sync::atomic::Ordering;

use armplan_format::{Job, Plan, Request, Stop};
use armplan_plan::{Record, Tone, expansion_lines, markdown, plan_lines, receipt_lines};
use armplan_planner::{self as planner, Client, ShareOptions};
use armplan_resource::{ScopeKind, Target};
use armplan_sim::Simulator;
use armplan_transport::Clock;

use crate::Exit;
use crate::args::{self, Format, InputArgs, PlanFormat, RecordCommand, RunArgs, TargetArgs, What};
use crate::disk::read_text;
use crate::net::{self, SystemClock, block_on};
use crate::request::{Setup, input};
use crate::terminal::{self, Progress};

const HAS_CHANGES: u8 = 3;
const HAS_DELETES: u8 = 4;

type Code = Result<u8, Exit>;

fn one_template(template: &str, args: &InputArgs, target: Target) -> Result<Setup, Exit> {
    let job = Job { template: Some(input(template, args)), target, ..Job::default() };
    Setup::new(Request::of(vec![job]), args, None)
}

pub fn expand(args: &args::Expand) -> Code {
    let setup = one_template(&args.template, &args.input, args.target.target())?;
    let expanded = loop {
        let expanded = planner::expand(&setup.workspace, &setup.request, args.show_secrets);
        if !setup.fetch(&expanded.missing) {
            break expanded;
        }
    };
    terminal::diagnostics(&expanded.diagnostics);
    setup.tell_of(&expanded.missing);
    let expansion = expanded.expansion.ok_or(Exit::Reported)?;
    match args.output {
        Format::Json => terminal::result(&(serde_json::to_string_pretty(&expansion)? + "\n"))?,
        Format::Text => {
            terminal::result_lines(&expansion_lines(&serde_json::to_value(&expansion)?))?
        }
    }
    Ok(0)
}

pub fn build(args: &args::Build) -> Code {
    let setup = one_template(&args.template, &args.input, Target::default())?;
    let built = planner::build(&setup.workspace, &setup.request)
        .inspect_err(|reports| terminal::diagnostics(reports));
    terminal::result(&format!("{}\n", built.map_err(|_| Exit::Reported)?.trim_end())).map(|()| 0)
}

fn connect(what: &What, setup: &Setup) -> Result<Client, Exit> {
    let target = setup
        .request
        .inputs
        .jobs
        .first()
        .map_or_else(|| what.target.target(), |job| job.target.clone());
    net::client(what.target.endpoint.as_deref(), &target)
}

async fn make_plan(
    setup: &Setup,
    client: Option<&Client>,
    progress: &Progress,
) -> Result<(Plan, Vec<Stop>), Exit> {
    let Setup { workspace, request, .. } = setup;
    let outcome = loop {
        let outcome = match client {
            Some(client) => planner::plan_live(workspace, request, client, progress).await,
            None => planner::plan_offline(workspace, request, SystemClock.now().as_secs()),
        };
        if !setup.fetch(&outcome.missing) {
            break outcome;
        }
    };
    progress.clear();
    terminal::diagnostics(&outcome.diagnostics);
    setup.tell_of(&outcome.missing);
    Ok((outcome.plan.ok_or(Exit::Reported)?, outcome.stops))
}

/// Refuses a call that names nothing to work on. Only a destroy can start from a name alone.
fn check_subject(what: &What, destroy: bool, live: bool) -> Result<(), Exit> {
    let (evidence, decisions) = (&what.evidence, &what.decisions);
    let from_azure =
        !evidence.deployment.is_empty() || !evidence.series.is_empty() || evidence.stack.is_some();
    let from_files = what.template.is_some() || evidence.from.is_some() || evidence.git.is_some();
    let named = what.target.target().name.is_some() || what.target.workload.is_some();
    let only_absent = !decisions.absent.is_empty() || !decisions.absent_template.is_empty();
    let wrong = match () {
        () if from_azure && !live => "deployments and stacks are read from Azure; add --live",
        () if from_files => return Ok(()),
        () if !destroy && only_absent => {
            "give the workload's TEMPLATE too, or use `destroy` with a --name of its own"
        }
        () if !destroy => "give a TEMPLATE, --from, --git or, to apply, --plan",
        () if !live => "without a TEMPLATE, what to destroy is read from Azure; add --live",
        () if from_azure || named => return Ok(()),
        () => {
            "name what to destroy: a TEMPLATE, --name, --workload, --deployment, --series or \
             --stack"
        }
    };
    Err(Exit::WrongCall(wrong.into()))
}

pub fn plan(args: &args::Plan) -> Code {
    check_subject(&args.what, args.destroy, args.live)?;
    let setup = Setup::from_flags(&args.what, None, args.destroy)?;
    let client = args.live.then(|| connect(&args.what, &setup)).transpose()?;
    let (plan, stops) = block_on(make_plan(&setup, client.as_ref(), &Progress::default()))??;
    if let Some(path) = &args.out {
        std::fs::write(path, plan.to_json())
            .map_err(|error| format!("cannot write {}: {error}", path.display()))?;
    }
    let link = || {
        let options = ShareOptions { sources: args.link_sources, mask_ids: args.mask_ids };
        let link = planner::share(&setup.workspace, &setup.request, &plan, options);
        link.summary_only.then(|| {
            terminal::say(
                Tone::Caution,
                "warning: the plan is too large for a link, so this one is a summary; share the \
                 plan file (--out) too",
            )
        });
        format!("{}#{}", args.page_url.split('#').next().unwrap_or(""), link.fragment)
    };
    match args.output {
        PlanFormat::Text => terminal::result_lines(&plan_lines(&plan, args.what.verbose))?,
        PlanFormat::Json => terminal::result(&plan.to_json())?,
        PlanFormat::Markdown => terminal::result(&markdown(&plan, Some(&link())))?,
        PlanFormat::Link => terminal::result(&(link() + "\n"))?,
    }
    for warning in plan.warnings.iter().filter(|_| args.output != PlanFormat::Text) {
        terminal::say(Tone::Caution, &format!("warning: {}", warning.message));
    }
    for stop in stops.iter().filter(|stop| {
        args.live && !plan.warnings.iter().any(|warning| warning.message == stop.message)
    }) {
        terminal::say(Tone::Caution, &format!("an apply would refuse: {}", stop.message));
    }
    if let Some(client) = client.filter(|_| args.validate) {
        let failures = block_on(planner::validate(&setup.workspace, &setup.request, &client))?;
        failures.iter().for_each(|failure| {
            terminal::error(&format!("ARM's validation: {}: {}", failure.code, failure.message))
        });
        failures
            .is_empty()
            .then(|| terminal::say(Tone::Good, "ARM's validation passed."))
            .ok_or(Exit::Reported)?;
    }
    Ok(match args.detailed_exit_code {
        true if plan.has_deletes() => HAS_DELETES,
        true if plan.has_changes() || !plan.is_certain() => HAS_CHANGES,
        _ => 0,
    })
}

pub fn run(what: &What, plan_file: Option<&str>, destroy: bool, args: &RunArgs) -> Code {
    let read = |path: &str| {
        Ok::<_, Exit>(
            Plan::from_json(&read_text(path)?).map_err(|error| format!("{path}: {error}"))?,
        )
    };
    let planned = plan_file.map(read).transpose()?;
    let request = match &planned {
        Some(plan) => Some(
            plan.request
                .clone()
                .ok_or("this plan file does not say what was planned; plan again")?,
        ),
        None => check_subject(what, destroy, true).map(|()| None)?,
    };
    let setup = Setup::from_flags(what, request, destroy)?;
    let (client, progress) = (connect(what, &setup)?, Progress::default());
    let receipt = block_on(async {
        let (plan, stops) = match planned {
            Some(plan) if !what.input.fetch => (plan, Vec::new()),
            Some(plan) => (plan, make_plan(&setup, None, &progress).await.map(|_| Vec::new())?),
            None => make_plan(&setup, Some(&client), &progress).await?,
        };
        let lines = plan_lines(&plan, what.verbose);
        match args.output {
            Format::Text => terminal::result_lines(&lines)?,
            Format::Json => terminal::aside(&terminal::styled(&lines)),
        }
        if !stops.is_empty() {
            stops.iter().for_each(|stop| terminal::error(&stop.message));
            return Err(Exit::Reported);
        }
        if !args.yes
            && (plan.has_changes() || plan.workloads.iter().any(|workload| workload.deploys))
        {
            terminal::confirm(&plan)?;
        }
        cancel_on_interrupt(&progress);
        Ok(planner::apply(&setup.workspace, &setup.request, &plan, &client, &progress).await?)
    })??;
    progress.clear();
    if let Some(marker) = progress.marker.take().filter(|_| receipt.stopped.is_none()) {
        marker.release();
    }
    match args.output {
        Format::Text => terminal::result("\n")
            .and_then(|()| terminal::result_lines(&receipt_lines(&receipt)))?,
        Format::Json => terminal::result(&receipt.to_json())?,
    }
    receipt.stopped.as_ref().inspect(|why| {
        terminal::error(&format!("the run stopped: {why}\nRun the same command again to resume."))
    });
    Ok(u8::from(!receipt.succeeded))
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

pub fn record(command: &RecordCommand) -> Code {
    let (RecordCommand::Export(flags) | RecordCommand::Import { target: flags, .. }) = command;
    let target = flags.target();
    let client = net::client(flags.endpoint.as_deref(), &target)?;
    let text = match command {
        RecordCommand::Import { file, .. } => {
            let text = read_text(file)?;
            check_place(
                &Record::from_json(&text).map_err(|error| format!("{file}: {error}"))?,
                flags,
            )?;
            block_on(planner::import_record(&client, &text, flags.location.as_deref()))?? + "\n"
        }
        RecordCommand::Export(_) => {
            let workload = flags
                .workload
                .as_ref()
                .or(target.name.as_ref())
                .ok_or(Exit::WrongCall("name the workload with --workload".into()))?;
            block_on(planner::export_record(
                &client,
                &target.scope(target.narrowest())?,
                workload,
            ))??
        }
    };
    terminal::result(&text).map(|()| 0)
}

/// A record goes back where it came from, so flags that name another place are a mistake.
fn check_place(record: &Record, flags: &TargetArgs) -> Result<(), Exit> {
    let (scope, target) = (&record.scope, flags.target());
    let management_group =
        Some(scope.name()).filter(|_| scope.scope_kind() == Some(ScopeKind::ManagementGroup));
    let parts = [
        (&target.subscription, scope.subscription()),
        (&target.resource_group, scope.resource_group()),
        (&target.management_group, management_group),
        (&flags.workload, Some(&*record.workload)),
    ];
    match parts.iter().find_map(|(given, own)| {
        given.as_ref().filter(|given| own.is_some_and(|own| !own.eq_ignore_ascii_case(given)))
    }) {
        Some(given) => {
            Err(format!("this is the record of `{}` in {scope}, not of `{given}`", record.workload)
                .into())
        }
        None => Ok(()),
    }
}

pub fn simulate(port: u16) -> Code {
    let announce = |address| drop(terminal::result(&format!("http://{address}\n")));
    armplan_sim::serve(Simulator::default(), port, announce)
        .map_err(|error| format!("cannot serve on port {port}: {error}"))?;
    Ok(0)
}
