//! The way through the scopes, the search and the filters.

use armplan_resource::{ResourceId, ScopeKind};
use armplan_web::explore::{Facet, FacetChoice, Table};
use armplan_web::model::route::Route;
use armplan_web::model::{ExploreMessage, PageMessage};
use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::{Here, PartProps};
use crate::views::context::{Dispatch, use_dispatch};
use crate::views::ui::{Choice, Icon, SelectField};

#[component]
pub(super) fn Toolbar(PartProps { here, table }: &PartProps) -> Html {
    let dispatch = use_dispatch();
    let sight = here.sight.clone();
    let onsearch = dispatch.callback(move |event: InputEvent| {
        let words = event.target_unchecked_into::<HtmlInputElement>().value();
        ExploreMessage::adjust(sight.searching(words))
    });
    let choices = |at: usize| table.choices.get(at).map_or(&[][..], Vec::as_slice);
    html! {
        <>
            {scopes(here, table, &dispatch)}
            <div class="toolbar filters">
                <label class="search">
                    {Icon::Search.html()}
                    <input
                        type="search"
                        aria-label="Search"
                        placeholder="Search"
                        value={here.sight.q.clone().unwrap_or_default()}
                        oninput={onsearch}
                    />
                </label>
                for (at, facet) in here.screen.facets().iter().enumerate() {
                    {filter(here, *facet, choices(at), &dispatch)}
                }
            </div>
        </>
    }
}

/// Each scope above is a link, and those below are a list to choose from.
fn scopes(here: &Here, table: &Table, dispatch: &Dispatch) -> Html {
    let link = |scope: &ResourceId, label: &str| {
        let current = (*scope == here.sight.scope_or_tenant()).then_some("location");
        html! { <a href={here.href(here.sight.within(scope))} aria-current={current}>{label}</a> }
    };
    let choices: Vec<Choice> = table
        .inside
        .iter()
        .map(|place| Choice { value: place.id.to_string(), label: label(&place.id, &place.label) })
        .collect();
    let Here { screen, sight } = here.clone();
    let onchange = dispatch.callback(move |id: String| {
        let scope = ResourceId::parse(&id).unwrap_or_else(|_| sight.scope_or_tenant());
        PageMessage::Go(Route::explore(screen, sight.within(&scope)))
    });
    html! {
        <nav class="scopes" aria-label="Scope">
            {link(&ResourceId::tenant(), "Everything")}
            for place in &table.path {
                {Icon::ChevronRight.html()}
                {link(&place.id, &place.label)}
            }
            if !choices.is_empty() {
                {Icon::ChevronRight.html()}
                <SelectField label="Go into" placeholder="Go into…" value="" {choices} {onchange} />
            }
        </nav>
    }
}

/// Management groups and subscriptions stand in one list.
fn label(id: &ResourceId, name: &str) -> String {
    let is_management_group = id.scope_kind() == Some(ScopeKind::ManagementGroup);
    if is_management_group { format!("{name} (management group)") } else { name.into() }
}

fn filter(here: &Here, facet: Facet, choices: &[FacetChoice], dispatch: &Dispatch) -> Html {
    let choice = |FacetChoice { value, label, rows }: &FacetChoice| Choice {
        value: value.clone(),
        label: format!("{label} ({rows})"),
    };
    let sight = here.sight.clone();
    let onchange = dispatch.callback(move |it| ExploreMessage::adjust(sight.filtered(facet, it)));
    html! {
        <SelectField
            label={facet.label()}
            placeholder={format!("Any {}", facet.label().to_lowercase())}
            value={here.sight.filter(facet).unwrap_or_default().to_lowercase()}
            choices={Vec::from_iter(choices.iter().map(choice))}
            {onchange}
        />
    }
}
