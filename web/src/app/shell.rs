//! What stays around every page: the top bar, the navigation, the breadcrumb, and messages.

use std::rc::Rc;

use armplan_web::project::{Project, Side};
use armplan_web::route::Route;
use wasm_bindgen::JsCast;
use web_sys::HtmlElement;
use yew::prelude::*;

use crate::actions::files::{self, Purpose};
use crate::actions::{self, attempt, run};
use crate::state::{self, Same, State, Toast};
use crate::ui::*;
use crate::{dialogs, host, pages};

#[component]
pub fn App() -> Html {
    let redraw = use_force_update();
    use_memo((), move |()| state::on_change(Callback::from(move |()| redraw.force_update())));
    let state = state::get();
    let (menu_open, dragging) = (use_state_eq(|| false), use_state_eq(|| false));

    let first = use_mut_ref(|| true);
    use_effect_with(state.route.clone(), move |_| {
        if !first.replace(false) {
            wasm_bindgen_futures::spawn_local(async { focus_title() });
        }
    });

    let (over, leave, dropped) = (dragging.setter(), dragging.setter(), dragging.setter());
    let ondragover = Callback::from(move |event: DragEvent| {
        if carries_files(&event) {
            event.prevent_default();
            over.set(true);
        }
    });
    let ondrop = Callback::from(move |event: DragEvent| {
        event.prevent_default();
        dropped.set(false);
        let purpose = if state::get().route == Route::Files {
            Purpose::Add(Side::New)
        } else {
            Purpose::Start
        };
        event
            .data_transfer()
            .inspect(|transfer| files::open_read(host::read_dropped_files(transfer), purpose));
    });
    // The editor would paste a dropped file's text, so the drop is taken by a layer above it.
    let drop_layer = html! {
        <div class="drop-layer" ondragleave={move |_| leave.set(false)}>
            {div("", [Icon::ArrowUpload.html(), text("p", "", "Drop files or a folder")])}
        </div>
    };
    let close_menu = menu_open.setter();
    let close_menu = Callback::from(move |_| close_menu.set(false));
    let toggle_menu = {
        let menu = menu_open.clone();
        move || menu.set(!*menu)
    };
    html! {
        <ContextProvider<Same<State>> context={Same(state.clone())}>
            <div class={classes!("shell", menu_open.then_some("menu-open"))}
                {ondragover} ondrop={dragging.then_some(ondrop)}>
                {top_bar(&state, icon_button(Icon::Navigation, "Menu").class("button square menu").on(toggle_menu))}
                {navigation(&state, close_menu.clone())}
                <main onclick={close_menu}>
                    {breadcrumb(&state)}
                    {div("page-notices", notices(&state))}
                    {if state.ready { pages::current(&state) } else { div("empty", [busy("Opening your work…")]) }}
                </main>
                {dialogs::current(&state)}
                <div class="toasts" role="status">{for state.toast.as_deref().map(toast)}</div>
                {when(*dragging, || drop_layer)}
            </div>
        </ContextProvider<Same<State>>>
    }
}

fn carries_files(event: &DragEvent) -> bool {
    event.data_transfer().is_some_and(|transfer| transfer.types().includes(&"Files".into(), 0))
}

/// After a change of page a screen reader starts at its title, unless something on it has taken the
/// focus.
fn focus_title() {
    let document = host::document();
    let taken = document
        .active_element()
        .is_some_and(|active| active.closest("main, dialog").ok().flatten().is_some());
    if let Some(title) = document.query_selector("main h1").ok().flatten().filter(|_| !taken) {
        let _ = title.unchecked_into::<HtmlElement>().focus();
    }
}

fn top_bar(state: &State, menu: Html) -> Html {
    let dark = state.settings.dark.unwrap_or_else(host::prefers_dark);
    let (icon, name) = if dark {
        (Icon::WeatherSunny, "Use the light theme")
    } else {
        (Icon::WeatherMoon, "Use the dark theme")
    };
    let theme = icon_button(icon, name)
        .class("button square")
        .on(move || actions::edit_settings(|s| s.dark = Some(!dark)));
    let token = state.connection.as_ref().and_then(|connection| connection.token.as_ref());
    let (icon, who) = match &state.connection {
        None => (Icon::CloudOff, "Not connected"),
        Some(_) if state.is_demo() => (Icon::Beaker, "Demo subscription"),
        Some(_) => (
            Icon::Person,
            token.and_then(|token| token.user.as_deref()).unwrap_or("Connected with a token"),
        ),
    };
    let until = token
        .and_then(|token| token.expires_at)
        .map(|at| text("small", "", format!("until {}", host::format_time(at))));
    html! {
        <header class="top-bar">
            {button("Skip to content").class("button skip").on(focus_title)}
            {menu}
            <a class="brand" href="#/"><img src="logo.svg" alt="" width="26" height="26" />{"armplan"}</a>
            <a class="account" href={Route::Connection.href()}>
                {icon.html()}{div("", [text("span", "", who)].into_iter().chain(until))}
            </a>
            {theme}
        </header>
    }
}

