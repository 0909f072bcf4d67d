//! Refusals, in the shapes that ARM and its providers give them.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Error {
    pub status: u16,
    pub code: String,
    pub message: String,
    pub details: Vec<Value>,
    pub shape: Shape,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Shape {
    #[default]
    Standard,
    /// The standard shape, from ARM itself and not a provider.
    Gateway,
    /// `{code, message}`, as SQL and DNS answer.
    Unwrapped,
    /// `{Code, Message}`, as App Service answers.
    Pascal,
    /// `{Error: {Code, Message}}`, as a group's deletion ends.
    WrappedPascal,
    Markup,
}

impl Error {
    pub fn new(status: u16, code: &str, message: impl Into<String>) -> Self {
        Self { status, code: code.into(), message: message.into(), ..Self::default() }
    }

    pub fn gateway(status: u16, code: &str, message: impl Into<String>) -> Self {
        Self::new(status, code, message).shaped(Shape::Gateway)
    }

    pub fn markup(status: u16) -> Self {
        Self::new(status, status_name(status), "The service could not handle the request.")
            .shaped(Shape::Markup)
    }

    pub fn shaped(self, shape: Shape) -> Self {
        Self { shape, ..self }
    }

    pub fn with_details(self, details: Vec<Value>) -> Self {
        Self { details, ..self }
    }

    /// The standard `error` object.
    pub fn object(&self) -> Value {
        let mut object = json!({ "code": self.code, "message": self.message });
        if !self.details.is_empty() {
            object["details"] = self.details.clone().into();
        }
        object
    }

    /// The body of the reply; a string for markup.
    pub fn body(&self) -> Value {
        let (code, message) = (&self.code, &self.message);
        let pascal = |details: Value| {
            json!({
                "Code": code,
                "Message": message,
                "Target": null,
                "Details": details,
            })
        };
        match self.shape {
            Shape::Standard | Shape::Gateway => json!({ "error": self.object() }),
            Shape::Unwrapped => self.object(),
            Shape::Pascal => pascal(json!([{ "Message": message }, { "Code": code }])),
            Shape::WrappedPascal => json!({ "Error": pascal(self.details.clone().into()) }),
            Shape::Markup => format!(
                "<!DOCTYPE html>\r\n<html><head><title>{code}</title></head><body>\
                 <h2>{message}</h2></body></html>"
            )
            .into(),
        }
    }
}

/// A status as deployment operations spell it.
pub fn status_name(status: u16) -> &'static str {
    match status {
        200 => "OK",
        201 => "Created",
        401 => "Unauthorized",
        403 => "Forbidden",
        404 => "NotFound",
        405 => "MethodNotAllowed",
        409 => "Conflict",
        412 => "PreconditionFailed",
        429 => "TooManyRequests",
        502 => "BadGateway",
        503 => "ServiceUnavailable",
        504 => "GatewayTimeout",
        500.. => "InternalServerError",
        _ => "BadRequest",
    }
}
