//! Buttons and form fields.

use armplan_web::route::Route;
use js_sys::Promise;
use web_sys::{HtmlInputElement, HtmlSelectElement, HtmlTextAreaElement};
use yew::prelude::*;

use super::{Icon, para, text, when};
use crate::host;

#[must_use]
pub struct Button {
    label: String,
    icon: Option<Icon>,
    class: &'static str,
    /// What a screen reader says, where the label alone is not enough.
    name: Option<String>,
    enabled: bool,
}

pub fn button(label: impl Into<String>) -> Button {
    Button { label: label.into(), icon: None, class: "button", name: None, enabled: true }
}

/// A button for the command bar.
pub fn command(icon: Icon, label: impl Into<String>) -> Button {
    button(label).icon(icon).class("button subtle")
}

pub fn icon_button(icon: Icon, name: impl Into<String>) -> Button {
    button("").icon(icon).class("button subtle square").name(name)
}

impl Button {
    pub fn icon(self, icon: Icon) -> Self {
        Self { icon: Some(icon), ..self }
    }

    pub fn class(self, class: &'static str) -> Self {
        Self { class, ..self }
    }

    pub fn primary(self) -> Self {
        self.class("button primary")
    }

    pub fn name(self, name: impl Into<String>) -> Self {
        Self { name: Some(name.into()), ..self }
    }

    pub fn enabled(self, enabled: bool) -> Self {
        Self { enabled, ..self }
    }

    pub fn on(self, act: impl Fn() + 'static) -> Html {
        self.build("button", Some(Box::new(act)))
    }

    /// Submits the form around it.
    pub fn submit(self) -> Html {
        self.build("submit", None)
    }

    fn build(self, kind: &'static str, act: Option<Box<dyn Fn()>>) -> Html {
        let onclick = act.map(|act| Callback::from(move |_| act()));
        let title = self.name.clone().filter(|_| self.label.is_empty());
        html! {
            <button type={kind} class={self.class} disabled={!self.enabled} aria-label={self.name.clone()}
                {title} {onclick}>
                {self.content()}
            </button>
        }
    }

    pub fn to(self, route: Route) -> Html {
        html! { <a class={self.class} href={route.href()}>{self.content()}</a> }
    }

    /// Opens the browser's file picker, and passes on the promise of what was chosen.
    pub fn choose(self, what: Choice, read: impl Fn(Promise) + 'static) -> Html {
        self.file_input(
            what,
            Callback::from(move |event: Event| {
                read(host::read_chosen_files(&event.target_unchecked_into()))
            }),
        )
    }

    fn file_input(self, what: Choice, onchange: Callback<Event>) -> Html {
        let (multiple, folder) = (what == Choice::Files, what == Choice::Folder);
        html! {
            <label class={self.class}>
                {self.content()}
                <input class="hidden" type="file" aria-label={self.name.clone()}
                    {multiple} webkitdirectory={folder} {onchange} />
            </label>
        }
    }

    fn content(&self) -> Html {
        [
            self.icon.map(Icon::html).unwrap_or_default(),
            when(!self.label.is_empty(), || text("span", "", &self.label)),
        ]
        .into_iter()
        .collect()
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Choice {
    File,
    Files,
    Folder,
}

#[must_use]
pub struct Field {
    label: String,
    hint: String,
    placeholder: String,
    beside: Html,
    required: bool,
}

pub fn field(label: impl Into<String>) -> Field {
    Field {
        label: label.into(),
        hint: String::new(),
        placeholder: String::new(),
        beside: Html::default(),
        required: false,
    }
}

impl Field {
    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: hint.into(), ..self }
    }

    pub fn placeholder(self, placeholder: impl Into<String>) -> Self {
        Self { placeholder: placeholder.into(), ..self }
    }

    /// Shown on the label's line.
    pub fn beside(self, beside: Html) -> Self {
        Self { beside, ..self }
    }

    pub fn required(self, required: bool) -> Self {
        Self { required, ..self }
    }

    pub fn text(self, value: &str, on: impl Fn(String) + 'static) -> Html {
        self.input("text", value, Callback::from(on))
    }

    pub fn input(self, kind: &'static str, value: &str, on: Callback<String>) -> Html {
        let oninput = on
            .reform(|event: InputEvent| event.target_unchecked_into::<HtmlInputElement>().value());
        let control = html! {
            <input id={self.id()} type={kind} value={value.to_owned()} placeholder={self.placeholder.clone()} {oninput}
                aria-describedby={self.hint_id()} aria-required={self.required.then_some("true")}
                autocomplete="off" autocapitalize="off" spellcheck="false" />
        };
        self.around(control)
    }

