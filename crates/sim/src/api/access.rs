//! What can forbid a call: the caller's role, deny assignments and locks.

use armplan_resource::ResourceId;
use serde_json::{Value, json};

use crate::error::{Error, Result};
use crate::json::{Json, glob};
use crate::world::{Resource, World};
use crate::{PRINCIPAL, Role};

pub const LOCKS: &str = "Microsoft.Authorization/locks";
const DENIES: &str = "Microsoft.Authorization/denyAssignments";

impl Role {
    fn actions(self) -> (&'static [&'static str], &'static [&'static str]) {
        match self {
            Self::Owner => (&["*"], &[]),
            Self::Contributor => {
                (&["*"], &["Microsoft.Authorization/*/Delete", "Microsoft.Authorization/*/Write"])
            }
            Self::Reader => (&["*/read"], &[]),
        }
    }

    pub(super) fn permissions(self) -> Value {
        let (actions, not_actions) = self.actions();
        json!({
            "actions": actions,
            "notActions": not_actions,
            "dataActions": [],
            "notDataActions": [],
        })
    }
}

impl World {
    /// `verb` is `write`, `delete` or `{name}/action`. Every role may read.
    pub fn authorize(&self, role: Role, id: &ResourceId, verb: &str) -> Result<()> {
        self.check_role(role, id, verb)?;
        self.check_locks(id, verb)
    }

    /// Roles and deny assignments, without locks.
    pub fn check_role(&self, role: Role, id: &ResourceId, verb: &str) -> Result<()> {
        let action = match id.resource_type().as_str() {
            group if group.eq_ignore_ascii_case("Microsoft.Resources/resourceGroups") => {
                format!("Microsoft.Resources/subscriptions/resourceGroups/{verb}")
            }
            resource_type => format!("{resource_type}/{verb}"),
        };
        let client = format!("The client 'user@example.com' with object id '{PRINCIPAL}'");
        let (actions, not_actions) = role.actions();
        let covers = |patterns: &[&str]| patterns.iter().any(|pattern| glob(pattern, &action));
        if !covers(actions) || covers(not_actions) {
            let message = format!(
                "{client} does not have authorization to perform action '{action}' over scope \
                 '{id}'."
            );
            return Err(Error::gateway(403, "AuthorizationFailed", message));
        }
        if let Some(deny) = self.at_or_above(id, DENIES).find(|deny| denies(deny, id, &action)) {
            let message = format!(
                "{client} has permission to perform action '{action}' on scope '{id}'; however, \
                 the access is denied because of the deny assignment with name '{}' and Id '{}' \
                 at scope '{}'.",
                deny.body.text("properties.denyAssignmentName"),
                deny.id.name(),
                deny.id.parent().unwrap_or_else(ResourceId::tenant),
            );
            return Err(Error::gateway(403, "DenyAssignmentAuthorizationFailed", message));
        }
        Ok(())
    }

    pub fn check_locks(&self, id: &ResourceId, verb: &str) -> Result<()> {
        if id.is_type(LOCKS) {
            return Ok(());
        }
        let deleting = verb == "delete";
        let below = self.below(id).filter(|other| deleting && other.id.is_type(LOCKS));
        let locks = self.at_or_above(id, LOCKS).chain(below);
        let locks = locks.filter(|lock| {
            deleting || lock.body.text("properties.level").eq_ignore_ascii_case("ReadOnly")
        });
        let scopes: Vec<String> =
            locks.filter_map(|lock| lock.id.parent()).map(String::from).collect();
        if scopes.is_empty() { Ok(()) } else { Err(scope_locked(id, verb, &scopes.join(","))) }
    }

    /// The extension resources of a type that hang on `id` or one of its ancestors.
    pub fn at_or_above(
        &self,
        id: &ResourceId,
        resource_type: &str,
    ) -> impl Iterator<Item = &Resource> {
        let scopes = std::iter::once(id.clone()).chain(id.ancestors());
        scopes.flat_map(move |scope| {
            self.members(&format!("{}/providers/{resource_type}", scope.prefix()))
        })
    }

    /// A deleted lock can go on blocking for a while.
    pub fn release_lock(&mut self, id: &ResourceId) {
        if self.options.lock_linger_ms > 0
            && id.is_type(LOCKS)
            && let Some(scope) = id.parent()
        {
            let error = scope_locked(&scope, "delete", scope.as_str());
            self.session.lingering.push((scope, self.after(self.options.lock_linger_ms), error));
        }
    }
}

fn scope_locked(id: &ResourceId, verb: &str, scopes: &str) -> Error {
    let verb = if verb == "delete" { verb } else { "write" };
    let message = format!(
        "The scope '{id}' cannot perform {verb} operation because following scope(s) are locked: \
         '{scopes}'. Please remove the lock and try again."
    );
    Error::gateway(409, "ScopeLocked", message)
}

fn denies(deny: &Resource, id: &ResourceId, action: &str) -> bool {
    let properties = deny.body.at("properties");
    let covers = |patterns: &[Value]| {
        patterns.iter().filter_map(Value::as_str).any(|pattern| glob(pattern, action))
    };
    let reaches_id =
        properties.at("doNotApplyToChildScopes") != true || deny.id.parent().as_ref() == Some(id);
    let excludes_caller = properties
        .items("excludePrincipals")
        .iter()
        .any(|excluded| excluded.text("id") == PRINCIPAL);
    let names_action = |permission: &Value| {
        covers(permission.items("actions")) && !covers(permission.items("notActions"))
    };
    reaches_id && !excludes_caller && properties.items("permissions").iter().any(names_action)
}
