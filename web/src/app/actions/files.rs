//! Getting files into the project: chosen, dropped, pasted, fetched, or from an example or a link.

use std::rc::Rc;

use armplan_format::{Decisions, Missing, Plan};
use armplan_syntax::{Location, MAX_FILE_BYTES, without_query};
use armplan_web::example::Example;
use armplan_web::project::{Content, Project, Side};
use armplan_web::protocol::{DemoControl, Opened, Quick, Upload, key};
use armplan_web::route::{Route, file_url};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use js_sys::Promise;
use wasm_bindgen_futures::JsFuture;
use web_sys::{ReferrerPolicy, RequestCredentials};

use super::{attempt, close_dialog, connection, go, planning, say, toast};
use crate::state::{self, Intent, OpenFile, Toast};
use crate::{host, worker};

/// Published modules have a version in their URL and never change, so they can be kept for good.
const PUBLISHED_MODULES: &str = "https://raw.githubusercontent.com/Azure/bicep-registry-modules/";

/// What opened files are for.
#[derive(Clone, PartialEq)]
pub enum Purpose {
    /// A new project, if there is a template among them.
    Start,
    Add(Side),
    /// The older version, in place of any other.
    Older,
    /// To stand for the file that a template misses, at this path.
    Missing(String),
    Decisions,
    /// An `.env` file, whatever its name.
    Variables,
}

pub async fn uploads(read: Promise) -> Result<Vec<Upload>, String> {
    host::from_js(JsFuture::from(read).await)
}

pub fn open_read(read: Promise, purpose: Purpose) {
    attempt(async move { open(uploads(read).await?, purpose).await });
}

pub async fn open_text(path: String, text: &str, purpose: Purpose) -> Result<(), String> {
    open(vec![Upload { path, bytes: STANDARD.encode(text) }], purpose).await
}

async fn open(mut uploads: Vec<Upload>, purpose: Purpose) -> Result<(), String> {
    let first = uploads.first_mut().ok_or("There are no files in that.")?;
    match &purpose {
        Purpose::Missing(path) => first.path = path.clone(),
        Purpose::Variables => first.path = ".env".into(),
        _ => {}
    }
    let Opened { files, entries, variables } = worker::quick(Quick::Open(uploads)).await?;
    let text = |path: &str| {
        files
            .iter()
            .find(|(other, _)| other == path)
            .and_then(|(_, content)| content.text.as_deref())
    };
    let only = if let [(path, _)] = &files[..] { Some(path.as_str()) } else { None };
    close_dialog();

    if let Some((path, text)) = only.and_then(|path| Some((path, text(path)?)))
        && entries.templates.is_empty()
        && text.contains("\"changes\"")
        && text.contains("\"madeAt\"")
    {
        let plan = Plan::from_json(text).map_err(|error| format!("{path}: {error}"))?;
        state::update(|state| state.plan_file = Some((path.into(), Rc::new(plan))));
        go(Route::PlanFile);
        return Ok(());
    }
    let decisions_file =
        if purpose == Purpose::Decisions { only } else { entries.decisions_file.as_deref() };
    let read = |path| {
        Decisions::from_json(text(path).unwrap_or_default())
            .map_err(|error| format!("{path}: {error}"))
    };
    let decisions = decisions_file
        .filter(|_| !matches!(purpose, Purpose::Add(Side::Old) | Purpose::Older))
        .map(read)
        .transpose()?;
    if let Some(path) = decisions_file.filter(|_| decisions.is_some()) {
        say(format!("The decisions in {path} are in force."));
    }

    let current = state::get().project.clone();
    let supplements = entries.templates.is_empty()
        && (!entries.parameter_files.is_empty()
            || entries.bicep_cache.is_some()
            || entries.env_file.is_some()
            || decisions.is_some());
    let starts = purpose == Purpose::Start && (!supplements || current.is_empty());
    let mut project = if starts { Project::named("") } else { Project::clone(&current) };
    let shown = only.map(str::to_owned);
    match purpose {
        Purpose::Decisions => {}
        Purpose::Variables => project.request.inputs.fill_placeholders = true,
        Purpose::Missing(_) => project.files.extend(files),
        Purpose::Start => project.add(Side::New, files, &entries),
        Purpose::Add(side) => project.add(side, files, &entries),
        Purpose::Older => {
            state::update(|state| state.stay_offline = true);
            project.forget_old();
            project.add(Side::Old, files, &entries);
        }
    }
    project.request.secrets.variables.extend(variables);
    project.request.consents.decisions = decisions.unwrap_or(project.request.consents.decisions);
    if let Some(input) = project.input(Side::New).filter(|_| project.name.is_empty()) {
        project.name = input.entry.rsplit('/').next().unwrap_or_default().into();
    }
    if starts {
        replace(project);
    } else {
        planning::edit(|current| *current = project);
    }
    match (purpose, shown) {
        (Purpose::Start, _) => go(if state::get().project.has_something_to_plan() {
            Route::Plan
        } else {
            Route::Files
        }),
        (Purpose::Add(side), Some(path)) => select(side, path),
        _ => {}
    }
    Ok(())
}

pub fn replace(project: Project) {
    let before = state::get().project.clone();
    state::update(|state| {
        (state.offline, state.description, state.entries, state.open_file) =
            (None, None, None, None)
    });
    state::update(|state| state.stay_offline = project.job().from.is_some());
    planning::edit(|current| *current = project);
    let untouched = state::get().examples.iter().any(|example| example.has_files_of(&before));
    if !before.is_empty() && !untouched {
        toast(Toast {
            text: format!("Closed {}.", before.name),
            is_error: false,
            undo: Some(before),
        });
    }
}

