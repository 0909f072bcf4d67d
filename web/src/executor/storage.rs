//! What the page itself reads from the browser's storage and writes to it. Where storage is off,
//! it looks empty.

use armplan_web::model::project::Content;
use armplan_web::model::settings::Settings;
use armplan_web::model::{Fetched, Remote};
use armplan_web::protocol::key;

use crate::host;

/// The stored settings, or the defaults.
pub fn settings() -> Settings {
    let stored = local_storage().and_then(|storage| storage.get_item(key::SETTINGS).ok()?);
    stored.and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default()
}

/// Stores the settings and shows their theme. At the start, `web/js/boot.ts` shows it.
pub fn keep_settings(settings: &Settings) {
    host::show_theme(settings.dark);
    if let Some(storage) = local_storage() {
        // If they cannot be stored, they last as long as the tab.
        let _ =
            storage.set_item(key::SETTINGS, &serde_json::to_string(settings).unwrap_or_default());
    }
}

fn local_storage() -> Option<web_sys::Storage> {
    host::window().local_storage().ok()?
}

/// The text in IndexedDB under this key.
pub async fn load(key: &str) -> Option<String> {
    host::load(key).await.ok()?.as_string()
}

/// The texts of all journals.
pub async fn journals() -> Vec<String> {
    host::from_js(host::load_all(key::JOURNALS).await).unwrap_or_default()
}

/// Stores a published module. If that fails, fetching it is offered again next time.
pub async fn keep_module(url: String, text: String) {
    let _ = host::store(&key::module(&url), &text).await;
}

/// Those of the files that are stored as modules.
pub async fn find_modules(files: Vec<Remote>) -> Vec<Fetched> {
    let mut found = Vec::new();
    for file in files {
        if let Some(text) = load(&key::module(&file.url)).await {
            found.push(Fetched { file, content: Content::from_text(text) });
        }
    }
    found
}
