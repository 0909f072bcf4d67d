//! The planner for JavaScript. `package/api.ts` gives these functions their types.
#![cfg(target_arch = "wasm32")]

mod host;

use std::rc::Rc;

use armplan_format::{Ended, Ignore, Plan, Request, link};
use armplan_planner::types::{Types, embedded};
use armplan_planner::{self as planner, Workspace, explore};
use armplan_resource::Target;
use armplan_syntax::{Files, MemoryFiles};
use armplan_transport::Clock;
use armplan_transport::fetch::BrowserClock;
use js_sys::{Array, JSON, Uint8Array};
use serde::Serialize;
use serde::de::DeserializeOwned;
use wasm_bindgen::prelude::*;

use crate::host::Host;

type Returned = Result<JsValue, JsError>;

#[wasm_bindgen]
extern "C" {
    /// Each file is a pair of its path and its bytes.
    pub type Input;
    #[wasm_bindgen(method, getter)]
    fn files(this: &Input) -> Array;
    #[wasm_bindgen(method, getter, js_name = oldFiles)]
    fn old_files(this: &Input) -> Option<Array>;
    #[wasm_bindgen(method, getter)]
    fn types(this: &Input) -> Option<Array>;
    #[wasm_bindgen(method, getter)]
    fn policies(this: &Input) -> Option<Array>;
    #[wasm_bindgen(method, getter)]
    fn request(this: &Input) -> JsValue;
    #[wasm_bindgen(method, getter, js_name = otherKeys)]
    fn other_keys(this: &Input) -> Vec<String>;
}

fn read<T: DeserializeOwned>(what: &str, value: JsValue) -> Result<T, JsError> {
    serde_wasm_bindgen::from_value(value).map_err(|error| JsError::new(&format!("{what}: {error}")))
}

/// A template's integers may be too large for JavaScript, which then rounds them as `JSON.parse`
/// would.
fn write(value: &impl Serialize) -> Returned {
    JSON::parse(&serde_json::to_string(value)?).map_err(|_| JsError::new("the result is too large"))
}

/// There is none of a value that has a cycle or a `BigInt` in it.
fn json_text(value: &JsValue) -> Option<String> {
    JSON::stringify(value).ok()?.as_string()
}

/// The bytes of the plan file, so that its version is checked as anywhere else.
fn read_plan(plan: &JsValue) -> Result<Plan, JsError> {
    Ok(Plan::from_json(&json_text(plan).unwrap_or_default())?)
}

fn open(input: &Input) -> Result<(Workspace, Request), JsError> {
    let held = |pairs: Array| -> MemoryFiles {
        let file = |pair: Array| {
            (pair.get(0).as_string().unwrap_or_default(), Uint8Array::new(&pair.get(1)).to_vec())
        };
        pairs.iter().map(|pair| file(pair.into())).collect()
    };
    let files = |pairs: Array| -> Rc<dyn Files> { Rc::new(held(pairs)) };
    let new = files(input.files());
    let types = Types::new(embedded(), input.types().map(files));
    let mut workspace = Workspace::of_versions(input.old_files().map_or(new.clone(), files), new);
    if let Some(pairs) = input.policies() {
        let policies = planner::read_policies(&held(pairs), BrowserClock.now().as_secs());
        workspace = workspace.with_policies(policies.map_err(|error| JsError::new(&error))?);
    }
    let mut request = read("request", input.request())?;
    // JSON leaves out an option that is `undefined`, which says nothing.
    let written = json_text(&input.request()).and_then(|text| serde_json::from_str(&text).ok());
    planner::heed_unknown_options(&mut request, written.as_ref(), &input.other_keys());
    Ok((workspace.checked_with(Rc::new(types)), request))
}

#[wasm_bindgen]
pub fn expand(input: &Input, show_secrets: bool) -> Returned {
    let (workspace, request) = open(input)?;
    write(&planner::expand(&workspace, &request, show_secrets))
}

#[wasm_bindgen]
pub fn check(input: &Input) -> Returned {
    let (workspace, request) = open(input)?;
    write(&planner::check(&workspace, &request))
}

#[wasm_bindgen]
pub fn plan(input: &Input) -> Returned {
    let (workspace, request) = open(input)?;
    write(&planner::plan_offline(&workspace, &request, BrowserClock.now().as_secs()))
}

#[wasm_bindgen(js_name = planLive)]
pub async fn plan_live(input: Input, host: Host) -> Returned {
    let (workspace, request) = open(&input)?;
    write(&planner::plan_live(&workspace, &request, &host.client()?, &host).await)
}

#[wasm_bindgen]
pub async fn apply(input: Input, plan: JsValue, host: Host) -> Returned {
    let (workspace, request) = open(&input)?;
    let outcome =
        planner::apply(&workspace, &request, &read_plan(&plan)?, &host.client()?, &host).await;
    write(&Ended::from(outcome))
}

#[wasm_bindgen]
pub async fn inventory(target: JsValue, host: Host) -> Returned {
    let inventory = explore::inventory(&host.client()?, &read("target", target)?, &host).await;
    write(&inventory.map_err(|error| JsError::new(&error))?)
}

#[wasm_bindgen]
pub async fn drift(
    target: JsValue,
    workload: Option<String>,
    ignore: JsValue,
    host: Host,
) -> Returned {
    let (target, ignored): (Target, Vec<Ignore>) =
        (read("target", target)?, read("ignore", ignore)?);
    let subject = (&target, workload.as_deref());
    let drift = explore::drift(&host.client()?, subject, &ignored, &host).await;
    write(&drift.map_err(|error| JsError::new(&error))?)
}

#[wasm_bindgen(js_name = encodeLink)]
pub fn encode_link(input: &Input, plan: &JsValue, options: JsValue) -> Returned {
    let (workspace, request) = open(input)?;
    write(&planner::share(&workspace, &request, &read_plan(plan)?, read("options", options)?))
}

#[wasm_bindgen(js_name = decodeLink)]
pub fn decode_link(text: &str) -> Returned {
    write(&link::decode(text)?)
}