pub fn remove(side: Side, path: &str) {
    let before = state::get().project.clone();
    planning::edit(|project| project.remove(side, path));
    toast(Toast { text: format!("Removed {path}."), is_error: false, undo: Some(before) });
}

pub fn open_example(example: &Example) {
    if state::get().is_running() {
        return super::fail("A run is under way. Open an example when it has ended.");
    }
    replace(example.project());
    go(Route::Plan);
    if example.scenario {
        let seeds = example.steps.first().map(|step| step.demo.clone()).unwrap_or_default();
        prepare_demo([vec![DemoControl::Reset], seeds].concat(), false);
    }
}

pub fn take_step(example: &Example, index: usize) {
    planning::edit(|project| example.prepare(project, index));
    if let Some(step) = example.steps.get(index) {
        go(Route::Plan);
        if example.scenario || step.destroy {
            prepare_demo(step.demo.clone(), step.destroy);
        }
    }
}

/// Examples never reach for Azure by themselves.
fn prepare_demo(controls: Vec<DemoControl>, destroy: bool) {
    connection::connect_to_demo();
    let prepared = connection::control_demo(controls);
    attempt(async { prepared.await.map(drop) });
    state::update(|state| state.stay_offline = false);
    if destroy {
        planning::plan_live(Intent::Destroy(None), false);
    }
}

pub fn select(side: Side, path: String) {
    state::update(|state| state.open_file = Some(OpenFile { side, path, place: None }));
}

pub fn jump(side: Side, place: &Location) {
    let open = OpenFile { side, path: place.file.clone(), place: Some(Rc::new(place.clone())) };
    state::update(|state| state.open_file = Some(open));
    go(Route::Files);
}

async fn fetch(url: &str, path: &str) -> Result<Upload, String> {
    let url = file_url(url)?;
    let shown = without_query(&url);
    let unreachable = |_| {
        format!(
            "{shown} could not be fetched. Its host may not let pages read it (CORS); download \
             the file and add it."
        )
    };
    let request = gloo_net::http::Request::get(&url)
        .credentials(RequestCredentials::Omit)
        .referrer_policy(ReferrerPolicy::NoReferrer);
    let response = request.send().await.map_err(unreachable)?;
    let too_large = || format!("{shown} is larger than {} MB.", MAX_FILE_BYTES >> 20);
    if !response.ok() {
        return Err(format!("{shown} answered with status {}.", response.status()));
    }
    if response.headers().get("content-length").and_then(|length| length.parse::<u64>().ok())
        > Some(MAX_FILE_BYTES as u64)
    {
        return Err(too_large());
    }
    let bytes = response.binary().await.map_err(unreachable)?;
    if bytes.len() > MAX_FILE_BYTES {
        Err(too_large())
    } else {
        Ok(Upload { path: path.into(), bytes: STANDARD.encode(bytes) })
    }
}

pub async fn open_url(given: &str) -> Result<(), String> {
    let url = file_url(given)?;
    // The query is usually a signature, which must not be kept or shared.
    let path = without_query(&url);
    open(vec![fetch(&url, path).await?], Purpose::Start).await?;
    planning::edit(|project| {
        if let Some(input) =
            project.input_mut(Side::New).as_mut().filter(|input| input.entry == path)
        {
            input.template_uri = Some(path.into());
        }
    });
    Ok(())
}

/// Keeps what could be fetched, and reports the first that could not.
pub async fn fetch_missing(missing: Vec<Missing>) -> Result<(), String> {
    let name = state::get().project.name.clone();
    let fetch_one = async |Missing { path, url, .. }: Missing| -> Result<_, String> {
        let url = url.unwrap_or_default();
        let mut opened: Opened =
            worker::quick(Quick::Open(vec![fetch(&url, &path).await?])).await?;
        let content = opened.files.pop().map(|(_, content)| content).unwrap_or_default();
        if let Some(text) = content.text.as_ref().filter(|_| url.starts_with(PUBLISHED_MODULES)) {
            // If it cannot be kept, it is offered again next time.
            let _ = host::store(&format!("{}{url}", key::MODULE), text).await;
        }
        Ok((path, content))
    };
    let results = futures::future::join_all(missing.into_iter().map(fetch_one)).await;
    if state::get().project.name == name {
        add_fetched(results.iter().flatten().cloned().collect());
    }
    results.into_iter().find_map(Result::err).map_or(Ok(()), Err)
}

/// Supplies missing modules that were fetched before, and says whether there were any.
pub async fn add_kept_modules() -> bool {
    let state = state::get();
    let mut found = Vec::new();
    for missing in state.offline.iter().flat_map(|review| &review.missing) {
        let Some(url) = missing.url.as_ref().filter(|url| url.starts_with(PUBLISHED_MODULES))
        else {
            continue;
        };
        let kept = host::load(&format!("{}{url}", key::MODULE))
            .await
            .ok()
            .and_then(|kept| kept.as_string());
        let is_new = !state.project.files.contains_key(&missing.path);
        found.extend(
            kept.filter(|_| is_new).map(|text| (missing.path.clone(), Content::from_text(text))),
        );
    }
    state::get().revision == state.revision && add_fetched(found)
}

/// A published file is the same file for both versions.
fn add_fetched(files: Vec<(String, Rc<Content>)>) -> bool {
    let any = !files.is_empty();
    if any {
        planning::edit(|project| {
            if !project.old.is_empty() {
                project.old.extend(files.iter().cloned());
            }
            project.files.extend(files);
        });
    }
    any
}
