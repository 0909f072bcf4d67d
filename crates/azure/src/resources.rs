//! Reading and deleting any resource by id, with an api-version that works.

use std::time::Duration;

use armplan_resource::{RESOURCES_VERSION, ResourceId, is_being_deleted, types};
use armplan_transport::Method;
use serde_json::Value;

use crate::client::always;
use crate::polling::{Ending, PATIENCE, Pace, still_running};
use crate::{ArmError, Call, Client, ErrorKind, StillWanted};

/// How long a resource may outlive a delete that Azure has reported as done.
const LINGER: Duration = Duration::from_secs(60);
/// How long a resource may show no sign of a delete whose progress cannot be read.
const UNSEEN_PATIENCE: Duration = Duration::from_secs(15 * 60);
const VERSIONS_TRIED: usize = 4;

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
        let read = async |version: &str| self.json(&Call::get(id, "", version)).await;
        absent_as_none(self.with_version(id, api_version, read).await)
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
        let post = async |version: &str| {
            let mut call = Call::new(Method::Post, id, &format!("/{action}"), version);
            if let Some(body) = body {
                call = call.body(body);
            }
            self.json(&call).await
        };
        absent_as_none(self.with_version(id, api_version, post).await)
    }

    /// A provider's listing of its types, read once. `subscription` is the tenant for resources
    /// outside any.
    pub async fn provider(
        &self,
        subscription: &ResourceId,
        namespace: &str,
    ) -> Result<Value, ArmError> {
        let cell = self.providers.borrow_mut().entry(namespace.to_lowercase()).or_default().clone();
        let call = Call::get(subscription, &format!("/providers/{namespace}"), RESOURCES_VERSION);
        cell.get_or_try_init(|| self.json(&call)).await.cloned()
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
        let send = async |version: &str| {
            let mut call = Call::new(Method::Delete, id, "", version);
            call.if_match_any = knowledge.rules.delete_needs_if_match;
            for (name, value) in query {
                call = call.query(name, value);
            }
            Ok((version.to_owned(), self.send_while(&call, still_wanted).await?))
        };
        let api_version = api_version.max(knowledge.rules.delete_since.as_deref());
        let Some((version, response)) =
            absent_as_none(self.with_version(id, api_version, send).await)?
        else {
            return Ok(Deleted::AlreadyGone);
        };
        let correlation_id = response.headers.get("x-ms-correlation-request-id").map(str::to_owned);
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
            if !deleting && (seen_deleting || pace.elapsed() >= patience) {
                let message = "Azure accepted the delete, but the resource is still there; its \
                               activity log has the cause";
                return Err(ArmError::new(ErrorKind::Refused, "StillThere", message));
            }
            seen_deleting |= deleting;
            pace.wait(None).await;
        }
        Err(still_running())
    }

    /// Tries the version given, else the one listed for the type or its nearest parent, then those
    /// that ARM's error names.
    async fn with_version<T>(
        &self,
        id: &ResourceId,
        given: Option<&str>,
        attempt: impl AsyncFn(&str) -> Result<T, ArmError>,
    ) -> Result<T, ArmError> {
        let mut version = match given.filter(|version| !version.is_empty()) {
            Some(version) => version.to_owned(),
            None => self.listed_version(id).await?,
        };
        let mut tried = Vec::new();
        loop {
            let error = match attempt(&version).await {
                Err(error)
                    if error.kind == ErrorKind::ApiVersion && tried.len() + 1 < VERSIONS_TRIED =>
                {
                    error
                }
                result => return result,
            };
            tried.push(version);
            let mut named = error.supported_versions();
            if named.is_empty() {
                named.push(self.listed_version(id).await?);
            }
            named.retain(|version| !tried.contains(version));
            version = newest(named).ok_or(error)?;
        }
    }

    async fn listed_version(&self, id: &ResourceId) -> Result<String, ArmError> {
        let resource_type = id.resource_type();
        let fallback = types::of(id).api_version.unwrap_or(RESOURCES_VERSION).to_owned();
        if id.scope_kind().is_some() {
            return Ok(fallback);
        }
        let Some((namespace, mut wanted)) = resource_type.split_once('/') else {
            return Ok(fallback);
        };
        let listing = match self
            .provider(&id.subscription_id().unwrap_or_else(ResourceId::tenant), namespace)
            .await
        {
            Err(error) if error.ends_session() => return Err(error),
            listing => listing.unwrap_or_default(),
        };
        loop {
            let is_wanted = |entry: &&Value| {
                entry["resourceType"].as_str().is_some_and(|t| t.eq_ignore_ascii_case(wanted))
            };
            let entry = listing["resourceTypes"].as_array().into_iter().flatten().find(is_wanted);
            let versions =
                entry.and_then(|entry| serde_json::from_value(entry["apiVersions"].clone()).ok());
            match (versions.and_then(newest), wanted.rsplit_once('/')) {
                (Some(version), _) => return Ok(version),
                (None, Some((parent, _))) => wanted = parent,
                (None, None) => return Ok(fallback),
            }
        }
    }
}

/// The newest stable version, else the newest preview.
fn newest(versions: Vec<String>) -> Option<String> {
    versions.into_iter().max_by(|a, b| (a.len() == 10, a).cmp(&(b.len() == 10, b)))
}

pub(crate) fn absent_as_none<T>(result: Result<T, ArmError>) -> Result<Option<T>, ArmError> {
    match result {
        Err(error) if error.kind == ErrorKind::Absent => Ok(None),
        result => result.map(Some),
    }
}
