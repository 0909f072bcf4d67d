//! The one origin that tokens go to, and the URLs on it.

use std::net::IpAddr;

use armplan_resource::ResourceId;
use armplan_transport::Method;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;

const IN_QUERY: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');
const IN_PATH: &AsciiSet = &IN_QUERY.remove(b'/');

pub(crate) struct Endpoint(String);

impl Endpoint {
    pub fn parse(text: &str) -> Result<Self, String> {
        let wrong = |why: &str| format!("`{text}` cannot be the ARM endpoint: {why}");
        let uri: http::Uri = text.trim().parse().map_err(|_| wrong("it is not a URL"))?;
        let origin =
            origin(&uri).ok_or_else(|| wrong("it must be https://HOST, with no user name"))?;
        if uri.path() != "/" || uri.query().is_some() {
            return Err(wrong("it must have no path or query"));
        }
        if origin.starts_with("http:") && !is_loopback(&uri) {
            return Err(wrong(
                "plain HTTP would expose the token, so it is allowed only on loopback",
            ));
        }
        Ok(Self(origin))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn is_loopback(&self) -> bool {
        self.0.parse().is_ok_and(|uri| is_loopback(&uri))
    }

    /// Whether a URL that a reply named may be given the token.
    pub fn owns(&self, url: &str) -> bool {
        url.parse().ok().and_then(|uri| origin(&uri)).is_some_and(|origin| origin == self.0)
    }

    pub fn url(&self, call: &Call, api_version: &str) -> String {
        let path = format!("{}{}", call.id.prefix(), call.suffix);
        let query: Vec<String> = [("api-version".into(), api_version.into())]
            .iter()
            .chain(&call.query)
            .map(|(name, value)| format!("{name}={}", utf8_percent_encode(value, IN_QUERY)))
            .collect();
        format!("{}{}?{}", self.0, utf8_percent_encode(&path, IN_PATH), query.join("&"))
    }
}

fn is_loopback(uri: &http::Uri) -> bool {
    let host = uri.host().unwrap_or("").trim_matches(['[', ']']);
    host.eq_ignore_ascii_case("localhost") || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
}

fn origin(uri: &http::Uri) -> Option<String> {
    let (scheme, authority) = (uri.scheme_str()?, uri.authority()?.as_str().to_lowercase());
    let usual_port = match scheme {
        "https" => ":443",
        "http" => ":80",
        _ => return None,
    };
    (!authority.contains('@'))
        .then(|| format!("{scheme}://{}", authority.trim_end_matches(usual_port)))
}

/// One request to ARM, before escaping.
#[derive(Clone)]
pub struct Call {
    pub(crate) method: Method,
    pub(crate) id: ResourceId,
    suffix: String,
    /// The one to try first.
    pub(crate) api_version: String,
    query: Vec<(String, String)>,
    pub(crate) body: Option<String>,
    pub(crate) if_match_any: bool,
    /// Whether it may be sent again when its reply is lost.
    pub(crate) repeatable: bool,
}

impl Call {
    /// A call to the path of `id`. `suffix` is empty, or what follows the id, such as
    /// `/providers/Microsoft.Authorization/locks`.
    pub fn new(method: Method, id: &ResourceId, suffix: &str, api_version: &str) -> Self {
        Self {
            method,
            id: id.clone(),
            suffix: suffix.into(),
            api_version: api_version.into(),
            query: Vec::new(),
            body: None,
            if_match_any: false,
            repeatable: true,
        }
    }

    /// As [`Self::new`], for a GET.
    pub fn get(id: &ResourceId, suffix: &str, api_version: &str) -> Self {
        Self::new(Method::Get, id, suffix, api_version)
    }

    /// Adds a query parameter. The value is escaped when it is sent; the name is not.
    pub fn query(mut self, name: &str, value: &str) -> Self {
        self.query.push((name.into(), value.into()));
        self
    }

    /// Sets the JSON body.
    pub fn body(self, body: &Value) -> Self {
        Self { body: Some(body.to_string()), ..self }
    }

    /// The type that it is about, with any action as if that were a child type. For a provider's
    /// own listing it is only the namespace.
    pub(crate) fn resource_type(&self) -> String {
        let (start, rest) = match self.suffix.rsplit_once("/providers/") {
            Some((_, rest)) => {
                let (namespace, rest) = rest.split_once('/').unwrap_or((rest, ""));
                (namespace.to_owned(), rest)
            }
            None => (self.id.resource_type(), self.suffix.trim_start_matches('/')),
        };
        let types = rest.split('/').step_by(2).filter(|segment| !segment.is_empty());
        types.fold(start, |whole, segment| format!("{whole}/{segment}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plain_http_is_for_loopback_only() {
        for good in
            ["http://127.0.0.1:9", "http://localhost:9/", "http://[::1]:9", "https://arm.example"]
        {
            assert!(Endpoint::parse(good).is_ok(), "{good}");
        }
        for bad in [
            "http://arm.example",
            "http://localhost.example",
            "http://localhost@a.example",
            "a",
            "https://a/b",
        ] {
            assert!(Endpoint::parse(bad).is_err(), "{bad}");
        }
    }

    #[test]
    fn only_the_same_origin_is_owned() {
        let endpoint = Endpoint::parse("https://arm.example").unwrap();
        assert!(endpoint.owns("https://ARM.example:443/x?y"));
        for other in [
            "https://arm.example.org/",
            "https://arm.example@b.example/",
            "http://arm.example/",
            "/x",
        ] {
            assert!(!endpoint.owns(other), "{other}");
        }
    }

    #[test]
    fn names_cannot_end_the_path() {
        let id = "/subscriptions/s/resourceGroups/a?b#c%2e\\ d".parse().unwrap();
        assert_eq!(
            Endpoint::parse("https://arm.example").unwrap().url(&Call::get(&id, "", ""), "1&x=2"),
            "https://arm.example/subscriptions/s/resourceGroups/a%3Fb%23c%252e%5C%20d\
             ?api-version=1%26x%3D2"
        );
    }
}
