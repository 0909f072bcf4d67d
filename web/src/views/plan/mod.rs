//! A plan on screen: its counts, its list or graph, and the details of one change. Runs and links
//! use it too.

mod badges;
mod details;
mod differences;
mod graph;
mod line;
mod list;
mod picture;
mod place;
mod properties;
mod removal;
mod risks;

use std::rc::Rc;

use armplan_format::{Counts, Plan, Row};
use armplan_web::model::ViewMessage;
use armplan_web::model::present::rows::{Filter, GroupBy, Kind};
use armplan_web::model::review::Review;
use armplan_web::model::stage::Rows;
pub use armplan_web::model::viewing::View;
use web_sys::HtmlInputElement;
use yew::prelude::*;

pub use self::badges::tally;
use self::details::Details;
pub use self::details::ResourceLinks;
pub use self::differences::value;
use self::graph::Graph;
use self::list::List;
pub use self::place::focus;
pub use self::properties::MAX_DEPTH;
pub use self::risks::risk_list;
use super::context::{Same, use_dispatch, use_model};
use super::ui::{Choice, EmptyState, Icon, SelectField};

/// How far each change has got, during and after a run; `None` for a plan that is not being run.
type Progress = Option<Same<Rows>>;

#[derive(PartialEq, Properties)]
pub struct PlanViewProps {
    pub plan: Same<Plan>,
    pub view: View,
    /// The user wants the other view.
    pub onview: Callback<View>,
    /// For the user's own plan, whose sources are at hand and about which they can decide.
    #[prop_or_default]
    pub review: Option<Same<Review>>,
    #[prop_or_default]
    pub progress: Progress,
    /// What stands above the counts.
    #[prop_or_default]
    pub children: Html,
}

/// The user's place in the plan is the model's, so it outlasts this component.
#[component]
pub fn PlanView(props: &PlanViewProps) -> Html {
    let PlanViewProps { plan, view, onview, review, progress, children } = props;
    let state = use_model();
    let dispatch = use_dispatch();
    let place = state.viewing.at(&state.route);
    let filter = &place.filter;
    let counts = use_memo(plan.clone(), |plan| plan.counts());
    // A run's news changes what is shown only through a search.
    let searched_rows = progress.clone().filter(|_| !filter.search.is_empty());
    let shown = use_memo((plan.clone(), filter.clone(), searched_rows), |(plan, filter, rows)| {
        filter.shown(plan, rows.as_ref().map_or(&[], |rows| rows))
    });
    let onselect = use_callback((plan.clone(), dispatch.clone()), |index, (plan, dispatch)| {
        dispatch.send(select(plan, index));
    });

    let selected = place.selected(plan);
    let onclose = onselect.reform(|()| {
        focus(&[".node.selected", "#changes", ".canvas"]);
        None
    });
    let onkeydown = {
        let onclose = onclose.clone();
        move |event: KeyboardEvent| {
            // In the search box, it clears the search.
            let is_in_search = event.target_dyn_into::<HtmlInputElement>();
            let is_in_search = is_in_search.is_some_and(|input| input.type_() == "search");
            if event.key() == "Escape" && selected.is_some() && !is_in_search {
                onclose.emit(());
            }
        }
    };
    let onsearch = dispatch.callback(|event: InputEvent| {
        ViewMessage::Search(event.target_unchecked_into::<HtmlInputElement>().value())
    });
    let ongroup = dispatch.callback(|label: String| {
        let chosen = GroupBy::ALL.into_iter().find(|by| by.label() == label);
        ViewMessage::GroupBy(chosen.unwrap_or_default())
    });
    let view_button = |own: View, icon: Icon, label: &str| {
        let onclick = onview.reform(move |_| own);
        html! {
            <button type="button" aria-pressed={(own == *view).to_string()} {onclick}>
                {icon.html()}{label}
            </button>
        }
    };
    html! {
        <div class="plan-view" {onkeydown}>
            <div class="plan-main">
                <div class="notices">{children.clone()}</div>
                {chips(&counts, filter, &dispatch.callback(ViewMessage::ToggleKind))}
                <div class="toolbar">
                    <label class="search">
                        {Icon::Search.html()}
                        <input
                            type="search"
                            aria-label="Search the plan"
                            placeholder="Search names and values"
                            value={filter.search.clone()}
                            oninput={onsearch}
                        />
                    </label>
                    if *view == View::List {
                        <SelectField
                            label="Group by"
                            value={filter.group_by.label()}
                            choices={GroupBy::ALL.map(|by| Choice::plain(by.label())).to_vec()}
                            onchange={ongroup}
                        />
                    }
                    <div class="segments" role="group" aria-label="View">
                        {view_button(View::List, Icon::TextBulletListLtr, "List")}
                        {view_button(View::Graph, Icon::Flowchart, "Graph")}
                    </div>
                </div>
                if *view == View::Graph {
                    <Graph
                        plan={plan.clone()}
                        shown={Same(shown)}
                        place={place.clone()}
                        progress={progress.clone()}
                        onselect={&onselect}
                    />
                } else {
                    <List
                        plan={plan.clone()}
                        shown={Same(shown)}
                        place={place.clone()}
                        progress={progress.clone()}
                        onselect={&onselect}
                    />
                }
            </div>
            if let Some((index, chosen)) = selected.zip(place.chosen.clone()) {
                <Details
                    plan={plan.clone()}
                    {index}
                    {chosen}
                    {onclose}
                    review={review.clone()}
                    row={row(progress, index).cloned()}
                    {onselect}
                />
            }
        </div>
    }
}

fn select(plan: &Plan, index: Option<usize>) -> ViewMessage {
    match index {
        Some(index) => ViewMessage::Choose(index, plan.changes[index].id.clone()),
        None => ViewMessage::CloseDetails,
    }
}

fn row(progress: &Progress, index: usize) -> Option<&Rc<Row>> {
    progress.as_ref()?.get(index)?.as_ref()
}

fn chips(counts: &Counts, filter: &Filter, onkind: &Callback<Kind>) -> Html {
    let is_zero = |kind: Kind| kind.count(counts) == 0;
    // That nothing is deleted is worth saying; that nothing is detached is not.
    let is_shown = |kind: &Kind| {
        matches!(kind, Kind::Delete | Kind::Update | Kind::Create)
            || !is_zero(*kind)
            || filter.kinds.contains(kind)
    };
    html! {
        <div class="chips" role="group" aria-label="Filter by action">
            for kind in Kind::ALL.into_iter().filter(is_shown) {
                <button
                    type="button"
                    class={classes!("chip", kind.class(), is_zero(kind).then_some("none"))}
                    aria-pressed={filter.kinds.contains(&kind).to_string()}
                    onclick={onkind.reform(move |_| kind)}
                >
                    {Icon::of(kind).html()}<b>{kind.count(counts)}</b>{" "}{kind.label()}
                </button>
            }
        </div>
    }
}

fn nothing_matches(plan: &Plan) -> Html {
    let (title, message) = match plan.summary {
        Some(_) => ("Not in this summary", "It lists only the most dangerous changes."),
        None => ("Nothing matches", "Change the search, or clear a filter above."),
    };
    html! { <EmptyState icon={Icon::Search} {title} {message} /> }
}
