//! One delete on the wire: the last looks before it, patience with "in use", and the purge after
//! it.

use std::time::Duration;

use armplan_azure::{ArmError, Call, Deleted, ErrorKind};
use armplan_format::{How, State};
use armplan_resource::ResourceId;
use armplan_resource::types::{self, Purge, SoftDelete};
use armplan_transport::Method;
use futures::future::try_join_all;

use crate::deletes::Deletion;
use crate::failures;
use crate::observe::answer;

/// A NIC stays reserved for three minutes after its machine is gone.
const IN_USE_PATIENCE: Duration = Duration::from_secs(5 * 60);
/// For a user that this run does not delete, and that so has no reason to let go.
const FOREIGN_USE_PATIENCE: Duration = Duration::from_secs(15);
const LOCK_PATIENCE: Duration = Duration::from_secs(2 * 60);

pub(crate) enum Refused {
    ByUs(State, String),
    ByAzure(ArmError),
}

impl From<ArmError> for Refused {
    fn from(error: ArmError) -> Self {
        Self::ByAzure(error)
    }
}

impl Deletion<'_> {
    pub async fn delete_and_purge(
        &self,
        index: usize,
        id: &ResourceId,
    ) -> Result<Deleted, Refused> {
        let (client, change, rules) =
            (self.runner.client, &self.plan.changes[index], types::of(id).rules);
        let purge = rules.soft_delete.as_ref().filter(|_| change.purges());
        let mut query = rules.delete_query.clone();
        query.extend(
            purge
                .filter(|rule| rule.purge == Purge::Force)
                .map(|_| ("force".into(), "true".into())),
        );
        let remains = match purge {
            Some(rule) => {
                let body = client.read(id, change.api_version.as_deref()).await?;
                body.as_ref()
                    .or(change.body.as_deref())
                    .and_then(|body| rule.remains(id, body["location"].as_str()?))
            }
            None => None,
        };
        let mut deleted = match change.how() {
            How::AlreadyGone => Deleted::AlreadyGone,
            _ => self.delete_patiently(index, id, &query).await?,
        };
        if let Some((rule, remains)) = purge.zip(remains) {
            self.set(index, State::Running, "deleted; purging".to_owned());
            if !self.purge(rule, &remains).await? {
                deleted = Deleted::Unconfirmed(
                    "it is deleted; the purge was accepted, but its end cannot be read".into(),
                );
            }
        }
        // Only now, so that the next run finishes a purge that failed.
        self.runner.forget(id);
        Ok(deleted)
    }

    /// Returns whether its end was seen.
    async fn purge(&self, rule: &SoftDelete, remains: &ResourceId) -> Result<bool, ArmError> {
        let (method, suffix) =
            if rule.purge == Purge::Post { (Method::Post, "/purge") } else { (Method::Delete, "") };
        let call = Call::new(method, remains, suffix, rule.api_version.as_deref().unwrap_or(""));
        match self.runner.client.complete(&call).await {
            Ok(end) => Ok(end.is_some()),
            Err(error) if error.kind == ErrorKind::Absent => Ok(true),
            Err(mut error) => {
                error.causes[0].message.insert_str(0, "It is deleted, but could not be purged: ");
                Err(error)
            }
        }
    }

    async fn delete_patiently(
        &self,
        index: usize,
        id: &ResourceId,
        query: &[(String, String)],
    ) -> Result<Deleted, Refused> {
        let (client, clock, change) =
            (self.runner.client, self.runner.client.clock(), &self.plan.changes[index]);
        let began = clock.now();
        // Only a delete that waits for nothing follows right upon the plan's own reads.
        let mut has_waited = !change.after.is_empty();
        loop {
            self.runner.check_before_deleting().await?;
            if std::mem::replace(&mut has_waited, true) {
                self.check_contents(id).await?;
            }
            let error = match client.delete(id, change.api_version.as_deref(), query).await {
                Ok(deleted) => return Ok(deleted),
                Err(error) => error,
            };
            let (waited, patience) = (clock.now().saturating_sub(began), self.patience(id, &error));
            if waited >= patience {
                return Err(error.into());
            }
            let cause = failures(&error, self.runner.work.secrets).swap_remove(0).message;
            let left = (patience - waited).as_secs();
            self.set(
                index,
                State::Retrying,
                format!("{cause} Trying again for up to {left} s more."),
            );
            clock.sleep((waited / 3).clamp(Duration::from_secs(1), Duration::from_secs(20))).await;
        }
    }

    /// Refuses to take along anything that has arrived since the plan was made.
    async fn check_contents(&self, id: &ResourceId) -> Result<(), Refused> {
        let lists = self.inventory.get(id).into_iter().flatten();
        let answers =
            lists.map(|(query, version)| answer(self.runner.client, query, version.as_deref()));
        let unlisted = |cause: &str| {
            Refused::ByUs(State::Held, format!("What it holds could not be listed again: {cause}"))
        };
        let mut arrived = Vec::new();
        for answer in try_join_all(answers).await? {
            let items = answer
                .items()
                .map_err(unlisted)?
                .iter()
                .filter_map(|item| ResourceId::from_json(&item["id"]));
            for item in items.filter(|item| id.contains(item)) {
                arrived.extend(self.is_new(&item).await?.then(|| item.full_name()));
            }
        }
        if arrived.is_empty() {
            return Ok(());
        }
        let why = format!(
            "It would take along what has appeared in it during this run: {}.",
            arrived.join(", ")
        );
        Err(Refused::ByUs(State::Blocked, why))
    }

    async fn is_new(&self, item: &ResourceId) -> Result<bool, ArmError> {
        Ok(match self.shown.get(item) {
            // Either the list lags behind our delete, or someone has made it again.
            Some(&Some(index)) if self.was_seen_gone(index) => self
                .runner
                .client
                .read(item, self.plan.changes[index].api_version.as_deref())
                .await?
                .is_some(),
            Some(_) => false,
            None => !types::of(item).rules.is_azure_made(item.name()),
        })
    }

    /// How long a refusal may take to pass. A permanent one is never tried again.
    fn patience(&self, id: &ResourceId, error: &ArmError) -> Duration {
        let is_ours = |other: &ResourceId| {
            id.covers(other)
                || other.contains(id)
                || other
                    .ancestors()
                    .chain([other.clone()])
                    .any(|above| self.doomed.contains(&above))
        };
        let words = error.cause().message.split(|c: char| c.is_whitespace() || "'\",;".contains(c));
        let mut named = words
            .filter_map(|word| ResourceId::parse(word.trim_end_matches('.')).ok())
            .filter(|named| !named.is_tenant());
        match error.kind {
            ErrorKind::InUse if named.any(|user| !is_ours(&user)) => FOREIGN_USE_PATIENCE,
            ErrorKind::InUse => IN_USE_PATIENCE,
            ErrorKind::Locked
                if self
                    .doomed
                    .iter()
                    .any(|other| other.is_type("Microsoft.Authorization/locks")) =>
            {
                LOCK_PATIENCE
            }
            _ => Duration::ZERO,
        }
    }
}
