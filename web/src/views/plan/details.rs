//! The pane that says all about one change.

use std::rc::Rc;

use armplan_format::{Change, ChangeId, Plan, Row};
use armplan_resource::{Cloud, ResourceId};
use armplan_web::model::ExportMessage;
use armplan_web::model::present::cells::findings_about;
use armplan_web::model::present::rows::Kind;
use armplan_web::model::present::words::sentence;
use armplan_web::model::review::Review;
use armplan_web::model::viewing::Chosen;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use web_sys::Element;
use yew::prelude::*;

use super::badges::{badge, run_state};
use super::differences::Differences;
use super::place::{focus, use_scroll};
use super::properties::PropertyTree;
use super::removal::{YourDecision, removal};
use super::risks::risk_banner;
use crate::host;
use crate::views::context::{Same, use_dispatch, use_model};
use crate::views::problems::{self, Access, SourceLink};
use crate::views::ui::{
    Button, Fact, Icon, IconButton, Look, Note, Section, Tone, breakable, prose,
};

const IN_FRAGMENT: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_');
const MAX_RELATED: usize = 50;

#[derive(PartialEq, Properties)]
pub struct DetailsProps {
    pub plan: Same<Plan>,
    /// Of the change, in that plan.
    pub index: usize,
    /// How far the user has gone into it.
    pub chosen: Chosen,
    /// For the user's own plan.
    pub review: Option<Same<Review>>,
    /// What a run has made of the change.
    pub row: Option<Rc<Row>>,
    /// Gets another change to show.
    pub onselect: Callback<Option<usize>>,
    pub onclose: Callback<()>,
}

/// Offers remedies and decisions only for the user's own plan.
#[component]
pub fn Details(props: &DetailsProps) -> Html {
    let DetailsProps { plan, index, chosen, review, row, onclose, .. } = props;
    let state = use_model();
    let change = &plan.changes[*index];
    let kind = Kind::of(change);
    let is_known_absent = plan.live && (kind == Kind::Create || state.is_demo());
    let access = match (review, row) {
        (Some(_), _) => Access::Review,
        (None, Some(_)) => Access::Run,
        (None, None) => Access::ReadOnly,
    };
    let (pane, body) = (use_node_ref(), use_node_ref());
    let onscroll = use_scroll(&body, &chosen.scroll);
    use_effect_with(pane.clone(), {
        let onclose = onclose.clone();
        move |pane| {
            let cover =
                pane.cast::<Element>().map(|it| host::cover_page(&it, move || onclose.emit(())));
            move || drop(cover)
        }
    });
    let waits_for_this = |other: &usize| plan.changes[*other].after.contains(index);
    let later: Vec<usize> = (0..plan.changes.len()).filter(waits_for_this).collect();
    html! {
        <aside class="details" aria-label="Details" ref={pane}>
            <header>
                <div><h2>{change.label()}</h2><p class="muted">{&change.resource_type}</p></div>
                <IconButton icon={Icon::Dismiss} name="Close the details" onclick={onclose} />
            </header>
            <div
                class="details-body"
                ref={body}
                tabindex="0"
                role="group"
                aria-label={change.label()}
                {onscroll}
            >
                <div class="tally">
                    {badge(kind, kind.label())}
                    if change.maybe {
                        {badge(Kind::Unchanged, "Maybe: its condition is not known yet")}
                    }
                </div>
                <p class="reason">{prose(&sentence(&change.reason))}</p>
                <div class="links">
                    if let Some(place) = change.source.clone() {
                        <SourceLink {place} {access} />
                    }
                    if let Some(id) = change.id.known().cloned() {
                        <ResourceLinks {id} cloud={plan.cloud} is_in_portal={!is_known_absent} />
                    }
                </div>
                {row.as_deref().map(outcome)}
                {risk_banner(plan, *index)}
                {for change.warnings.iter().map(|warning| problems::warning(warning, access))}
                {for change.blockers.iter().map(|blocker| problems::blocker(blocker, access))}
                {problems::findings(&findings_about(plan, change), access, false)}
                {removal(change)}
                if plan.summary.is_some() {
                    <Note tone={Tone::Info} text="A summary has no properties, and no order." />
                }
                if !change.diff.is_empty() {
                    <Differences key={*index} plan={plan.clone()} {index} review={review.clone()} />
                }
                if change.body.is_some() {
                    <PropertyTree
                        key={*index}
                        plan={plan.clone()}
                        {index}
                        chosen={chosen.clone()}
                        review={review.clone()}
                    />
                }
                if access == Access::Review {
                    <YourDecision plan={plan.clone()} {index} />
                }
                {related(props, "Waits for", &change.after)}
                {related(props, "Goes before", &later)}
                {identity(change)}
            </div>
        </aside>
    }
}

