//! One page of rows.

use armplan_resource::ResourceId;
use armplan_web::explore::{Cell, Column, Mood, Row, Screen, Table};
use armplan_web::model::exploring::Work;
use armplan_web::model::present::words::duration;
use armplan_web::model::{ExploreMessage, State};
use web_sys::Element;
use yew::prelude::*;

use super::{Here, PartProps};
use crate::host;
use crate::views::context::{Dispatch, use_dispatch, use_model};
use crate::views::ui::{EmptyState, Icon, prose};

#[component]
pub(super) fn Rows(PartProps { here, table }: &PartProps) -> Html {
    let state = use_model();
    let dispatch = use_dispatch();
    let frame = use_node_ref();
    use_effect_with((frame.clone(), here.sight.closed()), |(frame, _)| {
        frame.cast::<Element>().inspect(|frame| frame.set_scroll_top(0));
    });
    if table.rows.is_empty() {
        return html! { <div class="listing">{nothing(&state, here.screen, table)}</div> };
    }
    let can_pick = here.screen == Screen::LeftBehind;
    let all: Vec<ResourceId> = table.rows.iter().map(|row| row.id.clone()).collect();
    let line = |row: &Row| {
        let is_open = here.sight.opening(&row.id, row.workload.as_deref()) == *here.sight;
        let ids = vec![row.id.clone()];
        html! {
            <tr key={format!("{} {}", row.id, row.name())} class={is_open.then_some("open")}>
                if can_pick {
                    {pick(&state, format!("Select {}", row.name()), ids, &dispatch)}
                }
                {cells(here, row)}
            </tr>
        }
    };
    html! {
        <div class="listing" ref={frame}>
            <table aria-label={here.screen.title()}>
                <thead>
                    <tr>
                        if can_pick {
                            {pick(&state, "Select all on this page".into(), all, &dispatch)}
                        }
                        {for here.screen.columns().iter().map(|it| heading(here, *it, &dispatch))}
                    </tr>
                </thead>
                <tbody>{for table.rows.iter().map(line)}</tbody>
            </table>
        </div>
    }
}

/// A narrow window keeps the first column and the last.
fn class(screen: Screen, column: Column) -> Option<&'static str> {
    match column {
        Column::Name => Some("name"),
        Column::Reason => Some("wide"),
        _ => (screen.columns().last() != Some(&column)).then_some("minor"),
    }
}

fn heading(here: &Here, column: Column, dispatch: &Dispatch) -> Html {
    let (order, icon) = match here.sight.order(here.screen) {
        (by, _) if by != column => (None, None),
        (_, false) => (Some("ascending"), Some(Icon::ArrowUp)),
        (_, true) => (Some("descending"), Some(Icon::ArrowDown)),
    };
    let sort = dispatch.on(ExploreMessage::adjust(here.sight.sorted(here.screen, column)));
    html! {
        <th scope="col" class={class(here.screen, column)} aria-sort={order}>
            <button type="button" onclick={sort.reform(drop)}>
                {column.label()}{icon.map(Icon::html)}
            </button>
        </th>
    }
}

fn pick(state: &State, label: String, ids: Vec<ResourceId>, dispatch: &Dispatch) -> Html {
    let checked = ids.iter().all(|id| state.exploring.picked.contains(id));
    let toggle = dispatch.on(ExploreMessage::Pick { ids, is_picked: !checked });
    html! {
        <td class="pick">
            <input type="checkbox" aria-label={label} {checked} onchange={toggle.reform(drop)} />
        </td>
    }
}

fn cells(here: &Here, row: &Row) -> Html {
    let href = here.href(here.sight.opening(&row.id, row.workload.as_deref()));
    let others = here.screen.columns().iter().zip(&row.cells).skip(1);
    html! {
        <>
            <th scope="row">
                <a {href}>{row.name()}</a>
                // It stands in for the columns that a narrow window drops.
                <small>{row.cells.get(1).map(|second| wrapping(second.text()))}</small>
            </th>
            for (column, content) in others {
                <td class={class(here.screen, *column)}>{cell(here, content)}</td>
            }
        </>
    }
}

pub(super) fn cell(here: &Here, cell: &Cell) -> Html {
    match cell {
        Cell::Text(text) => wrapping(text),
        Cell::Prose(text) => prose(text),
        Cell::Faint(text) => html! { <span class="muted">{text}</span> },
        Cell::Badge(mood, text) => badge(*mood, text),
        Cell::Owners { names, are_rivals } => html! {
            <>
                if *are_rivals {
                    {badge(Mood::Doubtful, "Two owners")}{" "}
                }
                {names}
            </>
        },
        Cell::Place(place) => html! {
            <a href={here.href(here.sight.within(&place.id))}>{&place.label}</a>
        },
        Cell::Time(seconds) => host::format_time(*seconds).into(),
        Cell::Seconds(seconds) => duration(*seconds).into(),
        Cell::Count(number) => number.into(),
    }
}

/// A type wraps at its slashes, rather than anywhere.
fn wrapping(text: &str) -> Html {
    html! {
        for part in text.split_inclusive('/') {
            {part}<wbr />
        }
    }
}

pub(super) fn badge(mood: Mood, text: &str) -> Html {
    let colour = match mood {
        Mood::Bad => "delete",
        Mood::Doubtful => "blocked",
        Mood::Plain => "unchanged",
        Mood::Good => "create",
    };
    html! { <span class={classes!("badge", colour)}>{text}</span> }
}

/// Says why there are no rows. Only a reading that has ended can say that there are none.
fn nothing(state: &State, screen: Screen, table: &Table) -> Html {
    let scan = state.exploring.survey.as_ref().map(|survey| &survey.scan);
    let (title, message) = match (scan, screen) {
        _ if table.total > 0 => ("Nothing matches", "Change the search, or clear a filter above."),
        (Some(Work::Cancelled | Work::Failed(_)), _) => (
            "The reading did not finish",
            "Refresh to begin again. In one subscription, only that is read.",
        ),
        _ if table.lacks_scope => {
            ("There is no such scope", "It is gone, or out of this token's reach.")
        }
        (Some(Work::UnderWay(_)), Screen::LeftBehind) => {
            ("Reading…", "This list comes last, since any workload may still want a resource.")
        }
        _ if !table.is_whole => ("Reading…", "Rows appear as they arrive."),
        (_, Screen::Resources) => ("No resources", "None were listed in this scope."),
        (_, Screen::LeftBehind) => {
            ("Nothing seems left behind", "Nothing in this scope shows a sign of it.")
        }
        (_, Screen::Workloads) => {
            ("No workloads", "No record of armplan's was found in this scope.")
        }
        (_, Screen::History) => ("No deployments", "None were found in this scope."),
    };
    html! { <EmptyState icon={super::icon(screen)} {title} {message} /> }
}
