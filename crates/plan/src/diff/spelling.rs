//! The same value in another spelling.

use std::net::IpAddr;

use serde_json::Value;

use crate::marks::id_in;

/// Why two different scalars mean the same, if they do. In `free_form` places text is taken as it
/// is.
pub(super) fn same_meaning(
    path: &str,
    ours: &Value,
    theirs: &Value,
    free_form: bool,
) -> Option<&'static str> {
    let (a, b) = (text(ours)?, text(theirs)?);
    if !(ours.is_string() && theirs.is_string()) {
        let same_number = a.parse::<f64>().ok().is_some_and(|number| b.parse() == Ok(number));
        return (same_number || a.eq_ignore_ascii_case(&b))
            .then_some("the same value as another JSON type");
    }
    if free_form {
        return None;
    }
    let squeezed = |text: &str| text.replace(' ', "").to_lowercase();
    let path = path.to_lowercase();
    if let (Some(a), Some(b)) = (id_in(&a), id_in(&b)) {
        // Azure answers a definition's id in the form of the scope that asks.
        let same_definition = a.is_type("Microsoft.Authorization/roleDefinitions")
            && a.name().eq_ignore_ascii_case(b.name());
        (a == b || same_definition).then_some("the same id in another spelling")
    } else if ["location", "locations", "locationname", "region"]
        .iter()
        .any(|key| path.ends_with(key))
    {
        (squeezed(&a) == squeezed(&b)).then_some("the same location in another spelling")
    } else if address(&a).is_some() {
        (address(&a) == address(&b)).then_some("the same address in another spelling")
    } else {
        a.eq_ignore_ascii_case(&b).then_some("Azure changed only the case")
    }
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
    let (address, length) =
        text.split_once('/').map_or((text, None), |(address, length)| (address, Some(length)));
    let address: IpAddr = address.parse().ok()?;
    Some((address, length.map_or(Ok(if address.is_ipv4() { 32 } else { 128 }), str::parse).ok()?))
}
