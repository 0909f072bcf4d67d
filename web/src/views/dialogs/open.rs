//! Ways to bring in a file other than choosing it.

use armplan_web::model::OpenMessage;
use armplan_web::model::present::words::given;
use armplan_web::model::project::Side;
use armplan_web::model::state::Form;
use yew::prelude::*;

use super::{Closable, OrCancel};
use crate::views::context::{use_dispatch, use_model};
use crate::views::ui::{Button, Fields, FormError, Input, Look, TextField};

#[derive(PartialEq, Properties)]
pub struct PasteProps {
    /// The version that gets the file; `None` starts a new project.
    pub side: Option<Side>,
}

/// Takes the text of a file and its name.
#[component]
pub fn Paste(&PasteProps { side }: &PasteProps) -> Html {
    let dispatch = use_dispatch();
    let name = use_state(String::new);
    let text = use_state(String::new);
    let suggested = suggested_name(&text);
    let path = given(&name).unwrap_or_else(|| suggested.into());
    let onsubmit = dispatch.on(OpenMessage::Paste { side, path, text: text.to_string() });
    html! {
        <Closable title={if side == Some(Side::New) { "New file" } else { "Paste a template" }}>
            <Fields {onsubmit}>
                <TextField
                    label="ARM JSON or Bicep"
                    input={Input::Lines(12)}
                    value={text.to_string()}
                    oninput={Callback::from(text.setter())}
                />
                <TextField
                    label="File name"
                    placeholder={suggested}
                    value={name.to_string()}
                    oninput={Callback::from(name.setter())}
                />
                <FormError form={Form::Open} />
                <OrCancel><Button label="Open" look={Look::Primary} /></OrCancel>
            </Fields>
        </Closable>
    }
}

fn suggested_name(text: &str) -> &'static str {
    let mut lines = text.lines().map(str::trim);
    let first_code = lines.find(|line| !line.is_empty() && !line.starts_with("//"));
    if first_code.is_some_and(|line| line.starts_with('{')) { "main.json" } else { "main.bicep" }
}

/// Takes the address of a template.
#[component]
pub fn OpenUrl() -> Html {
    let state = use_model();
    let dispatch = use_dispatch();
    let url = use_state(String::new);
    let disabled = state.is_busy(Form::Open);
    html! {
        <Closable title="Open a URL">
            <Fields onsubmit={dispatch.on(OpenMessage::OpenUrl(url.to_string()))}>
                <TextField
                    label="Address"
                    placeholder="https://"
                    hint="The file itself, its page on GitHub, or the address behind a “Deploy to \
                          Azure” button."
                    value={url.to_string()}
                    oninput={Callback::from(url.setter())}
                />
                <FormError form={Form::Open} />
                <OrCancel>
                    <Button label="Fetch and plan" look={Look::Primary} {disabled} />
                </OrCancel>
            </Fields>
        </Closable>
    }
}
