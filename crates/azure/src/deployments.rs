//! Starting, reading and ending deployments.

use std::time::Duration;

use armplan_resource::{ResourceId, ScopeKind, field, instant};
use armplan_transport::Method;
use serde_json::{Map, Value, json};

use crate::client::{StillWanted, TRIES, always, backoff};
use crate::lag::Sign;
use crate::polling::{Pace, is_final};
use crate::resources::absent_as_none;
use crate::{ArmError, Call, Client, ErrorKind};

pub(crate) const VERSION: &str = "2025-04-01";
pub(crate) const TYPE: &str = "Microsoft.Resources/deployments";
/// How long a deleted deployment may take to go.
const FORGETTING_PATIENCE: Duration = Duration::from_secs(3 * 60);

/// What a deployment or a stack is given. Has no `Debug`, since parameters hold secrets.
#[derive(Clone)]
pub struct Submission {
    /// Where ARM stores the deployment. Required above a resource group, and not sent within one.
    pub location: Option<String>,
    /// Tags for the deployment itself, not for its resources.
    pub tags: Map<String, Value>,
    pub template: Value,
    /// A `value` or a Key Vault `reference` for each name, without a parameter file's wrapper.
    pub parameters: Value,
}

/// An entry in a scope's deployment history, as one GET showed it.
#[derive(Clone, Debug)]
pub struct Deployment {
    pub id: ResourceId,
    body: Value,
}

const MAX_NAME_CHARS: usize = 64;

fn is_allowed_in_name(c: char) -> bool {
    c.is_alphanumeric() || "-_.()".contains(c)
}

/// The name nearest to `text` that ARM allows a deployment.
pub fn deployment_name_like(text: &str) -> String {
    let allowed = text.chars().map(|c| if is_allowed_in_name(c) { c } else { '-' });
    allowed.take(MAX_NAME_CHARS).collect()
}

/// The id of the deployment `name` in `scope`, or an error if ARM would refuse that name.
pub fn deployment_id(scope: &ResourceId, name: &str) -> Result<ResourceId, ArmError> {
    if name.chars().all(is_allowed_in_name)
        && name.chars().count() <= MAX_NAME_CHARS
        && let Ok(id) = scope.resource(TYPE, name)
    {
        return Ok(id);
    }
    let message =
        format!("`{name}` cannot name a deployment: use 1 to 64 letters, digits and `-_.()`");
    Err(ArmError::new(ErrorKind::Refused, "InvalidDeploymentName", message))
}

impl Submission {
    /// A template that deploys nothing, with these parameter declarations.
    pub fn empty_template(scope: &ResourceId, parameters: Value) -> Value {
        let schema = match scope.scope_kind() {
            Some(ScopeKind::Tenant) => "2019-08-01/tenantDeploymentTemplate",
            Some(ScopeKind::ManagementGroup) => "2019-08-01/managementGroupDeploymentTemplate",
            Some(ScopeKind::Subscription) => "2018-05-01/subscriptionDeploymentTemplate",
            _ => "2019-04-01/deploymentTemplate",
        };
        let schema = format!("https://schema.management.azure.com/schemas/{schema}.json#");
        json!({
            "$schema": schema,
            "contentVersion": "1.0.0.0",
            "parameters": parameters,
            "resources": [],
        })
    }

    /// A copy with one more string parameter, declared and given, which the template does not use.
    pub fn with_parameter(&self, name: &str, value: &str) -> Self {
        let mut submission = self.clone();
        let mut sections = self.template.as_object().into_iter().flat_map(Map::keys);
        let section = sections
            .find(|key| key.eq_ignore_ascii_case("parameters"))
            .map_or("parameters", String::as_str);
        submission.template[section][name] = json!({"type": "string"});
        submission.parameters[name] = json!({"value": value});
        submission
    }

    /// Always incremental: ARM is never asked to delete.
    pub(crate) fn body(&self, id: &ResourceId) -> Value {
        let properties = json!({
            "mode": "Incremental",
            "template": self.template,
            "parameters": self.parameters,
        });
        let mut body = json!({"tags": self.tags, "properties": properties});
        if id.resource_group().is_none() {
            body["location"] = json!(self.location);
        }
        body
    }
}

impl Deployment {
    fn new(id: ResourceId, body: Value) -> Self {
        Self { id, body }
    }

    fn property(&self, name: &str) -> &Value {
        &self.body["properties"][name]
    }

    /// Its `provisioningState`, such as `Running`, `Succeeded`, `Failed` or `Canceled`.
    pub fn state(&self) -> &str {
        self.property("provisioningState").as_str().unwrap_or("")
    }

    /// Whether it has ended, in whatever way.
    pub fn is_finished(&self) -> bool {
        is_final(self.state())
    }

