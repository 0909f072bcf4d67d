//! `armplan inventory` and `armplan drift`.

use std::path::Path;

use armplan_format::{Ignore, OwnerKind};
use armplan_planner::{Client, DECISIONS_FILE, explore, read_decisions};
use armplan_report::{drift_lines, drift_markdown, inventory_lines};
use armplan_resource::Target;

use super::Code;
use crate::args::{Drift, DriftFormat, Format, Inventory, TargetArgs};
use crate::net::{self, block_on};
use crate::terminal::{self, Progress};
use crate::{Exit, disk};

const HAS_DRIFT: u8 = 3;

pub fn inventory(args: &Inventory) -> Code {
    let (target, client) = connect(&args.target)?;
    let progress = Progress::default();
    let read = block_on(explore::inventory(&client, &target, &progress));
    progress.clear();
    let mut inventory = read??;
    if let Some(name) = workload(&args.target, &target) {
        inventory.resources.retain(|item| {
            let mut workloads = item.owners.iter().filter(|it| it.kind == OwnerKind::Workload);
            workloads.any(|owner| owner.name.eq_ignore_ascii_case(name))
        });
        if inventory.resources.is_empty() {
            return Err(
                format!("no resource here is known to belong to a workload `{name}`").into()
            );
        }
    }
    match args.output {
        Format::Text => terminal::result_lines(&inventory_lines(&inventory))?,
        Format::Json => terminal::result(&inventory.to_json())?,
    }
    Ok(0)
}

pub fn drift(args: &Drift) -> Code {
    let (target, client) = connect(&args.target)?;
    let ignored = ignored_paths(args.decisions.as_deref())?;
    let (subject, progress) = ((&target, workload(&args.target, &target)), Progress::default());
    let read = block_on(explore::drift(&client, subject, &ignored, &progress));
    progress.clear();
    let drift = read??;
    match args.output {
        DriftFormat::Text => terminal::result_lines(&drift_lines(&drift))?,
        DriftFormat::Json => terminal::result(&drift.to_json())?,
        DriftFormat::Markdown => terminal::result(&drift_markdown(&drift))?,
    }
    if args.detailed_exit_code && drift.has_drift() {
        return Ok(HAS_DRIFT);
    }
    // A nightly job that could not look must not pass for one that found nothing.
    match drift.unread.len() {
        0 => Ok(0),
        count => Err(format!("{count} thing(s) could not be read, and may hide drift").into()),
    }
}

fn connect(flags: &TargetArgs) -> Result<(Target, Client), Exit> {
    let target = flags.target();
    if target.named_scope().is_none() {
        let message = "give --subscription, with or without --resource-group, or \
                       --management-group or --tenant";
        return Err(Exit::WrongCall(message.into()));
    }
    let client = net::client(flags.endpoint.as_deref(), &target)?;
    Ok((target, client))
}

fn workload<'a>(flags: &'a TargetArgs, target: &'a Target) -> Option<&'a str> {
    flags.workload.as_deref().or(target.name.as_deref())
}

fn ignored_paths(named: Option<&str>) -> Result<Vec<Ignore>, Exit> {
    let here = Some(DECISIONS_FILE).filter(|path| Path::new(path).exists());
    let mut ignored = Vec::new();
    for path in here.into_iter().chain(named) {
        ignored.extend(read_decisions(path, &disk::read(path)?).map_err(|it| it.message)?.ignore);
    }
    Ok(ignored)
}
