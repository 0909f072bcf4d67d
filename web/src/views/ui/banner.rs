//! Messages in a coloured box.

use armplan_web::model::state::{Attempt, Form};
use yew::prelude::*;

use super::{Icon, prose};
use crate::views::context::use_model;

/// The colour and the icon of a message. An error is also announced by screen readers.
#[derive(Clone, Copy, PartialEq)]
pub enum Tone {
    Info,
    Success,
    Warning,
    Error,
}

#[derive(PartialEq, Properties)]
pub struct BannerProps {
    pub tone: Tone,
    /// In bold, before the children.
    #[prop_or_default]
    pub title: AttrValue,
    /// Buttons and links, at the end.
    #[prop_or_default]
    pub actions: Html,
    #[prop_or_default]
    pub children: Html,
}

/// A message with what can be done about it.
#[component]
pub fn Banner(BannerProps { tone, title, actions, children }: &BannerProps) -> Html {
    let (class, icon) = match tone {
        Tone::Info => ("banner info", Icon::Info),
        Tone::Success => ("banner success", Icon::CheckmarkCircle),
        Tone::Warning => ("banner warning", Icon::Warning),
        Tone::Error => ("banner error", Icon::ErrorCircle),
    };
    html! {
        <div {class} role={(*tone == Tone::Error).then_some("alert")}>
            {icon.html()}
            <div class="message">
                if !title.is_empty() {
                    <strong>{prose(title)}{" "}</strong>
                }
                {children.clone()}
            </div>
            <div class="actions">{actions.clone()}</div>
        </div>
    }
}

#[derive(PartialEq, Properties)]
pub struct NoteProps {
    pub tone: Tone,
    pub text: AttrValue,
}

/// A banner that is only a text.
#[component]
pub fn Note(NoteProps { tone, text }: &NoteProps) -> Html {
    html! { <Banner tone={*tone}>{prose(text)}</Banner> }
}

#[derive(PartialEq, Properties)]
pub struct FormErrorProps {
    pub form: Form,
}

/// Why the last submission of a form failed, if it did.
#[component]
pub fn FormError(FormErrorProps { form }: &FormErrorProps) -> Html {
    let state = use_model();
    html! {
        if let Some(Attempt::Failed(error)) = state.attempts.get(form) {
            <Note tone={Tone::Error} text={error.clone()} />
        }
    }
}
