//! The dialogs, of which the state names at most one, and above it the request for a new token.

mod confirm;
mod open;
mod share;
mod token;

use armplan_web::route::Route;
use yew::prelude::*;

use crate::actions::{close_dialog, connection, go, planning};
use crate::state::{Dialog, Intent, Same, State};
use crate::ui::*;

pub fn current(state: &State) -> Html {
    let dialog = state.dialog.as_ref().map(|dialog| match dialog {
        Dialog::Where(intent, confirm) => choose_place(intent.clone(), *confirm),
        Dialog::Confirm(review) => html! { <confirm::Confirm review={Same(review.clone())} /> },
        Dialog::Share(review) => html! { <share::Share review={Same(review.clone())} /> },
        Dialog::Paste(side) => html! { <open::Paste side={*side} /> },
        Dialog::OpenUrl => html! { <open::OpenUrl /> },
        Dialog::Compare => open::compare(state),
    });
    let token = state.token_wanted.clone().map(|wanted| html! { <token::NewToken {wanted} /> });
    html! { <>{dialog.unwrap_or_default()}{token.unwrap_or_default()}</> }
}

fn dialog(title: &str, content: Html) -> Html {
    html! { <Modal title={title.to_owned()} onclose={|()| close_dialog()}>{content}</Modal> }
}

fn buttons(primary: Html) -> Html {
    div("actions end", [primary, button("Cancel").on(close_dialog)])
}

fn choose_place(intent: Intent, confirm: bool) -> Html {
    let option = |icon: Icon, title: &str, about: &str, onclick: Callback<MouseEvent>| {
        html! {
            <button type="button" class="card" {onclick}>
                {icon.html()}{text("b", "", title)}{" "}{text("span", "muted", about)}
            </button>
        }
    };
    let demo = Callback::from(move |_| {
        close_dialog();
        connection::connect_to_demo();
        planning::plan_live(intent.clone(), confirm);
    });
    let options = [
        option(
            Icon::Beaker,
            "The demo subscription",
            "A simulated Azure inside this page. No account, no network, no cost.",
            demo,
        ),
        option(
            Icon::Cloud,
            "Azure",
            "Sign in or paste a token. Planning needs read rights only.",
            (|_| go(Route::Connection)).into(),
        ),
    ];
    let about = para(
        "",
        "armplan first reads what is there and shows you a live plan. Nothing changes until you \
         confirm that.",
    );
    dialog("Where should this go?", div("fields", [about, div("cards", options)]))
}
