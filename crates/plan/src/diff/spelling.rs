//! The same value in another spelling.

use std::net::IpAddr;

use armplan_reason::Spelling;
use serde_json::Value;

use crate::body::id_in;

const LOCATION_KEYS: [&str; 4] = ["location", "locations", "locationname", "region"];

/// How two different scalars under `key` mean the same, if they do. In `free_form` places text is
/// taken as it is.
pub(super) fn same_meaning(
    key: &str,
    ours: &Value,
    theirs: &Value,
    free_form: bool,
) -> Option<Spelling> {
    let (a, b) = (text(ours)?, text(theirs)?);
    if !(ours.is_string() && theirs.is_string()) {
        let same_number = a.parse::<f64>().is_ok_and(|number| b.parse() == Ok(number));
        return (same_number || a.eq_ignore_ascii_case(&b)).then_some(Spelling::JsonType);
    }
    if free_form {
        return None;
    }
    if let (Some(a), Some(b)) = (id_in(&a), id_in(&b)) {
        // Azure answers a definition's id in the form of the scope that asks.
        let same_definition = a.is_type("Microsoft.Authorization/roleDefinitions")
            && a.name().eq_ignore_ascii_case(b.name());
        return (a == b || same_definition).then_some(Spelling::Id);
    }
    let key = key.to_lowercase();
    if LOCATION_KEYS.iter().any(|ending| key.ends_with(ending)) {
        let squeezed = |text: &str| text.replace(' ', "").to_lowercase();
        return (squeezed(&a) == squeezed(&b)).then_some(Spelling::Location);
    }
    if address(&a).is_some() {
        return (address(&a) == address(&b)).then_some(Spelling::Address);
    }
    a.eq_ignore_ascii_case(&b).then_some(Spelling::Case)
}

fn text(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    }
}

/// An address with its prefix length, which is the whole address where none is given.
fn address(text: &str) -> Option<(IpAddr, u8)> {
    if let Some((address, length)) = text.split_once('/') {
        return Some((address.parse().ok()?, length.parse().ok()?));
    }
    let address: IpAddr = text.parse().ok()?;
    Some((address, if address.is_ipv4() { 32 } else { 128 }))
}