    /// Whether it has been deleted, and has only not vanished yet.
    pub fn is_being_forgotten(&self) -> bool {
        ["Deleting", "Deleted"].iter().any(|state| state.eq_ignore_ascii_case(self.state()))
    }

    pub fn succeeded(&self) -> bool {
        self.state().eq_ignore_ascii_case("Succeeded")
    }

    /// The name and value of each parameter that is a text. ARM shows no secure one.
    pub fn text_parameters(&self) -> impl Iterator<Item = (&str, &str)> {
        let parameters = self.property("parameters").as_object().into_iter().flatten();
        parameters.filter_map(|(name, entry)| Some((name.as_str(), entry["value"].as_str()?)))
    }

    /// Where ARM stores it. A deployment to a resource group has no location.
    pub fn location(&self) -> Option<&str> {
        self.body["location"].as_str()
    }

    /// One of its own tags, by a name in any case.
    pub fn tag(&self, name: &str) -> Option<&str> {
        field(&self.body["tags"], name).as_str()
    }

    /// What tells this run from others under the same name. Nested deployments share it with their
    /// root.
    pub fn correlation_id(&self) -> Option<&str> {
        self.property("correlationId").as_str()
    }

    /// When it last changed, in milliseconds since the Unix epoch.
    pub fn changed_at(&self) -> Option<i64> {
        instant(self.property("timestamp"))
    }

    /// When it began, in milliseconds since the Unix epoch.
    pub fn started_at(&self) -> Option<i64> {
        let span: jiff::Span = self.property("duration").as_str()?.parse().ok()?;
        let duration = span.to_duration(jiff::SpanRelativeTo::days_are_24_hours()).ok()?;
        Some(self.changed_at()? - duration.as_millis() as i64)
    }

    /// A parameter's value, or null. The name may be in any case, as ARM alters it.
    pub fn parameter(&self, name: &str) -> &Value {
        &field(self.property("parameters"), name)["value"]
    }

    /// A `value` or a Key Vault `reference` by each name. A secure one has no value.
    pub fn parameters(&self) -> &Value {
        self.property("parameters")
    }

    /// Its outputs by name. Secure ones come without a value, and are null here.
    pub fn outputs(&self) -> impl Iterator<Item = (&String, &Value)> {
        self.property("outputs")
            .as_object()
            .into_iter()
            .flatten()
            .map(|(name, output)| (name, &output["value"]))
    }

    /// The resources that it wrote. After a failure ARM lists none, although some may exist.
    pub fn output_resources(&self) -> impl Iterator<Item = ResourceId> {
        self.property("outputResources")
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(|item| ResourceId::from_json(&item["id"]))
    }

    /// Why it failed, if it did.
    pub fn error(&self) -> Option<ArmError> {
        Some(self.property("error"))
            .filter(|error| !error.is_null())
            .map(|error| ArmError::from_body(0, error))
    }
}

impl Client {
    /// Reads a deployment. `None` if it is surely absent. If this client has just started it, that
    /// takes until ARM shows it.
    pub async fn deployment(&self, id: &ResourceId) -> Result<Option<Deployment>, ArmError> {
        absent_as_none(self.current_deployment(id).await)
    }

    async fn current_deployment(&self, id: &ResourceId) -> Result<Deployment, ArmError> {
        let read = async || self.json(&Call::get(id, "", VERSION)).await;
        Ok(Deployment::new(id.clone(), self.read_past_lag(id, read, Sign::is_in).await?))
    }

    /// One read of a deployment, which may lag behind a write.
    pub async fn glance_at_deployment(
        &self,
        id: &ResourceId,
    ) -> Result<Option<Deployment>, ArmError> {
        let body = absent_as_none(self.json(&Call::get(id, "", VERSION)).await)?;
        Ok(body.map(|body| Deployment::new(id.clone(), body)))
    }

    /// A scope's deployment history. A scope that does not exist has none.
    pub async fn deployments(&self, scope: &ResourceId) -> Result<Vec<Deployment>, ArmError> {
        let items = absent_as_none(
            self.list(&Call::get(scope, &format!("/providers/{TYPE}"), VERSION)).await,
        )?;
        let parse = |body: Value| Some(Deployment::new(ResourceId::from_json(&body["id"])?, body));
        Ok(items.into_iter().flatten().filter_map(parse).collect())
    }

    /// Starts a deployment, once: a second PUT would erase the first one's operations. After a lost
    /// reply its tags, which must tell it from any other of the same name, show whether it has
    /// started. Returns its correlation id, if the reply has one.
    pub async fn start_deployment(
        &self,
        id: &ResourceId,
        submission: &Submission,
    ) -> Result<Option<String>, ArmError> {
        self.start_deployment_while(id, submission, &always).await
    }

