//! The one place where remedies become buttons and links.

use armplan_format::Remedy;
use armplan_web::model::present::remedy::{Offer, Way, offers};
use yew::prelude::*;

use crate::views::context::use_dispatch;
use crate::views::ui::{Button, LinkButton};

#[derive(PartialEq, Properties)]
pub struct RemediesProps {
    pub remedies: Vec<Remedy>,
}

/// A button for each remedy that can be had on the spot, and a link for each of the others.
#[component]
pub fn Remedies(RemediesProps { remedies }: &RemediesProps) -> Html {
    let dispatch = use_dispatch();
    let draw = |Offer { label, way }| match way {
        Way::Send(message) => html! { <Button {label} onclick={dispatch.on(message)} /> },
        Way::Visit(to) => html! { <LinkButton {label} {to} /> },
    };
    offers(remedies).into_iter().map(draw).collect()
}
