//! Deployment stacks. We only ever ask a stack to detach; the deleting is ours.

use armplan_resource::{ResourceId, STACKS_VERSION, instant};
use armplan_transport::Method;
use serde_json::{Value, json};

use crate::lag::Sign;
use crate::polling::{Pace, is_final};
use crate::resources::absent_as_none;
use crate::{ArmError, Call, Client, ErrorKind, StillWanted, Submission};

const TYPE: &str = "Microsoft.Resources/deploymentStacks";

/// A deployment stack, as one GET showed it.
#[derive(Clone, Debug)]
pub struct Stack {
    pub id: ResourceId,
    body: Value,
}

/// The id of the stack `name` in `scope`, or an error if no id can hold that name.
pub fn stack_id(scope: &ResourceId, name: &str) -> Result<ResourceId, ArmError> {
    let wrong = |error| {
        ArmError::new(ErrorKind::Refused, "InvalidStackName", format!("`{name}` is {error}"))
    };
    scope.resource(TYPE, name).map_err(wrong)
}

impl Stack {
    /// Its `provisioningState`, which stacks write in lower case.
    pub fn state(&self) -> &str {
        self.body["properties"]["provisioningState"].as_str().unwrap_or("")
    }

    /// Whether its latest update has ended, in whatever way.
    pub fn is_finished(&self) -> bool {
        is_final(self.state())
    }

    /// Where ARM stores it, which a stack above a resource group must say.
    pub fn location(&self) -> Option<&str> {
        self.body["location"].as_str()
    }

    /// The resources that it manages, and those that it has failed to delete.
    pub fn resources(&self) -> impl Iterator<Item = ResourceId> {
        self.ids_at("resources")
    }

    /// Those that its latest update has let go of.
    pub fn detached(&self) -> impl Iterator<Item = ResourceId> {
        self.ids_at("detachedResources")
    }

    fn ids_at(&self, property: &str) -> impl Iterator<Item = ResourceId> + use<'_> {
        let items = self.body["properties"][property].as_array().into_iter().flatten();
        items.filter_map(|item| ResourceId::from_json(&item["id"]))
    }

    /// As [`crate::Deployment::parameters`].
    pub fn parameters(&self) -> &Value {
        &self.body["properties"]["parameters"]
    }

    /// The deployment of its latest update.
    pub fn deployment(&self) -> Option<ResourceId> {
        ResourceId::from_json(&self.body["properties"]["deploymentId"])
    }

    /// When it was made, in milliseconds since the Unix epoch.
    pub fn created_at(&self) -> Option<i64> {
        instant(&self.body["systemData"]["createdAt"])
    }

    /// Why it is in any state but succeeded. Ask only once it is finished.
    pub fn error(&self) -> Option<ArmError> {
        let failed = !self.state().eq_ignore_ascii_case("Succeeded");
        failed.then(|| ArmError::from_body(0, &self.body["properties"]["error"]))
    }
}

impl Client {
    /// Reads a stack. `None` if it is surely absent.
    pub async fn stack(&self, id: &ResourceId) -> Result<Option<Stack>, ArmError> {
        absent_as_none(self.current_stack(id).await)
    }

    async fn current_stack(&self, id: &ResourceId) -> Result<Stack, ArmError> {
        let read = async || self.json(&Call::get(id, "", STACKS_VERSION)).await;
        Ok(Stack { id: id.clone(), body: self.read_past_lag(id, read, Sign::is_in).await? })
    }

    /// The stacks in a scope. The tenant has none, and nor has a scope that does not exist.
    pub async fn stacks(&self, scope: &ResourceId) -> Result<Vec<Stack>, ArmError> {
        if scope.is_tenant() {
            return Ok(Vec::new());
        }
        let items = absent_as_none(
            self.list(&Call::get(scope, &format!("/providers/{TYPE}"), STACKS_VERSION)).await,
        )?;
        let parse = |body: Value| Some(Stack { id: ResourceId::from_json(&body["id"])?, body });
        Ok(items.into_iter().flatten().filter_map(parse).collect())
    }

    /// The template of its latest update, unless that was given as a link. The POST changes
    /// nothing.
    pub async fn export_stack(&self, id: &ResourceId) -> Result<Value, ArmError> {
        let call = Call::new(Method::Post, id, "/exportTemplate", STACKS_VERSION);
        Ok(self.json(&call).await?["template"].take())
    }

    /// Gives the stack a new template, with its own deny settings and tags, and waits. It lets go
    /// of what the template no longer has.
    pub async fn update_stack(
        &self,
        stack: &Stack,
        submission: &Submission,
        still_wanted: StillWanted<'_>,
    ) -> Result<Stack, ArmError> {
        let mut properties = json!({
            "template": submission.template,
            "parameters": submission.parameters,
            "actionOnUnmanage": {
                "resources": "detach",
                "resourceGroups": "detach",
                "managementGroups": "detach",
            },
        });
        for kept in ["denySettings", "description", "deploymentScope"] {
            if let Some(value) = stack.body["properties"].get(kept) {
                properties[kept] = value.clone();
            }
        }
        let mut body = json!({"tags": stack.body["tags"], "properties": properties});
        if stack.id.resource_group().is_none()
            && let Some(location) = stack.location()
        {
            body["location"] = location.into();
        }
        self.send_while(
            &Call::new(Method::Put, &stack.id, "", STACKS_VERSION).body(&body),
            still_wanted,
        )
        .await?;
        self.note_write(&stack.id, Sign::OtherThan(stack.body["properties"].clone()));
        self.await_stack(&stack.id).await
    }

    /// Reads a stack until it is finished, however long that takes. A failed stack is `Ok`.
    pub async fn await_stack(&self, id: &ResourceId) -> Result<Stack, ArmError> {
        let pace = Pace::new(self.clock());
        loop {
            let stack = self.current_stack(id).await?;
            if stack.is_finished() {
                return Ok(stack);
            }
            pace.wait(None).await;
        }
    }
}
