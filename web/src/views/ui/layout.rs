//! A page, and the parts that give its body a structure.

use yew::prelude::*;

use super::prose;

/// How the body of a page is laid out.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Body {
    #[default]
    Plain,
    /// With margins, and scrolling as a whole.
    Form,
    /// Its one child fills the window, and scrolls inside.
    Fill,
}

#[derive(PartialEq, Properties)]
pub struct PageProps {
    pub title: AttrValue,
    #[prop_or_default]
    pub subtitle: AttrValue,
    /// The buttons of the command bar. Without them there is no bar.
    #[prop_or_default]
    pub commands: Option<Html>,
    #[prop_or_default]
    pub body: Body,
    pub children: Html,
}

/// A page's title, its command bar and its body.
#[component]
pub fn Page(PageProps { title, subtitle, commands, body, children }: &PageProps) -> Html {
    let class = match body {
        Body::Plain => "page-body",
        Body::Form => "page-body form-page",
        Body::Fill => "page-body fill",
    };
    html! {
        <>
            <header class="page-title">
                <h1 tabindex="-1">{title}</h1>
                if !subtitle.is_empty() {
                    <p>{prose(subtitle)}</p>
                }
            </header>
            if let Some(commands) = commands {
                <div class="commands" role="group" aria-label="Commands">{commands.clone()}</div>
            }
            <div {class}>{children.clone()}</div>
        </>
    }
}

#[derive(PartialEq, Properties)]
pub struct SectionProps {
    pub title: AttrValue,
    pub children: Html,
}

/// A heading with what belongs under it.
#[component]
pub fn Section(SectionProps { title, children }: &SectionProps) -> Html {
    html! { <section class="section"><h2>{title}</h2>{children.clone()}</section> }
}

#[derive(PartialEq, Properties)]
pub struct FactProps {
    pub label: AttrValue,
    pub children: Html,
}

/// One entry of a `<dl class="facts">`.
#[component]
pub fn Fact(FactProps { label, children }: &FactProps) -> Html {
    html! { <div><dt>{label}</dt><dd>{children.clone()}</dd></div> }
}
