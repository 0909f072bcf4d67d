//! Where a resource or a module goes, and so what its id is.

use armplan_resource::ScopeKind;
use armplan_syntax::{Diagnostic, Span};

use super::{Env, Failed, Instance, Lowered, Lowerer, Meaning, all};
use crate::arm::{Arm, Node, call, format, string};
use crate::syntax::{Expr, Term};

const GROUPS: &str = "Microsoft.Resources/resourceGroups";
const MANAGEMENT_GROUPS: &str = "Microsoft.Management/managementGroups";
const CHOICE_HINT: &str = "choose the name instead, as in `resourceGroup(names[i])` or \
                           `resourceGroup(isShared ? other : resourceGroup().name)`";

#[derive(Clone)]
pub enum Scope {
    /// That of the file.
    Own,
    Tenant,
    ManagementGroup(Arm),
    /// `None` is the subscription around the file's scope.
    Subscription(Option<Arm>),
    Group {
        subscription: Option<Arm>,
        name: Arm,
    },
    /// It extends this resource.
    Resource(Instance),
}

impl Scope {
    pub fn kind(&self, target: ScopeKind) -> Option<ScopeKind> {
        match self {
            Self::Own => Some(target),
            Self::Tenant => Some(ScopeKind::Tenant),
            Self::ManagementGroup(_) => Some(ScopeKind::ManagementGroup),
            Self::Subscription(_) => Some(ScopeKind::Subscription),
            Self::Group { .. } => Some(ScopeKind::ResourceGroup),
            Self::Resource(_) => None,
        }
    }
}

fn own_subscription(span: Span) -> Arm {
    call("subscription", [], span).dot("subscriptionId")
}