    /// The same, but it is sent again only while it is still wanted.
    pub async fn start_deployment_while(
        &self,
        id: &ResourceId,
        submission: &Submission,
        still_wanted: StillWanted<'_>,
    ) -> Result<Option<String>, ArmError> {
        let mut call = Call::new(Method::Put, id, "", VERSION).body(&submission.body(id));
        call.repeatable = false;
        let by_tags = Sign::Tags(submission.tags.clone());
        let accepted = |started: Deployment| {
            let correlation_id = started.correlation_id().map(str::to_owned);
            self.note_write(id, correlation_id.clone().map_or(by_tags.clone(), Sign::Correlation));
            correlation_id
        };
        let mut faults = 0;
        loop {
            let error = match self.send_while(&call, still_wanted).await {
                Ok(reply) => {
                    let body = serde_json::from_str(&reply.body).unwrap_or_default();
                    return Ok(accepted(Deployment::new(id.clone(), body)));
                }
                Err(error) => error,
            };
            let passing = error.may_pass();
            // After a lost reply, the deployment that is active may be this very one.
            if !passing && (faults == 0 || error.cause().code != "DeploymentActive") {
                return Err(error);
            }
            self.clock().sleep(backoff(faults)).await;
            faults += 1;
            let found = if passing {
                self.glance_at_deployment(id).await?
            } else {
                self.note_write(id, by_tags.clone());
                self.deployment(id).await?
            };
            match found.filter(|found| by_tags.is_in(&found.body)) {
                Some(started) => return Ok(accepted(started)),
                None if !passing || faults == TRIES || !still_wanted().await => return Err(error),
                None => {}
            }
        }
    }

    /// Reads the deployment itself until it ends, which needs no response header. `meanwhile` runs
    /// between reads.
    pub async fn await_deployment(
        &self,
        id: &ResourceId,
        meanwhile: impl AsyncFn(),
    ) -> Result<Deployment, ArmError> {
        let pace = Pace::new(self.clock());
        loop {
            let deployment = self.current_deployment(id).await?;
            if deployment.is_finished() {
                return Ok(deployment);
            }
            meanwhile().await;
            pace.wait(None).await;
        }
    }

    /// The same for one that ARM has only just accepted, so that a read at once would be wasted.
    pub async fn await_new_deployment(&self, id: &ResourceId) -> Result<Deployment, ArmError> {
        Pace::new(self.clock()).wait(None).await;
        self.await_deployment(id, async || {}).await
    }

    /// The template that a deployment was given. The POST changes nothing.
    pub async fn export_deployment(&self, id: &ResourceId) -> Result<Value, ArmError> {
        let call = Call::new(Method::Post, id, "/exportTemplate", VERSION);
        Ok(self.json(&call).await?["template"].take())
    }

    /// Asks ARM to stop a running deployment, and does not wait. What it has written stays.
    pub async fn cancel_deployment(&self, id: &ResourceId) -> Result<(), ArmError> {
        self.send(&Call::new(Method::Post, id, "/cancel", VERSION)).await?;
        Ok(())
    }

    /// Asks ARM to remove the history entry, never resources, and does not wait.
    pub async fn start_forgetting(&self, id: &ResourceId) -> Result<(), ArmError> {
        absent_as_none(self.send(&Call::new(Method::Delete, id, "", VERSION)).await)?;
        self.own_writes.borrow_mut().remove(id);
        Ok(())
    }

    /// Removes the history entry, and waits until it is gone.
    pub async fn forget_deployment(&self, id: &ResourceId) -> Result<(), ArmError> {
        self.start_forgetting(id).await?;
        let pace = Pace::new(self.clock());
        while self.glance_at_deployment(id).await?.is_some() {
            if pace.elapsed() >= FORGETTING_PATIENCE {
                let message = format!("Azure accepted the delete of {id}, but it is still there");
                return Err(ArmError::new(ErrorKind::Refused, "StillThere", message));
            }
            pace.wait_long().await;
        }
        Ok(())
    }

    /// ARM's own checks: the template, policy, and each provider's preflight. Returns the ids
    /// that it says it has checked, which include those of nested deployments.
    pub async fn validate(
        &self,
        id: &ResourceId,
        submission: &Submission,
    ) -> Result<Vec<ResourceId>, ArmError> {
        match self
            .complete(&Call::new(Method::Post, id, "/validate", VERSION).body(&submission.body(id)))
            .await?
        {
            Some(result) if result["error"].is_null() => {
                let listed = result["properties"]["validatedResources"].as_array().into_iter();
                Ok(listed.flatten().filter_map(|item| ResourceId::from_json(&item["id"])).collect())
            }
            Some(result) => Err(ArmError::from_body(0, &result)),
            None => Err(ArmError::new(
                ErrorKind::Server,
                "NoResult",
                "the validation's result cannot be read from here",
            )),
        }
    }
}
