//! The field that the form has for each parameter of the template.

use armplan_planner::{Description, ParameterDeclaration};
use serde_json::Value;

use super::outline::marker;
use crate::model::project::Project;

/// One parameter in the form.
pub struct ParameterField {
    pub control: Control,
    /// Where the value on show comes from; `None` when it has no value.
    pub origin: Option<Origin>,
    /// Its description and its limits.
    pub hint: String,
}

/// How a value is entered, with what the control shows now.
#[derive(Debug, PartialEq)]
pub enum Control {
    /// Hidden text. It shows only what was typed, never the file's value.
    Secret {
        typed: String,
        is_in_file: bool,
    },
    Switch(bool),
    Choice {
        value: String,
        options: Vec<String>,
    },
    /// An array or an object.
    Json(String),
    Text {
        value: String,
        placeholder: String,
    },
}

/// Where a parameter gets its value. Earlier ones win.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Origin {
    Typed,
    ParameterFile,
    Default,
}

impl ParameterField {
    /// The field for `declared`, which is one of the description's parameters.
    pub fn of(
        declared: &ParameterDeclaration,
        description: &Description,
        project: &Project,
    ) -> Self {
        let typed = project.value(&declared.name);
        let mut supplied = description.supplied.iter();
        let from_file = supplied.find(|(name, _)| name.eq_ignore_ascii_case(&declared.name));
        let from_file = from_file.map(|(_, value)| value);
        let origin = match (typed, from_file, &declared.default) {
            (Some(_), ..) => Some(Origin::Typed),
            (None, Some(_), _) => Some(Origin::ParameterFile),
            (None, None, Some(_)) => Some(Origin::Default),
            (None, None, None) => None,
        };
        Self { control: control(declared, typed, from_file), origin, hint: hint(declared) }
    }
}

fn control(
    declared: &ParameterDeclaration,
    typed: Option<&str>,
    from_file: Option<&Value>,
) -> Control {
    if declared.secure {
        let typed = typed.unwrap_or_default().into();
        return Control::Secret { typed, is_in_file: from_file.is_some() };
    }
    // ARM's JSON is looser than serde's, and what does not parse is shown as it was written.
    let parse = |text: &str| serde_json::from_str(text).unwrap_or_else(|_| Value::from(text));
    let default = declared.default.as_deref().map(parse);
    let untyped = from_file.or(default.as_ref()).filter(|value| marker(value).is_none());
    let value = typed.map(str::to_owned).or(untyped.map(as_typed)).unwrap_or_default();

    let type_name = declared.type_name.to_lowercase();
    if type_name == "bool" {
        return match value.to_lowercase().parse() {
            Ok(on) => Control::Switch(on),
            Err(_) => Control::Choice { value, options: vec!["true".into(), "false".into()] },
        };
    }
    if type_name == "array" || type_name == "object" {
        return match (typed, untyped) {
            (None, Some(json)) if !json.is_string() => Control::Json(format!("{json:#}")),
            _ => Control::Json(value),
        };
    }
    if !declared.allowed_values.is_empty() {
        let options = declared.allowed_values.iter().map(as_typed).collect();
        return Control::Choice { value, options };
    }
    // An expression is worked out only as a default, so it must not become the start of a typed
    // value.
    if typed.is_none() && from_file.is_none() && value.starts_with('[') {
        return Control::Text { value: String::new(), placeholder: value };
    }
    Control::Text { value, placeholder: String::new() }
}

fn as_typed(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

fn hint(declared: &ParameterDeclaration) -> String {
    let mut parts = Vec::from_iter(declared.description.clone());
    parts.extend(range("Value:", declared.min_value, declared.max_value));
    parts.extend(range("Length:", declared.min_length, declared.max_length));
    if declared.secure {
        parts.push("A secret: it is never saved or shared.".into());
    }
    parts.join(" ")
}

fn range(what: &str, low: Option<i64>, high: Option<i64>) -> Option<String> {
    match (low, high) {
        (Some(low), Some(high)) => Some(format!("{what} {low} to {high}.")),
        (Some(low), None) => Some(format!("{what} at least {low}.")),
        (None, Some(high)) => Some(format!("{what} at most {high}.")),
        (None, None) => None,
    }
}

/// The names of values that were typed for parameters which the template has since lost.
pub fn undeclared<'a>(project: &'a Project, description: &Description) -> Vec<&'a str> {
    let is_declared =
        |name: &str| description.parameters.iter().any(|one| one.name.eq_ignore_ascii_case(name));
    project.values().map(|(name, _)| name).filter(|name| !is_declared(name)).collect()
}

/// Whether an environment variable is better typed into a field that hides it.
pub fn looks_secret(variable: &str) -> bool {
    let name = variable.to_uppercase();
    ["PASS", "SECRET", "KEY", "TOKEN", "PWD"].iter().any(|word| name.contains(word))
}