#[derive(PartialEq, Properties)]
pub struct ResourceLinksProps {
    pub id: ResourceId,
    pub cloud: Cloud,
    /// False where the portal is known to lack it.
    pub is_in_portal: bool,
}

/// Opens a resource in Azure's portal, and copies its id.
#[component]
pub fn ResourceLinks(ResourceLinksProps { id, cloud, is_in_portal }: &ResourceLinksProps) -> Html {
    let dispatch = use_dispatch();
    let has_placeholder = id.as_str().contains('{');
    let fragment = utf8_percent_encode(id.as_str(), IN_FRAGMENT);
    let href = format!("{}/#resource{fragment}", cloud.portal());
    let copy = dispatch.on(ExportMessage::Copy { text: id.to_string(), what: "The id" });
    html! {
        <>
            if *is_in_portal && !has_placeholder {
                <a class="link" {href} target="_blank" rel="noopener noreferrer">
                    {Icon::Open.html()}{"Open in the portal"}
                </a>
            }
            <Button label="Copy id" icon={Icon::Copy} look={Look::Link} onclick={copy} />
        </>
    }
}

fn outcome(row: &Row) -> Html {
    html! {
        <Section title="In this run">
            {run_state(Some(row))}
            if let Some(message) = &row.message {
                <p>{prose(&sentence(message))}</p>
            } else if let Some(id) = &row.waiting_on {
                <p>{"It waits on "}<code>{id.full_name()}</code>{"."}</p>
            }
            {row.error.as_ref().map(problems::failure)}
        </Section>
    }
}

fn related(props: &DetailsProps, title: &'static str, indexes: &[usize]) -> Html {
    if indexes.is_empty() {
        return Html::default();
    }
    // The button goes away with the change that it is listed in.
    let onselect = props.onselect.reform(|index| {
        focus(&[".details-body"]);
        Some(index)
    });
    html! {
        <Section {title}>
            <ul class="plain">
                for index in indexes.iter().copied().take(MAX_RELATED) {
                    <li>
                        <Button
                            label={props.plan.changes[index].label()}
                            icon={Icon::of(Kind::of(&props.plan.changes[index]))}
                            look={Look::Link}
                            onclick={onselect.reform(move |()| index)}
                        />
                    </li>
                }
                if indexes.len() > MAX_RELATED {
                    <li class="muted">{format!("and {} more", indexes.len() - MAX_RELATED)}</li>
                }
            </ul>
        </Section>
    }
}

fn identity(change: &Change) -> Html {
    let id = match &change.id {
        ChangeId::Known(id) => breakable(id.as_str()),
        ChangeId::Unknown { cause } => prose(&format!("Not known yet: {cause}")),
    };
    html! {
        <Section title="Resource">
            <p class="reason">{id}</p>
            <dl class="facts">
                if !change.module.is_empty() {
                    <Fact label="Module">{change.module.join(" / ")}</Fact>
                }
                if let Some(version) = &change.api_version {
                    <Fact label="API version">{version.as_str()}</Fact>
                }
            </dl>
        </Section>
    }
}
