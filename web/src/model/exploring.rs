//! How far the runner is with reading what is in Azure, and what the user has picked of it.

use std::collections::BTreeSet;
use std::rc::Rc;

use armplan_resource::ResourceId;

use super::route::Route;
use super::stage::Activity;
use super::state::Revision;
use crate::explore::{Screen, Sight};
use crate::protocol::runner::Ticket;

/// None of it is stored.
#[derive(Clone, Default)]
pub struct Exploring {
    /// What the runner's catalogue is of. There is none until a screen has needed one.
    pub survey: Option<Survey>,
    /// Goes up when the catalogue has gained something, so that the table is asked for again.
    pub revision: Revision,
    /// The scope that was looked at last. The navigation stays in it.
    pub(super) scope: Option<ResourceId>,
    /// The screen that the user has left in order to connect, such as a bookmark.
    pub(super) awaiting: Option<Route>,
    /// For a clean-up.
    pub picked: Rc<BTreeSet<ResourceId>>,
    /// What this connection's runs have deleted.
    pub(super) deleted: Vec<ResourceId>,
    pub(super) pace: Pace,
}

/// One reading of the tenant, or of one subscription.
#[derive(Clone)]
pub struct Survey {
    pub root: ResourceId,
    /// The state's `azure_revision` when it began.
    pub(super) of: Revision,
    pub scan: Work,
    /// It begins when the workloads are first looked at, since it reads each of their resources.
    pub drift: Option<Work>,
}

#[derive(Clone)]
pub enum Work {
    UnderWay(Activity),
    Done,
    Cancelled,
    /// With a sentence for the user.
    Failed(String),
}

/// A table of many thousand rows takes the runner time from the scan, so it rests between two.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Pace {
    #[default]
    Ready,
    Resting,
    /// It is resting, and the catalogue has gained something meanwhile.
    Behind,
}

impl Exploring {
    /// A screen, in the scope that was looked at last.
    pub fn route_to(&self, screen: Screen) -> Route {
        Route::explore(screen, Sight::of(self.scope.clone()))
    }
}

impl Survey {
    /// The piece that is at work, or that ended last.
    pub fn latest(&self) -> &Work {
        self.drift.as_ref().unwrap_or(&self.scan)
    }

    pub(super) fn latest_mut(&mut self) -> &mut Work {
        self.drift.as_mut().unwrap_or(&mut self.scan)
    }
}

impl Work {
    pub(super) fn ticket(&self) -> Option<Ticket> {
        match self {
            Self::UnderWay(activity) => Some(activity.ticket),
            _ => None,
        }
    }
}
