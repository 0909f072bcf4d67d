//! What the benchmark's page calls.

use wasm_bindgen::prelude::*;

use crate::case::{self, Case};

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = performance)]
    fn now() -> f64;
}

/// The browser's clock is too coarse for one small case, so this is the median of the totals of
/// whole rounds.
#[wasm_bindgen]
pub fn total_milliseconds(cases: &str) -> Result<f64, JsError> {
    let cases: Vec<Case> = serde_json::from_str(cases)?;
    let expand = case::expander(&cases);
    let round = |_| {
        let start = now();
        for index in 0..cases.len() {
            expand(index);
        }
        now() - start
    };
    Ok(case::medians(1, round)[0])
}
