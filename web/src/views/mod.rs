//! The Yew components. They draw the state and send messages, and decide nothing that matters.
//!
//! What only one component needs, such as a search, a scroll position or a half-typed token, stays
//! in that component.

mod context;
mod dialogs;
mod explore;
mod pages;
mod plan;
mod problems;
mod shell;
mod ui;

use armplan_web::model::State;
use yew::prelude::*;

use self::context::{Dispatch, Same};
use self::shell::Shell;
use crate::executor::Store;

#[derive(PartialEq, Properties)]
pub struct AppProps {
    pub store: Store,
}

/// Offers the state and a way to send messages to all components below it.
#[component]
pub fn App(AppProps { store }: &AppProps) -> Html {
    let redraw = use_force_update();
    use_memo((), |()| store.on_change(Callback::from(move |()| redraw.force_update())));
    html! {
        <ContextProvider<Dispatch> context={Dispatch::new(store.clone())}>
            <ContextProvider<Same<State>> context={Same(store.state())}>
                <Shell />
            </ContextProvider<Same<State>>>
        </ContextProvider<Dispatch>>
    }
}
