//! `.env` files.

use std::collections::BTreeMap;

/// `NAME=VALUE` lines as azd and shells write them. Nothing in a value is expanded.
pub fn parse_env(text: &str) -> BTreeMap<String, String> {
    let mut variables = BTreeMap::new();
    for line in text.lines().map(str::trim).filter(|line| !line.starts_with('#')) {
        if let Some((name, rest)) = line.strip_prefix("export ").unwrap_or(line).split_once('=') {
            variables.insert(name.trim().to_owned(), value(rest.trim()));
        }
    }
    variables
}

fn value(text: &str) -> String {
    // Between double quotes, the escapes are JSON's.
    if let Some(Ok(unescaped)) = serde_json::Deserializer::from_str(text).into_iter().next() {
        return unescaped;
    }
    for quote in ['"', '\''] {
        if let Some((inside, _)) = text.strip_prefix(quote).and_then(|rest| rest.split_once(quote))
        {
            return inside.to_owned();
        }
    }
    let (bare, _comment) = text.split_once(" #").unwrap_or((text, ""));
    bare.trim_end().to_owned()
}
