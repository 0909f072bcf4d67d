//! What the two workers have in common.

pub mod files;
pub mod host;

use serde::Serialize;
use serde::de::DeserializeOwned;

pub fn report_panics() {
    std::panic::set_hook(Box::new(|panic| {
        // The message could quote a secret; the place cannot.
        let place = panic.location().map(ToString::to_string).unwrap_or_default();
        host::crash(&format!("it met a fault of its own at {place}. Please report this."));
    }));
}

/// Reads a call, and gives what `dispatch` makes of it as the JSON of a `Result`.
pub async fn answer<C: DeserializeOwned>(
    call: &str,
    dispatch: impl AsyncFnOnce(C) -> Result<String, String>,
) -> String {
    let reply = match serde_json::from_str(call) {
        Ok(call) => dispatch(call).await,
        Err(error) => Err(format!(
            "The worker could not read the page's call ({:?}). Reload the page.",
            error.classify()
        )),
    };
    reply
        .unwrap_or_else(|message| serde_json::to_string(&Err::<(), _>(message)).unwrap_or_default())
}

pub fn reply<T: Serialize>(value: T) -> Result<String, String> {
    serde_json::to_string(&Ok::<T, ()>(value)).map_err(|error| error.to_string())
}
