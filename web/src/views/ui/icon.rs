//! The icons.

use armplan_format::State;
use armplan_web::model::present::rows::Kind;
use yew::prelude::*;

/// Named after Fluent's icons. The build reads this list and packs them into `icons.svg`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Icon {
    Add,
    ArrowDown,
    ArrowDownload,
    ArrowReset,
    ArrowRight,
    ArrowSync,
    ArrowUp,
    ArrowUpload,
    Beaker,
    BranchCompare,
    Broom,
    Checkmark,
    CheckmarkCircle,
    ChevronDown,
    ChevronLeft,
    ChevronRight,
    ClipboardPaste,
    Clock,
    Cloud,
    CloudOff,
    Code,
    Copy,
    Cube,
    Database,
    Delete,
    Dismiss,
    Document,
    DocumentAdd,
    Edit,
    EqualCircle,
    ErrorCircle,
    Eye,
    Flowchart,
    FolderOpen,
    History,
    Home,
    Info,
    Key,
    Layer,
    Lightbulb,
    Link,
    LinkDismiss,
    LockClosed,
    Navigation,
    Open,
    Options,
    Person,
    Play,
    PlugConnected,
    Rocket,
    Save,
    Scales,
    Search,
    Share,
    ShieldCheckmark,
    Stop,
    TaskListSquareLtr,
    TextBulletListLtr,
    Warning,
    WeatherMoon,
    WeatherSunny,
    ZoomFit,
    ZoomIn,
    ZoomOut,
}

impl Icon {
    /// The icon of an action.
    pub fn of(kind: Kind) -> Self {
        match kind {
            Kind::Delete => Self::Delete,
            Kind::Blocked => Self::LockClosed,
            Kind::Detach => Self::LinkDismiss,
            Kind::Update => Self::Edit,
            Kind::Create => Self::Add,
            Kind::Read => Self::Eye,
            Kind::Unchanged => Self::EqualCircle,
        }
    }

    /// The icon of a state in a run, with the class that colours it.
    pub fn of_state(state: State) -> (Self, &'static str) {
        match state {
            State::Pending | State::Cancelled => (Self::Clock, "unchanged"),
            State::Running => (Self::ArrowSync, "update turning"),
            State::Retrying => (Self::ArrowSync, "blocked turning"),
            State::Succeeded | State::Deleted | State::AlreadyGone => {
                (Self::CheckmarkCircle, "create")
            }
            State::Skipped | State::Dropped => (Self::EqualCircle, "unchanged"),
            State::Unconfirmed => (Self::Info, "blocked"),
            State::Detached => (Self::LinkDismiss, "detach"),
            State::Held | State::Blocked => (Self::LockClosed, "blocked"),
            State::WaitingOn => (Self::Clock, "blocked"),
            State::Failed => (Self::ErrorCircle, "delete"),
        }
    }

    /// Its address in the sheet of all icons.
    pub fn href(self) -> String {
        format!("icons.svg#{self:?}")
    }

    /// The icon in the colour of its text, hidden from screen readers.
    pub fn html(self) -> Html {
        html! { <svg class="icon" aria-hidden="true"><use href={self.href()} /></svg> }
    }
}
