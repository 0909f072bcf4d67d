//! A plan on screen: its counts, its list or graph, and the details of one change. Runs and links
//! use it too.

mod details;
mod graph;
mod list;
pub mod problems;
mod properties;
mod removal;

use std::rc::Rc;

use armplan_format::{ChangeId, Counts, Plan, Row};
use armplan_web::rows::{Filter, GroupBy, Kind, toggle};
use web_sys::HtmlInputElement;
use yew::prelude::*;

use crate::state::{Review, Same};
use crate::ui::*;
use details::Details;
use graph::Graph;
use list::List;
pub use list::duration;
pub use properties::value;
pub use removal::offer;

pub type Progress = Option<Same<Vec<Option<Rc<Row>>>>>;

#[derive(PartialEq, Properties)]
pub struct PlanViewProps {
    pub plan: Same<Plan>,
    /// For the user's own plan, whose sources are at hand and about which they can decide.
    #[prop_or_default]
    pub review: Option<Same<Review>>,
    #[prop_or_default]
    pub progress: Progress,
    /// For a summary link, which lists fewer changes than it counts.
    #[prop_or_default]
    pub counts: Option<Counts>,
    /// Whether to show the graph, where the address says so, and what to call when the user
    /// switches.
    #[prop_or_default]
    pub view: Option<(bool, Callback<bool>)>,
    /// What stands above the counts.
    #[prop_or_default]
    pub children: Html,
}

#[component]
pub fn PlanView(props: &PlanViewProps) -> Html {
    let plan = &props.plan;
    let filter = use_state(Filter::default);
    let own_view = use_state(|| false);
    let (graph, switch) =
        props.view.clone().unwrap_or_else(|| (*own_view, own_view.setter().into()));
    // The id finds the same change again in the next plan.
    let chosen = use_state(|| None::<(usize, ChangeId)>);
    let selected = chosen.as_ref().and_then(|(index, id)| {
        let at_index =
            plan.changes.get(*index).is_some_and(|change| change.id == *id).then_some(*index);
        at_index.or_else(|| plan.changes.iter().position(|change| change.id == *id))
    });
    let onselect =
        use_callback((plan.clone(), chosen.setter()), |index: Option<usize>, (plan, chosen)| {
            chosen.set(index.map(|index| (index, plan.changes[index].id.clone())));
        });
    let counts = use_memo(plan.clone(), |plan| plan.counts());
    let edit = {
        let filter = filter.clone();
        Rc::new(move |edit: &dyn Fn(&mut Filter)| {
            let mut edited = Filter::clone(&filter);
            edit(&mut edited);
            filter.set(edited);
        })
    };
    let (on_kind, on_fold, on_search, on_group) = (edit.clone(), edit.clone(), edit.clone(), edit);
    let on_kind = Callback::from(move |kind| on_kind(&|filter| toggle(&mut filter.kinds, kind)));
    let onfold = Callback::from(move |label: String| {
        on_fold(&|filter| toggle(&mut filter.folded, label.clone()))
    });
    let oninput = move |event: InputEvent| {
        on_search(&|filter| {
            filter.search = event.target_unchecked_into::<HtmlInputElement>().value()
        });
    };
    let groupings = GroupBy::ALL.map(|by| (by.label().to_owned(), by.label().to_owned())).to_vec();
    let group_by = field("Group by").select(filter.group_by.label(), groupings, move |label| {
        on_group(&|filter| {
            filter.group_by =
                GroupBy::ALL.into_iter().find(|by| by.label() == label).unwrap_or_default()
        });
    });
    let views = vec![(Icon::TextBulletListLtr, "List"), (Icon::Flowchart, "Graph")];
    let progress = props.progress.clone();
    let filter = Filter::clone(&filter);
    html! {
        <div class="plan-view">
            <div class="plan-main">
                {div("notices", [props.children.clone()])}
                {chips(props.counts.as_ref().unwrap_or(&counts), &filter, &on_kind)}
                <div class="toolbar">
                    <label class="search">
                        {Icon::Search.html()}
                        <input type="search" aria-label="Search the plan"
                            placeholder="Search by name, type or reason" {oninput} />
                    </label>
                    {when(!graph, || group_by)}
                    {segments("View", views, graph.into(), switch.reform(|index| index == 1))}
                </div>
                if graph {
                    <Graph plan={plan.clone()} {filter} progress={progress.clone()} {selected} onselect={&onselect} />
                } else {
                    <List plan={plan.clone()} {filter} progress={progress.clone()}
                        {selected} onselect={&onselect} {onfold} />
                }
            </div>
            if let Some(index) = selected {
                <Details plan={plan.clone()} {index} review={props.review.clone()}
                    row={row(&progress, index).cloned()} {onselect} />
            }
        </div>
    }
}

fn row(progress: &Progress, index: usize) -> Option<&Rc<Row>> {
    progress.as_ref()?.get(index)?.as_ref()
}

fn chips(counts: &Counts, filter: &Filter, on: &Callback<Kind>) -> Html {
    // That nothing is deleted is worth saying; that nothing is detached is not.
    let always = |kind: &Kind| {
        matches!(kind, Kind::Delete | Kind::Update | Kind::Create) || filter.kinds.contains(kind)
    };
    html! {
        <div class="chips" role="group" aria-label="Filter by action">
            for kind in Kind::ALL.into_iter().filter(|kind| kind.count(counts) > 0 || always(kind)) {
                <button type="button"
                    class={classes!("chip", kind.class(), (kind.count(counts) == 0).then_some("none"))}
                    aria-pressed={filter.kinds.contains(&kind).to_string()} onclick={on.reform(move |_| kind)}>
                    {Icon::of(kind).html()}<b>{kind.count(counts)}</b>{" "}{kind.label()}
                </button>
            }
        </div>
    }
}

pub fn badge(kind: Kind, label: &str) -> Html {
    html! { <span class={classes!("badge", kind.class())}>{Icon::of(kind).html()}{label}</span> }
}

/// The counts that are not zero, as badges.
pub fn tally(counts: &Counts) -> Html {
    let kinds = Kind::ALL.into_iter().filter(|kind| kind.count(counts) > 0);
    div(
        "tally",
        kinds.map(|kind| {
            badge(kind, &format!("{} {}", kind.count(counts), kind.label().to_lowercase()))
        }),
    )
}

/// A type without the `Microsoft.` that nearly all of them have.
pub fn short_type(resource_type: &str) -> &str {
    resource_type.strip_prefix("Microsoft.").unwrap_or(resource_type)
}

/// Where a plan applies, in a few words.
pub fn scope_label(plan: &Plan) -> String {
    let Some(workload) = plan.workloads.first() else { return String::new() };
    let place = if workload.scope.is_tenant() { "the tenant" } else { workload.scope.name() };
    let more = when_several(plan.workloads.len());
    format!("{} in {place}{more}", workload.name)
}

fn when_several(workloads: usize) -> String {
    if workloads > 1 {
        format!(", and {}", count(workloads - 1, "more workload"))
    } else {
        String::new()
    }
}
