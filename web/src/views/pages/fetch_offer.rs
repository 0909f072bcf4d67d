//! A link has named a template. Nothing is fetched until the user agrees.

use armplan_web::model::OpenMessage;
use armplan_web::model::route::{Route, file_url};
use armplan_web::model::state::Form;
use yew::prelude::*;

use crate::views::context::{use_dispatch, use_model};
use crate::views::ui::{Body, Button, FormError, LinkButton, Look, Note, Page, Tone};

#[derive(PartialEq, Properties)]
pub struct FetchOfferProps {
    /// As the link has it.
    pub url: String,
}

/// Shows the address that would be fetched, or why it will not be.
#[component]
pub fn FetchOfferPage(FetchOfferProps { url }: &FetchOfferProps) -> Html {
    let state = use_model();
    let dispatch = use_dispatch();
    let content = match file_url(url) {
        Ok(file) => html! {
            <>
                <p>{"This link names a template. If you agree, your browser fetches it from:"}</p>
                <div class="command-line"><code>{file}</code></div>
                <p class="muted">
                    {"That site will see your request. The plan is made offline, and nothing is \
                      deployed."}
                </p>
                <FormError form={Form::Open} />
                <div class="actions">
                    <Button
                        label="Fetch and plan"
                        look={Look::Primary}
                        disabled={state.is_busy(Form::Open)}
                        onclick={dispatch.on(OpenMessage::OpenUrl(url.clone()))}
                    />
                    <LinkButton label="No, go home" to={Route::Home} />
                </div>
            </>
        },
        Err(cause) => html! {
            <>
                <div class="command-line"><code>{url}</code></div>
                <Note tone={Tone::Error} text={cause} />
            </>
        },
    };
    html! {
        <Page title="Open a template" body={Body::Form}>
            <div class="form fields">{content}</div>
        </Page>
    }
}
