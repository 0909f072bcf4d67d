//! Where `subscriptionId`, `resourceGroup` and a module's `scope` put a declaration.
//!
//! ARM takes an empty `subscriptionId` or `resourceGroup` for an absent one, and published modules
//! rely on that to stay in the current group. Where an empty one could mean more than one place,
//! the place is unknown.

use armplan_syntax::Json;

use super::resource_id::deployment_scope;
use crate::Value;
use crate::eval::{Env, Evaluator};
use crate::failure::Failure;
use crate::functions::ids::Scope;
use crate::template::Declaration;
use crate::value::Cause;

/// What a declaration says in `subscriptionId` or `resourceGroup`.
enum Part {
    Absent,
    Empty,
    /// Nothing but white space.
    Blank,
    Given(Value),
}

/// Why a declaration's place cannot be told.
#[derive(Clone, Copy)]
enum Doubt {
    Blank,
    NoCurrentGroup,
    NoCurrentSubscription,
    GroupInOtherSubscription,
    GroupOrSubscription,
}

impl<'a> Evaluator<'a> {
    /// The frame's scope, as `subscriptionId` and `resourceGroup` change it. If that cannot be
    /// told, it is an unknown group, and what would be written there leaves a gap.
    pub fn home(&mut self, declaration: &Declaration<'a>, env: &Env<'a, '_>) -> Scope {
        let fields = &declaration.fields;
        let subscription = self.part("subscriptionId", fields.subscription, env);
        let group = self.part("resourceGroup", fields.resource_group, env);
        let doubt = match place(&env.frame.scope, &subscription, group, declaration) {
            Ok(scope) => return scope,
            Err(doubt) => doubt,
        };
        if !declaration.is_existing() {
            let node = fields.resource_group.or(fields.subscription).unwrap_or(declaration.node);
            let message = format!("where this is deployed is not known: {}", doubt.explanation());
            self.gap(message, node.span(), env);
        }
        let cause = Cause::new("an empty `subscriptionId` or `resourceGroup`");
        let subscription = match (subscription, env.frame.scope.subscription()) {
            (Part::Given(given), _) => given,
            (Part::Absent | Part::Empty, Some(current)) => current.clone(),
            _ => cause.derive(declaration.position).text(1),
        };
        let name = cause.derive(("group", declaration.position)).text(1);
        Scope::Group { subscription, name }
    }

    /// What a module's `scope` names. `node` is where that is written.
    pub fn module_home(&mut self, scope: &Value, node: Json<'a>, env: &Env<'a, '_>) -> Scope {
        deployment_scope(scope).unwrap_or_else(|| {
            let message = format!("the scope {} has an empty or missing name", scope.describe());
            let failed = self.fail(Failure::new("invalid-id", message), node.span(), env);
            Scope::Group { subscription: failed.clone(), name: failed }
        })
    }

    fn part(&mut self, field: &str, node: Option<Json<'a>>, env: &Env<'a, '_>) -> Part {
        let Some(node) = node else { return Part::Absent };
        let value = self.text_field(field, node, env);
        match value.bare().as_str() {
            Some("") => Part::Empty,
            Some(text) if text.trim().is_empty() => Part::Blank,
            _ => Part::Given(value),
        }
    }
}

fn place(
    here: &Scope,
    subscription: &Part,
    group: Part,
    declaration: &Declaration,
) -> Result<Scope, Doubt> {
    // A deployment to a subscription has a location; one to a group has none.
    let has_location = declaration.fields.location.is_some();
    let is_empty = |part: &Part| matches!(part, Part::Empty);
    let id = match (subscription, here.subscription()) {
        (Part::Blank, _) => return Err(Doubt::Blank),
        (Part::Given(id), _) | (_, Some(id)) => id.clone(),
        (Part::Absent, None) if matches!(group, Part::Absent) => return Ok(here.clone()),
        // Its `scope` says where it is.
        (_, None) if declaration.fields.scope.is_some() => return Ok(here.clone()),
        (_, None) => return Err(Doubt::NoCurrentSubscription),
    };
    let is_moved = matches!(subscription, Part::Given(_));
    match (group, here) {
        (Part::Blank, _) => Err(Doubt::Blank),
        (Part::Given(name), _) => Ok(Scope::Group { subscription: id, name }),
        (_, Scope::Group { .. }) if has_location && is_empty(subscription) => {
            Err(Doubt::GroupOrSubscription)
        }
        (_, Scope::Group { .. }) if !is_moved => Ok(here.clone()),
        _ if has_location => Ok(Scope::Subscription(id)),
        (Part::Empty, Scope::Group { subscription: current, .. }) => match current.equals(&id) {
            Some(true) => Ok(here.clone()),
            _ => Err(Doubt::GroupInOtherSubscription),
        },
        (Part::Empty, _) => Err(Doubt::NoCurrentGroup),
        (Part::Absent, Scope::Group { name, .. }) if declaration.fields.existing.is_none() => {
            Ok(Scope::Group { subscription: id, name: name.clone() })
        }
        (Part::Absent, _) => Ok(Scope::Subscription(id)),
    }
}

impl Doubt {
    fn explanation(self) -> &'static str {
        match self {
            Self::Blank => "its subscription or its group is only white space",
            Self::NoCurrentGroup => "its group is empty, and this deployment is not to a group",
            Self::NoCurrentSubscription => {
                "it names no subscription, and this deployment is not inside one"
            }
            Self::GroupInOtherSubscription => {
                "its group is empty, and its subscription is not known to be the current one"
            }
            Self::GroupOrSubscription => {
                "its subscription is empty, which may mean the current one or the current group"
            }
        }
    }
}
