//! Predicts what will fail, before anything runs. Adds warnings and stops, and changes no action.

mod decisions;
mod owners;
mod workloads;
mod writes;

use crate::{Draft, Question};

pub(crate) fn check(question: &Question, draft: &mut Draft) {
    decisions::warn_of_wider_destroy(question, draft);
    decisions::warn_of_standing_contraries(question, draft);
    let Some(live) = question.live else {
        writes::check_offline(draft);
        return;
    };
    workloads::warn_of_incomparable_values(draft);
    writes::check_live(live, draft);
    owners::warn_of_other_owners(live, draft);
    owners::warn_of_other_inputs(draft);
    owners::warn_of_idle_detaches(question, live, draft);
    workloads::warn_of_dropped_bodies(draft);
    workloads::warn_of_shallow_clone(draft);
    workloads::check_scopes(live, draft);
    workloads::note_void_workloads(live, draft);
    decisions::check_for_slips(question, live, draft);
    decisions::warn_of_idle_ignores(question, live, draft);
    workloads::warn_of_lifted_denies(live, draft);
}
