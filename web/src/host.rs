//! What `web/js/host.ts` offers, and the few parts of the browser that the page uses directly.
//! The imported functions are described there.

use armplan_web::browser::thrown;
use armplan_web::protocol::Upload;
use serde::Serialize;
use serde::de::DeserializeOwned;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{AbortSignal, DataTransfer, Document, Element, HtmlInputElement, Window};

#[wasm_bindgen(raw_module = "./host.js")]
extern "C" {
    #[wasm_bindgen(js_name = callWorker)]
    pub fn call_worker(name: &str, call: &str) -> js_sys::Promise;
    #[wasm_bindgen(js_name = listenToWorkers)]
    pub fn listen_to_workers(on_notice: &JsValue, on_crash: &JsValue);

    #[wasm_bindgen(js_name = readChosenFiles)]
    fn chosen_files(input: &HtmlInputElement) -> js_sys::Promise;
    #[wasm_bindgen(js_name = readDroppedFiles)]
    fn dropped_files(transfer: &DataTransfer) -> js_sys::Promise;

    #[wasm_bindgen(js_name = canPickFolder)]
    pub fn can_pick_folder() -> bool;
    #[wasm_bindgen(js_name = pickFolder)]
    fn picked_folder() -> js_sys::Promise;
    #[wasm_bindgen(js_name = tieFolder)]
    pub async fn tie_folder(key: &str, name: &str) -> JsValue;
    #[wasm_bindgen(catch, js_name = readFolder)]
    pub async fn read_folder(key: &str, to_write: bool) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(catch, js_name = writeFolder)]
    pub async fn write_folder(key: &str, files: JsValue) -> Result<(), JsValue>;

    #[wasm_bindgen(catch, js_name = loadTogether)]
    pub async fn load_together(key: &str, prefix: &str) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(catch)]
    pub async fn commit(commit: JsValue) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(js_name = watchStorage)]
    pub fn watch_storage(on_change: &JsValue);
    #[wasm_bindgen(catch)]
    pub async fn load(key: &str) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(catch, js_name = loadAll)]
    pub async fn load_all(prefix: &str) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(catch)]
    pub async fn store(key: &str, text: &str) -> Result<(), JsValue>;
    #[wasm_bindgen(catch)]
    pub async fn remove(key: &str) -> Result<(), JsValue>;

    #[wasm_bindgen(js_name = workOffline)]
    pub fn work_offline(on_update: &JsValue);
    #[wasm_bindgen(js_name = installUpdate)]
    pub fn install_update();
    #[wasm_bindgen(js_name = anyRunGoesOn)]
    pub async fn any_run_goes_on() -> JsValue;
    #[wasm_bindgen(js_name = watchOtherTabs)]
    pub fn watch_other_tabs(on_runs: &JsValue);
    #[wasm_bindgen(js_name = holdRun)]
    fn hold_run_until_called() -> js_sys::Function;

    #[wasm_bindgen(catch, js_name = signIn)]
    pub async fn sign_in(registration: JsValue, claims: Option<String>)
    -> Result<JsValue, JsValue>;
    #[wasm_bindgen(catch, js_name = renewToken)]
    pub async fn renew_token() -> Result<JsValue, JsValue>;
    #[wasm_bindgen(js_name = signOut)]
    pub fn sign_out();

    #[wasm_bindgen(js_name = warnBeforeLeaving)]
    pub fn warn_before_leaving(warn: bool);
    #[wasm_bindgen(js_name = replaceAddress)]
    pub fn replace_address(href: &str);
    #[wasm_bindgen(js_name = randomName)]
    pub fn random_name() -> String;
    #[wasm_bindgen(js_name = untilFetchingStops)]
    pub fn until_fetching_stops() -> AbortSignal;
    #[wasm_bindgen(js_name = stopFetching)]
    pub fn stop_fetching();

    pub fn download(name: &str, text: &str);
    #[wasm_bindgen(js_name = downloadBlob)]
    pub fn download_blob(name: &str, url: &str);
    #[wasm_bindgen(js_name = downloadFile)]
    pub fn download_file(name: &str, content: JsValue);
    #[wasm_bindgen(catch, js_name = downloadZip)]
    pub async fn download_zip(name: &str, files: JsValue) -> Result<(), JsValue>;
    #[wasm_bindgen(catch)]
    pub async fn copy(text: &str) -> Result<(), JsValue>;
    #[wasm_bindgen(js_name = formatTime)]
    fn format_seconds(seconds: f64) -> String;
    #[wasm_bindgen(js_name = prefersDark)]
    pub fn prefers_dark() -> bool;
    #[wasm_bindgen(js_name = bringIntoSight)]
    pub fn bring_into_sight(element: &Element);
    #[wasm_bindgen(js_name = coverPage)]
    fn cover_page_until_called(pane: &Element, on_back: &JsValue) -> js_sys::Function;
    #[wasm_bindgen(js_name = watchHeight)]
    fn watch_height_until_called(element: &Element, on_height: &JsValue) -> js_sys::Function;

    #[wasm_bindgen(catch, js_name = createEditor)]
    pub async fn create_editor(
        parent: &Element,
        on_typing: &JsValue,
        on_edit: &JsValue,
        on_ask: &JsValue,
    ) -> Result<JsValue, JsValue>;
}