fn navigation(state: &State, onclick: Callback<MouseEvent>) -> Html {
    let item = |route: Route, icon: Icon, badge: Html| {
        let current = (state.route == route).then_some("page");
        html! {
            <a href={route.href()} aria-current={current} title={route.title()}>
                {icon.html()}<span>{route.title()}</span>{badge}
            </a>
        }
    };
    let plain = |route, icon| item(route, icon, Html::default());
    let errors = state
        .offline
        .iter()
        .flat_map(|review| &review.diagnostics)
        .filter(|report| report.is_error())
        .count();
    let dot = |class: &'static str| html! { <i {class} aria-hidden="true" /> };
    html! {
        <nav class="side" aria-label="Main" {onclick}>
            {plain(Route::Home, Icon::Home)}
            {text("p", "", "Workspace")}
            {item(Route::Files, Icon::Code, when(errors > 0, || dot("dot")))}
            {plain(Route::Parameters, Icon::Options)}
            {plain(Route::Plan, Icon::TextBulletListLtr)}
            {plain(Route::Graph, Icon::Flowchart)}
            {plain(Route::Decisions, Icon::TaskListSquareLtr)}
            {item(Route::Run, Icon::Play, when(state.is_running(), || dot("spinner")))}
            {text("p", "", "Azure")}
            {plain(Route::Connection, Icon::PlugConnected)}
            {plain(Route::Deployments, Icon::History)}
            {plain(Route::Demo, Icon::Beaker)}
        </nav>
    }
}

fn breadcrumb(state: &State) -> Html {
    use Route::*;
    let in_project = matches!(state.route, Files | Parameters | Plan | Graph | Decisions | Run)
        && !state.project.name.is_empty();
    when(state.route != Home, || {
        html! {
            <nav class="breadcrumb" aria-label="Breadcrumb">
                <a href="#/">{"Home"}</a>{Icon::ChevronRight.html()}
                if in_project {
                    <a href={Files.href()}>{&state.project.name}</a>{Icon::ChevronRight.html()}
                }
                <span aria-current="page">{state.route.title()}</span>
            </nav>
        }
    })
}

fn notices(state: &State) -> Vec<Html> {
    if state.is_running() {
        let watch = || {
            banner(
                Tone::Info,
                "A run is under way.",
                Html::default(),
                [button("Watch it").to(Route::Run)],
            )
        };
        return vec![when(state.route != Route::Run, watch)];
    }
    let is_own_page = !matches!(state.route, Route::Shared(_) | Route::PlanFile | Route::Uri(_));
    let stopped = state.journals.iter().filter(|_| is_own_page).map(|journal| {
        let name = journal.plan.workloads.first().map_or("", |workload| &workload.name);
        let left = journal.receipt.results.iter().filter(|row| !row.state.is_done()).count();
        let started = host::format_time(journal.receipt.started_at);
        let body = format!("It started on {started} and has {} left.", count(left, "resource"));
        let (resumed, forgotten) = (journal.clone(), journal.clone());
        let resume = button("Resume").primary().on(move || run::resume(&resumed));
        let forget = button("Discard").on(move || attempt(run::forget(forgotten.clone())));
        banner(
            Tone::Warning,
            &format!("A run of {name} did not finish."),
            body.into(),
            [resume, forget],
        )
    });
    let update = state.update_ready.then(|| {
        let reload = button("Reload").on(|| attempt(actions::install_update()));
        banner(
            Tone::Info,
            "A new version is ready.",
            "Your work is kept; secrets and tokens are not.".into(),
            [reload],
        )
    });
    stopped.chain(update).collect()
}

fn toast(toast: &Toast) -> Html {
    let undo = toast.undo.clone().map(|before: Rc<Project>| {
        button("Undo").on(move || {
            actions::dismiss_toast();
            files::replace(Project::clone(&before));
        })
    });
    let dismiss = icon_button(Icon::Dismiss, "Dismiss").on(actions::dismiss_toast);
    banner(
        if toast.is_error { Tone::Error } else { Tone::Success },
        "",
        prose(&toast.text),
        undo.into_iter().chain([dismiss]),
    )
}
