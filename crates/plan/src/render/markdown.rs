//! A plan as a pull request's comment.

use super::{basis, dangers_first, difference, one_line, summary, verb};
use crate::{Action, Change, DifferenceKind, Plan, Warning};

/// GitHub refuses a comment of more than 65,536 characters. The rest is room for the caller's own
/// words.
const MAX_CHARS: usize = 64_000;
const DETAILS_PER_CHANGE: usize = 12;
const DETAIL_CHARS: usize = 600;

pub fn markdown(plan: &Plan, link: Option<&str>) -> String {
    let mut text = format!("### armplan\n\n**{}** ({})\n\n", escape(&summary(plan)), basis(plan));
    let safe =
        |link: &&str| link.len() < MAX_CHARS * 3 / 4 && !link.contains(['<', '>', '\n', '\r']);
    let footer = link
        .filter(safe)
        .map(|link| format!("\n[Open the whole plan](<{link}>)\n"))
        .unwrap_or_default();

    let warnings = plan.warnings.iter().map(|warning| format!("- {}\n", warning_text(warning)));
    let worth_showing = |change: &&Change| {
        !matches!(change.action, Action::Unchanged) || !change.warnings.is_empty()
    };
    let mut changes: Vec<&Change> = dangers_first(plan).into_iter().filter(worth_showing).collect();
    changes.sort_by_key(|change| {
        change.action != Action::Delete && !change.warnings.iter().any(|warning| warning.severe)
    });
    let workloads = plan.workloads.iter().map(|workload| {
        let entry = workload
            .entry
            .as_ref()
            .map(|entry| format!(" from {}", code(entry)))
            .unwrap_or_default();
        format!("- Workload {} in {}{entry}\n", code(&workload.name), code(workload.scope.as_str()))
    });
    let items: Vec<String> =
        warnings.chain(changes.into_iter().map(item)).chain(workloads).collect();
    for (index, item) in items.iter().enumerate() {
        if text.len() + item.len() + footer.len() > MAX_CHARS {
            text +=
                &format!("\n… and {} more, which do not fit in a comment.\n", items.len() - index);
            break;
        }
        text += item;
    }
    text + &footer
}

fn item(change: &Change) -> String {
    let holds_data = change.action == Action::Delete
        && change.removal.as_ref().is_some_and(|removal| removal.holds_data);
    let mut text = format!(
        "- **{}** {} {}: {}{}\n",
        verb(change),
        code(&change.id.name()),
        code(&change.resource_type),
        escape(&change.reason),
        if holds_data { " — **holds data**" } else { "" }
    );
    let blockers = change.blockers.iter().map(|blocker| escape(&blocker.message));
    let along = change
        .removal
        .iter()
        .flat_map(|removal| &removal.takes_along)
        .map(|content| format!("takes along {}", code(&content.id.full_name())));
    let differences = change
        .diff
        .iter()
        .filter(|found| found.kind != DifferenceKind::Suppressed)
        .map(|found| code(&difference(found)));
    let details: Vec<String> = change
        .warnings
        .iter()
        .map(warning_text)
        .chain(blockers)
        .chain(along)
        .chain(differences)
        .collect();
    details.iter().take(DETAILS_PER_CHANGE).for_each(|detail| text += &format!("  - {detail}\n"));
    if details.len() > DETAILS_PER_CHANGE {
        text += &format!("  - … and {} more\n", details.len() - DETAILS_PER_CHANGE);
    }
    text
}

fn warning_text(warning: &Warning) -> String {
    format!("**{}:** {}", if warning.severe { "Danger" } else { "Note" }, escape(&warning.message))
}

fn shortened(text: &str) -> String {
    let mut text = one_line(text);
    if let Some((cut, _)) = text.char_indices().nth(DETAIL_CHARS) {
        text.replace_range(cut.., "…");
    }
    text
}

/// A code span, with a fence longer than any inside it.
fn code(text: &str) -> String {
    let text = shortened(text);
    let fence = "`".repeat(text.split(|c| c != '`').map(str::len).max().unwrap_or(0) + 1);
    let padding = if fence.len() > 1 || text.is_empty() { " " } else { "" };
    format!("{fence}{padding}{text}{padding}{fence}")
}

/// Prose. A word that Markdown or GitHub could take for markup, a link or a mention becomes a code
/// span.
fn escape(text: &str) -> String {
    let word = |word: &str| {
        let body = word.trim_end_matches(['.', ',', ';', ':']);
        let inner = body.strip_prefix('`').and_then(|rest| rest.strip_suffix('`'));
        let plain = body.chars().all(|c| c.is_alphanumeric() || "-/()'\"".contains(c));
        if plain { word.to_owned() } else { code(inner.unwrap_or(body)) + &word[body.len()..] }
    };
    shortened(text).split(' ').map(word).collect::<Vec<_>>().join(" ")
}
