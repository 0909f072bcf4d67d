//! What each command does. Each returns its exit code.

mod check;
mod expand;
mod explore;
mod plan;
mod policy;
mod record;
mod run;

pub use check::check;
pub use expand::{build, expand};
pub use explore::{drift, inventory};
pub use plan::plan;
pub use policy::policy;
pub use record::record;
pub use run::{apply, destroy};

use std::collections::BTreeSet;

use armplan_format::{Plan, Stop};
use armplan_planner::{self as planner, Client, Look};
use armplan_report::Tone;
use armplan_sim::{Habit, Options, Simulator};
use armplan_transport::Clock;

use crate::args::What;
use crate::net::{self, SystemClock};
use crate::setup::Setup;
use crate::terminal::{self, Progress};
use crate::{Exit, diagnostics};

type Code = Result<u8, Exit>;

pub fn simulate(port: u16, habits: BTreeSet<Habit>) -> Code {
    let announce = |address| {
        // A simulator whose address nobody reads serves all the same.
        let _ = terminal::result(&format!("http://{address}\n"));
    };
    armplan_sim::serve(Simulator::new(Options { habits, ..Options::default() }), port, announce)
        .map_err(|error| format!("cannot serve on port {port}: {error}"))?;
    Ok(0)
}

/// Refuses a call that names nothing to work on. Only a destroy can start from a name alone.
fn check_subject(what: &What, destroy: bool, live: bool) -> Result<(), Exit> {
    let wrong = |message: &str| Err(Exit::WrongCall(message.into()));
    let (evidence, decisions) = (&what.evidence, &what.decisions);
    let from_azure =
        !evidence.deployment.is_empty() || !evidence.series.is_empty() || evidence.stack.is_some();
    if from_azure && !live {
        return wrong("deployments and stacks are read from Azure; add --live");
    }
    if what.template.is_some() || evidence.from.is_some() || evidence.git.is_some() {
        return Ok(());
    }
    if !destroy {
        if decisions.absent.is_empty() && decisions.absent_template.is_empty() {
            return wrong("give a TEMPLATE, --from, --git or, to apply, --plan");
        }
        return wrong(
            "give the workload's TEMPLATE too, or use `destroy` with a --name of its own",
        );
    }
    if !live {
        return wrong("without a TEMPLATE, what to destroy is read from Azure; add --live");
    }
    if from_azure || what.target.target().name.is_some() || what.target.workload.is_some() {
        return Ok(());
    }
    wrong("name what to destroy: a TEMPLATE, --name, --workload, --deployment, --series or --stack")
}

fn connect(what: &What, setup: &Setup) -> Result<Client, Exit> {
    let first = setup.request.inputs.jobs.first();
    let target = first.map_or_else(|| what.target.target(), |job| job.target.clone());
    net::client(what.target.endpoint.as_deref(), &target)
}

/// What a plan is made against.
#[derive(Clone, Copy)]
enum Against<'a> {
    Nothing,
    Azure(&'a Client),
    /// For an apply that follows with no review.
    AzureToApply(&'a Client),
    /// With ARM's own opinion among the warnings.
    AzureAndWhatIf(&'a Client),
}

/// A plan, and what comes with it.
struct Planned {
    plan: Plan,
    stops: Vec<Stop>,
    /// What has just been read of Azure for it.
    look: Option<Look>,
}

/// Prints the diagnostics too.
async fn make_plan(
    setup: &Setup,
    against: Against<'_>,
    progress: &Progress,
) -> Result<Planned, Exit> {
    let Setup { workspace, request, .. } = setup;
    let (outcome, look) = loop {
        let (outcome, look) = match against {
            Against::Azure(client) => {
                (planner::plan_live(workspace, request, client, progress).await, None)
            }
            Against::AzureToApply(client) => {
                planner::plan_to_apply(workspace, request, client, progress).await
            }
            Against::AzureAndWhatIf(client) => {
                (planner::plan_cross_checked(workspace, request, client, progress).await, None)
            }
            Against::Nothing => {
                (planner::plan_offline(workspace, request, SystemClock.now().as_secs()), None)
            }
        };
        if !setup.fetch(&outcome.missing) {
            break (outcome, look);
        }
    };
    progress.clear();
    diagnostics::print(setup, &outcome.diagnostics);
    setup.tell_of(&outcome.missing);
    Ok(Planned { plan: outcome.plan.ok_or(Exit::Reported)?, stops: outcome.stops, look })
}

/// The plan for a terminal.
fn plan_lines(plan: &Plan, what: &What) -> Vec<armplan_report::Line> {
    let unfold = if what.verbose { None } else { Some("--verbose") };
    armplan_report::plan_lines(plan, unfold, crate::remedies::flags)
}

/// `--protect` and `--detach` outlast only a run that has started.
fn tell_that_nothing_is_stored(what: &What) {
    if !(what.decisions.protect.is_empty() && what.decisions.detach.is_empty()) {
        let note = "note: nothing has been stored. Give `--protect` and `--detach` to the next \
                    apply or destroy again.";
        terminal::say(Tone::Caution, note);
    }
}
