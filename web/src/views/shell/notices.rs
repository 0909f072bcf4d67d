//! The messages that belong to no one page.

use std::rc::Rc;

use armplan_format::Journal;
use armplan_web::model::present::projects::other_owner;
use armplan_web::model::present::words::{count, deletes_left, unfinished_run};
use armplan_web::model::route::{Address, Route};
use armplan_web::model::state::ToastKind;
use armplan_web::model::{EditMessage, PageMessage, RunMessage, State};
use yew::prelude::*;

use super::keeping::KeepingNotices;
use crate::host;
use crate::views::context::{Dispatch, use_dispatch, use_model};
use crate::views::ui::{Banner, Button, Icon, IconButton, LinkButton, Look, Tone, prose};

/// Above the page: work that is not saved, and a run under way or, when there is none, runs
/// that stopped and a new version.
#[component]
pub fn PageNotices() -> Html {
    let state = use_model();
    let dispatch = use_dispatch();
    html! {
        <div class="page-notices">
            <KeepingNotices />
            if state.is_running() {
                if state.route != Route::Run {
                    <Banner
                        tone={Tone::Info}
                        title="A run is under way."
                        actions={html! { <LinkButton label="Watch it" to={Route::Run} /> }}
                    />
                }
            } else {
                if state.runs_elsewhere {
                    <Banner tone={Tone::Info} title="A run is under way in another tab." />
                } else if !state.route.is_from_someone_else() {
                    for journal in &state.journals {
                        {stopped_run(&state, journal, &dispatch)}
                    }
                }
                if state.update_ready {
                    {new_version(&dispatch)}
                }
            }
        </div>
    }
}

fn stopped_run(state: &State, journal: &Rc<Journal>, dispatch: &Dispatch) -> Html {
    let left = journal.receipt.results.iter().filter(|row| !row.state.is_done()).count();
    let started = host::format_time(journal.receipt.started_at);
    let resume = dispatch.on(RunMessage::Resume(journal.clone()));
    let deletes = deletes_left(journal);
    let look = if deletes.is_some() { Look::Danger } else { Look::Primary };
    let actions = html! {
        <>
            if let Some(owner) = other_owner(state, journal) {
                <a
                    class="button"
                    href={Address { project: Some(owner.id.clone()), route: Route::Run }.href()}
                >
                    {format!("Open {}", owner.title())}
                </a>
            } else {
                <Button label="Resume" {look} onclick={resume} />
            }
            <Button label="Discard" onclick={dispatch.on(RunMessage::Discard(journal.clone()))} />
        </>
    };
    html! {
        <Banner tone={Tone::Warning} title={unfinished_run(&journal.plan)} {actions}>
            {format!("It started on {started} and has {} left.", count(left, "resource"))}
            if let Some(deletes) = deletes {
                {format!(" {deletes} Discarding the run deletes nothing.")}
            }
        </Banner>
    }
}

fn new_version(dispatch: &Dispatch) -> Html {
    let reload = dispatch.on(PageMessage::InstallUpdate);
    let actions = html! { <Button label="Reload" onclick={reload} /> };
    html! {
        <Banner tone={Tone::Info} title="A new version is ready." {actions}>
            {"Your work is kept; secrets and tokens are not."}
        </Banner>
    }
}

/// The corner for passing messages. It is always there, so that screen readers announce them.
#[component]
pub fn Toasts() -> Html {
    let state = use_model();
    let dispatch = use_dispatch();
    let toast = state.toast.as_ref().map(|toast| {
        let tone = match toast.kind {
            ToastKind::Success | ToastKind::Undoable(_) => Tone::Success,
            ToastKind::Notice => Tone::Info,
            ToastKind::Error => Tone::Error,
        };
        let dismiss = dispatch.on(PageMessage::DismissToast);
        let actions = html! {
            <>
                if matches!(toast.kind, ToastKind::Undoable(_)) {
                    <Button label="Undo" onclick={dispatch.on(EditMessage::Undo)} />
                }
                <IconButton icon={Icon::Dismiss} name="Dismiss" onclick={dismiss} />
            </>
        };
        html! { <Banner {tone} {actions}>{prose(&toast.text)}</Banner> }
    });
    html! { <div class="toasts" role="status">{toast}</div> }
}
