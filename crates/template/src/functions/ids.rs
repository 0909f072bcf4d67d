//! Resource ids from parts that may be unknown or secret.

use super::{Special, check_length};
use crate::failure::{Failure, Outcome};
use crate::value::Rope;
use crate::{Value, caseless};

pub const GROUPS: &str = "Microsoft.Resources/resourceGroups";
pub const MANAGEMENT_GROUPS: &str = "/providers/Microsoft.Management/managementGroups/";

/// Where a deployment goes. Each part is a string, known or not.
#[derive(Clone)]
pub enum Scope {
    Tenant,
    ManagementGroup(Value),
    Subscription(Value),
    Group { subscription: Value, name: Value },
}

impl Scope {
    pub fn subscription(&self) -> Option<&Value> {
        match self {
            Self::Subscription(subscription) | Self::Group { subscription, .. } => {
                Some(subscription)
            }
            _ => None,
        }
    }

    /// The id as the start of a longer one: empty for the tenant.
    pub fn prefix(&self) -> Value {
        let mut rope = Rope::with_capacity(96);
        self.write(&mut rope);
        rope.finish()
    }

    pub fn write(&self, rope: &mut Rope) {
        if let Self::ManagementGroup(name) = self {
            rope.push_str(MANAGEMENT_GROUPS);
            rope.push(name);
        }
        if let Some(subscription) = self.subscription() {
            rope.push_str("/subscriptions/");
            rope.push(subscription);
        }
        if let Self::Group { name, .. } = self {
            rope.push_str("/resourceGroups/");
            rope.push(name);
        }
    }
}

/// Appends `/providers/{namespace}/{type}/{name}…`. The caller has checked that there is a name for
/// each type.
pub fn write_path(rope: &mut Rope, resource_type: &str, names: &[Value]) {
    let mut types = resource_type.trim_end_matches('/').split('/');
    rope.push_str("/providers/");
    rope.push_str(types.next().unwrap_or(""));
    for (kind, name) in types.zip(names) {
        rope.push_str("/");
        rope.push_str(kind);
        rope.push_str("/");
        rope.push(name);
    }
}

/// How many names a type takes.
pub fn levels(resource_type: &str) -> usize {
    resource_type.trim_end_matches('/').bytes().filter(|byte| *byte == b'/').count()
}

/// `resourceId` and its four relatives.
pub fn build(function: Special, arguments: &[Value], here: &Scope) -> Outcome {
    for argument in arguments {
        if !matches!(argument.bare(), Value::String(_) | Value::Unknown(_)) {
            return Err(Failure::expected("strings", argument));
        }
    }
    check_length(arguments.iter().map(Value::weight).fold(0, usize::saturating_add))?;
    let skipped = usize::from(function == Special::ExtensionResourceId);
    let is_type =
        |argument: &Value| argument.bare().as_str().is_some_and(|text| text.contains('/'));
    let Some(at) = arguments.iter().skip(skipped).position(is_type).map(|at| at + skipped) else {
        let unknown = arguments.iter().find_map(|argument| argument.first_unknown(0));
        let unknown = unknown
            .ok_or_else(|| Failure::argument("expects a type such as 'Microsoft.Web/sites'"))?;
        let cause =
            unknown.cause.derive(arguments.iter().map(Value::fingerprint).collect::<Vec<_>>());
        return Ok(cause.text(1).secret_if(arguments.iter().any(Value::is_secret)));
    };
    let (resource_type, names) = (arguments[at].bare().text()?, &arguments[at + 1..]);
    check_names(&arguments[at], names)?;
    let mut rope = Rope::with_capacity(192);
    write_scope(function, &arguments[..at], here, &mut rope)?;
    if function == Special::SubscriptionResourceId && caseless::same(resource_type, GROUPS) {
        rope.push_str("/resourceGroups/");
        rope.push(&names[0]);
    } else if names.iter().any(|name| name.as_str() == Some("")) {
        // ARM drops an empty name, and the last type with it.
        let names: Vec<Value> =
            names.iter().filter(|name| name.as_str() != Some("")).cloned().collect();
        write_path(&mut rope, resource_type, &names);
        if names.is_empty() {
            rope.push_str("/");
        }
    } else {
        write_path(&mut rope, resource_type, names);
    }
    Ok(rope.finish().secret_if(arguments[at].is_secret()))
}

