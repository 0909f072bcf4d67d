//! Drift as an issue's text or a job's summary.

use armplan_format::{Drift, Drifted, WorkloadDrift};

use super::escape::{code, prose};
use super::{MAX_CHARS, fitting};
use crate::drift::{difference, runs, summary, tally};
use crate::phrases::{optional, short_type};
use crate::words;

const DIFFERENCES_SHOWN: usize = 12;
/// So that one workload cannot crowd all others out.
const WORKLOAD_CHARS: usize = MAX_CHARS / 4;

/// The workloads that have drifted come first. It fits in a comment on GitHub.
pub fn drift_markdown(drift: &Drift) -> String {
    let mut text = format!("### armplan drift\n\n**{}**\n\n", prose(&summary(drift)));
    let gaps = drift.unread.iter().map(|gap| format!("- **Not read:** {}\n", prose(&gap.message)));
    text += &listed(gaps, MAX_CHARS / 8);
    let mut workloads: Vec<&WorkloadDrift> = drift.workloads.iter().collect();
    workloads.sort_by_key(|workload| workload.drifted.is_empty());
    let room = MAX_CHARS - text.len();
    text + &listed(workloads.into_iter().map(workload), room)
}

fn listed(items: impl ExactSizeIterator<Item = String>, room: usize) -> String {
    let (text, more) = fitting(items, room);
    let more = optional("\n… and ", (more > 0).then_some(more), " more, which do not fit here.\n");
    if text.is_empty() { more } else { format!("{text}{more}\n") }
}

fn workload(workload: &WorkloadDrift) -> String {
    format!(
        "#### {} in {}\n\n{}; {}.\n\n{}",
        code(&workload.name),
        prose(&words::scope(&workload.scope)),
        tally(workload),
        prose(&runs(&workload.runs)),
        listed(workload.drifted.iter().map(resource), WORKLOAD_CHARS)
    )
}

fn resource(Drifted { id, deleted, diff }: &Drifted) -> String {
    let what = if *deleted { "deleted" } else { "changed" };
    let resource_type = prose(short_type(&id.resource_type()));
    let mut text = format!("- **{what}** {} ({resource_type})\n", code(&id.full_name()));
    for found in diff.iter().take(DIFFERENCES_SHOWN) {
        text += &format!("  - {}\n", code(&difference(found)));
    }
    if diff.len() > DIFFERENCES_SHOWN {
        text += &format!("  - … and {} more\n", diff.len() - DIFFERENCES_SHOWN);
    }
    text
}
