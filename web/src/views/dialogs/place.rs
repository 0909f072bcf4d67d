//! A live plan was asked for with no connection.

use armplan_web::model::review::Intent;
use armplan_web::model::route::Route;
use armplan_web::model::stage::Then;
use armplan_web::model::{PageMessage, PlanMessage};
use yew::prelude::*;

use super::Closable;
use crate::views::context::use_dispatch;
use crate::views::ui::Icon;

#[derive(PartialEq, Properties)]
pub struct ChoosePlaceProps {
    pub intent: Intent,
    pub then: Then,
}

/// Offers the demo subscription and Azure.
#[component]
pub fn ChoosePlace(ChoosePlaceProps { intent, then }: &ChoosePlaceProps) -> Html {
    let dispatch = use_dispatch();
    let demo = dispatch.on(PlanMessage::PlanInDemo { intent: intent.clone(), then: *then });
    let azure = dispatch.on(PageMessage::Go(Route::Connection));
    html! {
        <Closable title="Where should this go?">
            <div class="fields">
                <p>
                    {"armplan first reads what is there and shows you a live plan. Nothing \
                      changes until you confirm that."}
                </p>
                <div class="cards">
                    <button type="button" class="card" onclick={demo.reform(drop)}>
                        {Icon::Beaker.html()}
                        <b>{"The demo subscription"}</b>{" "}
                        <span class="muted">
                            {"A simulated Azure inside this page. No account, no network, no cost."}
                        </span>
                    </button>
                    <button type="button" class="card" onclick={azure.reform(drop)}>
                        {Icon::Cloud.html()}
                        <b>{"Azure"}</b>{" "}
                        <span class="muted">
                            {"Sign in or paste a token. Planning needs read rights only."}
                        </span>
                    </button>
                </div>
            </div>
        </Closable>
    }
}
