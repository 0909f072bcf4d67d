//! The keys under which the page and its workers store things. They are a stable format.

/// In IndexedDB: the user's work.
pub const PROJECT: &str = "project";
/// In IndexedDB: the demo subscription.
pub const DEMO: &str = "demo";
/// In IndexedDB: how the key of every journal starts.
pub const JOURNALS: &str = "journal/";
/// In local storage: the settings. `web/js/boot.ts` reads the theme from there too.
pub const SETTINGS: &str = "armplan settings";

/// In IndexedDB: the journal of the run with this name.
pub fn journal(run: &str) -> String {
    format!("{JOURNALS}{run}")
}

/// In IndexedDB: the published module that was fetched from this address.
pub fn module(url: &str) -> String {
    format!("module/{url}")
}
