//! Azure has refused the token. Whatever was under way waits here for a better one.

use yew::prelude::*;

use crate::actions::connection;
use crate::pages::token_command;
use crate::state::{TokenWanted, use_page_state};
use crate::ui::*;

#[derive(PartialEq, Properties)]
pub struct NewTokenProps {
    pub wanted: TokenWanted,
}

#[component]
pub fn NewToken(NewTokenProps { wanted }: &NewTokenProps) -> Html {
    let (state, token, task) = (use_page_state(), use_draft(), use_task());
    let signed_in = state.connection.as_ref().is_some_and(|connection| connection.signed_in);
    let (claims, pasted, renewing) = (wanted.claims.clone(), token.clone(), task.clone());
    let submit = move || {
        let (claims, pasted) = (claims.clone(), pasted.get().to_owned());
        renewing.start(async move {
            if signed_in {
                connection::sign_in_again(claims).await
            } else {
                connection::supply_token(&pasted).await
            }
        });
    };
    let paste = || {
        let challenge = wanted.claims.as_ref().map(|claims| {
            let encoded =
                base64::Engine::encode(&base64::engine::general_purpose::STANDARD, claims);
            div(
                "command-line",
                [text("code", "", format!("az login --claims-challenge {encoded}"))],
            )
        });
        challenge
            .into_iter()
            .chain([
                token_command(),
                field("New access token").input("password", token.get(), token.set()),
            ])
            .collect()
    };
    let waiting = if state.is_running() {
        "The run is paused, and goes on from where it is."
    } else {
        "armplan goes on as soon as it has one."
    };
    let content = vec![
        note(Tone::Warning, &wanted.message),
        para("", waiting),
        when(!signed_in, paste),
        task.error(),
        div(
            "actions end",
            [
                button(if signed_in { "Sign in again" } else { "Continue" }).primary().submit(),
                button("Give up").on(connection::disconnect),
            ],
        ),
    ];
    let title = if wanted.claims.is_some() {
        "Azure asks for multi-factor authentication"
    } else {
        "Azure needs a new token"
    };
    html! { <Modal {title} onclose={|()| connection::disconnect()}>{form("fields", submit, content)}</Modal> }
}
