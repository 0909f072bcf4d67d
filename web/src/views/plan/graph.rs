//! The plan as a graph of what waits for what: its zoom, its folding and its panning.

use std::rc::Rc;

use armplan_format::Plan;
use armplan_web::model::present::layout::{MARGIN, Modules, layout, modules};
use armplan_web::model::present::rows::{Filter, toggle};
use web_sys::Element;
use yew::prelude::*;

use super::picture::Picture;
use super::{Progress, nothing_matches};
use crate::views::context::Same;
use crate::views::ui::{Button, EmptyState, Icon, IconButton, Look};

/// Above this many changes, modules start folded.
const UNFOLDED_UP_TO: usize = 60;
/// More than this could not be read, and would take long to draw.
const MAX_NODES: usize = 1000;
const MAX_EDGES: usize = 4000;

#[derive(PartialEq, Properties)]
pub struct GraphProps {
    pub plan: Same<Plan>,
    pub filter: Filter,
    pub progress: Progress,
    /// The index of the change whose details are open.
    pub selected: Option<usize>,
    pub onselect: Callback<Option<usize>>,
}

/// The picture with its tools.
#[component]
pub fn Graph(props: &GraphProps) -> Html {
    let all_modules = use_memo(props.plan.clone(), |plan| modules(plan));
    let folded_by_user = use_state(|| None::<Rc<Modules>>);
    let folded = match &*folded_by_user {
        Some(folded) => folded.clone(),
        None if props.plan.changes.len() > UNFOLDED_UP_TO => all_modules.clone(),
        None => Rc::default(),
    };
    let graph = use_memo(
        (props.plan.clone(), props.filter.clone(), folded.clone()),
        |(plan, filter, folded)| layout(plan, folded, filter.shows()),
    );
    let canvas = use_node_ref();
    let zoom = use_state_eq(|| 100);
    let percent = *zoom;
    let set_zoom = Callback::from(zoom.setter());
    let width = graph.width.max(1);
    let height = graph.height.max(1);

    // Shrinks to fit the width at first, but not so far that names cannot be read.
    use_effect_with(canvas.clone(), move |canvas| {
        if let Some(canvas) = canvas.cast::<Element>() {
            zoom.set(((canvas.client_width() - MARGIN) * 100 / width).clamp(75, 100));
        }
    });
    let zoom_out = set_zoom.reform(move |()| (percent * 4 / 5).max(10));
    let zoom_in = set_zoom.reform(move |()| (percent * 5 / 4).min(200));
    let fit = set_zoom.reform({
        let canvas = canvas.clone();
        move |()| {
            let Some(canvas) = canvas.cast::<Element>() else { return 100 };
            let across = canvas.client_width() * 100 / width;
            let down = canvas.client_height() * 100 / height;
            across.min(down).clamp(10, 100)
        }
    });

    let set_folded = Callback::from(move |modules| folded_by_user.set(Some(modules)));
    let onmodule = set_folded.reform({
        let folded = folded.clone();
        move |path: Vec<String>| {
            let mut modules = Modules::clone(&folded);
            toggle(&mut modules, path);
            Rc::new(modules)
        }
    });
    let fold_button = |label: &'static str, modules: Rc<Modules>| {
        let disabled = modules == folded;
        let onclick = set_folded.reform(move |()| modules.clone());
        html! { <Button {label} look={Look::Subtle} {disabled} {onclick} /> }
    };
    let open_module = props.selected.map(|index| props.plan.changes[index].module.clone());
    let open_module = open_module.filter(|path| !path.is_empty() && !folded.contains(path));

    html! {
        <div class="graph">
            <div class="graph-tools">
                <IconButton icon={Icon::ZoomOut} name="Zoom out" onclick={zoom_out} />
                <span class="zoom">{format!("{percent}%")}</span>
                <IconButton icon={Icon::ZoomIn} name="Zoom in" onclick={zoom_in} />
                <IconButton icon={Icon::ZoomFit} name="Fit to the window" onclick={fit} />
                if !all_modules.is_empty() {
                    <span class="divider" />
                    {fold_button("Expand modules", Rc::default())}
                    {fold_button("Collapse modules", all_modules.clone())}
                }
                if let Some(path) = open_module {
                    <Button
                        label={format!("Collapse {}", path.join(" / "))}
                        look={Look::Subtle}
                        onclick={onmodule.reform(move |()| path.clone())}
                    />
                }
            </div>
            <div
                class="canvas"
                ref={canvas}
                tabindex="0"
                role="group"
                aria-label="Dependency graph"
                onpointermove={pan}
            >
                if graph.nodes.is_empty() {
                    {nothing_matches()}
                } else if graph.nodes.len() > MAX_NODES || graph.edges.len() > MAX_EDGES {
                    <EmptyState
                        icon={Icon::Flowchart}
                        title="Too much to draw"
                        message="Collapse modules, search, or choose an action above."
                    />
                } else {
                    <Picture
                        plan={props.plan.clone()}
                        layout={Same(graph.clone())}
                        progress={props.progress.clone()}
                        {percent}
                        selected={props.selected}
                        onselect={&props.onselect}
                        {onmodule}
                    />
                }
            </div>
        </div>
    }
}

/// Dragging with the mouse scrolls. A finger does so by itself.
fn pan(event: PointerEvent) {
    if event.buttons() != 1 || event.pointer_type() != "mouse" {
        return;
    }
    if let Some(target) = event.target_dyn_into::<Element>()
        && let Ok(Some(canvas)) = target.closest(".canvas")
    {
        let (x, y) = (event.movement_x(), event.movement_y());
        canvas.scroll_by_with_x_and_y(-f64::from(x), -f64::from(y));
    }
}
