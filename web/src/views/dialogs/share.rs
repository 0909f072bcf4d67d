//! Making a link, and showing the sender what it holds.

use std::rc::Rc;

use armplan_format::{Plan, Request};
use armplan_web::model::ExportMessage;
use armplan_web::model::present::words::count;
use armplan_web::model::review::Review;
use armplan_web::protocol::runner::{Markdown, Share, Sharing};
use yew::prelude::*;

use super::Closable;
use crate::host;
use crate::views::context::{Answer, Dispatch, Same, use_dispatch, use_query};
use crate::views::ui::{Banner, Busy, Button, Icon, Look, Note, SwitchField, Tone, prose};

#[derive(PartialEq, Properties)]
pub struct ShareDialogProps {
    pub review: Same<Review>,
}

/// Makes the link again whenever a switch is turned.
#[component]
pub fn ShareDialog(ShareDialogProps { review }: &ShareDialogProps) -> Html {
    let dispatch = use_dispatch();
    let sources = use_state(|| false);
    let mask_ids = use_state(|| false);
    let request = review.request.clone();
    let key = review.plan.clone().map(|plan| (Same(plan), *sources, *mask_ids));
    let sharing = use_query(key, move |(plan, sources, mask_ids)| Share {
        request: Request::clone(&request),
        plan: plan.0.clone(),
        sources: *sources,
        mask_ids: *mask_ids,
    });
    let result = match (&*sharing, &review.plan) {
        (Answer::Ready(sharing), Some(plan)) => link(plan, sharing, *sources, &dispatch),
        (Answer::Failed(error), _) => html! { <Note tone={Tone::Error} text={error.clone()} /> },
        (_, None) => html! { <Note tone={Tone::Error} text="There is no plan to share." /> },
        _ => html! { <div class="share-result"><Busy label="Making the link…" /></div> },
    };
    html! {
        <Closable title="Share this plan">
            <div class="fields">
                <p>
                    {"The plan travels inside the link, where no server sees it. It opens \
                      read-only, with no account."}
                </p>
                <SwitchField
                    label="Include the source files"
                    hint="The recipient can then edit them and plan again."
                    checked={*sources}
                    onchange={Callback::from(sources.setter())}
                />
                <SwitchField
                    label="Mask subscription and tenant ids"
                    checked={*mask_ids}
                    onchange={Callback::from(mask_ids.setter())}
                />
                {result}
            </div>
        </Closable>
    }
}

fn link(plan: &Rc<Plan>, sharing: &Sharing, wants_sources: bool, dispatch: &Dispatch) -> Html {
    let url = format!("{}#{}", host::page_url(), sharing.fragment);
    let files = match &sharing.sources[..] {
        [] => "no source files".into(),
        sources => format!("{}: {}", count(sources.len(), "source file"), sources.join(", ")),
    };
    let resources = count(sharing.changes, "resource");
    let holds = format!("{} characters. It holds {resources} and {files}.", url.len());

    let in_link = sharing.masked_plan.as_ref().unwrap_or(plan);
    // A summary lacks changes, so the file that goes with it is the plan itself.
    let in_file = Rc::clone(if sharing.summary_only { plan } else { in_link });
    let copy = dispatch.on(ExportMessage::Copy { text: url.clone(), what: "The link" });
    let markdown = Markdown { plan: in_link.clone(), link: Some(url.clone()) };
    html! {
        <div class="share-result fields">
            if sharing.summary_only {
                <Banner tone={Tone::Warning} title="This link is only a summary.">
                    {"The plan is too large for a link. Send the plan file with it."}
                    if sharing.masked_plan.is_some() {
                        {" Ids are not masked in that file."}
                    }
                </Banner>
            } else if wants_sources && sharing.sources.is_empty() {
                <Note tone={Tone::Warning} text="The source files could not be included." />
            }
            <div class="field">
                <input type="text" readonly=true aria-label="Link" value={url} />
                <p class="hint">{prose(&holds)}</p>
            </div>
            <Banner tone={Tone::Info} title="Secrets are left out.">
                {"Other text goes as it is: names, tags, settings and comments. Anyone who has the \
                  link can read it."}
            </Banner>
            <details>
                <summary>{"See exactly what it holds"}</summary>
                <pre class="code" tabindex="0" role="group" aria-label="What the link holds">
                    {&sharing.contents}
                </pre>
            </details>
            <div class="actions">
                <Button
                    label="Copy the link"
                    icon={Icon::Link}
                    look={Look::Primary}
                    onclick={copy}
                />
                <Button
                    label="Copy as Markdown"
                    icon={Icon::Copy}
                    onclick={dispatch.on(ExportMessage::CopyMarkdown(markdown))}
                />
                <Button
                    label="Download the plan file"
                    icon={Icon::ArrowDownload}
                    onclick={dispatch.download("plan.json", move || in_file.to_json())}
                />
            </div>
        </div>
    }
}
