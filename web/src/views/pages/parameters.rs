//! A form made from the template's parameters, the variables that it asks for, and the target.

use armplan_planner::{Description, ParameterDeclaration};
use armplan_web::model::Purpose;
use armplan_web::model::edit::Edit;
use armplan_web::model::present::form::{
    Control, Origin, ParameterField, looks_secret, undeclared,
};
use armplan_web::model::project::Project;
use yew::prelude::*;

use super::parts::{NameFields, Preview, ScopeFields};
use crate::views::context::{Dispatch, use_dispatch, use_model};
use crate::views::ui::{
    Banner, Body, Busy, Button, Choice, FileButton, Icon, Input, Look, Page, Section, SelectField,
    SwitchField, TextField, Tone, prose,
};

/// The form, with the offline plan beside it.
#[component]
pub fn ParametersPage() -> Html {
    let state = use_model();
    let dispatch = use_dispatch();
    let project = &state.project;
    if !project.has_something_to_plan() {
        return super::nothing_open("Parameters");
    }
    let description = state.offline.description.as_deref();
    let subtitle = "What you enter here wins over the parameter file.";
    html! {
        <Page title="Parameters" {subtitle} body={Body::Fill}>
            <div class="with-preview">
                <div class="form-page">
                    <div class="form">
                        <Section title="Template parameters">
                            if let Some(description) = description {
                                {parameters(project, description, &dispatch)}
                            } else {
                                <Busy label="Reading the template…" />
                            }
                        </Section>
                        {description.map(|one| variables(project, &one.variables, &dispatch))}
                        <Section title="Target"><ScopeFields /><NameFields /></Section>
                    </div>
                </div>
                <Preview />
            </div>
        </Page>
    }
}

fn parameters(project: &Project, description: &Description, dispatch: &Dispatch) -> Html {
    html! {
        <>
            if description.parameters.is_empty() {
                <p class="muted">{"The template has no parameters."}</p>
            }
            for declared in &description.parameters {
                {parameter(declared, ParameterField::of(declared, description, project), dispatch)}
            }
            for name in undeclared(project, description) {
                {lost_parameter(name, dispatch)}
            }
        </>
    }
}

fn parameter(declared: &ParameterDeclaration, field: ParameterField, dispatch: &Dispatch) -> Html {
    let ParameterField { control, origin, hint } = field;
    let label = declared.name.clone();
    let required = declared.required;
    let beside = html! {
        <>
            <code class="muted">{&declared.type_name}</code>
            {origin.map(|origin| value_origin(origin, &label, dispatch))}
        </>
    };
    let name = label.clone();
    let set = dispatch.callback(move |text| Edit::Value { name: name.clone(), text: Some(text) });

    let (input, value, placeholder) = match control {
        Control::Switch(checked) => {
            let onchange = set.reform(|on: bool| on.to_string());
            return html! {
                <SwitchField {label} {required} {hint} {beside} {checked} {onchange} />
            };
        }
        Control::Choice { value, options } => {
            let choices: Vec<_> = options.iter().map(|option| Choice::plain(option)).collect();
            return html! {
                <SelectField {label} {required} {hint} {beside} {value} {choices} onchange={set} />
            };
        }
        Control::Secret { typed, is_in_file } => {
            (Input::Secret, typed, if is_in_file { "Given, and hidden" } else { "" }.into())
        }
        Control::Json(text) => (Input::Lines(text.lines().count().clamp(2, 10)), text, "".into()),
        Control::Text { value, placeholder } => (Input::Line, value, placeholder),
    };
    html! {
        <TextField {label} {required} {hint} {beside} {input} {value} {placeholder} oninput={set} />
    }
}

fn value_origin(origin: Origin, name: &str, dispatch: &Dispatch) -> Html {
    match origin {
        Origin::Typed => html! {
            <Button
                label="Reset"
                name={format!("Reset {name}")}
                look={Look::Link}
                onclick={dispatch.on(Edit::Value { name: name.into(), text: None })}
            />
        },
        Origin::ParameterFile => html! { <small class="muted">{"from the parameter file"}</small> },
        Origin::Default => html! { <small class="muted">{"default"}</small> },
    }
}

fn lost_parameter(name: &str, dispatch: &Dispatch) -> Html {
    let onclick = dispatch.on(Edit::Value { name: name.into(), text: None });
    let actions = html! { <Button label="Remove its value" {onclick} /> };
    html! {
        <Banner tone={Tone::Warning} {actions}>
            {"The template no longer has a parameter "}<code>{name}</code>{"."}
        </Banner>
    }
}

fn variables(project: &Project, names: &[String], dispatch: &Dispatch) -> Html {
    if names.is_empty() {
        return Html::default();
    }
    let request = &project.request;
    let field = |name: &String| {
        let label = format!("${{{name}}}");
        let input = if looks_secret(name) { Input::Secret } else { Input::Line };
        let value = request.secrets.variables.get(name).cloned().unwrap_or_default();
        let name = name.clone();
        let oninput = dispatch.callback(move |text| Edit::Variable { name: name.clone(), text });
        html! { <TextField {label} {input} {value} {oninput} /> }
    };
    let about = "The files ask for these, as `${NAME}` or with `readEnvironmentVariable`. Any \
                 could be secret, so none is saved.";
    html! {
        <Section title="Environment variables">
            <p class="muted">{prose(about)}</p>
            <SwitchField
                label="Fill placeholders"
                hint="Replaces `${NAME}` and `${NAME=default}` in parameter files."
                checked={request.inputs.fill_placeholders}
                onchange={dispatch.callback(Edit::FillPlaceholders)}
            />
            {for names.iter().map(field)}
            <div class="actions">
                <FileButton
                    label="Load an .env file"
                    icon={Icon::ArrowUpload}
                    onread={dispatch.open(Purpose::Variables)}
                />
            </div>
        </Section>
    }
}
