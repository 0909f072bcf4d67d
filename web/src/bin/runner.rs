//! The WebAssembly of the runner, which the page loads when it first calls it.

use armplan_web::workers;
use wasm_bindgen::prelude::wasm_bindgen;

fn main() {
    workers::report_panics();
}

/// Called by `web/js/worker.ts` for each call from the page.
#[wasm_bindgen]
pub async fn answer(call: String) -> String {
    workers::runner::answer(&call).await
}
