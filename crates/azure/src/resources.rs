//! Reading and deleting any resource by id.

use std::time::Duration;

use armplan_resource::{ResourceId, is_being_deleted, types};
use armplan_transport::Method;
use serde_json::Value;

use crate::client::{always, retry_after};
use crate::polling::{Ending, PATIENCE, Pace, still_running};
use crate::{ArmError, Call, Client, ErrorKind, StillWanted};

/// How long a resource may outlive a delete that Azure has reported as done.
const LINGER: Duration = Duration::from_secs(60);
/// A child with a fixed name may never answer 404, so it is not waited for as long.
const SETTING_LINGER: Duration = Duration::from_secs(10);
/// The code of the error for a delete that Azure accepted and did not carry out.
pub const STILL_THERE: &str = "StillThere";
/// How long a resource may show no sign of a delete whose progress cannot be read.
const UNSEEN_PATIENCE: Duration = Duration::from_secs(15 * 60);

/// How a delete ended that did not fail.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Deleted {
    /// A read found it absent afterwards.
    Confirmed,
    /// Azure accepted the delete, and no read is possible, for this reason.
    Unconfirmed(String),
    /// Azure answered the delete by saying that there is no such resource.
    AlreadyGone,
}

impl Client {
    /// The resource's body, or `None` if it is surely absent. If `api_version` is missing or
    /// refused, the provider's own list gives one.
    pub async fn read(
        &self,
        id: &ResourceId,
        api_version: Option<&str>,
    ) -> Result<Option<Value>, ArmError> {
        let version = self.first_version(id, api_version).await?;
        absent_as_none(self.json(&Call::get(id, "", &version)).await)
    }

    /// The result of a `list…` action, or `None` if the resource is surely absent. Any other action
    /// is refused, as it could change something.
    pub async fn act(
        &self,
        id: &ResourceId,
        action: &str,
        api_version: Option<&str>,
        body: Option<&Value>,
    ) -> Result<Option<Value>, ArmError> {
        if !action.to_lowercase().starts_with("list")
            || !action.chars().all(|c| c.is_ascii_alphanumeric())
        {
            return Err(ArmError::new(
                ErrorKind::Refused,
                "NotAListAction",
                format!("`{action}` could change something"),
            ));
        }
        let version = self.first_version(id, api_version).await?;
        let mut call = Call::new(Method::Post, id, &format!("/{action}"), &version);
        if let Some(body) = body {
            call = call.body(body);
        }
        absent_as_none(self.json(&call).await)
    }

    /// Asks a provider whether a global name is free. The POST changes nothing.
    pub async fn name_availability(
        &self,
        subscription: &ResourceId,
        resource_type: &str,
        name: &str,
        api_version: &str,
    ) -> Result<Value, ArmError> {
        let namespace = resource_type.split('/').next().unwrap_or_default();
        let suffix = format!("/providers/{namespace}/checkNameAvailability");
        let body = serde_json::json!({"name": name, "type": resource_type});
        self.json(&Call::new(Method::Post, subscription, &suffix, api_version).body(&body)).await
    }

    /// Deletes, waits, and confirms by a read. `query` holds the type's own options.
    pub async fn delete(
        &self,
        id: &ResourceId,
        api_version: Option<&str>,
        query: &[(String, String)],
    ) -> Result<Deleted, ArmError> {
        self.delete_while(id, api_version, query, &always).await
    }

    /// The same, but the DELETE is sent again only while it is still wanted.
    pub async fn delete_while(
        &self,
        id: &ResourceId,
        api_version: Option<&str>,
        query: &[(String, String)],
        still_wanted: StillWanted<'_>,
    ) -> Result<Deleted, ArmError> {
        let knowledge = types::of(id);
        let api_version = api_version.max(knowledge.rules.delete_since.as_deref());
        let version = self.first_version(id, api_version).await?;
        let mut call = Call::new(Method::Delete, id, "", &version);
        call.if_match_any = types::delete_needs_if_match(id);
        for (name, value) in query {
            call = call.query(name, value);
        }
        let Some(response) = absent_as_none(self.send_while(&call, still_wanted).await)? else {
            return Ok(Deleted::AlreadyGone);
        };
        let correlation_id = response.headers.get("x-ms-correlation-request-id").map(str::to_owned);
        if response.status == 202 && is_leaf(id) {
            // The read that must confirm it takes the first poll's turn. If it finds the resource
            // gone, the operation has nothing left to tell.
            Pace::new(self.clock()).wait(retry_after(&response)).await;
            match self.read(id, Some(&version)).await {
                Ok(None) => return Ok(Deleted::Confirmed),
                Err(error) if error.ends_session() => return Err(error),
                Ok(Some(_)) | Err(_) => {}
            }
        }
        let patience = match self.follow(response).await? {
            Ending::Finished(_) => LINGER,
            Ending::OutOfSight => UNSEEN_PATIENCE,
        };
        if knowledge.can_read == Some(false) {
            return Ok(Deleted::Unconfirmed("this type cannot be read".into()));
        }
        self.await_absence(id, &version, patience)
            .await
            .map_err(|error| ArmError { correlation_id, ..error })
    }

    async fn await_absence(
        &self,
        id: &ResourceId,
        version: &str,
        patience: Duration,
    ) -> Result<Deleted, ArmError> {
        let pace = Pace::new(self.clock());
        let is_setting = types::of(id).has_fixed_name;
        let mut seen_deleting = false;
        while pace.elapsed() < PATIENCE {
            let body = match self.read(id, Some(version)).await {
                Ok(None) => return Ok(Deleted::Confirmed),
                Ok(Some(body)) => body,
                Err(error)
                    if matches!(error.kind, ErrorKind::Unsupported | ErrorKind::Forbidden) =>
                {
                    return Ok(Deleted::Unconfirmed(error.to_string()));
                }
                Err(error) => return Err(error),
            };
            let deleting = is_being_deleted(&body);
            if !deleting && is_setting && pace.elapsed() >= SETTING_LINGER {
                return Ok(Deleted::Unconfirmed(
                    "Azure answers for a setting even when it is cleared".into(),
                ));
            }
            if !deleting && (seen_deleting || pace.elapsed() >= patience) {
                let message = "Azure accepted the delete, but the resource is still there; its \
                               activity log has the cause";
                return Err(ArmError::new(ErrorKind::Refused, STILL_THERE, message));
            }
            seen_deleting |= deleting;
            pace.wait(None).await;
        }
        Err(still_running())
    }
}

/// Whether it is a child that can be read, and holds neither children nor data. The delete of
/// anything else may go on after its 404.
fn is_leaf(id: &ResourceId) -> bool {
    let knowledge = types::of(id);
    id.parent().is_some_and(|parent| parent.scope_kind().is_none())
        && knowledge.can_read == Some(true)
        && !knowledge.rules.holds_data
        && types::collections(&id.resource_type()).is_some_and(<[_]>::is_empty)
}

pub(crate) fn absent_as_none<T>(result: Result<T, ArmError>) -> Result<Option<T>, ArmError> {
    match result {
        Err(error) if error.kind == ErrorKind::Absent => Ok(None),
        result => result.map(Some),
    }
}
