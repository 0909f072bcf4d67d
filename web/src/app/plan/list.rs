//! The list of changes. Only the lines in sight exist in the page, so its length costs nothing.

use armplan_format::{Change, DifferenceKind, How, Plan, Row};
use armplan_web::browser::now;
use armplan_web::rows::{Filter, Kind, Line};
use gloo_timers::callback::Interval;
use web_sys::Element;
use yew::prelude::*;

use super::{Progress, row, short_type};
use crate::host;
use crate::state::Same;
use crate::ui::*;

/// As in the style sheet.
const LINE_HEIGHT: i32 = 52;
const OVERSCAN: usize = 4;
/// How many changed properties a line names.
const MAX_PATHS: usize = 3;

#[derive(PartialEq, Properties)]
pub struct ListProps {
    pub plan: Same<Plan>,
    pub filter: Filter,
    pub progress: Progress,
    pub selected: Option<usize>,
    pub onselect: Callback<Option<usize>>,
    pub onfold: Callback<String>,
}

#[component]
pub fn List(props: &ListProps) -> Html {
    let lines =
        use_memo((props.plan.clone(), props.filter.clone()), |(plan, filter)| filter.lines(plan));
    let (node, top, in_sight, cursor) =
        (use_node_ref(), use_state_eq(|| 0), use_state_eq(|| 20), use_state_eq(|| 0));
    use_effect_with((node.clone(), in_sight.setter()), |(node, in_sight)| {
        let in_sight = in_sight.clone();
        let on_height = move |height| in_sight.set((height / LINE_HEIGHT) as usize + 2);
        let watch = node.cast::<Element>().map(|element| host::watch_height(&element, on_height));
        move || drop(watch)
    });
    let redraw = use_force_update();
    let is_timed = props
        .progress
        .iter()
        .flat_map(|rows| rows.iter().flatten())
        .any(|row| !row.state.is_final());
    use_effect_with(is_timed, |&is_timed| {
        let tick = is_timed.then(|| Interval::new(1000, move || redraw.force_update()));
        move || drop(tick)
    });

    let activate = {
        let (lines, cursor, onselect, onfold) =
            (lines.clone(), cursor.setter(), props.onselect.clone(), props.onfold.clone());
        Callback::from(move |at: usize| {
            cursor.set(at);
            match lines.get(at) {
                Some(Line::Heading { label, .. }) => onfold.emit(label.clone()),
                Some(Line::Change(index)) => onselect.emit(Some(*index)),
                None => {}
            }
        })
    };
    let at = (*cursor).min(lines.len().saturating_sub(1));
    let onkeydown = {
        let (lines, node, cursor, activate, onselect) = (
            lines.clone(),
            node.clone(),
            cursor.setter(),
            activate.clone(),
            props.onselect.clone(),
        );
        let (page, pane_open) = (*in_sight - 2, props.selected.is_some());
        move |event: KeyboardEvent| {
            let folded = if let Some(Line::Heading { folded, .. }) = lines.get(at) {
                Some(*folded)
            } else {
                None
            };
            match (event.key().as_str(), moved(&event.key(), at, page, lines.len())) {
                (_, Some(to)) => {
                    cursor.set(to);
                    node.cast::<Element>().inspect(|list| scroll_to(list, to));
                    if pane_open && matches!(lines.get(to), Some(Line::Change(_))) {
                        activate.emit(to);
                    }
                }
                ("Enter" | " ", _) => activate.emit(at),
                ("ArrowLeft", _) if folded == Some(false) => activate.emit(at),
                ("ArrowRight", _) if folded == Some(true) => activate.emit(at),
                ("Escape", _) => onselect.emit(None),
                _ => return,
            }
            event.prevent_default();
        }
    };
    let onscroll = {
        let top = top.setter();
        move |event: Event| {
            top.set((event.target_unchecked_into::<Element>().scroll_top() / LINE_HEIGHT) as usize)
        }
    };

    let end = (*top + *in_sight + OVERSCAN).min(lines.len());
    let start = end.saturating_sub(*in_sight + 2 * OVERSCAN);
    let active = (start..end).contains(&at).then(|| format!("line-{at}"));
    let shown = (start..end).map(|place| {
        line(props, &lines[place], place, place == at, activate.reform(move |_| place))
    });
    let nothing = match props.plan.changes.is_empty() {
        true => {
            empty_state(Icon::CheckmarkCircle, "No resources", "This plan has nothing in it.", [])
        }
        false => empty_state(
            Icon::Search,
            "Nothing matches",
            "Change the search, or clear a filter above.",
            [],
        ),
    };
    html! {
        <div id="changes" class="changes" ref={node} role={(!lines.is_empty()).then_some("tree")} tabindex="0"
            aria-label={(!lines.is_empty()).then_some("Changes")} aria-activedescendant={active} {onscroll} {onkeydown}>
            {spacer(start)}
            <>{for shown}</>
            {spacer(lines.len() - end)}
            {when(lines.is_empty(), || nothing)}
        </div>
    }
}

fn moved(key: &str, at: usize, page: usize, length: usize) -> Option<usize> {
    let to = match key {
        "ArrowDown" => at + 1,
        "ArrowUp" => at.saturating_sub(1),
        "PageDown" => at + page,
        "PageUp" => at.saturating_sub(page),
        "Home" => 0,
        "End" => length,
        _ => return None,
    };
    Some(to.min(length.saturating_sub(1)))
}

fn scroll_to(list: &Element, line: usize) {
    let top = line as i32 * LINE_HEIGHT;
    list.set_scroll_top(list.scroll_top().max(top + LINE_HEIGHT - list.client_height()).min(top));
}

