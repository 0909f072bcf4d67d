//! How the page offers each remedy that a message of the planner names.

use armplan_format::{Blocker, BlockerKind, Remedy, Stop, StopCode, TargetPart};

use super::words::decision_label;
use crate::model::edit::{Amendment, Edit};
use crate::model::route::Route;
use crate::model::state::Dialog;
use crate::model::{Message, PageMessage};

/// A button or a link beside a message.
pub struct Offer {
    pub label: String,
    pub way: Way,
}

/// What choosing an offer does.
pub enum Way {
    /// Mends it on the spot.
    Send(Message),
    /// Leads to the page where the user can mend it.
    Visit(Route),
}

/// The offers for these remedies, in their order. Remedies that are mended in one place share one.
pub fn offers(remedies: &[Remedy]) -> Vec<Offer> {
    let mut offers: Vec<Offer> = Vec::new();
    for offer in remedies.iter().filter_map(offer) {
        if offers.iter().all(|earlier| earlier.label != offer.label) {
            offers.push(offer);
        }
    }
    offers
}

fn offer(remedy: &Remedy) -> Option<Offer> {
    Some(match remedy {
        Remedy::Decide { decision, ids } => {
            send(decision_label(*decision), Amendment::Decide(*decision, ids.clone()))
        }
        Remedy::AcceptOtherFile => send("It is the same workload", Amendment::AcceptOtherFile),
        Remedy::NameWorkload { suggestion: Some(name) } => {
            send(&format!("Name this workload {name}"), Edit::Workload(Some(name.clone())))
        }
        Remedy::NameWorkload { suggestion: None } => visit("Name this workload", Route::Parameters),
        Remedy::AllowDeletes => send("Allow deletes", Amendment::SkipDeletes(false)),
        Remedy::DeployAnyway => send("Deploy anyway", Amendment::DeployAnyway),
        Remedy::TakeOver => send("Take over", Amendment::TakeOver),
        Remedy::FillPlaceholders => visit("Fill them in", Route::Parameters),
        Remedy::AcceptPlaceholders => send("Use them as they are", Amendment::AcceptPlaceholders),
        Remedy::GiveParameters { names } if names.len() > 1 => {
            visit("Enter them", Route::Parameters)
        }
        Remedy::GiveParameters { .. } => visit("Enter it", Route::Parameters),
        Remedy::SetTarget { .. } => visit("Choose the target", Route::Parameters),
        Remedy::GiveTemplateUri => {
            send("Open it from its URL", PageMessage::ShowDialog(Dialog::OpenUrl))
        }
        Remedy::Unknown => return None,
    })
}

/// The remedies of a stop: its own or, if it names none, those of its code.
pub fn of_stop(stop: &Stop) -> Vec<Remedy> {
    if !stop.remedies.is_empty() {
        return stop.remedies.clone();
    }
    match stop.code {
        StopCode::Placeholder => vec![Remedy::FillPlaceholders, Remedy::AcceptPlaceholders],
        StopCode::UnfinishedRun => vec![Remedy::TakeOver],
        StopCode::NoTarget | StopCode::NoGroup => {
            vec![Remedy::SetTarget { part: TargetPart::ResourceGroup }]
        }
        StopCode::MissingSecret => vec![Remedy::GiveParameters { names: Vec::new() }],
        _ => Vec::new(),
    }
}

/// The remedies of a blocker: its own, and any that its kind implies.
pub fn of_blocker(blocker: &Blocker) -> Vec<Remedy> {
    let mut remedies = blocker.remedies.clone();
    if blocker.kind == BlockerKind::OtherEntryFile {
        remedies.insert(0, Remedy::AcceptOtherFile);
    }
    remedies
}

fn send(label: &str, message: impl Into<Message>) -> Offer {
    Offer { label: label.into(), way: Way::Send(message.into()) }
}

fn visit(label: &str, route: Route) -> Offer {
    Offer { label: label.into(), way: Way::Visit(route) }
}
