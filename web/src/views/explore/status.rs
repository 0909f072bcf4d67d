//! How far the reading is, what it could not read, and which rows are on show.

use armplan_web::explore::{PAGE_ROWS, Screen, Table};
use armplan_web::model::ExploreMessage;
use armplan_web::model::exploring::{Survey, Work};
use armplan_web::model::present::words::count;
use armplan_web::protocol::runner::Fraction;
use yew::prelude::*;

use super::PartProps;
use crate::views::context::{Dispatch, use_dispatch, use_model};
use crate::views::ui::{
    Banner, Busy, Button, Icon, IconButton, Look, Note, ProgressBar, Tone, prose,
};

pub(super) fn gaps(table: &Table) -> Html {
    if table.gap_count == 0 {
        return Html::default();
    }
    if let [only] = &table.gaps[..] {
        return html! { <Note tone={Tone::Warning} text={only.clone()} /> };
    }
    let title = format!("{} were not read.", count(table.gap_count, "thing"));
    html! {
        <Banner tone={Tone::Warning} {title}>
            {"Resources and owners may be missing."}
            <details>
                <summary>{"See what"}</summary>
                <ul class="plain">
                    for gap in &table.gaps {
                        <li>{prose(gap)}</li>
                    }
                    if table.gap_count > table.gaps.len() {
                        <li class="muted">{prose("`armplan inventory` lists them all.")}</li>
                    }
                </ul>
            </details>
        </Banner>
    }
}

/// A reading that did not reach its end.
pub(super) fn stopped(survey: Option<&Survey>) -> Html {
    match survey.map(Survey::latest) {
        Some(Work::Cancelled) => html! {
            <Note tone={Tone::Info} text="You cancelled the reading, so this may be incomplete." />
        },
        Some(Work::Failed(error)) => html! {
            <Banner tone={Tone::Error} title="The reading stopped.">{prose(error)}</Banner>
        },
        _ => Html::default(),
    }
}

#[component]
pub(super) fn Footer(PartProps { here, table }: &PartProps) -> Html {
    let state = use_model();
    let dispatch = use_dispatch();
    let work = state.exploring.survey.as_ref().map(Survey::latest);
    let turn = |page: usize| dispatch.on(ExploreMessage::adjust(here.sight.at_page(page)));
    html! {
        <div class="listing-foot">
            if let Some(Work::UnderWay(activity)) = work {
                {under_way(&activity.phase, activity.reads, &dispatch)}
            } else if here.screen == Screen::Resources {
                <small class="muted">
                    {"“Nobody known” is no proof: history is pruned, and some tools leave none."}
                </small>
            }
            <div class="pages">
                <span>{tally(table)}</span>
                if table.pages() > 1 {
                    <IconButton
                        icon={Icon::ChevronLeft}
                        name="Previous page"
                        disabled={table.page == 1}
                        onclick={turn(table.page - 1)}
                    />
                    <IconButton
                        icon={Icon::ChevronRight}
                        name="Next page"
                        disabled={table.page == table.pages()}
                        onclick={turn(table.page + 1)}
                    />
                }
            </div>
        </div>
    }
}

fn under_way(phase: &str, reads: Option<Fraction>, dispatch: &Dispatch) -> Html {
    let cancel = dispatch.on(ExploreMessage::Cancel);
    html! {
        <div class="actions">
            <div class="working"><ProgressBar label="Reading" progress={reads} /></div>
            <Busy label={phase.to_owned()} />
            if let Some(Fraction { done, total }) = reads {
                <span class="muted">{format!("{done} of {total}")}</span>
            }
            <Button label="Cancel" look={Look::Link} onclick={cancel} />
        </div>
    }
}

/// Such as "51–100 of 240 rows".
fn tally(table: &Table) -> String {
    let all = count(table.matching, "row");
    if table.pages() == 1 {
        return all;
    }
    let before = (table.page - 1) * PAGE_ROWS;
    format!("{}–{} of {all}", before + 1, before + table.rows.len())
}
