//! What `web/js/worker-host.ts` offers.

use wasm_bindgen::prelude::*;

use crate::protocol::Notice;

#[wasm_bindgen(raw_module = "./worker-host.js")]
extern "C" {
    #[wasm_bindgen(js_name = notify)]
    fn notify_text(notice: &str);
    pub fn crash(cause: &str);
    #[wasm_bindgen(catch)]
    pub async fn load(key: &str) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(catch)]
    pub async fn store(key: &str, text: &str) -> Result<(), JsValue>;
    #[wasm_bindgen(catch)]
    pub async fn remove(key: &str) -> Result<(), JsValue>;
}

pub fn notify(notice: &Notice) {
    notify_text(&serde_json::to_string(notice).unwrap_or_default());
}
