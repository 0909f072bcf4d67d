//! Reads that have not caught up with a write.

use std::time::Duration;

use armplan_resource::ResourceId;
use armplan_transport::Method;
use serde_json::Value;

use super::{Call, Reply};
use crate::Habit;
use crate::deployment::{DEPLOYMENTS, STACKS};
use crate::error::{Error, Result};
use crate::world::World;

const LAG_MS: u64 = 4000;

/// What reads go on showing of an id that has been written.
#[derive(Clone)]
pub struct Stale {
    until: Duration,
    /// `None` if nothing was there.
    pub body: Option<Value>,
}

impl World {
    /// Answers a call to one id with `answer`, unless it is a read that lags.
    pub(super) fn with_lag(
        &mut self,
        call: &Call,
        id: &ResourceId,
        answer: impl FnOnce(&mut Self) -> Result<Reply>,
    ) -> Result<Reply> {
        if let (Method::Get, Some(stale)) = (call.method, self.stale(id)) {
            let code = if id.is_type(STACKS) { "DeploymentStack" } else { "Deployment" };
            let message = format!("{code} '{}' could not be found.", id.name());
            let missing = || Error::gateway(404, &format!("{code}NotFound"), message);
            return stale.body.clone().map(Reply::ok).ok_or_else(missing);
        }
        let lags = match call.method {
            Method::Put => id.is_type(DEPLOYMENTS) || id.is_type(STACKS),
            Method::Delete => self.resource(id).is_some(),
            _ => false,
        };
        if !lags || !self.has_habit(Habit::LateReads) {
            return answer(self);
        }
        let body = self.stale(id).map_or_else(|| self.peek(id), |older| older.body.clone());
        let stale = Stale { until: self.after(LAG_MS), body };
        let reply = answer(self)?;
        self.session.stale.retain(|_, old| old.until > self.now);
        self.session.stale.insert(id.clone(), stale);
        Ok(reply)
    }

    /// Comes before anything changes what a GET of this resource shows.
    pub fn hold_lists_back(&mut self, id: &ResourceId) {
        if self.options.list_lag_ms > 0 && self.listed_late(id).is_none() {
            let stale = Stale { until: self.after(self.options.list_lag_ms), body: self.view(id) };
            self.session.listed_late.insert(id.clone(), stale);
        }
    }

    pub(super) fn listed_late(&self, id: &ResourceId) -> Option<&Stale> {
        self.session.listed_late.get(id).filter(|stale| stale.until > self.now)
    }

    pub fn stale(&self, id: &ResourceId) -> Option<&Stale> {
        self.session.stale.get(id).filter(|stale| stale.until > self.now)
    }
}