impl<'a> Lowerer<'a, '_> {
    /// A child is where its parent is.
    pub(super) fn scope(&mut self, instance: &Instance) -> Lowered<Scope> {
        let root = self.lineage(instance)?.remove(0);
        let resource = self.resource(root.declaration);
        let Some(scope) = resource.property("scope") else { return Ok(Scope::Own) };
        let env = self.env_of(&root)?;
        let held = self.held(scope, &env)?;
        let is_choice = held.len() > 1 || held.iter().any(|it| is_conditional(it.0));
        if is_choice && (resource.is_module || resource.existing) {
            let of_own_kind = all(held.iter().map(|(it, env)| self.is_choice_of_own_kind(it, env)));
            if !of_own_kind?.contains(&false) {
                let message = "a condition or an index cannot choose among scopes: Microsoft's \
                               compiler takes the file's own scope instead, and so does armplan";
                let warning = Diagnostic::warning("bicep-scope", scope.span, message);
                self.compiler.report(warning.with_hint(CHOICE_HINT.to_owned()));
                return Ok(Scope::Own);
            }
        }
        self.scope_named(scope, &env)
    }

    /// Whether each branch of a condition is a scope of the kind that the file targets.
    fn is_choice_of_own_kind(&mut self, choice: &'a Expr, env: &Env<'a>) -> Lowered<bool> {
        let Term::Ternary(_, yes, no) = &*choice.ungrouped().kind else {
            return Ok(self.scope_named(choice, env)?.kind(self.target) == Some(self.target));
        };
        Ok(self.is_choice_of_own_kind(yes, env)? && self.is_choice_of_own_kind(no, env)?)
    }

    fn scope_named(&mut self, expression: &'a Expr, env: &Env<'a>) -> Lowered<Scope> {
        self.deeper(expression.span, |lowerer| {
            let held = lowerer.held(expression, env)?;
            if let [(only, env)] = &held[..] {
                return lowerer.scope_named(only, env);
            }
            match &*expression.ungrouped().kind {
                _ if held.len() > 1 || is_conditional(expression) => {
                    let message = "a condition or an index cannot choose this scope";
                    let error = Diagnostic::error("bicep-scope", expression.span, message);
                    lowerer.compiler.report(error.with_hint(CHOICE_HINT.to_owned()));
                    return Err(Failed);
                }
                Term::Call { receiver, name, arguments }
                    if lowerer.is_built_in(receiver.as_ref(), &name.text, env) =>
                {
                    let arguments = lowerer.values(arguments, env)?;
                    if let Some(scope) = lowerer.scope_function(&name.text, &arguments) {
                        return Ok(scope);
                    }
                }
                _ => {}
            }
            match lowerer.meaning(expression, env)? {
                Meaning::Instance(it) if !lowerer.resource(it.declaration).is_module => {
                    lowerer.scope_resource(it)
                }
                _ => {
                    let message = "a scope is a resource, or a call of `resourceGroup()`, \
                                   `subscription()`, `managementGroup()` or `tenant()` that suits \
                                   the file's `targetScope`";
                    lowerer.fail("bicep-scope", expression.span, message)
                }
            }
        })
    }

    fn scope_function(&self, function: &str, arguments: &[Arm]) -> Option<Scope> {
        use ScopeKind::{ManagementGroup, ResourceGroup, Subscription};
        Some(match (function, arguments, self.target) {
            ("resourceGroup", [], ResourceGroup) | ("subscription", [], Subscription) => Scope::Own,
            ("managementGroup", [], ManagementGroup) => Scope::Own,
            ("tenant", [], _) => Scope::Tenant,
            ("managementGroup", [name], _) => Scope::ManagementGroup(name.clone()),
            ("subscription", [], ResourceGroup) => Scope::Subscription(None),
            ("subscription", [id], _) => Scope::Subscription(Some(id.clone())),
            ("resourceGroup", [name], ResourceGroup | Subscription) => {
                Scope::Group { subscription: None, name: name.clone() }
            }
            ("resourceGroup", [id, name], _) => {
                Scope::Group { subscription: Some(id.clone()), name: name.clone() }
            }
            _ => return None,
        })
    }

    fn scope_resource(&mut self, instance: Instance) -> Lowered<Scope> {
        let (resource_type, _) = self.type_of(instance.declaration)?;
        Ok(if resource_type.eq_ignore_ascii_case(MANAGEMENT_GROUPS) {
            Scope::ManagementGroup(self.own_name(&instance)?)
        } else if resource_type.eq_ignore_ascii_case(GROUPS) {
            let subscription =
                if let Scope::Subscription(id) = self.scope(&instance)? { id } else { None };
            Scope::Group { subscription, name: self.own_name(&instance)? }
        } else {
            Scope::Resource(instance)
        })
    }

    /// The group, subscription or higher scope at the end of a chain of extensions.
    pub(super) fn home(&mut self, mut scope: Scope) -> Lowered<Scope> {
        while let Scope::Resource(extended) = &scope {
            let span = self.declarations[extended.declaration].span;
            scope = self.deeper(span, |lowerer| lowerer.scope(extended))?;
        }
        Ok(scope)
    }

    pub(super) fn id(&mut self, instance: &Instance, span: Span) -> Lowered {
        if self.extension_of(instance.declaration).is_some() {
            return self.fail("bicep-misplaced", span, "an extension's resource has no ARM id");
        }
        let (resource_type, _) = self.type_of(instance.declaration)?;
        let (function, start) = match self.scope(instance)? {
            Scope::Own => match self.target {
                ScopeKind::ResourceGroup => ("resourceId", None),
                ScopeKind::Subscription => ("subscriptionResourceId", None),
                ScopeKind::ManagementGroup => {
                    ("extensionResourceId", Some(call("managementGroup", [], span).dot("id")))
                }
                ScopeKind::Tenant => ("tenantResourceId", None),
            },
            Scope::Tenant => ("tenantResourceId", None),
            Scope::Subscription(id) => ("subscriptionResourceId", id),
            Scope::ManagementGroup(name) => {
                ("extensionResourceId", Some(management_group_id(name)))
            }
            Scope::Group { subscription, name } => {
                let parts = [subscription.unwrap_or_else(|| own_subscription(span)), name];
                (
                    "extensionResourceId",
                    Some(format("/subscriptions/{0}/resourceGroups/{1}", parts, span)),
                )
            }
            Scope::Resource(extended) => {
                ("extensionResourceId", Some(self.deeper(span, |it| it.id(&extended, span))?))
            }
        };
        let names = self.name_segments(instance, span)?;
        Ok(call(
            function,
            start.into_iter().chain([string(resource_type, span)]).chain(names),
            span,
        ))
    }

    /// One name for each type after the namespace.
    fn name_segments(&mut self, instance: &Instance, span: Span) -> Lowered<Vec<Arm>> {
        let mut segments = Vec::new();
        for link in self.lineage(instance)? {
            let name = self.own_name(&link)?;
            let count = self
                .type_of(link.declaration)?
                .0
                .matches('/')
                .count()
                .checked_sub(segments.len())
                .ok_or(Failed)?;
            let parts = call("split", [name.clone(), string("/", span)], span);
            let part =
                |index| Node::Index(parts.clone(), Node::Int(index as i64).at(span)).at(span);
            if count == 1 { segments.push(name) } else { segments.extend((0..count).map(part)) }
        }
        Ok(segments)
    }

    /// The members of a resource that say where it is.
    pub(super) fn placement(
        &mut self,
        scope: &Scope,
        is_module: bool,
        span: Span,
    ) -> Lowered<Vec<(&'static str, Arm)>> {
        let mut members = match self.home(scope.clone())? {
            Scope::Subscription(id) => {
                vec![("subscriptionId", id.unwrap_or_else(|| own_subscription(span)))]
            }
            Scope::Group { subscription, name } => subscription
                .map(|id| ("subscriptionId", id))
                .into_iter()
                .chain([("resourceGroup", name)])
                .collect(),
            _ => Vec::new(),
        };
        members.extend(match scope.clone() {
            Scope::Tenant => Some(("scope", string("/", span))),
            Scope::ManagementGroup(name) if is_module => {
                Some(("scope", format(&format!("{MANAGEMENT_GROUPS}/{{0}}"), [name], span)))
            }
            Scope::ManagementGroup(name) => Some(("scope", management_group_id(name))),
            Scope::Resource(extended) => Some(("scope", self.id(&extended, span)?)),
            _ => None,
        });
        Ok(members)
    }
}

fn management_group_id(name: Arm) -> Arm {
    let span = name.span;
    call("tenantResourceId", [string(MANAGEMENT_GROUPS, span), name], span)
}

fn is_conditional(expression: &Expr) -> bool {
    matches!(*expression.ungrouped().kind, Term::Ternary(..))
}
