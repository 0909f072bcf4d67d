//! Findings in the offline plan, silences, and the choice of types.

use super::*;
use crate::model::checks::silence_of;
use crate::model::edit::Amendment;
use crate::model::present::files::{MarkKind, marks_in};
use crate::model::settings::Hosting;
use crate::model::state::Dialog;
use crate::protocol::checker::ExactTypes;

const MISSPELT: &str = "resource st 'Microsoft.Storage/storageAccounts@2023-05-01' = {
  name: 'stshop'
  location: 'westeurope'
  sku: { name: 'Standard_LRS' }
  kind: 'StorageV2'
  properties: {
    acessTier: 'Hot'
  }
}
";

impl Tab {
    fn codes(&self) -> Vec<&str> {
        self.state.offline.plan().unwrap().findings.iter().map(|it| it.code.as_str()).collect()
    }
}

fn misspelt() -> Tab {
    Tab::with(&[("main.bicep", MISSPELT)])
}

#[test]
fn a_finding_is_in_the_plan_and_marked_in_its_file_until_it_is_mended() {
    let mut tab = misspelt();
    assert_eq!(tab.codes(), ["unknown-property"]);
    let marks = marks_in(&tab.state, &current("main.bicep"));
    let places = Vec::from_iter(marks.iter().map(|it| (it.severity, it.location.line)));
    assert_eq!(places, [(MarkKind::Warning, 7)]);
    assert!(marks_in(&tab.state, &FileRef::new(Version::Old, "main.bicep")).is_empty());

    tab.replace("main.bicep", "acessTier", "accessTier");
    assert!(tab.codes().is_empty());
}

#[test]
fn an_answer_that_comes_before_its_plan_counts_unless_the_text_has_changed_since() {
    for is_edited_since in [false, true] {
        let mut tab = misspelt();
        tab.write("main.bicep", &MISSPELT.replace("stshop", "ST"));
        tab.wait(0);
        let call = take!(tab, Effect::Check(call) => call);
        tab.send(CheckMessage::Checked(Ok(tab.check(&call))));
        assert_eq!(tab.codes().len(), 1);
        if is_edited_since {
            tab.write("main.bicep", MISSPELT);
        }
        tab.catch_up();
        assert_eq!(tab.codes().len(), if is_edited_since { 1 } else { 2 });
        assert_eq!(count!(tab, Effect::Check(_)), usize::from(is_edited_since));
    }
}

#[test]
fn findings_stand_while_typing_and_an_answer_about_older_text_is_dropped() {
    let mut tab = misspelt();
    tab.write("main.bicep", &MISSPELT.replace("stshop", "ST"));
    tab.catch_up();
    assert_eq!(tab.codes(), ["unknown-property"]);
    let call = take!(tab, Effect::Check(call) => call);
    let late = tab.check(&call);
    assert_eq!(late.findings.len(), 2);

    tab.write("main.bicep", &MISSPELT.replace("acessTier", "accessTier"));
    tab.catch_up();
    assert_eq!(count!(tab, Effect::Check(_)), 0, "the checker is still busy");
    tab.send(CheckMessage::Checked(Ok(late)));
    assert_eq!(tab.codes(), ["unknown-property"]);
    tab.settle();
    assert!(tab.codes().is_empty());
}

#[test]
fn a_silence_needs_a_reason_outlasts_a_reload_and_can_be_withdrawn() {
    let mut tab = misspelt();
    let finding = tab.state.offline.plan().unwrap().findings[0].clone();
    tab.send(PageMessage::ShowDialog(Dialog::Silence(finding.clone().into())));
    tab.send(Amendment::Silence(silence_of(&finding, "  ")));
    tab.settle();
    assert!(tab.state.dialog.is_some() && tab.codes() == ["unknown-property"]);

    let silence = silence_of(&finding, "In preview for us");
    tab.send(Amendment::Silence(silence.clone()));
    assert!(tab.state.dialog.is_none());
    let mut tab = tab.reloaded();
    assert_eq!(tab.codes(), ["silenced"]);
    let file = decision_files::to_commit(&tab.state.project).to_json();
    assert!(file.contains("In preview for us") && file.contains("stshop"), "{file}");

    tab.send(Amendment::Unsilence(silence));
    tab.settle();
    assert_eq!(tab.codes(), ["unknown-property"]);
}

#[test]
fn an_ignored_path_outlasts_a_reload_is_downloaded_and_can_be_withdrawn() {
    let file = "{ // by hand\n version: 1, ignore: [{path: 'tags.owner', reason: 'Finance'},] }";
    let decisions = armplan_format::Decisions::from_json(file).unwrap();
    let mut tab = misspelt();
    std::rc::Rc::make_mut(&mut tab.state.project).consents.decisions.merge(decisions.clone());
    tab.send(Amendment::SkipDeletes(true));
    let mut tab = tab.reloaded();
    assert_eq!(decision_files::to_commit(&tab.state.project), decisions);
    tab.send(Amendment::Unignore(decisions.ignore[0].clone()));
    assert!(decision_files::to_commit(&tab.state.project).ignore.is_empty());
}

#[test]
fn github_is_asked_only_with_consent_and_never_where_the_host_has_types() {
    let mut tab = misspelt();
    assert_eq!(tab.state.type_source().exact, None);
    tab.send(CheckMessage::UsePublishedTypes(true));
    let asked = take!(tab, Effect::Check(call) => call.types.exact);
    assert_eq!(asked, Some(ExactTypes::Published));
    assert!(take!(tab, Effect::KeepSettings(settings) => settings.published_types));

    tab.state.hosting = Rc::new(Hosting { types: "types".into(), ..Hosting::default() });
    assert_eq!(tab.state.type_source().exact, Some(ExactTypes::Hosted("types".into())));
}

#[test]
fn a_live_plan_is_made_again_with_other_types() {
    let mut tab = Tab::connected();
    tab.plan_live(Then::Review);
    tab.answer_live(Plan { live: true, ..Plan::clone(tab.state.offline.plan().unwrap()) });
    tab.send(CheckMessage::UsePublishedTypes(true));
    assert!(take!(tab, Effect::PlanLive(call) => call.types.exact.is_some()));
}

#[test]
fn a_check_that_fails_says_so_and_leaves_no_old_findings() {
    let mut tab = misspelt();
    let before = tab.state.type_source();
    tab.send(CheckMessage::TryAgain);
    assert_ne!(take!(tab, Effect::Check(call) => call.types), before);
    tab.send(CheckMessage::Checked(Err("The checker stopped".into())));
    assert!(tab.codes().is_empty());
    assert_eq!(tab.state.checks.troubles.as_deref().unwrap(), ["The checker stopped"]);
}
