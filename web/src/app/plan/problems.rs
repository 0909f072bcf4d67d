//! Diagnostics, warnings and Azure's failures, each with its place.

use armplan_format::{Diagnostic, Failure, Missing, Plan, Warning};
use armplan_syntax::{Location, without_query};
use armplan_web::project::Side;
use yew::prelude::*;

use crate::actions::files::{self, Purpose};
use crate::state;
use crate::ui::*;

const MAX_SHOWN: usize = 50;

/// A link to the place, if the file is at hand in the version that `side` prefers or in the other.
pub fn place(place: &Location, side: Option<Side>) -> Html {
    let project = state::get().project.clone();
    let holder = side.and_then(|side| {
        [side, Side::New, Side::Old]
            .into_iter()
            .find(|&side| project.files(side).contains_key(&place.file))
    });
    let target = place.clone();
    match holder {
        Some(side) => button(place.to_string())
            .icon(Icon::Code)
            .class("link")
            .on(move || files::jump(side, &target)),
        None => tag("span", "link muted", [Icon::Code.html(), place.to_string().into()]),
    }
}

pub fn reports(reports: &[&Diagnostic]) -> Html {
    let more = when(reports.len() > MAX_SHOWN, || {
        para("muted", format!("And {} more.", reports.len() - MAX_SHOWN))
    });
    reports.iter().take(MAX_SHOWN).map(|one| report(one)).chain([more]).collect()
}

fn report(report: &Diagnostic) -> Html {
    let at = |location| place(location, Some(Side::New));
    let trace = report
        .trace
        .iter()
        .map(|(label, location)| tag("p", "muted", [prose(label), " ".into(), at(location)]));
    let hint = report.hint.as_ref().map(|hint| para("", sentence(hint)));
    let footer = div(
        "links",
        report.location.as_ref().map(at).into_iter().chain([text("code", "muted", &report.code)]),
    );
    let tone = if report.is_error() { Tone::Error } else { Tone::Warning };
    banner(
        tone,
        &sentence(&report.message),
        hint.into_iter().chain([footer]).chain(trace).collect(),
        [],
    )
}

pub fn warning(warning: &Warning, own: bool) -> Html {
    let source = warning
        .source
        .as_ref()
        .map(|source| div("links", [place(source, own.then_some(Side::New))]));
    let body =
        [prose(&sentence(&warning.message)), source.unwrap_or_default()].into_iter().collect();
    banner(if warning.severe { Tone::Error } else { Tone::Warning }, "", body, [])
}

/// What is said of the plan as a whole. Mild warnings fold away when they would push the plan out
/// of sight.
pub fn plan_warnings(plan: &Plan, own: bool) -> Html {
    let of = |severe: bool| plan.warnings.iter().filter(move |one| one.severe == severe);
    let shown = |severe| of(severe).take(MAX_SHOWN).map(|one| warning(one, own)).collect::<Html>();
    let incomplete = || {
        let body = "Part of the template could not be expanded, so resources may be missing here. \
                    It deletes nothing.";
        banner(Tone::Warning, "This plan is incomplete.", body.into(), [])
    };
    let mild = of(false).count();
    let mild = if mild > 2 { folded(&count(mild, "warning"), shown(false)) } else { shown(false) };
    [when(!plan.complete, incomplete), shown(true), mild].into_iter().collect()
}

pub fn failure(failure: &Failure) -> Html {
    let resource = failure.resource.as_ref().map(|id| text("b", "", id.full_name()));
    let source = failure.source.as_ref().map(|source| place(source, Some(Side::New)));
    let correlation = failure
        .correlation_id
        .as_ref()
        .map(|id| text("span", "muted", format!("Correlation id {id}")));
    let hint = failure.hint.as_ref().map(|hint| para("", sentence(hint))).unwrap_or_default();
    let footer = div("links", resource.into_iter().chain(source).chain(correlation));
    banner(
        Tone::Error,
        &failure.code,
        [failure.message.as_str().into(), hint, footer].into_iter().collect(),
        [],
    )
}

#[derive(PartialEq, Properties)]
pub struct MissingFilesProps {
    pub missing: Vec<Missing>,
}

/// Nothing is fetched until the user has seen the addresses and agreed.
#[component]
pub fn MissingFiles(MissingFilesProps { missing }: &MissingFilesProps) -> Html {
    let task = use_task();
    let missing = &missing[..missing.len().min(MAX_SHOWN)];
    let items = missing.iter().map(|one| {
        let path = one.path.clone();
        let add = button("Add this file")
            .name(format!("Add {path}"))
            .icon(Icon::DocumentAdd)
            .class("link");
        let add = add.choose(Choice::File, move |read| {
            files::open_read(read, Purpose::Missing(path.clone()))
        });
        let address = one.url.as_ref().map(|url| text("code", "", without_query(url)));
        tag(
            "li",
            "",
            [para("", sentence(&one.message)), div("links", address.into_iter().chain([add]))],
        )
    });
    let fetchable: Vec<Missing> = missing.iter().filter(|one| one.url.is_some()).cloned().collect();
    let (fetching, label) = (task.clone(), format!("Fetch {}", count(fetchable.len(), "file")));
    let fetch = when(!fetchable.is_empty(), || {
        let fetch = button(label).icon(Icon::ArrowDownload).enabled(!task.is_busy());
        fetch.on(move || fetching.start(files::fetch_missing(fetchable.clone())))
    });
    let title = format!("{} missing.", if missing.len() == 1 { "A file is" } else { "Files are" });
    when(!missing.is_empty(), || {
        [banner(Tone::Warning, &title, tag("ul", "plain", items), [fetch]), task.error()]
            .into_iter()
            .collect()
    })
}
