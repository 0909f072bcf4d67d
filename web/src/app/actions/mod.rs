//! Everything that changes the state: what the user does, and what the worker and the browser
//! report.

pub mod connection;
pub mod files;
pub mod planning;
pub mod run;

use std::rc::Rc;

use armplan_format::Plan;
use armplan_web::browser::thrown;
use armplan_web::project::Project;
use armplan_web::protocol::{Call, Notice, key};
use armplan_web::route::Route;
use armplan_web::settings::Settings;
use gloo_events::EventListener;
use gloo_net::http::Request;
use gloo_timers::callback::Timeout;
use serde::de::DeserializeOwned;
use wasm_bindgen::closure::Closure;
use wasm_bindgen_futures::spawn_local;

use crate::state::{self, Dialog, Toast};
use crate::{host, worker};

const SETTINGS_KEY: &str = "armplan settings";
const TOAST_MS: u32 = 8000;

pub fn start() {
    let stored = local_storage().and_then(|storage| storage.get_item(SETTINGS_KEY).ok()?);
    let settings: Settings =
        stored.and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default();
    show_theme(&settings);
    state::update(|state| state.settings = Rc::new(settings));

    follow_address();
    EventListener::new(&host::window(), "hashchange", |_| follow_address()).forget();
    let on_notice = Closure::<dyn Fn(String)>::new(|text: String| {
        serde_json::from_str(&text).into_iter().for_each(hear)
    });
    host::listen_to_workers(
        &on_notice.into_js_value(),
        &Closure::<dyn Fn(String)>::new(crashed).into_js_value(),
    );
    let on_update = Closure::<dyn Fn()>::new(|| state::update(|state| state.update_ready = true));
    host::work_offline(&on_update.into_js_value());
    spawn_local(restore());
}

async fn restore() {
    let (hosting, examples) =
        futures::future::join(own_file("config.json"), own_file("examples.json")).await;
    let stored = host::load(key::PROJECT).await.ok().and_then(|stored| stored.as_string());
    let project = stored.map(|text| {
        Project::from_json(&text)
            .map_err(|cause| format!("Your saved work cannot be opened: {cause}."))
    });
    if let Some(error) = [
        hosting.as_ref().err(),
        examples.as_ref().err(),
        project.as_ref().and_then(|p| p.as_ref().err()),
    ]
    .into_iter()
    .flatten()
    .next()
    {
        fail(error.clone());
    }
    state::update(|state| {
        state.hosting = Rc::new(hosting.unwrap_or_default());
        state.examples = Rc::new(examples.unwrap_or_default());
        if let Some(Ok(project)) = project {
            state.project = Rc::new(project);
        }
    });
    if state::get().settings.demo {
        connection::connect_to_demo();
    }
    planning::changed();
    state::update(|state| state.ready = true);
    run::find_journals().await;
}

async fn own_file<T: DeserializeOwned>(name: &str) -> Result<T, String> {
    let text = async { Request::get(name).send().await?.text().await };
    let text = text.await.map_err(|error| format!("{name} could not be loaded: {error}"))?;
    serde_json::from_str(text.trim_start_matches('\u{feff}'))
        .map_err(|error| format!("{name} is not valid: {error}"))
}

fn hear(notice: Notice) {
    match notice {
        Notice::Progress(ticket, news) => run::progress(ticket, news),
        Notice::NeedToken { message, claims } => {
            spawn_local(connection::token_refused(message, claims))
        }
        Notice::NoJournal(cause) => {
            fail(format!(
                "The run's journal cannot be stored ({cause}). If this tab closes, plan and apply \
                 again."
            ));
        }
    }
}

/// The token goes with the runner. The calls that were under way fail by themselves.
fn crashed(name: String) {
    let Some(index) = worker::NAMES.iter().position(|known| *known == name) else { return };
    worker::forget(index);
    if index == <Call as worker::Message>::WORKER {
        state::update(|state| (state.connection, state.token_wanted) = (None, None));
    }
}

fn follow_address() {
    let route = Route::parse(&host::window().location().hash().unwrap_or_default());
    host::document().set_title(&if route == Route::Home {
        "armplan".into()
    } else {
        format!("{} · armplan", route.title())
    });
    if state::get().route != route {
        state::update(|state| (state.route, state.dialog) = (route, None));
        planning::refresh_demo_plan();
    }
}

pub fn go(route: Route) {
    if state::get().route != route {
        let _ = host::window().location().set_hash(&route.href());
        follow_address();
    }
}

pub fn show(dialog: Dialog) {
    state::update(|state| state.dialog = Some(dialog));
}

pub fn close_dialog() {
    state::update(|state| state.dialog = None);
}

pub fn say(text: impl Into<String>) {
    toast(Toast { text: text.into(), is_error: false, undo: None });
}

pub fn fail(text: impl Into<String>) {
    toast(Toast { text: text.into(), is_error: true, undo: None });
}

/// An error, or an offer to undo, stays until it is dismissed or replaced.
fn toast(toast: Toast) {
    let toast = Rc::new(toast);
    state::update(|state| state.toast = Some(toast.clone()));
    if !toast.is_error && toast.undo.is_none() {
        let fade = move || {
            state::update(|state| drop(state.toast.take_if(|shown| Rc::ptr_eq(shown, &toast))))
        };
        Timeout::new(TOAST_MS, fade).forget();
    }
}

pub fn dismiss_toast() {
    state::update(|state| state.toast = None);
}

/// Runs in the background, and shows the error if there is one.
pub fn attempt(work: impl Future<Output = Result<(), String>> + 'static) {
    spawn_local(async { work.await.unwrap_or_else(fail) });
}

pub async fn copy(text: &str, what: &str) -> Result<(), String> {
    host::copy(text)
        .await
        .map_err(|error| format!("{what} could not be copied: {}", thrown(error)))?;
    say(format!("{what} copied."));
    Ok(())
}

pub async fn copy_markdown(plan: Rc<Plan>, link: Option<String>) -> Result<(), String> {
    copy(&worker::call::<String>(Call::Markdown(plan, link)).await?, "Markdown").await
}

pub fn edit_settings(edit: impl FnOnce(&mut Settings)) {
    state::update(|state| edit(Rc::make_mut(&mut state.settings)));
    let settings = state::get().settings.clone();
    show_theme(&settings);
    // Where storage is off, the settings last as long as the tab.
    local_storage().map(|storage| {
        storage.set_item(SETTINGS_KEY, &serde_json::to_string(&settings).unwrap_or_default())
    });
}

pub async fn install_update() -> Result<(), String> {
    if host::any_run_goes_on().await.is_truthy() {
        return Err("A run is under way in another tab. Update when it has ended.".into());
    }
    host::install_update();
    Ok(())
}

fn local_storage() -> Option<web_sys::Storage> {
    host::window().local_storage().ok()?
}

fn show_theme(settings: &Settings) {
    let class = settings.dark.map_or("", |dark| if dark { "dark" } else { "light" });
    host::document().document_element().inspect(|root| root.set_class_name(class));
}
