//! A form made from the template's parameters, the variables that it asks for, and the target.

use armplan_planner::{Description, ParameterDeclaration};
use armplan_web::outline::marker;
use armplan_web::project::Project;
use serde_json::Value;
use yew::prelude::*;

use super::preview;
use super::target::TargetFields;
use crate::actions::files::{self, Purpose};
use crate::actions::planning;
use crate::state::State;
use crate::ui::*;

pub fn view(state: &State) -> Html {
    let project = &state.project;
    if !project.has_something_to_plan() {
        return super::nothing_open("Parameters");
    }
    let description = state.description.as_deref();
    let fields = match description {
        None => vec![busy("Reading the template…")],
        Some(description) if description.parameters.is_empty() => {
            vec![para("muted", "The template has no parameters.")]
        }
        Some(description) => {
            description.parameters.iter().map(|one| parameter(project, description, one)).collect()
        }
    };
    let form = [
        section(
            "Template parameters",
            fields
                .into_iter()
                .chain(description.map(|description| undeclared(project, description))),
        ),
        description.map(|description| variables(project, description)).unwrap_or_default(),
        section("Target", [html! { <TargetFields names=true /> }]),
    ];
    let body = div("with-preview", [div("form-page", [div("form", form)]), preview::view(state)]);
    page(
        "Parameters",
        "What you enter here wins over the parameter file.",
        Vec::new(),
        "fill",
        vec![body],
    )
}

fn as_typed(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

fn parameter(
    project: &Project,
    description: &Description,
    declared: &ParameterDeclaration,
) -> Html {
    let typed = project.value(&declared.name);
    let from_file = description
        .supplied
        .iter()
        .find(|(name, _)| name.eq_ignore_ascii_case(&declared.name))
        .map(|(_, value)| value);
    // ARM's JSON is looser than serde's, and what does not parse is shown as it was written.
    let default = declared
        .default
        .as_ref()
        .map(|text| serde_json::from_str(text).unwrap_or(Value::from(&**text)));
    let given = from_file.or(default.as_ref());
    let fallback = given.filter(|value| marker(value).is_none()).map(as_typed).unwrap_or_default();
    let origin = match (typed, from_file, &declared.default) {
        (Some(_), ..) => {
            let name = declared.name.clone();
            let reset = button("Reset").class("link").name(format!("Reset {name}"));
            reset.on(move || planning::edit(|project| project.set_value(&name, None)))
        }
        (None, Some(_), _) => text("small", "muted", "from the parameter file"),
        (None, None, Some(_)) => text("small", "muted", "default"),
        (None, None, None) => Html::default(),
    };
    let name = declared.name.clone();
    let set = Callback::from(move |text: String| {
        planning::edit(|project| project.set_value(&name, Some(text)))
    });
    let field = field(&declared.name)
        .required(declared.required)
        .hint(hint(declared))
        .beside([text("code", "muted", &declared.type_name), origin].into_iter().collect());
    let value = typed.unwrap_or(&fallback);
    let flag = ["false", "true"].iter().position(|word| value.eq_ignore_ascii_case(word));
    match declared.type_name.to_lowercase().as_str() {
        _ if declared.secure => {
            let field =
                field.placeholder(if from_file.is_some() { "Given, and hidden" } else { "" });
            field.input("password", typed.unwrap_or_default(), set)
        }
        "bool" if flag.is_some() => {
            field.switch(flag == Some(1), move |on| set.emit(on.to_string()))
        }
        "bool" => field.select(
            value,
            ["true", "false"].map(|word| (word.into(), word.into())).to_vec(),
            move |text| set.emit(text),
        ),
        "array" | "object" => {
            let pretty = given
                .filter(|value| !value.is_string() && marker(value).is_none())
                .and_then(|v| serde_json::to_string_pretty(v).ok());
            let value = typed.or(pretty.as_deref()).unwrap_or(&fallback);
            field.area(value.lines().count().clamp(2, 10), value, set)
        }
        _ if !declared.allowed_values.is_empty() => {
            let options = declared
                .allowed_values
                .iter()
                .map(|value| (as_typed(value), as_typed(value)))
                .collect();
            field.select(value, options, move |text| set.emit(text))
        }
        // An expression is worked out only as a default, so it must not become the start of a typed
        // value.
        _ if typed.is_none() && from_file.is_none() && fallback.starts_with('[') => {
            field.placeholder(&fallback).input("text", "", set)
        }
        _ => field.input("text", value, set),
    }
}

fn hint(declared: &ParameterDeclaration) -> String {
    let range = |low: Option<i64>, high: Option<i64>, what: &str| match (low, high) {
        (Some(low), Some(high)) => Some(format!("{what} {low} to {high}.")),
        (Some(low), None) => Some(format!("{what} at least {low}.")),
        (None, Some(high)) => Some(format!("{what} at most {high}.")),
        (None, None) => None,
    };
    let parts = [
        declared.description.clone(),
        range(declared.min_value, declared.max_value, "Value:"),
        range(declared.min_length, declared.max_length, "Length:"),
        declared.secure.then(|| "A secret: it is never saved or shared.".into()),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(" ")
}

/// Values that were typed for parameters which the template has since lost.
fn undeclared(project: &Project, description: &Description) -> Html {
    let is_declared =
        |name: &str| description.parameters.iter().any(|one| one.name.eq_ignore_ascii_case(name));
    let lost = project.values().filter(|(name, _)| !is_declared(name)).map(|(name, _)| {
        let (message, name) =
            (format!("The template no longer has a parameter `{name}`."), name.to_owned());
        let remove = button("Remove its value")
            .on(move || planning::edit(|project| project.set_value(&name, None)));
        banner(Tone::Warning, "", prose(&message), [remove])
    });
    lost.collect()
}

fn variables(project: &Project, description: &Description) -> Html {
    let request = &project.request;
    let fields = description.variables.iter().map(|name| {
        let (value, key) =
            (request.secrets.variables.get(name).map_or("", String::as_str), name.clone());
        let set = Callback::from(move |text: String| {
            planning::edit(|project| {
                project.request.inputs.fill_placeholders = true;
                project.request.secrets.variables.insert(key.clone(), text);
                project.request.secrets.variables.retain(|_, text| !text.is_empty());
            });
        });
        let looks_secret = ["PASS", "SECRET", "KEY", "TOKEN", "PWD"]
            .iter()
            .any(|word| name.to_uppercase().contains(word));
        field(format!("${{{name}}}")).input(
            if looks_secret { "password" } else { "text" },
            value,
            set,
        )
    });
    let about = "The files ask for these, as `${NAME}` or with `readEnvironmentVariable`. Any \
                 could be secret, so none is saved.";
    let fill = field("Fill placeholders")
        .hint("Replaces `${NAME}` and `${NAME=default}` in parameter files.");
    let fill = fill.switch(request.inputs.fill_placeholders, |on| {
        planning::edit(|project| project.request.inputs.fill_placeholders = on)
    });
    let load = button("Load an .env file")
        .icon(Icon::ArrowUpload)
        .choose(Choice::File, |read| files::open_read(read, Purpose::Variables));
    let parts =
        [para("muted", about), fill].into_iter().chain(fields).chain([div("actions", [load])]);
    when(!description.variables.is_empty(), || section("Environment variables", parts))
}
