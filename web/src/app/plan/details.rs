//! The pane that says all about one change.

use std::rc::Rc;

use armplan_format::{Change, Plan, Row};
use armplan_resource::ResourceId;
use armplan_syntax::Location;
use armplan_web::project::Side;
use armplan_web::rows::Kind;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use wasm_bindgen::JsCast;
use web_sys::HtmlElement;
use yew::prelude::*;

use super::properties::{Properties as Body, differences};
use super::{badge, list, problems, removal};
use crate::actions::{self, attempt};
use crate::state::{Review, Same};
use crate::ui::*;
use crate::{host, state};

const IN_FRAGMENT: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_');
const MAX_RELATED: usize = 50;

#[derive(PartialEq, Properties)]
pub struct DetailsProps {
    pub plan: Same<Plan>,
    pub index: usize,
    pub review: Option<Same<Review>>,
    pub row: Option<Rc<Row>>,
    pub onselect: Callback<Option<usize>>,
}

#[component]
pub fn Details(props: &DetailsProps) -> Html {
    let (plan, change) = (&props.plan, &props.plan.changes[props.index]);
    let kind = Kind::of(change);
    let own = props.review.is_some() || props.row.is_some();
    let close = props.onselect.reform(|()| {
        let _ = host::document()
            .get_element_by_id("changes")
            .map(|list| list.unchecked_into::<HtmlElement>().focus());
        None
    });
    let on_escape = close.clone();
    let onkeydown = move |event: KeyboardEvent| {
        if event.key() == "Escape" {
            on_escape.emit(());
        }
    };
    let labels = [
        badge(kind, kind.label()),
        when(change.maybe, || badge(Kind::Unchanged, "Maybe: its condition is not known yet")),
    ];
    let title =
        div("", [text("h2", "", change.id.name()), text("p", "muted", &change.resource_type)]);
    let source = change
        .source
        .as_ref()
        .map(|place| problems::place(place, own.then(|| side_of(change, place))));
    let later =
        (0..plan.changes.len()).filter(|&other| plan.changes[other].after.contains(&props.index));
    let warnings = change.warnings.iter().map(|warning| problems::warning(warning, own));
    html! {
        <aside class="details" aria-label="Details" {onkeydown}>
            {tag("header", "", [title, icon_button(Icon::Dismiss, "Close the details").on(move || close.emit(()))])}
            <div class="details-body" tabindex="0" role="group" aria-label={change.id.name()}>
                {div("tally", labels)}
                {tag("p", "reason", [prose(&sentence(&change.reason))])}
                {div("links", source.into_iter().chain(change.id.known().map(|id| links(plan, change, id))))}
                {for props.row.as_deref().map(outcome)}
                {for warnings}
                {removal::view(change, props.review.is_some())}
                {differences(&change.diff)}
                if change.body.is_some() {
                    <Body key={props.index} plan={plan.clone()} index={props.index} review={props.review.clone()} />
                }
                {for props.review.as_ref().and(change.id.known()).map(|id| removal::decisions(change, id))}
                {related(props, "Waits for", change.after.iter().copied())}
                {related(props, "Goes before", later)}
                {identity(change)}
            </div>
        </aside>
    }
}

fn side_of(change: &Change, place: &Location) -> Side {
    if change.source_is_old && state::get().project.old.contains_key(&place.file) {
        Side::Old
    } else {
        Side::New
    }
}

fn links(plan: &Plan, change: &Change, id: &ResourceId) -> Html {
    let copied = id.to_string();
    let copy = button("Copy id").icon(Icon::Copy).class("link").on(move || {
        let id = copied.clone();
        attempt(async move { actions::copy(&id, "The id").await });
    });
    let exists = !plan.live || Kind::of(change) != Kind::Create && !state::get().is_demo();
    let portal = format!(
        "{}/#resource{}",
        plan.cloud.portal(),
        utf8_percent_encode(id.as_str(), IN_FRAGMENT)
    );
    html! {
        <>
            // An id with a placeholder in it leads nowhere.
            if exists && !id.as_str().contains('{') {
                <a class="link" href={portal} target="_blank" rel="noopener noreferrer">
                    {Icon::Open.html()}{"Open in the portal"}
                </a>
            }
            {copy}
        </>
    }
}

fn outcome(row: &Row) -> Html {
    let waiting =
        row.waiting_on.as_ref().map(|id| para("", format!("It waits on `{}`.", id.full_name())));
    let message = row.message.as_ref().map(|message| para("", sentence(message)));
    let parts = message.or(waiting).into_iter().chain(row.error.as_ref().map(problems::failure));
    section("In this run", [list::state(Some(row))].into_iter().chain(parts))
}

fn related(props: &DetailsProps, title: &str, indexes: impl Iterator<Item = usize>) -> Html {
    let indexes: Vec<usize> = indexes.collect();
    let items = indexes.iter().take(MAX_RELATED).map(|&index| {
        let (change, onselect) = (&props.plan.changes[index], props.onselect.clone());
        let link = button(change.id.name()).icon(Icon::of(Kind::of(change))).class("link");
        tag("li", "", [link.on(move || onselect.emit(Some(index)))])
    });
    let more = when(indexes.len() > MAX_RELATED, || {
        text("li", "muted", format!("and {} more", indexes.len() - MAX_RELATED))
    });
    when(!indexes.is_empty(), || section(title, [tag("ul", "plain", items.chain([more]))]))
}

fn identity(change: &Change) -> Html {
    let id = match &change.id {
        armplan_format::ChangeId::Known(id) => text("code", "", id.as_str()),
        armplan_format::ChangeId::Unknown { cause } => prose(&format!("Not known yet: {cause}")),
    };
    let module = (!change.module.is_empty()).then(|| ("Module", change.module.join(" / ").into()));
    let version = change.api_version.as_ref().map(|version| ("API version", version.into()));
    section("Resource", [tag("p", "reason", [id]), facts(module.into_iter().chain(version))])
}
