use web_sys::{HtmlDialogElement, HtmlElement};
use yew::prelude::*;

use super::{Icon, icon_button};
use crate::host;

#[derive(PartialEq, Properties)]
pub struct ModalProps {
    pub title: AttrValue,
    pub onclose: Callback<()>,
    pub children: Html,
}

/// A native dialog, which traps the focus and closes on Escape by itself.
#[component]
pub fn Modal(props: &ModalProps) -> Html {
    let node = use_node_ref();
    use_effect_with(node.clone(), |node| {
        let opener = host::document()
            .active_element()
            .map(wasm_bindgen::JsCast::unchecked_into::<HtmlElement>);
        let _ = node.cast::<HtmlDialogElement>().map(|dialog| dialog.show_modal());
        // The dialog is removed rather than closed, so the browser does not give the focus back.
        move || {
            wasm_bindgen_futures::spawn_local(
                async move { drop(opener.map(|opener| opener.focus())) },
            )
        }
    });
    let close = props.onclose.clone();
    html! {
        <dialog ref={node} aria-label={&props.title} onclose={props.onclose.reform(drop)}>
            <h2>{&props.title}</h2>
            {props.children.clone()}
            {icon_button(Icon::Dismiss, "Close").class("button subtle square close").on(move || close.emit(()))}
        </dialog>
    }
}