    pub fn area(self, rows: usize, value: &str, on: Callback<String>) -> Html {
        let oninput = on.reform(|event: InputEvent| {
            event.target_unchecked_into::<HtmlTextAreaElement>().value()
        });
        let control = html! {
            <textarea id={self.id()} rows={rows.to_string()} value={value.to_owned()}
                placeholder={self.placeholder.clone()}
                aria-describedby={self.hint_id()} autocomplete="off" spellcheck="false" {oninput} />
        };
        self.around(control)
    }

    /// `options` are values with their labels. The placeholder, if any, is the option for the empty
    /// value.
    pub fn select(
        self,
        value: &str,
        options: Vec<(String, String)>,
        on: impl Fn(String) + 'static,
    ) -> Html {
        self.options(value, options, Callback::from(on))
    }

    fn options(
        self,
        value: &str,
        mut options: Vec<(String, String)>,
        on: Callback<String>,
    ) -> Html {
        if !self.placeholder.is_empty() {
            options.insert(0, (String::new(), self.placeholder.clone()));
        }
        if !options.iter().any(|(other, _)| other == value) {
            options.push((value.into(), value.into()));
        }
        let control = html! { <Select id={self.id()} hint={self.hint_id()} value={value.to_owned()} {options} {on} /> };
        self.around(control)
    }

    pub fn switch(self, checked: bool, on: impl Fn(bool) + 'static) -> Html {
        self.checkbox(checked, Callback::from(on))
    }

    fn checkbox(self, checked: bool, on: Callback<bool>) -> Html {
        let onchange =
            on.reform(|event: Event| event.target_unchecked_into::<HtmlInputElement>().checked());
        let control = html! {
            <input id={self.id()} type="checkbox" role="switch" {checked} {onchange}
                aria-describedby={self.hint_id()} />
        };
        self.around(control)
    }

    fn id(&self) -> String {
        format!(
            "field-{}",
            percent_encoding::utf8_percent_encode(&self.label, percent_encoding::NON_ALPHANUMERIC)
        )
    }

    fn hint_id(&self) -> Option<String> {
        (!self.hint.is_empty()).then(|| self.id() + "-hint")
    }

    fn around(self, control: Html) -> Html {
        html! {
            <div class="field">
                <div class="label">
                    <label for={self.id()} class={self.required.then_some("required")}>{&self.label}</label>
                    {self.beside.clone()}
                </div>
                {control}
                if let Some(id) = self.hint_id() {
                    <div {id} class="hint">{para("", &self.hint)}</div>
                }
            </div>
        }
    }
}

#[derive(PartialEq, Properties)]
struct SelectProps {
    id: String,
    hint: Option<String>,
    value: String,
    options: Vec<(String, String)>,
    on: Callback<String>,
}

/// Once the user has chosen, a browser ignores `selected`, so the value is set on the element.
#[component]
fn Select(props: &SelectProps) -> Html {
    let (node, value) = (use_node_ref(), props.value.clone());
    let element = node.clone();
    use_effect(move || {
        element.cast::<HtmlSelectElement>().into_iter().for_each(|select| select.set_value(&value))
    });
    let onchange =
        props.on.reform(|event: Event| event.target_unchecked_into::<HtmlSelectElement>().value());
    html! {
        <select ref={node} id={props.id.clone()} aria-describedby={props.hint.clone()} {onchange}>
            for (value, label) in &props.options {
                <option value={value.clone()}>{label}</option>
            }
        </select>
    }
}

pub fn form(class: &'static str, on_submit: impl Fn() + 'static, children: Vec<Html>) -> Html {
    fn build(class: &'static str, on_submit: Box<dyn Fn()>, children: Vec<Html>) -> Html {
        let onsubmit = Callback::from(move |event: SubmitEvent| {
            event.prevent_default();
            on_submit();
        });
        html! { <form {class} {onsubmit}>{for children}</form> }
    }
    build(class, Box::new(on_submit), children)
}

/// Buttons of which one is chosen.
pub fn segments(
    name: &'static str,
    choices: Vec<(Icon, &'static str)>,
    chosen: usize,
    on: Callback<usize>,
) -> Html {
    html! {
        <div class="segments" role="group" aria-label={name}>
            for (index, (icon, label)) in choices.into_iter().enumerate() {
                <button type="button" aria-pressed={(index == chosen).to_string()} onclick={on.reform(move |_| index)}>
                    {icon.html()}{label}
                </button>
            }
        </div>
    }
}

/// What the user typed, or nothing if it is blank.
pub fn given(text: String) -> Option<String> {
    Some(text.trim().to_owned()).filter(|text| !text.is_empty())
}
