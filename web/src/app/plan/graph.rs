//! The plan as a graph of what waits for what.

use std::collections::HashSet;
use std::rc::Rc;

use armplan_format::{Plan, State};
use armplan_web::layout::{Band, Layout, MARGIN, NODE_HEIGHT, NODE_WIDTH, Node, layout, modules};
use armplan_web::rows::Filter;
use web_sys::Element;
use yew::prelude::*;

use super::{Progress, row, short_type};
use crate::state::Same;
use crate::ui::*;

/// Above this many changes, modules start folded.
const UNFOLDED_UP_TO: usize = 60;
/// More than this could not be read, and would take long to draw.
const MAX_NODES: usize = 1000;
const MAX_EDGES: usize = 4000;

type Modules = HashSet<Vec<String>>;

#[derive(PartialEq, Properties)]
pub struct GraphProps {
    pub plan: Same<Plan>,
    pub filter: Filter,
    pub progress: Progress,
    pub selected: Option<usize>,
    pub onselect: Callback<Option<usize>>,
}

#[component]
pub fn Graph(props: &GraphProps) -> Html {
    let all = use_memo(props.plan.clone(), |plan| modules(plan));
    let chosen = use_state(|| None::<Rc<Modules>>);
    let by_default =
        || if props.plan.changes.len() > UNFOLDED_UP_TO { all.clone() } else { Rc::default() };
    let folded = Option::clone(&chosen).unwrap_or_else(by_default);
    let graph = use_memo(
        (props.plan.clone(), props.filter.clone(), folded.clone()),
        |(plan, filter, folded)| layout(plan, folded, filter.shows()),
    );
    let (canvas, percent) = (use_node_ref(), use_state_eq(|| 100));

    // Shrinks to fit the width at first, but not so far that names cannot be read.
    let first_look = (canvas.clone(), percent.setter(), graph.width.max(1));
    use_effect_with((), move |()| {
        let (canvas, percent, width) = first_look;
        percent.set(
            canvas
                .cast::<Element>()
                .map_or(100, |canvas| (canvas.client_width() - MARGIN) * 100 / width)
                .clamp(75, 100),
        );
    });

    let set_folded = Callback::from(move |modules| chosen.set(Some(modules)));
    let toggle_module = set_folded.reform({
        let folded = folded.clone();
        move |path: Vec<String>| {
            let mut modules = Modules::clone(&folded);
            armplan_web::rows::toggle(&mut modules, path);
            Rc::new(modules)
        }
    });
    let zoom = |icon, name: &str, to: i32| {
        let percent = percent.setter();
        icon_button(icon, name).on(move || percent.set(to.clamp(10, 200)))
    };
    let fit = {
        let (canvas, percent, (width, height)) =
            (canvas.clone(), percent.setter(), (graph.width.max(1), graph.height.max(1)));
        move || {
            let scale = |canvas: Element| {
                (canvas.client_width() * 100 / width).min(canvas.client_height() * 100 / height)
            };
            percent.set(canvas.cast().map_or(100, scale).clamp(10, 100));
        }
    };
    let fold = |label: &str, modules: Rc<Modules>| {
        let (set_folded, differs) = (set_folded.clone(), modules != folded);
        button(label)
            .class("button subtle")
            .enabled(differs)
            .on(move || set_folded.emit(modules.clone()))
    };
    let own_module = props
        .selected
        .map(|index| props.plan.changes[index].module.clone())
        .filter(|path| !path.is_empty());
    let fold_own = own_module.filter(|path| !folded.contains(path)).map(|path| {
        let toggle = toggle_module.clone();
        button(format!("Collapse {}", path.join(" / ")))
            .class("button subtle")
            .on(move || toggle.emit(path.clone()))
    });
    let tools = [
        zoom(Icon::ZoomOut, "Zoom out", *percent * 4 / 5),
        text("span", "zoom", format!("{}%", *percent)),
        zoom(Icon::ZoomIn, "Zoom in", *percent * 5 / 4),
        icon_button(Icon::ZoomFit, "Fit to the window").on(fit),
        when(!all.is_empty(), || {
            [
                divider(),
                fold("Expand modules", Rc::default()),
                fold("Collapse modules", all.clone()),
            ]
            .into_iter()
            .collect()
        }),
        fold_own.unwrap_or_default(),
    ];
    let pan = |event: PointerEvent| {
        let canvas =
            event.target_dyn_into::<Element>().and_then(|target| target.closest(".canvas").ok()?);
        if let Some(canvas) =
            canvas.filter(|_| event.buttons() == 1 && event.pointer_type() == "mouse")
        {
            canvas.scroll_by_with_x_and_y(
                -f64::from(event.movement_x()),
                -f64::from(event.movement_y()),
            );
        }
    };
    let picture = match graph.nodes.len() {
        0 => empty_state(
            Icon::Search,
            "Nothing matches",
            "Change the search, or clear a filter above.",
            [],
        ),
        1..=MAX_NODES if graph.edges.len() <= MAX_EDGES => {
            picture(props, &graph, *percent, &toggle_module)
        }
        _ => empty_state(
            Icon::Flowchart,
            "Too much to draw",
            "Collapse modules, search, or choose an action above.",
            [],
        ),
    };
    html! {
        <div class="graph">
            {div("graph-tools", tools)}
            <div class="canvas" ref={canvas} tabindex="0" role="group" aria-label="Dependency graph"
                onpointermove={pan}>
                {picture}
            </div>
        </div>
    }
}

