//! What the details say of a delete or a detach, and what the user can decide about a resource.

use armplan_format::{
    Action, Blocker, BlockerKind, Change, Content, Decision, How, Maker, Origin, Removal,
};
use armplan_resource::ResourceId;
use yew::prelude::*;

use super::short_type;
use crate::actions::planning;
use crate::state;
use crate::ui::*;

pub fn view(change: &Change, can_decide: bool) -> Html {
    let blockers = change.blockers.iter().map(|one| blocker(one, change, can_decide));
    blockers.chain(change.removal.as_ref().map(|removal| explained(change, removal))).collect()
}

fn blocker(blocker: &Blocker, change: &Change, can_decide: bool) -> Html {
    let ids = if blocker.ids.is_empty() {
        change.id.known().into_iter().cloned().collect()
    } else {
        blocker.ids.clone()
    };
    let remedy = match (blocker.kind, blocker.remedy) {
        (BlockerKind::OtherEntryFile, _) => Some(
            button("It is the same workload")
                .on(|| planning::amend(|request| request.consents.accept_other_file = true)),
        ),
        (_, Some(decision)) => {
            Some(button(offer(decision).0).on(move || planning::decide(decision, &ids)))
        }
        _ => None,
    };
    let title = if blocker.kind.is_hold() { "Held." } else { "Blocked." };
    banner(Tone::Warning, title, prose(&sentence(&blocker.message)), remedy.filter(|_| can_decide))
}

fn explained(change: &Change, removal: &Removal) -> Html {
    let origin = match removal.origin {
        Origin::Created => "Created by this workload",
        Origin::Adopted => "There before this workload",
        Origin::Unknown => "Not known who created it",
    };
    let how = match removal.how {
        _ if change.action == Action::Detach => "Stays in Azure, and is forgotten",
        How::Request if removal.purge => "Deleted, then purged",
        How::Request => "Deleted by a request of its own",
        How::First => "Deleted before the deployment",
        How::WithParent => "Goes with its parent",
        How::ByPut => "Goes when its parent is written without it",
        How::AlreadyGone => "Already gone",
    };
    let evidence =
        (!removal.evidence.is_empty()).then(|| ("Evidence", prose(&sentence(&removal.evidence))));
    let data = removal.holds_data && change.action == Action::Delete;
    let parts = [
        when(data, || {
            banner(
                Tone::Warning,
                "Holds data.",
                "Deploying again does not bring it back.".into(),
                [],
            )
        }),
        removal.notes.iter().map(|text| note(Tone::Info, sentence(text))).collect(),
        section(
            "Ownership",
            [facts(
                [("Origin", origin.into())]
                    .into_iter()
                    .chain(evidence)
                    .chain([("What happens", how.into())]),
            )],
        ),
        when(!removal.takes_along.is_empty(), || {
            section("Goes with it", [tag("ul", "plain", removal.takes_along.iter().map(content))])
        }),
    ];
    parts.into_iter().collect()
}

fn content(content: &Content) -> Html {
    let maker = match content.maker {
        Maker::Workload => "made by this workload",
        Maker::Azure => "made by Azure",
        Maker::Foreign => "made by someone else",
        Maker::Included => "made by someone else, and included by you",
    };
    let detail = format!("{}, {maker}", short_type(&content.id.resource_type()));
    tag(
        "li",
        "",
        [text("b", "", content.id.full_name()), text("small", "muted", format!(" {detail}"))],
    )
}

pub fn decisions(change: &Change, id: &ResourceId) -> Html {
    let state = state::get();
    let made = |decision: Decision| state.project.request.consents.decisions.has(decision, id);
    let offered = |decision| match &change.removal {
        Some(removal) => removal.offers.contains(&decision),
        None => decision == Decision::Protect && change.action != Action::Read,
    };
    let choices: Vec<Html> = Decision::ALL
        .into_iter()
        .filter(|&decision| made(decision) || offered(decision))
        .map(|decision| {
            let ((label, meaning), id, made) = (offer(decision), id.clone(), made(decision));
            field(label).hint(meaning).switch(made, move |on| match on {
                true => planning::decide(decision, std::slice::from_ref(&id)),
                false => {
                    planning::amend(|request| request.consents.decisions.withdraw(decision, &id))
                }
            })
        })
        .collect();
    when(!choices.is_empty(), || section("Your decision", choices))
}

/// A decision's name, and what it means.
pub fn offer(decision: Decision) -> (&'static str, &'static str) {
    match decision {
        Decision::Delete => ("Delete it", "Your consent to deleting this very resource."),
        Decision::Detach => ("Detach", "Leave it in Azure, and forget it."),
        Decision::Protect => {
            ("Protect", "Never delete it. The record remembers this for everyone.")
        }
        Decision::Unprotect => ("Lift the protection", "Let it be deleted again."),
        Decision::Include => {
            ("Include in the delete", "Let what someone else made go with what holds it.")
        }
        Decision::DeleteFirst => {
            ("Delete first", "Delete it before the deployment, which would collide with it.")
        }
        Decision::Purge => ("Purge", "Also remove the soft-deleted remains. There is no way back."),
        Decision::Absent => ("Must be absent", "Delete it if it is there, whoever made it."),
    }
}
