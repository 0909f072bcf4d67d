//! HTTP through `fetch`, and time from JavaScript: in a page, a worker or Node.

use std::pin::pin;
use std::time::Duration;

use futures::future::{Either, select};
use gloo_net::http::RequestBuilder;
use web_sys::{AbortController, RequestCache, RequestCredentials, RequestRedirect};

use crate::{Clock, Headers, LocalBoxFuture, NoReply, Request, Response, Transport};

/// ARM gives up on a provider after a minute, so a request that takes twice that is lost.
const TIMEOUT: Duration = Duration::from_secs(120);

pub struct BrowserClock;

impl Clock for BrowserClock {
    fn now(&self) -> Duration {
        Duration::from_millis(js_sys::Date::now() as u64)
    }

    fn sleep(&self, duration: Duration) -> LocalBoxFuture<'_, ()> {
        // A longer timeout would overflow and fire at once.
        Box::pin(gloo_timers::future::TimeoutFuture::new(
            duration.as_millis().min(i32::MAX as u128) as u32,
        ))
    }
}

pub struct Fetch;

impl Transport for Fetch {
    fn send(&self, request: Request) -> LocalBoxFuture<'_, Result<Response, NoReply>> {
        Box::pin(async move {
            let abort = AbortController::new()
                .map_err(|_| NoReply("this host has no AbortController".into()))?;
            match select(pin!(fetch(request, &abort)), BrowserClock.sleep(TIMEOUT)).await {
                Either::Left((reply, _)) => {
                    reply.map_err(|error| NoReply(format!("no reply came ({error})")))
                }
                Either::Right(_) => {
                    abort.abort();
                    Err(NoReply("no reply came within two minutes".into()))
                }
            }
        })
    }
}

async fn fetch(request: Request, abort: &AbortController) -> Result<Response, gloo_net::Error> {
    let headers = gloo_net::http::Headers::new();
    for (name, value) in &request.headers.0 {
        headers.append(name, value);
    }
    let builder = RequestBuilder::new(&request.url)
        .method(request.method.as_str().parse().unwrap_or_default())
        .headers(headers)
        .redirect(RequestRedirect::Error)
        .credentials(RequestCredentials::Omit)
        // A reply can hold secrets, and an old one is a wrong one.
        .cache(RequestCache::NoStore)
        .abort_signal(Some(&abort.signal()));
    let response = match request.body {
        Some(body) => builder.body(body)?.send().await?,
        None => builder.send().await?,
    };
    let headers = Headers(response.headers().entries().collect());
    Ok(Response { status: response.status(), headers, body: response.text().await? })
}
