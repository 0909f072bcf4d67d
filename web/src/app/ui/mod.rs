//! The small parts that every page is made of.

mod controls;
mod hooks;
mod icon;
mod modal;

pub use controls::*;
pub use hooks::*;
pub use icon::Icon;
pub use modal::Modal;
use yew::prelude::*;

#[derive(Clone, Copy, PartialEq)]
pub enum Tone {
    Info,
    Success,
    Warning,
    Error,
}

/// An element with a class and content. One function for all of them keeps the download small.
pub fn tag(
    name: &'static str,
    class: &'static str,
    children: impl IntoIterator<Item = Html>,
) -> Html {
    fn build(name: &'static str, class: &'static str, children: Vec<Html>) -> Html {
        html! { <@{name} class={(!class.is_empty()).then_some(class)}>{for children}</@> }
    }
    build(name, class, children.into_iter().collect())
}

pub fn div(class: &'static str, children: impl IntoIterator<Item = Html>) -> Html {
    tag("div", class, children)
}

/// An element that holds plain text.
pub fn text(name: &'static str, class: &'static str, text: impl AsRef<str>) -> Html {
    tag(name, class, [Html::from(text.as_ref())])
}

/// A paragraph in which `this` is code, as in the planner's messages.
pub fn para(class: &'static str, text: impl AsRef<str>) -> Html {
    tag("p", class, [prose(text.as_ref())])
}

pub fn prose(message: &str) -> Html {
    if message.matches('`').count() % 2 == 1 {
        return message.into();
    }
    message
        .split('`')
        .enumerate()
        .map(|(at, part)| if at % 2 == 1 { text("code", "", part) } else { part.into() })
        .collect()
}

/// Nothing unless `condition` holds.
pub fn when(condition: bool, content: impl FnOnce() -> Html) -> Html {
    if condition { content() } else { Html::default() }
}

pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

pub fn sentence(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().map(|first| first.to_ascii_uppercase()).into_iter().chain(letters).collect()
}

pub fn banner(
    tone: Tone,
    title: &str,
    body: Html,
    actions: impl IntoIterator<Item = Html>,
) -> Html {
    fn build(tone: Tone, title: &str, body: Html, actions: Html) -> Html {
        let (class, icon) = match tone {
            Tone::Info => ("banner info", Icon::Info),
            Tone::Success => ("banner success", Icon::CheckmarkCircle),
            Tone::Warning => ("banner warning", Icon::Warning),
            Tone::Error => ("banner error", Icon::ErrorCircle),
        };
        let message = div(
            "message",
            [when(!title.is_empty(), || tag("strong", "", [prose(title), " ".into()])), body],
        );
        html! { <div {class} role={(tone == Tone::Error).then_some("alert")}>{icon.html()}{message}{actions}</div> }
    }
    build(tone, title, body, div("actions", actions))
}

pub fn note(tone: Tone, message: impl AsRef<str>) -> Html {
    banner(tone, "", prose(message.as_ref()), [])
}

pub fn empty_state(
    icon: Icon,
    title: &str,
    message: &str,
    actions: impl IntoIterator<Item = Html>,
) -> Html {
    div("empty", [icon.html(), text("h2", "", title), para("", message), div("actions", actions)])
}

pub fn busy(label: &str) -> Html {
    html! { <p class="busy" role="status"><span class="spinner" />{label}</p> }
}

/// Without `done`, it only shows that something goes on.
pub fn progress_bar(label: &'static str, done: Option<(usize, usize)>) -> Html {
    match done {
        Some((done, total)) => {
            html! { <progress aria-label={label} value={done.to_string()} max={total.max(1).to_string()} /> }
        }
        None => html! { <div class="indeterminate" role="progressbar" aria-label={label} /> },
    }
}

pub fn section(title: &str, children: impl IntoIterator<Item = Html>) -> Html {
    tag("section", "section", [text("h2", "", title)].into_iter().chain(children))
}

pub fn folded(summary: &str, content: Html) -> Html {
    tag("details", "", [text("summary", "", summary), content])
}

pub fn facts(facts: impl IntoIterator<Item = (&'static str, Html)>) -> Html {
    tag(
        "dl",
        "facts",
        facts
            .into_iter()
            .map(|(label, value)| div("", [text("dt", "", label), tag("dd", "", [value])])),
    )
}

pub fn code_block(label: &'static str, code: &str) -> Html {
    html! { <pre class="code" tabindex="0" role="group" aria-label={label}>{code}</pre> }
}

/// A page's title, its command bar and its body. `class` lays the body out.
pub fn page(
    title: &str,
    subtitle: &str,
    commands: Vec<Html>,
    class: &'static str,
    body: Vec<Html>,
) -> Html {
    html! {
        <>
            <header class="page-title">
                <h1 tabindex="-1">{title}</h1>{when(!subtitle.is_empty(), || para("", subtitle))}
            </header>
            if !commands.is_empty() {
                <div class="commands" role="group" aria-label="Commands">{for commands}</div>
            }
            <div class={classes!("page-body", class)}>{for body}</div>
        </>
    }
}

pub fn divider() -> Html {
    tag("span", "divider", [])
}
