//! Each remedy does in the page what it says.

use armplan_format::{Decision, Remedy, Request, TargetPart};

use super::*;
use crate::model::edit::Amendment;
use crate::model::present::remedy::{Way, offers};
use crate::model::state::Dialog;

/// A tab with deletes switched off, after the user has taken the offer for `remedy`.
fn after(remedy: Remedy) -> Tab {
    let mut tab = Tab::editing();
    tab.send(Amendment::SkipDeletes(true));
    match offers(&[remedy]).remove(0).way {
        Way::Send(message) => tab.send(message),
        Way::Visit(route) => tab.send(PageMessage::Go(route)),
    }
    tab
}

#[test]
fn a_button_changes_the_request() {
    let request = |remedy| -> Request { after(remedy).state.request(&Intent::Deploy) };
    let id = sample::id("thing");
    let decided = request(Remedy::decide(Decision::Include, &id)).consents.decisions;
    assert!(decided.has(Decision::Include, &id));
    assert!(request(Remedy::AcceptOtherFile).consents.accept_other_file);
    assert!(request(Remedy::AcceptPlaceholders).consents.accept_placeholders);
    assert!(request(Remedy::DeployAnyway).consents.deploy_anyway);
    assert!(request(Remedy::TakeOver).consents.take_over);
    assert!(!request(Remedy::AllowDeletes).consents.no_delete);
    let named = request(Remedy::NameWorkload { suggestion: Some("shop-dev".into()) });
    assert_eq!(named.inputs.jobs[0].workload.as_deref(), Some("shop-dev"));
}

#[test]
fn what_must_be_typed_leads_to_its_field() {
    for remedy in [
        Remedy::NameWorkload { suggestion: None },
        Remedy::FillPlaceholders,
        Remedy::GiveParameters { names: vec!["password".into()] },
        Remedy::SetTarget { part: TargetPart::Location },
    ] {
        assert_eq!(after(remedy).state.route, Route::Parameters);
    }
    assert!(matches!(after(Remedy::GiveTemplateUri).state.dialog, Some(Dialog::OpenUrl)));
}

#[test]
fn one_link_serves_all_parts_of_the_target_and_unknown_remedies_get_none() {
    let set = |part| Remedy::SetTarget { part };
    let offers =
        offers(&[set(TargetPart::Subscription), Remedy::Unknown, set(TargetPart::Location)]);
    assert_eq!(Vec::from_iter(offers.iter().map(|offer| &offer.label)), ["Choose the target"]);
}
