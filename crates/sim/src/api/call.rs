//! A request taken apart, and a reply not yet put together.

use armplan_transport::{Headers, Method, Request, Response};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde_json::Value;

use crate::Role;
use crate::error::{Error, Result, Shape};

const UNSAFE: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');
const MAX_BODY_BYTES: usize = 4 << 20;

pub struct Call<'a> {
    pub method: Method,
    pub origin: &'a str,
    /// Unescaped. Like ARM, it forgives doubled slashes.
    pub path: String,
    pub query: &'a str,
    pub headers: &'a Headers,
    pub role: Role,
    /// The failure that an injected fault has in store for the operation that this call starts.
    pub doom: Option<Error>,
    body: &'a str,
}

impl<'a> Call<'a> {
    pub fn new(request: &'a Request) -> Self {
        let (address, query) = request.url.split_once('?').unwrap_or((&request.url, ""));
        let host = address.find("://").map_or(0, |index| index + 3);
        let (origin, path) =
            address.split_at(address[host..].find('/').map_or(address.len(), |index| host + index));
        let path = percent_decode_str(path).decode_utf8_lossy();
        Self {
            method: request.method,
            origin,
            path: path
                .split('/')
                .filter(|segment| !segment.is_empty())
                .flat_map(|segment| ["/", segment])
                .collect(),
            query,
            headers: &request.headers,
            role: Role::Owner,
            doom: None,
            body: request.body.as_deref().unwrap_or(""),
        }
    }

    pub fn parameter(&self, name: &str) -> Option<String> {
        let decode = |text: &str| {
            percent_decode_str(&text.replace('+', " ")).decode_utf8_lossy().into_owned()
        };
        let mut pairs = self.query.split('&').filter_map(|pair| pair.split_once('='));
        pairs
            .find(|(key, _)| decode(key).eq_ignore_ascii_case(name))
            .map(|(_, value)| decode(value))
    }

    pub fn api_version(&self) -> String {
        self.parameter("api-version").unwrap_or_default()
    }

    /// The quoted value after `field eq` in `$filter`, in lower case.
    pub fn filter_on(&self, field: &str) -> Option<String> {
        let filter = self.parameter("$filter")?.to_lowercase();
        Some(filter.split_once(&format!("{field} eq '"))?.1.split('\'').next()?.to_owned())
    }

    pub fn is_read(&self) -> bool {
        matches!(self.method, Method::Get | Method::Head)
    }

    /// The body, which is an object, or null if there is none.
    pub fn json(&self) -> Result<Value> {
        if self.body.len() > MAX_BODY_BYTES {
            let message = "The request content size exceeds the maximum size of 4 MB.";
            return Err(Error::gateway(413, "RequestContentTooLarge", message));
        }
        if self.body.is_empty() {
            return Ok(Value::Null);
        }
        let reason = match serde_json::from_str(self.body) {
            Ok(value @ Value::Object(_)) => return Ok(value),
            Ok(_) => "it is not an object".into(),
            Err(error) => error.to_string(),
        };
        let message =
            format!("The request content was invalid and could not be deserialized: '{reason}'.");
        Err(Error::gateway(400, "InvalidRequestContent", message))
    }

    /// A URL for `path` on the caller's own origin.
    pub fn link(&self, path: &str) -> String {
        format!("{}{}?api-version={}", self.origin, escape(path), escape(&self.api_version()))
    }

    pub fn not_allowed(&self) -> Error {
        let message = format!(
            "The requested resource does not support http method '{}'.",
            self.method.as_str()
        );
        Error::new(405, "MethodNotAllowed", message)
    }
}

pub fn escape(text: &str) -> String {
    utf8_percent_encode(text, UNSAFE).to_string()
}

pub struct Reply {
    pub status: u16,
    pub headers: Headers,
    /// Null is no body, and a string is markup.
    pub body: Value,
}

impl Reply {
    pub fn new(status: u16, body: Value) -> Self {
        Self { status, headers: Headers::default(), body }
    }

    pub fn ok(body: Value) -> Self {
        Self::new(200, body)
    }

    pub fn empty(status: u16) -> Self {
        Self::new(status, Value::Null)
    }

    pub fn header(mut self, name: &str, value: impl ToString) -> Self {
        self.headers.push(name, value.to_string());
        self
    }

    pub fn into_response(self) -> Response {
        let Self { status, mut headers, body } = self;
        let (content_type, body) = match body {
            Value::Null => return Response { status, headers, body: String::new() },
            Value::String(markup) => ("text/html", markup),
            body => (
                "application/json; charset=utf-8",
                serde_json::to_string(&body).unwrap_or_default(),
            ),
        };
        headers.push("content-type", content_type);
        Response { status, headers, body }
    }
}

impl From<Error> for Reply {
    fn from(error: Error) -> Self {
        let reply = Self::new(error.status, error.body());
        if error.shape == Shape::Gateway {
            reply.header("x-ms-failure-cause", "gateway")
        } else {
            reply
        }
    }
}
