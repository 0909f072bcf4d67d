//! What `web/js/worker-host.ts` offers.

use wasm_bindgen::prelude::*;

use crate::protocol::runner::Notice;

#[wasm_bindgen(raw_module = "./worker-host.js")]
extern "C" {
    #[wasm_bindgen(js_name = notify)]
    fn notify_text(notice: &str);
    /// Tells the page that this worker is of no more use.
    pub fn crash(cause: &str);
    /// An address under which the page can offer this text as a download, without reading it.
    #[wasm_bindgen(js_name = blobUrl)]
    pub fn blob_url(text: &str) -> String;
    /// The text in IndexedDB under this key, or `undefined`.
    #[wasm_bindgen(catch)]
    pub async fn load(key: &str) -> Result<JsValue, JsValue>;
    /// Puts a text into IndexedDB.
    #[wasm_bindgen(catch)]
    pub async fn store(key: &str, text: &str) -> Result<(), JsValue>;
    /// Takes a text out of IndexedDB.
    #[wasm_bindgen(catch)]
    pub async fn remove(key: &str) -> Result<(), JsValue>;
}

/// Tells the page something that it has not asked for.
pub fn notify(notice: &Notice) {
    notify_text(&serde_json::to_string(notice).unwrap_or_default());
}
