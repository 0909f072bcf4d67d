//! What stands in for content that is on its way, or that there is none of.

use armplan_web::protocol::runner::Fraction;
use yew::prelude::*;

use super::{Icon, prose};

#[derive(PartialEq, Properties)]
pub struct BusyProps {
    pub label: AttrValue,
}

/// A spinner that says what is going on.
#[component]
pub fn Busy(BusyProps { label }: &BusyProps) -> Html {
    html! { <p class="busy" role="status"><span class="spinner" />{label}</p> }
}

#[derive(PartialEq, Properties)]
pub struct ProgressBarProps {
    /// For screen readers.
    pub label: AttrValue,
    /// Without it, the bar only shows that something goes on.
    #[prop_or_default]
    pub progress: Option<Fraction>,
}

/// A thin bar.
#[component]
pub fn ProgressBar(ProgressBarProps { label, progress }: &ProgressBarProps) -> Html {
    html! {
        if let Some(Fraction { done, total }) = *progress {
            <progress aria-label={label} value={done.to_string()} max={total.max(1).to_string()} />
        } else {
            <div class="indeterminate" role="progressbar" aria-label={label} />
        }
    }
}

#[derive(PartialEq, Properties)]
pub struct EmptyStateProps {
    pub icon: Icon,
    pub title: AttrValue,
    pub message: AttrValue,
    /// Buttons and links that lead on.
    #[prop_or_default]
    pub children: Html,
}

/// Says why there is nothing to show.
#[component]
pub fn EmptyState(EmptyStateProps { icon, title, message, children }: &EmptyStateProps) -> Html {
    html! {
        <div class="empty">
            {icon.html()}
            <h2>{title}</h2>
            <p>{prose(message)}</p>
            <div class="actions">{children.clone()}</div>
        </div>
    }
}