/// The policy forbids `style` attributes, and an SVG takes its height from one of its own.
fn spacer(lines: usize) -> Html {
    html! { <svg class="spacer" aria-hidden="true" width="1" height={(lines as i32 * LINE_HEIGHT).to_string()} /> }
}

/// Lines have no keys: after a jump, changing their text is much quicker than making new elements.
fn line(
    props: &ListProps,
    line: &Line,
    place: usize,
    is_cursor: bool,
    onclick: Callback<MouseEvent>,
) -> Html {
    let (class, level, expanded, selected, content) = match line {
        Line::Heading { label, count: members, deletes, folded } => {
            let chevron = if *folded { Icon::ChevronRight } else { Icon::ChevronDown };
            let danger = when(*deletes > 0 && label != Kind::Delete.label(), || {
                super::badge(Kind::Delete, &count(*deletes, "delete"))
            });
            let content = vec![
                chevron.html(),
                text("b", "", label),
                text("span", "muted", members.to_string()),
                danger,
            ];
            ("heading", "1", Some((!folded).to_string()), false, content)
        }
        Line::Change(index) => {
            let change = &props.plan.changes[*index];
            let shown =
                props.progress.as_ref().map(|_| row(&props.progress, *index).map(|row| &**row));
            (
                Kind::of(change).class(),
                "2",
                None,
                props.selected == Some(*index),
                cells(change, shown),
            )
        }
    };
    html! {
        <div id={format!("line-{place}")} class={classes!("line", class, is_cursor.then_some("cursor"))}
            role="treeitem" aria-level={level} aria-expanded={expanded} aria-selected={selected.to_string()} {onclick}>
            {for content}
        </div>
    }
}

/// `run` is there during and after a run, with the row once there is one.
fn cells(change: &Change, run: Option<Option<&Row>>) -> Vec<Html> {
    let (kind, row) = (Kind::of(change), run.flatten());
    vec![
        tag(
            "span",
            "mark",
            [Icon::of(kind).html(), text("span", "hidden", format!("{} ", kind.label()))],
        ),
        div(
            "what",
            [
                text("b", "", change.id.name()),
                " ".into(),
                text("small", "", short_type(&change.resource_type)),
            ],
        ),
        tag("span", "why", [" ".into(), prose(&why(change, row)), " ".into()]),
        div("flags", if run.is_some() { vec![state(row)] } else { flags(change) }),
    ]
}

/// The one line that says most about a change.
fn why(change: &Change, row: Option<&Row>) -> String {
    let waiting = |row: &Row| Some(format!("waits on {}", row.waiting_on.as_ref()?.full_name()));
    let news = |row: &Row| {
        row.error
            .as_ref()
            .map(|error| error.message.clone())
            .or(row.message.clone())
            .or(waiting(row))
    };
    let changed =
        change.diff.iter().filter(|difference| difference.kind != DifferenceKind::Suppressed);
    let paths: Vec<&str> =
        changed.take(MAX_PATHS + 1).map(|one| one.path.trim_start_matches("properties.")).collect();
    match (row.and_then(news), change.blockers.first()) {
        (Some(news), _) => news,
        (None, Some(blocker)) => format!("{}. {}", change.reason, blocker.message),
        (None, None) if Kind::of(change) == Kind::Update && !paths.is_empty() => {
            let more = if paths.len() > MAX_PATHS { " and more" } else { "" };
            format!("changes `{}`{more}", paths[..paths.len().min(MAX_PATHS)].join("`, `"))
        }
        (None, None) => change.reason.clone(),
    }
}

fn flags(change: &Change) -> Vec<Html> {
    let flag = |class: &'static str, icon: Icon, label: &'static str| {
        html! { <span class={classes!("badge", class)} title={label}>{icon.html()}<span>{label}</span></span> }
    };
    let severe = change.warnings.iter().any(|warning| warning.severe);
    let holds_data = change.removal.as_ref().is_some_and(|removal| removal.holds_data)
        && Kind::of(change) <= Kind::Blocked;
    let is_gone = change.removal.as_ref().is_some_and(|removal| removal.how == How::AlreadyGone);
    let drifted = change.diff.iter().any(|difference| difference.kind == DifferenceKind::Drift);
    let all = [
        (holds_data, "delete", Icon::Database, "holds data"),
        (
            !change.warnings.is_empty(),
            if severe { "delete" } else { "blocked" },
            Icon::Warning,
            "warning",
        ),
        (drifted, "blocked", Icon::History, "drift"),
        (is_gone, "unchanged", Icon::Checkmark, "already gone"),
        (change.maybe, "unchanged", Icon::Info, "maybe"),
    ];
    all.into_iter()
        .filter(|(shown, ..)| *shown)
        .map(|(_, class, icon, label)| flag(class, icon, label))
        .collect()
}

pub fn state(row: Option<&Row>) -> Html {
    let state = row.map_or(armplan_format::State::Pending, |row| row.state);
    let (icon, class) = Icon::of_state(state);
    let until = |row: &Row| row.finished_at.or_else(|| (!row.state.is_final()).then(now));
    let seconds = row.and_then(|row| Some(until(row)?.saturating_sub(row.started_at?)));
    html! {
        <span class={classes!("state", class)}>
            {icon.html()}{sentence(state.label().trim_end_matches(" on"))}{" "}<small>{seconds.map(duration).unwrap_or_default()}</small>
        </span>
    }
}

pub fn duration(seconds: u64) -> String {
    if seconds < 60 {
        format!("{seconds} s")
    } else {
        format!("{} min {} s", seconds / 60, seconds % 60)
    }
}
