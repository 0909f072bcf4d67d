//! Files that are named nearly as a decisions file. Passing one over would lose its protections.

use armplan_format::Decisions;
use armplan_reason::InputError;
use armplan_syntax::Files;

use crate::decision_files::{DECISIONS_FILE, read_decisions};

/// So many typing slips may lie between a name and the right one.
const MAX_SLIPS: usize = 2;
/// What may follow `armplan.decisions.` by mistake. The endings of backups are not among these.
const WRONG_ENDINGS: [&str; 5] = ["yaml", "yml", "txt", "json.txt", "json.json"];

/// Refuses such a file in `folder`, unless all that it keeps is among the `known` decisions: the
/// user may have named it, or it is a copy.
pub(crate) fn refuse_misnamed(
    files: &dyn Files,
    folder: &str,
    known: &Decisions,
) -> Result<(), InputError> {
    let mut names = files.list(folder).unwrap_or_default();
    names.retain(|name| is_near_miss(name));
    names.sort();
    for name in names {
        let path = format!("{folder}{name}");
        let found = files.read(&path).ok().and_then(|bytes| read_decisions(&path, &bytes).ok());
        if !found.is_some_and(|found| adds_nothing(known, found)) {
            return Err(InputError::MisnamedDecisions { path, expected: DECISIONS_FILE });
        }
    }
    Ok(())
}

fn adds_nothing(known: &Decisions, found: Decisions) -> bool {
    let mut all = known.clone();
    all.merge(found.only_keeping());
    all == *known
}

fn is_near_miss(name: &str) -> bool {
    // Folders, and what editors leave beside a file.
    if name == DECISIONS_FILE || name.ends_with(['/', '~', '#']) || name.starts_with(".#") {
        return false;
    }
    let name = name.to_lowercase();
    let ending = name.strip_prefix("armplan.decisions.");
    ending.is_some_and(|it| WRONG_ENDINGS.contains(&it))
        || (name.len().abs_diff(DECISIONS_FILE.len()) <= MAX_SLIPS
            && strsim::osa_distance(&name, DECISIONS_FILE) <= MAX_SLIPS)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slip_is_a_near_miss_and_a_backup_or_a_stages_file_is_none() {
        for ending in ["decisions.jsonc", "decision.json", "Decisions.json", "decisions.yaml"] {
            assert!(is_near_miss(&format!("armplan.{ending}")), "{ending}");
        }
        for ending in ["json", "json~", "json.bak", "prod.json", "qa.json"] {
            assert!(!is_near_miss(&format!("armplan.decisions.{ending}")), "{ending}");
        }
    }
}
