//! The field that the form has for each parameter of the template.

use armplan_format::marks;
use armplan_planner::{Description, ParameterDeclaration, is_named_as_secret};
use serde_json::Value;

use super::outline::marker;
use crate::model::State;
use crate::model::environment::{Secrecy, Typed};
use crate::model::files::file_name;
use crate::model::request::{declaration, would_expose};

/// One parameter in the form.
pub struct ParameterField {
    pub control: Control,
    /// Where the value on show comes from; `None` when it has no value.
    pub origin: Option<Origin>,
    /// Its description and its limits.
    pub hint: String,
    /// The field has been emptied, which gives no value, and empty text would be one.
    pub offers_empty: bool,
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
    Json {
        value: String,
        placeholder: String,
    },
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
    pub fn of(declared: &ParameterDeclaration, description: &Description, state: &State) -> Self {
        let typed = state.project.environment.value(&declared.name);
        let mut supplied = description.supplied.iter();
        let from_file = supplied.find(|(name, _)| name.eq_ignore_ascii_case(&declared.name));
        let from_file = from_file.map(|(_, value)| value);
        let origin = match (typed, from_file, &declared.default) {
            (Some(_), ..) => Some(Origin::Typed),
            (None, Some(_), _) => Some(Origin::ParameterFile),
            (None, None, Some(_)) => Some(Origin::Default),
            (None, None, None) => None,
        };
        let secrecy = Secrecy::of(declared).max(typed.map(|it| it.secrecy).unwrap_or_default());
        let text = typed.map(|typed| typed.text.as_str());
        let mut control = if secrecy == Secrecy::Plain {
            let default = default_on_show(declared, state);
            control(declared, text, from_file.or(default.as_ref()))
        } else {
            Control::Secret {
                typed: text.unwrap_or_default().into(),
                is_in_file: from_file.is_some(),
            }
        };
        // An expression is worked out only as a default, so it must not become the start of a typed
        // value.
        let is_expression = origin == Some(Origin::Default) && control.has_expression();
        let is_emptied = typed.is_none() && state.emptied_field.as_ref() == Some(&declared.name);
        if (is_expression || is_emptied)
            && let Control::Text { value, placeholder } | Control::Json { value, placeholder } =
                &mut control
        {
            std::mem::swap(value, placeholder);
        }
        let offers_empty = is_emptied && declared.type_name == "string";
        Self { control, origin, hint: hint(declared, secrecy, typed), offers_empty }
    }
}

impl Control {
    fn has_expression(&self) -> bool {
        match self {
            Self::Text { value, .. } => value.starts_with('['),
            Self::Json { value, .. } => has_expression(&parse(value)),
            _ => false,
        }
    }
}

/// ARM's JSON is looser than serde's, and what does not parse is shown as it was written.
fn parse(text: &str) -> Value {
    serde_json::from_str(text).unwrap_or_else(|_| Value::from(text))
}

fn has_expression(value: &Value) -> bool {
    match value {
        Value::String(text) => text.starts_with('['),
        Value::Array(items) => items.iter().any(has_expression),
        Value::Object(members) => members.values().any(has_expression),
        _ => false,
    }
}

/// Whether the default is an array or an object with an expression in it. Its field shows what it
/// comes to, so that one member can be changed and the others keep their values.
pub fn has_computed_default(declared: &ParameterDeclaration) -> bool {
    matches!(declared.type_name.as_str(), "array" | "object")
        && declared.default.as_deref().is_some_and(|default| has_expression(&parse(default)))
}

fn default_on_show(declared: &ParameterDeclaration, state: &State) -> Option<Value> {
    let computed = state.offline.computed_defaults.get(&declared.name);
    let is_known = |value: &&Value| !marks::anywhere(value, |part| marker(part).is_some());
    computed.filter(is_known).cloned().or(declared.default.as_deref().map(parse))
}

/// `untyped` is what the parameter has if nothing is typed.
fn control(
    declared: &ParameterDeclaration,
    typed: Option<&str>,
    untyped: Option<&Value>,
) -> Control {
    let untyped = untyped.filter(|value| marker(value).is_none());
    let value = typed.map(str::to_owned).or(untyped.map(as_typed)).unwrap_or_default();
    let placeholder = String::new();

    let type_name = declared.type_name.to_lowercase();
    if type_name == "bool" {
        return match value.to_lowercase().parse() {
            Ok(on) => Control::Switch(on),
            Err(_) => Control::Choice { value, options: vec!["true".into(), "false".into()] },
        };
    }
    if type_name == "array" || type_name == "object" {
        return match (typed, untyped) {
            (None, Some(json)) if !json.is_string() => {
                Control::Json { value: format!("{json:#}"), placeholder }
            }
            _ => Control::Json { value, placeholder },
        };
    }
    if !declared.allowed_values.is_empty() {
        let options = declared.allowed_values.iter().map(as_typed).collect();
        return Control::Choice { value, options };
    }
    Control::Text { value, placeholder }
}

fn as_typed(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

fn hint(declared: &ParameterDeclaration, secrecy: Secrecy, typed: Option<&Typed>) -> String {
    let mut parts = Vec::from_iter(declared.description.clone());
    parts.extend(range("Value:", declared.min_value, declared.max_value));
    parts.extend(range("Length:", declared.min_length, declared.max_length));
    let note = match (secrecy, typed) {
        (_, Some(typed)) if would_expose(declared, typed) => {
            "You typed this as a secret. The template no longer declares it secure, so it is not \
             used."
        }
        (Secrecy::Secure, _) => "A secret: it is never saved or shared.",
        (Secrecy::ByName, _) => "It is named like a secret, so it is never saved.",
        (_, Some(typed)) if typed.text.contains('(') && has_expression(&parse(&typed.text)) => {
            "An expression that is typed here is taken as text."
        }
        _ => return parts.join(" "),
    };
    parts.push(note.into());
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
pub fn undeclared<'a>(state: &'a State, description: &Description) -> Vec<&'a str> {
    let names = state.project.environment.values.iter().map(|typed| typed.name.as_str());
    let is_lost =
        |name: &&str| declaration(description, name).is_none() && !state.is_only_for_older(name);
    names.filter(is_lost).collect()
}

/// The files that can give variables.
pub fn env_files(state: &State) -> Vec<&str> {
    let is_env = |path: &&str| path.ends_with(".env") || file_name(path).starts_with(".env.");
    state.project.files.keys().map(String::as_str).filter(is_env).collect()
}

/// Whether an environment variable is better typed into a field that hides it. A wrong guess costs
/// little here, so a sign anywhere in the name is enough. Only `SAS` is too common for that.
pub fn looks_secret(variable: &str) -> bool {
    let name = variable.to_uppercase();
    let signs = ["PASS", "PW", "SECRET", "KEY", "TOKEN", "CREDENTIAL", "CONNECTION"];
    is_named_as_secret(variable)
        || signs.iter().any(|sign| name.contains(sign))
        || name.split('_').any(|word| word == "SAS")
}

#[cfg(test)]
mod tests {
    use super::looks_secret;

    #[test]
    fn a_variable_is_hidden_by_a_sign_anywhere_in_its_name() {
        for name in ["DBPASS", "TOKEN_VALUE", "PASSWORD_2", "api_key", "BLOB_SAS_URL"] {
            assert!(looks_secret(name), "{name}");
        }
        for name in ["DISASTER_RECOVERY", "AZURE_LOCATION"] {
            assert!(!looks_secret(name), "{name}");
        }
    }
}