fn check_names(resource_type: &Value, names: &[Value]) -> Outcome<()> {
    let text = resource_type.bare().text()?;
    let wanted = levels(text);
    if wanted == 0 || text.starts_with('/') || text.contains("//") {
        return Err(Failure::expected("a type such as 'Microsoft.Web/sites'", resource_type));
    }
    if let Some(name) =
        names.iter().find(|name| name.bare().as_str().is_some_and(|text| text.contains('/')))
    {
        return Err(Failure::expected("names without `/`", name)
            .with_hint("pass each level of the name as an argument of its own".to_owned()));
    }
    if names.len() != wanted {
        return Err(Failure::argument(format!(
            "needs {wanted} name(s) for the type `{}`, but got {}",
            resource_type.label(),
            names.len()
        )));
    }
    Ok(())
}

fn write_scope(function: Special, given: &[Value], here: &Scope, rope: &mut Rope) -> Outcome<()> {
    let subscription = || {
        let missing = || {
            Failure::argument(
                "needs a subscription id, as this deployment is not inside a subscription",
            )
        };
        here.subscription().cloned().ok_or_else(missing)
    };
    let scope = match (function, given) {
        (Special::ResourceId, []) if here.subscription().is_none() => Scope::Tenant,
        (Special::ResourceId, []) => here.clone(),
        (Special::ResourceId, [first]) if matches!(here, Scope::Group { .. }) => {
            Scope::Group { subscription: subscription()?, name: first.clone() }
        }
        (Special::ResourceId, [subscription, name]) => Scope::Group {
            subscription: checked_subscription(subscription, here)?,
            name: name.clone(),
        },
        (Special::SubscriptionResourceId, []) => Scope::Subscription(subscription()?),
        (Special::ResourceId | Special::SubscriptionResourceId, [id]) => {
            Scope::Subscription(checked_subscription(id, here)?)
        }
        (Special::ManagementGroupResourceId, []) if matches!(here, Scope::ManagementGroup(_)) => {
            here.clone()
        }
        (Special::ManagementGroupResourceId, []) => {
            return Err(Failure::argument(
                "needs a management group's name, as this deployment is not to one",
            ));
        }
        (Special::ManagementGroupResourceId, [name]) => Scope::ManagementGroup(name.clone()),
        (Special::TenantResourceId, []) => Scope::Tenant,
        (Special::ExtensionResourceId, [base]) => return write_base(base, rope),
        _ => return Err(Failure::argument("has too many arguments before the type")),
    };
    scope.write(rope);
    Ok(())
}

fn write_base(base: &Value, rope: &mut Rope) -> Outcome<()> {
    match base.bare().as_str().map(|text| text.trim_matches('/')) {
        Some(path) if !path.contains('/') => return Err(Failure::expected("a resource id", base)),
        Some(path) => rope.push(&Value::from(format!("/{path}")).secret_if(base.is_secret())),
        None => rope.push(base),
    }
    Ok(())
}

/// A GUID, or what stands for one: the target's own subscription, or a placeholder.
fn checked_subscription(value: &Value, here: &Scope) -> Outcome {
    let is_own = here.subscription().is_some_and(|own| own.equals(value) == Some(true));
    match value.bare().as_str() {
        Some(text)
            if !is_own && !text.contains(['{', '(']) && uuid::Uuid::try_parse(text).is_err() =>
        {
            Err(Failure::expected("a subscription id", value))
        }
        _ => Ok(value.clone()),
    }
}
