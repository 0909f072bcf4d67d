//! HTTP, a clock and a sleep, as traits that each host implements. Nothing here knows ARM.
//!
//! Futures need not be `Send`: the page has one thread, and the command line runs the same code on
//! one.

#[cfg(feature = "fetch")]
pub mod fetch;

use std::fmt;
use std::time::Duration;

pub use futures::future::LocalBoxFuture;

/// How a host sends HTTP requests.
pub trait Transport {
    /// Sends one request and follows no redirect. A response of any status is `Ok`.
    fn send(&self, request: Request) -> LocalBoxFuture<'_, Result<Response, NoReply>>;
}

/// How a host tells the time and waits, so that tests can do both without real time.
pub trait Clock {
    /// The time since the Unix epoch.
    fn now(&self) -> Duration;
    /// Ends once `duration` has passed on this clock.
    fn sleep(&self, duration: Duration) -> LocalBoxFuture<'_, ()>;
}

/// The HTTP methods that ARM uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Method {
    Get,
    Head,
    Put,
    Patch,
    Post,
    Delete,
}

impl Method {
    /// The name in upper case, as it is sent.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Get => "GET",
            Self::Head => "HEAD",
            Self::Put => "PUT",
            Self::Patch => "PATCH",
            Self::Post => "POST",
            Self::Delete => "DELETE",
        }
    }

    /// Reads a method's name in any case.
    pub fn parse(text: &str) -> Option<Self> {
        let all = [Self::Get, Self::Head, Self::Put, Self::Patch, Self::Post, Self::Delete];
        all.into_iter().find(|method| method.as_str().eq_ignore_ascii_case(text))
    }
}

/// An HTTP request. It has no `Debug`, since it carries a token and secrets.
#[derive(Clone)]
pub struct Request {
    pub method: Method,
    /// Absolute and already escaped.
    pub url: String,
    pub headers: Headers,
    pub body: Option<String>,
}

/// An HTTP response, with all of its body.
#[derive(Clone, Debug, Default)]
pub struct Response {
    pub status: u16,
    pub headers: Headers,
    pub body: String,
}

/// Names and values, in the order in which they came.
#[derive(Clone, Debug, Default)]
pub struct Headers(pub Vec<(String, String)>);

impl Headers {
    /// The first value under this name, in any case.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.0
            .iter()
            .find(|(key, _)| key.eq_ignore_ascii_case(name))
            .map(|(_, value)| value.as_str())
    }

    /// Adds a header, and keeps any earlier one of the same name.
    pub fn push(&mut self, name: &str, value: impl Into<String>) {
        self.0.push((name.to_owned(), value.into()));
    }
}

/// No response came. The server may have acted on the request all the same.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NoReply(pub String);

impl fmt::Display for NoReply {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
