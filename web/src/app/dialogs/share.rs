//! Making a link, and showing the sender what it holds.

use armplan_web::protocol::{Call, Sharing};
use futures::FutureExt;
use yew::prelude::*;

use super::dialog;
use crate::actions::{self, attempt};
use crate::state::{Review, Same};
use crate::ui::*;
use crate::{host, worker};

#[derive(PartialEq, Properties)]
pub struct ShareProps {
    pub review: Same<Review>,
}

#[component]
pub fn Share(ShareProps { review }: &ShareProps) -> Html {
    let (sources, mask_ids) = (use_state(|| false), use_state(|| false));
    let sharing =
        use_load((review.clone(), *sources, *mask_ids), |(review, sources, mask_ids)| match review
            .plan
            .clone()
        {
            Some(plan) => worker::call::<Sharing>(Call::Share {
                request: review.request.clone(),
                plan,
                sources: *sources,
                mask_ids: *mask_ids,
            })
            .boxed_local(),
            None => async { Err("There is no plan to share.".into()) }.boxed_local(),
        });
    let with_sources = *sources;
    let content = [
        para(
            "",
            "The plan travels inside the link, where no server sees it. It opens read-only, with \
             no account.",
        ),
        field("Include the source files")
            .hint("The recipient can then edit them and plan again.")
            .switch(*sources, move |on| sources.set(on)),
        field("Mask subscription and tenant ids").switch(*mask_ids, move |on| mask_ids.set(on)),
        match &*sharing {
            None => div("share-result", [busy("Making the link…")]),
            Some(Err(error)) => note(Tone::Error, error),
            Some(Ok(sharing)) => div("share-result fields", link(review, sharing, with_sources)),
        },
    ];
    dialog("Share this plan", div("fields", content))
}

fn link(review: &Review, sharing: &Sharing, with_sources: bool) -> Vec<Html> {
    let Some(plan) = review.plan.clone() else { return Vec::new() };
    let url = format!("{}#{}", host::page_url(), sharing.fragment);
    let files = match &sharing.sources[..] {
        [] => "no source files".into(),
        sources => format!("{}: {}", count(sources.len(), "source file"), sources.join(", ")),
    };
    let holds = format!(
        "{} characters. It holds {} and {files}.",
        url.len(),
        count(sharing.changes, "resource")
    );
    let summary = match (sharing.summary_only, with_sources && sharing.sources.is_empty()) {
        (true, _) => {
            let unmasked = if sharing.masked_plan.is_some() {
                " Ids are not masked in that file."
            } else {
                ""
            };
            let body =
                format!("The plan is too large for a link. Send the plan file with it.{unmasked}");
            banner(Tone::Warning, "This link is only a summary.", body.into(), [])
        }
        (false, true) => note(Tone::Warning, "The source files could not be included."),
        (false, false) => Html::default(),
    };
    let warning = "Other text goes as it is: names, tags, settings and comments. Anyone who has \
                   the link can read it.";
    let (copied, linked) = (url.clone(), url.clone());
    let saved =
        sharing.masked_plan.clone().filter(|_| !sharing.summary_only).unwrap_or(plan.clone());
    let plan = sharing.masked_plan.clone().unwrap_or(plan);
    let actions = [
        button("Copy the link").icon(Icon::Link).primary().on(move || {
            let url = copied.clone();
            attempt(async move { actions::copy(&url, "The link").await });
        }),
        button("Copy as Markdown")
            .icon(Icon::Copy)
            .on(move || attempt(actions::copy_markdown(plan.clone(), Some(linked.clone())))),
        button("Download the plan file")
            .icon(Icon::ArrowDownload)
            .on(move || host::download("plan.json", &saved.to_json())),
    ];
    vec![
        summary,
        div(
            "field",
            [
                html! { <input type="text" readonly=true aria-label="Link" value={url} /> },
                para("hint", holds),
            ],
        ),
        banner(Tone::Info, "Secrets are left out.", warning.into(), []),
        folded("See exactly what it holds", code_block("What the link holds", &sharing.contents)),
        div("actions", actions),
    ]
}