#[wasm_bindgen]
extern "C" {
    #[derive(Clone, PartialEq)]
    pub type Editor;
    #[wasm_bindgen(method)]
    pub fn show(this: &Editor, key: &str, path: &str, text: &str, read_only: bool);
    #[wasm_bindgen(method)]
    pub fn compare(this: &Editor, original: Option<&str>);
    #[wasm_bindgen(method)]
    pub fn report(this: &Editor, reports: JsValue);
    #[wasm_bindgen(method)]
    pub fn reveal(this: &Editor, place: JsValue);
    #[wasm_bindgen(method)]
    pub fn destroy(this: &Editor);
}

/// Reads the files of a file picker. It takes them at once, as the browser requires.
pub fn read_chosen_files(input: &HtmlInputElement) -> impl Future<Output = Uploads> + use<> {
    uploads(chosen_files(input))
}

/// Reads dropped files and folders. It takes them at once, as the browser requires.
pub fn read_dropped_files(transfer: &DataTransfer) -> impl Future<Output = Uploads> + use<> {
    uploads(dropped_files(transfer))
}

/// Lets the user pick a folder that the browser can read again. `None` if they pick none.
pub async fn pick_folder() -> Option<Uploads> {
    from_js(JsFuture::from(picked_folder()).await).transpose()
}

type Uploads = Result<Vec<Upload>, String>;

async fn uploads(read: js_sys::Promise) -> Uploads {
    from_js(JsFuture::from(read).await)
}

/// Shows the dark or the light theme or, with `None`, the system's.
pub fn show_theme(dark: Option<bool>) {
    let class = match dark {
        Some(true) => "dark",
        Some(false) => "light",
        None => "",
    };
    if let Some(root) = document().document_element() {
        root.set_class_name(class);
    }
}

/// Ends what the host began for us when it is dropped.
pub struct Until(js_sys::Function);

impl Drop for Until {
    fn drop(&mut self) {
        let _ = self.0.call0(&JsValue::NULL);
    }
}

/// Marks this tab as running: the browser warns before leaving, and no tab installs an update.
pub fn hold_run() -> Until {
    Until(hold_run_until_called())
}

/// Calls back with the element's height in pixels, now and whenever it changes.
pub fn watch_height(element: &Element, on_height: impl Fn(i32) + 'static) -> Until {
    Until(watch_height_until_called(
        element,
        &Closure::<dyn Fn(i32)>::new(on_height).into_js_value(),
    ))
}

/// If the pane covers the page, as on a phone, it takes the focus, and Back calls back.
pub fn cover_page(pane: &Element, on_back: impl Fn() + 'static) -> Until {
    Until(cover_page_until_called(pane, &Closure::<dyn Fn()>::new(on_back).into_js_value()))
}

/// Seconds since the Unix epoch as a date and a time, in the user's locale.
pub fn format_time(seconds: u64) -> String {
    format_seconds(seconds as f64)
}

/// A value as a plain JavaScript object.
pub fn to_js(value: &impl Serialize) -> JsValue {
    serde_wasm_bindgen::to_value(value).unwrap_or_default()
}

/// What a JavaScript function returned, or what it threw as a sentence.
pub fn from_js<T: DeserializeOwned>(value: Result<JsValue, JsValue>) -> Result<T, String> {
    serde_wasm_bindgen::from_value(value.map_err(thrown)?).map_err(|error| error.to_string())
}

/// The page's window. A worker has none.
pub fn window() -> Window {
    web_sys::window().expect_throw("the app runs in a window")
}

/// The page's document.
pub fn document() -> Document {
    window().document().expect_throw("a window has a document")
}

/// The page's own address, without query or fragment.
pub fn page_url() -> String {
    let location = window().location();
    location.origin().unwrap_or_default() + &location.pathname().unwrap_or_default()
}
