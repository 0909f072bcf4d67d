//! The embedding portal's token callback and progress listener.

use std::rc::Rc;

use armplan_format::Event;
use armplan_planner::{Client, Credential, Observer, Rejection};
use armplan_transport::LocalBoxFuture;
use armplan_transport::fetch::{BrowserClock, Fetch};
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    #[derive(Clone)]
    pub type Host;
    #[wasm_bindgen(method, getter)]
    fn endpoint(this: &Host) -> String;
    #[wasm_bindgen(method, catch, js_name = token)]
    async fn ask_for_token(this: &Host, rejection: JsValue) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, js_name = tokenFailure)]
    fn token_failure(this: &Host) -> Option<String>;
    #[wasm_bindgen(method, catch)]
    fn notify(this: &Host, event: JsValue) -> Result<(), JsValue>;
    #[wasm_bindgen(method)]
    fn aborted(this: &Host) -> bool;
}

impl Host {
    pub fn client(&self) -> Result<Client, JsError> {
        Client::new(&self.endpoint(), Rc::new(Fetch), Rc::new(BrowserClock), Rc::new(self.clone()))
            .map_err(|why| JsError::new(&why))
    }
}

impl Credential for Host {
    fn token(&self, rejected: Option<Rejection>) -> LocalBoxFuture<'_, Option<String>> {
        Box::pin(async move {
            self.ask_for_token(serde_wasm_bindgen::to_value(&rejected).ok()?)
                .await
                .ok()?
                .as_string()
        })
    }

    fn failure(&self) -> Option<String> {
        self.token_failure().map(|why| format!("`getToken` failed: {why}"))
    }
}

impl Observer for Host {
    fn event(&self, event: Event) {
        // A listener that throws must not end a run halfway.
        let _ = crate::write(&event).map(|event| self.notify(event));
    }

    fn cancelled(&self) -> bool {
        self.aborted()
    }
}