fn picture(
    props: &GraphProps,
    graph: &Layout,
    percent: i32,
    toggle_module: &Callback<Vec<String>>,
) -> Html {
    let scaled = |length: i32| (length * percent / 100).to_string();
    let is_selected =
        |node: &Node| props.selected.is_some_and(|index| node.changes.contains(&index));
    let selected = graph.nodes.iter().position(is_selected);
    // All edges are two paths, so that thousands cost no more elements than one.
    let edges = |touching: bool| {
        let shown = graph
            .edges
            .iter()
            .filter(|&&(from, to)| (selected == Some(from) || selected == Some(to)) == touching);
        shown.map(|&(from, to)| edge(&graph.nodes[from], &graph.nodes[to])).collect::<String>()
    };
    html! {
        <svg width={scaled(graph.width)} height={scaled(graph.height)}
            viewBox={format!("0 0 {} {}", graph.width, graph.height)}>
            {for graph.bands.iter().map(|one| band(one, graph.height))}
            <path class="edge" d={edges(false)} />
            <path class="edge selected" d={edges(true)} />
            {for graph.nodes.iter().map(|one| node(props, one, is_selected(one), toggle_module))}
        </svg>
    }
}

fn band(band: &Band, height: i32) -> Html {
    html! {
        <g class="band" transform={format!("translate({} {MARGIN})", band.x)}>
            <rect width={band.width.to_string()} height={(height - 2 * MARGIN).to_string()} rx="8" />
            <text x="16" y="27">{format!("{}, step {}", band.phase.label(), band.step)}</text>
        </g>
    }
}

/// A curve with an arrowhead.
fn edge(from: &Node, to: &Node) -> String {
    let (x1, y1, x2, y2) =
        (from.x + NODE_WIDTH, from.y + NODE_HEIGHT / 2, to.x - 2, to.y + NODE_HEIGHT / 2);
    format!("M{x1} {y1}C{} {y1} {} {y2} {x2} {y2}m-5-4 5 4-5 4", x1 + 36, x2 - 40)
}

fn node(
    props: &GraphProps,
    node: &Node,
    is_selected: bool,
    toggle_module: &Callback<Vec<String>>,
) -> Html {
    let index = node.changes[0];
    let change = &props.plan.changes[index];
    let (name, detail, icon, activate) = match node.module.clone() {
        Some(path) => {
            let detail = format!("Module, {}", count(node.changes.len(), "resource"));
            (
                path.join(" / "),
                detail,
                Icon::FolderOpen,
                toggle_module.reform(move |()| path.clone()),
            )
        }
        None => {
            let detail = short_type(&change.resource_type).into();
            (
                change.id.name(),
                detail,
                Icon::of(node.kind),
                props.onselect.reform(move |()| Some(index)),
            )
        }
    };
    let state = props.progress.as_ref().map(|_| {
        let states = node
            .changes
            .iter()
            .map(|&index| row(&props.progress, index).map_or(State::Pending, |row| row.state));
        states.max_by_key(|&state| {
            (
                state == State::Failed,
                !state.is_done(),
                state != State::Pending,
                state != State::Skipped,
            )
        })
    });
    let state = state.flatten();
    let label = format!(
        "{}: {name}, {detail}{}",
        node.kind.label(),
        state.map(|s| format!(", {}", s.label())).unwrap_or_default()
    );
    let onclick = activate.reform(drop);
    let onkeydown = move |event: KeyboardEvent| {
        if matches!(event.key().as_str(), "Enter" | " ") {
            event.prevent_default();
            activate.emit(());
        }
    };
    let room = if state.is_some() { 19 } else { 22 };
    html! {
        <g class={classes!("node", node.kind.class(), is_selected.then_some("selected"))} role="button" tabindex="0"
            transform={format!("translate({} {})", node.x, node.y)} {onclick} {onkeydown}>
            <title>{label}</title>
            <rect width={NODE_WIDTH.to_string()} height={NODE_HEIGHT.to_string()} rx="6" />
            <use href={icon.href()} x="10" y="14" width="20" height="20" />
            <text x="38" y="21">{shorten(&name, room)}</text>
            <text x="38" y="37" class="detail">{shorten(&detail, room + 7)}</text>
            if let Some((icon, class)) = state.map(Icon::of_state) {
                <use {class} href={icon.href()} x={(NODE_WIDTH - 28).to_string()} y="14" width="20" height="20" />
            }
        </g>
    }
}

/// Names tend to differ at both ends, so the middle goes.
fn shorten(name: &str, room: usize) -> String {
    let length = name.chars().count();
    if length <= room {
        return name.into();
    }
    // A child is told apart by its own name, and its parent stands next to it.
    if let Some((_, own)) = name.rsplit_once('/').filter(|(_, own)| own.chars().count() + 2 <= room)
    {
        return format!("…/{own}");
    }
    name.chars()
        .take(room / 2 - 1)
        .chain(['…'])
        .chain(name.chars().skip(length - room / 2))
        .collect()
}
