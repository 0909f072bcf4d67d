//! Which parameters get their values from outside the files that people edit.

use std::collections::HashSet;

use armplan_format::Request;
use armplan_template::ParameterDeclaration;
use serde_json::Value;

use crate::Checkout;
use crate::load::Loaded;
use crate::paths::files_of_values;
use crate::unedited_values::is_switch;

/// The parameters that are typed, or come from an environment variable or a generated file, by
/// their names in lower case.
pub(crate) fn from_outside(
    loaded: &Loaded,
    request: &Request,
    checkout: Option<&dyn Checkout>,
) -> HashSet<String> {
    // A `.bicepparam` file does not say where a variable goes, so there the value must show the
    // variable's text, or be a part of it. It is the same with a line that is generated.
    let variables = loaded.variables.iter().filter_map(|name| request.secrets.variables.get(name));
    let mut texts: Vec<String> = variables.cloned().collect();
    let template = loaded.template_path.as_deref().unwrap_or(&loaded.given.entry);
    for path in files_of_values(&loaded.given) {
        texts.extend(checkout.into_iter().flat_map(|it| it.generated_lines(template, path)));
    }
    texts.retain(|text| !text.is_empty() && !is_switch(text));

    let is_from_outside = |declared: &ParameterDeclaration| {
        loaded.is_typed(&declared.name)
            || !loaded.parameters.variables_of(&declared.name).is_empty()
            || (loaded.given_value(declared))
                .is_some_and(|value| texts.iter().any(|text| shows(&value, text)))
    };
    let declared = loaded.declared_parameters().into_iter().filter(is_from_outside);
    declared.map(|it| it.name.to_lowercase()).collect()
}

fn shows(value: &Value, outside: &str) -> bool {
    match value {
        Value::String(text) => {
            !text.is_empty() && (text.contains(outside) || outside.contains(text))
        }
        Value::Array(items) => items.iter().any(|item| shows(item, outside)),
        Value::Object(members) => members.values().any(|member| shows(member, outside)),
        Value::Number(number) => outside.contains(&number.to_string()),
        Value::Null | Value::Bool(_) => false,
    }
}
