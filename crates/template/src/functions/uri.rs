//! URIs, resolved and normalised as .NET does it, which differs from browsers in what it escapes.

use std::fmt::{self, Write};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use crate::Value;
use crate::failure::{Failure, Outcome};

const COMPONENT: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// The query and the fragment keep their `?` and `#`.
#[derive(Clone, Default)]
struct Uri<'a> {
    scheme: Option<&'a str>,
    authority: Option<&'a str>,
    path: String,
    query: &'a str,
    fragment: &'a str,
}

impl<'a> Uri<'a> {
    fn split(text: &'a str) -> Self {
        let cut =
            |text: &'a str, marks: &[char]| text.split_at(text.find(marks).unwrap_or(text.len()));
        let (text, fragment) = cut(text.trim(), &['#']);
        let (text, query) = cut(text, &['?']);
        let is_scheme = |scheme: &str| {
            scheme.starts_with(|first: char| first.is_ascii_alphabetic())
                && scheme.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(&byte))
        };
        let (scheme, text) = match text.split_once(':') {
            Some((scheme, rest)) if is_scheme(scheme) => (Some(scheme), rest),
            _ => (None, text),
        };
        let (authority, path) = match text.strip_prefix("//").map(|rest| cut(rest, &['/', '\\'])) {
            Some((authority, path)) => (Some(authority), path),
            None => (None, text),
        };
        Self { scheme, authority, path: path.replace('\\', "/"), query, fragment }
    }

    fn absolute(value: &'a Value) -> Outcome<Self> {
        let uri = Self::split(value.text()?);
        let has_host = uri.authority.is_none() || !uri.host_and_port().0.is_empty();
        if uri.scheme.is_none() || !has_host {
            return Err(Failure::expected("an absolute URI", value));
        }
        Ok(uri)
    }

    /// The port is `None` when it is the scheme's own.
    fn host_and_port(&self) -> (String, Option<u16>) {
        let host = self.authority.unwrap_or("").rsplit('@').next().unwrap_or("");
        let (host, port) = match host.rsplit_once(':') {
            Some((host, port)) if port.is_empty() || port.parse::<u16>().is_ok() => {
                (host, port.parse().ok())
            }
            _ => (host, None),
        };
        let default = match self.scheme.unwrap_or("").to_ascii_lowercase().as_str() {
            "http" | "ws" => Some(80),
            "https" | "wss" => Some(443),
            "ftp" => Some(21),
            _ => None,
        };
        (host.to_lowercase(), port.filter(|port| Some(*port) != default))
    }

    fn normal_path(&self) -> String {
        let path = escape(&self.path);
        if self.authority.is_none() {
            return path;
        }
        let mut kept = Vec::new();
        for segment in path.split('/').skip(1) {
            match segment {
                "." => {}
                ".." => {
                    kept.pop();
                }
                _ => kept.push(segment),
            }
        }
        if path.ends_with("/.") || path.ends_with("/..") {
            kept.push("");
        }
        format!("/{}", kept.join("/"))
    }
}

impl fmt::Display for Uri<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:", self.scheme.unwrap_or("").to_ascii_lowercase())?;
        if let Some(authority) = self.authority {
            let (host, port) = self.host_and_port();
            write!(f, "//{}{host}", &authority[..authority.rfind('@').map_or(0, |at| at + 1)])?;
            if let Some(port) = port {
                write!(f, ":{port}")?;
            }
        }
        write!(f, "{}{}{}", self.normal_path(), escape(self.query), escape(self.fragment))
    }
}

/// Escapes what may not stand in a URI, and unescapes what needs no escape.
fn escape(text: &str) -> String {
    let is_unreserved = |byte: u8| byte.is_ascii_alphanumeric() || b"-._~".contains(&byte);
    let (mut out, mut at) = (String::with_capacity(text.len()), 0);
    while let Some(&byte) = text.as_bytes().get(at) {
        let digits =
            text.get(at + 1..at + 3).filter(|digits| byte == b'%' && !digits.starts_with('+'));
        match digits.and_then(|digits| u8::from_str_radix(digits, 16).ok()) {
            Some(decoded) if is_unreserved(decoded) => {
                out.push(decoded as char);
                at += 2;
            }
            Some(_) => out.push('%'),
            None if is_unreserved(byte) || b":/?#[]@!$&'()*+,;=".contains(&byte) => {
                out.push(byte as char)
            }
            None => {
                let _ = write!(out, "%{byte:02X}");
            }
        }
        at += 1;
    }
    out
}

pub fn uri(arguments: &[Value]) -> Outcome {
    let (base, relative) = (Uri::absolute(&arguments[0])?, Uri::split(arguments[1].text()?));
    if arguments[0].text()?.trim().contains([' ', '\\', '"', '<', '>', '^', '`', '|']) {
        return Err(Failure::expected("a well-formed absolute URI", &arguments[0]));
    }
    let resolved = if relative.scheme.is_some() {
        relative
    } else if relative.authority.is_some() {
        Uri { scheme: base.scheme, ..relative }
    } else if relative.path.is_empty() {
        Uri {
            query: if relative.query.is_empty() { base.query } else { relative.query },
            fragment: relative.fragment,
            ..base
        }
    } else {
        let folder = base.path.rsplit_once('/').map_or("", |(folder, _)| folder);
        let path = if relative.path.starts_with('/') {
            relative.path
        } else {
            format!("{folder}/{}", relative.path)
        };
        Uri { path, query: relative.query, fragment: relative.fragment, ..base }
    };
    Ok(resolved.to_string().into())
}

pub fn component(arguments: &[Value]) -> Outcome {
    Ok(utf8_percent_encode(arguments[0].text()?, COMPONENT).to_string().into())
}

pub fn component_to_string(arguments: &[Value]) -> Outcome {
    Ok(percent_decode_str(&arguments[0].text()?.replace('+', " "))
        .decode_utf8_lossy()
        .as_ref()
        .into())
}

pub fn parse(arguments: &[Value]) -> Outcome {
    let uri = Uri::absolute(&arguments[0])?;
    let (host, port) = uri.host_and_port();
    Ok(Value::object([
        ("scheme", uri.scheme.unwrap_or("").to_ascii_lowercase().into()),
        ("host", host.into()),
        ("port", port.map_or(Value::Null, |port| Value::Int(port.into()))),
        ("path", uri.normal_path().into()),
        ("query", escape(uri.query).into()),
    ]))
}

pub fn build(arguments: &[Value]) -> Outcome {
    let components = arguments[0].members()?;
    let given = |name| components.get(name).filter(|value| !value.is_null());
    let optional =
        |name| given(name).map_or(Ok(""), |value| value.text().map(|text| text.as_str()));
    let (scheme, host, path, query) =
        (optional("scheme")?, optional("host")?, optional("path")?, optional("query")?);
    if scheme.is_empty() || host.is_empty() {
        return Err(Failure::argument("needs a `scheme` and a `host`"));
    }
    let authority = match given("port") {
        Some(port) => format!(
            "{host}:{}",
            u16::try_from(port.int()?).map_err(|_| Failure::expected("a port", port))?
        ),
        None => host.into(),
    };
    let path = format!("/{}", path.strip_prefix('/').unwrap_or(path));
    let query =
        if query.is_empty() || query.starts_with('?') { query.into() } else { format!("?{query}") };
    Ok(Uri { scheme: Some(scheme), authority: Some(&authority), path, query: &query, fragment: "" }
        .to_string()
        .into())
}
