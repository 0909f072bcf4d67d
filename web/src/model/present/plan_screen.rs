//! What the Plan page shows, and which of its commands are open.

use std::rc::Rc;

use crate::model::review::{Intent, Review};
use crate::model::stage::Activity;
use crate::model::{Stage, State};

/// The Plan page, when there is something to plan.
pub struct PlanScreen<'a> {
    /// What the plan on show, or on its way, is for.
    pub intent: &'a Intent,
    pub body: Body<'a>,
    /// Whether **Apply** or **Destroy** is open. For an offline plan it makes a live one first.
    pub can_apply: bool,
    /// Whether a live plan for `intent` can be asked for.
    pub can_read: bool,
    /// No live plan or run is under way.
    pub is_idle: bool,
}

/// What fills the Plan page.
pub enum Body<'a> {
    /// The first plan is on its way.
    Planning,
    /// Azure is being read. The offline plan would only mislead meanwhile.
    Reading(&'a Activity),
    /// A plan, or the errors that prevented it.
    Review(&'a Rc<Review>),
    /// A live plan that is being made again with a new decision.
    Replanning(&'a Rc<Review>),
}

impl<'a> PlanScreen<'a> {
    /// `None` when there is nothing to plan.
    pub fn of(state: &'a State) -> Option<Self> {
        let body = Body::of(state)?;
        let review = body.review();
        let intent = match (&state.stage, review) {
            (Stage::Reading(reading), _) => &reading.intent,
            (_, Some(review)) => &review.intent,
            (_, None) => &Intent::Deploy,
        };
        let is_idle = !matches!(state.stage, Stage::Reading(_) | Stage::Running(_));
        let leads_to_run = review.is_some_and(|review| match &review.plan {
            Some(plan) => !plan.live || review.can_apply(),
            None => false,
        });
        // A destroy can go by the record alone, whatever is wrong with the template.
        let has_input = state.offline.plan().is_some() || *intent != Intent::Deploy;
        Some(Self {
            intent,
            body,
            can_apply: is_idle && leads_to_run,
            can_read: is_idle && has_input,
            is_idle,
        })
    }
}

impl State {
    /// Whether the live plan, or the one on its way, is of things left behind.
    pub fn is_cleaning_up(&self) -> bool {
        PlanScreen::of(self).is_some_and(|screen| screen.intent.is_clean_up())
    }
}

impl<'a> Body<'a> {
    fn of(state: &'a State) -> Option<Self> {
        if let Stage::Reading(reading) = &state.stage {
            return Some(match &reading.replaces {
                Some(review) => Self::Replanning(review),
                None => Self::Reading(&reading.activity),
            });
        }
        if let Some(live) = state.stage.reviewing() {
            return Some(Self::Review(&live.review));
        }
        match &state.offline.review {
            Some(review) if !state.awaits_demo_plan() => Some(Self::Review(review)),
            _ if state.project.has_something_to_plan() => Some(Self::Planning),
            _ => None,
        }
    }

    /// The review on show, if there is one.
    pub fn review(&self) -> Option<&'a Rc<Review>> {
        match self {
            Self::Review(review) | Self::Replanning(review) => Some(review),
            Self::Planning | Self::Reading(_) => None,
        }
    }
}
