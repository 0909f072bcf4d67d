//! A dialog above the page.

use wasm_bindgen::JsCast;
use wasm_bindgen_futures::spawn_local;
use web_sys::{HtmlDialogElement, HtmlElement};
use yew::prelude::*;

use super::{Icon, IconButton};
use crate::host;

#[derive(PartialEq, Properties)]
pub struct ModalProps {
    pub title: AttrValue,
    /// The user wants it closed. It stays until it is no longer drawn.
    pub onclose: Callback<()>,
    pub children: Html,
}

/// A native dialog, which traps the focus and closes on Escape by itself.
#[component]
pub fn Modal(ModalProps { title, onclose, children }: &ModalProps) -> Html {
    let node = use_node_ref();
    use_effect_with(node.clone(), |node| {
        let opener = host::document().active_element();
        if let Some(dialog) = node.cast::<HtmlDialogElement>() {
            let _ = dialog.show_modal();
        }
        // The dialog is removed rather than closed, so the browser does not give the focus back.
        move || {
            spawn_local(async move {
                if let Some(opener) = opener {
                    let _ = opener.unchecked_into::<HtmlElement>().focus();
                }
            });
        }
    });
    html! {
        <dialog ref={node} aria-label={title} onclose={onclose.reform(drop)}>
            <h2>{title}</h2>
            {children.clone()}
            <IconButton icon={Icon::Dismiss} name="Close" class="close" onclick={onclose} />
        </dialog>
    }
}
