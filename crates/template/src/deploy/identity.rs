//! Which copies of a declaration there are, whether each is deployed, and under which id.

use armplan_syntax::{Json, Text};

use crate::Value;
use crate::caseless::{self, Caseless};
use crate::eval::{Env, Evaluator, Frame, Head, Instance, Lazy, Place, Presence};
use crate::failure::{Failure, Outcome};
use crate::functions::ids::{self, MANAGEMENT_GROUPS, Scope};
use crate::template::{Declaration, Fields};
use crate::value::{Cause, Rope};

const DEPLOYMENTS: &str = "Microsoft.Resources/deployments";

impl<'a> Evaluator<'a> {
    /// Gives the frame's instances in order, and makes them findable by name and id.
    pub fn identify_all(&mut self, frame: &'a Frame<'a>) -> Vec<&'a Instance<'a>> {
        // Only the name of an `existing` resource may come from a module, which must be findable by
        // then.
        for existing in [false, true] {
            for declaration in frame
                .template
                .declarations
                .iter()
                .filter(|declaration| declaration.is_existing() == existing)
            {
                // Nothing of this frame is under way, so there is no cycle to meet.
                for instance in self.copies(frame, declaration).unwrap_or(&[]) {
                    if let Ok(head) = self.head(instance) {
                        self.index(instance, head);
                    }
                }
            }
        }
        let instances: Vec<_> = frame.instances().collect();
        instances.iter().enumerate().for_each(|(rank, instance)| instance.rank.set(rank));
        instances
    }

    fn index(&mut self, instance: &'a Instance<'a>, head: &Head) {
        let mut index = instance.frame.index.borrow_mut();
        let name = head.name.lookup_key();
        let last = name.rfind('/').map(|at| name.slice(at + 1..name.len()));
        for key in [Some(head.id.lookup_key()), Some(name), last].into_iter().flatten() {
            index.entry(Caseless(key)).or_default().push(instance);
        }
    }

    pub fn copies(
        &mut self,
        frame: &'a Frame<'a>,
        declaration: &'a Declaration<'a>,
    ) -> Outcome<&'a [Instance<'a>]> {
        let cell = &frame.copies[declaration.position];
        match cell.replace_with(|state| {
            if let Lazy::Done(_) = state { state.clone() } else { Lazy::Running }
        }) {
            Lazy::Done(copies) => return Ok(copies),
            Lazy::Running => {
                return Err(Failure::new("cycle", "a loop's count needs the loop's own resources"));
            }
            Lazy::Pending => {}
        }
        let parents = match declaration.parent {
            Some(parent) => self
                .copies(frame, &frame.template.declarations[parent])
                .unwrap_or(&[])
                .iter()
                .map(Some)
                .collect(),
            None => vec![None],
        };
        let mut places = Vec::new();
        for parent in parents {
            let indexes = self
                .indexes(declaration, &Env { instance: parent, place: Place::Head, ..frame.env() });
            self.budget.add_instances(indexes.len(), declaration.node.span());
            if self.budget.spend(indexes.len()) {
                places.extend(indexes.into_iter().map(|index| (parent, index)));
            }
        }
        let copies =
            &*self.arenas.instances.alloc_extend(places.into_iter().map(|(parent, index)| {
                Instance {
                    frame,
                    declaration,
                    parent,
                    index,
                    head_started: Default::default(),
                    head: Default::default(),
                    body: Default::default(),
                    module: Default::default(),
                    edges: Default::default(),
                    reads: Default::default(),
                    rank: Default::default(),
                    node: Default::default(),
                }
            }));
        cell.replace(Lazy::Done(copies));
        Ok(copies)
    }

    fn indexes(&mut self, declaration: &Declaration<'a>, env: &Env<'a, '_>) -> Vec<Option<Value>> {
        let Some(copy) = declaration.fields.copy else { return vec![None] };
        if env.frame.layer.is_some() {
            let message = "ARM refuses a loop's `copyIndex()` in a nested template, unless its \
                           scope is `inner`"
                .into();
            self.warn("wrong-place", copy.span(), message, env);
        }
        match self.count(copy, env) {
            Ok(count) => (0..count).map(|index| Some(index.into())).collect(),
            Err(cause) => {
                let name = declaration.loop_name().unwrap_or("");
                if !declaration.is_existing() {
                    let subject = format!("the count of the loop `{name}`");
                    self.gap_from_unknown(&subject, &cause, copy.span(), env);
                }
                vec![Some(self.unknowns.fresh(&cause).shaped(crate::value::Shape::Number))]
            }
        }
    }

    pub fn head(&mut self, instance: &'a Instance<'a>) -> Outcome<&'a Head> {
        if let Some(head) = instance.head.get() {
            return Ok(head);
        } else if instance.head_started.replace(true) {
            return Err(Failure::new(
                "cycle",
                format!("the name of `{}` needs itself", instance.label()),
            ));
        }
        let parent = instance.parent.map(|parent| self.head(parent)).transpose()?;
        let head = self.deeper(6, |this| this.compute_head(instance, parent));
        let head = head.ok_or_else(|| Failure::limit("the evaluation has stopped"))?;
        self.budget.admit_result(head.id.weight() + head.name.weight());
        Ok(instance.head.get_or_init(|| head))
    }

    #[inline(never)]
    fn compute_head(&mut self, instance: &'a Instance<'a>, parent: Option<&Head>) -> Head {
        let (declaration, fields) = (instance.declaration, &instance.declaration.fields);
        let uncounted = std::iter::successors(Some(instance), |instance| instance.parent)
            .any(|instance| instance.index.as_ref().is_some_and(Value::has_unknown));
        let place = if declaration.is_existing() { Place::Body } else { Place::Head };
        let mut env = Env { place, ..instance.env() };
        env.presence =
            env.presence.max(if uncounted { Presence::Maybe } else { Presence::Certain });
        env.presence = env.presence.max(self.condition(fields.condition, &env).0);
        let presence = env.presence;
        // ARM may never read an `existing` resource, and then does not mind what is wrong with its
        // name.
        env.presence = presence.max(if declaration.is_existing() {
            Presence::Maybe
        } else {
            Presence::Certain
        });
        let mut resource_type = self.known_field("type", fields.resource_type, &env);
        if fields.extension.is_some() {
            return extension_head(presence, resource_type, declaration);
        }
        let mut name = fields.name.map_or(Value::Null, |name| self.text_field("name", name, &env));
        let is_relative = !resource_type.split('/').next().is_some_and(|first| first.contains('.'));
        if let Some(parent) = parent.filter(|_| is_relative) {
            resource_type =
                format!("{}/{resource_type}", parent.resource_type.trim_end_matches('/')).into();
            name = Rope::of([&parent.name, &"/".into(), &name]);
        }
        let api_version = self.known_field("apiVersion", fields.api_version, &env);
        let home = self.home(fields, &env);
        let scope = fields
            .scope
            .map(|scope| self.text_field("scope", scope, &env))
            .filter(|scope| scope.as_str() != Some(""));
        let is_module = caseless::same(&resource_type, DEPLOYMENTS);
        let module_scope = is_module.then(|| scope.as_ref().map_or(home.clone(), deployment_scope));
        let (home, scope) = module_scope.clone().map_or((home, scope), |target| (target, None));
        let id = resource_id(&home, scope.as_ref(), &resource_type, &name, false).unwrap_or_else(
            |failure| {
                self.fail(failure, fields.name.unwrap_or(declaration.node).span(), &env)
                    .secret_if(name.is_secret())
            },
        );
        let public_id = id.is_secret().then(|| {
            resource_id(&home, scope.as_ref(), &resource_type, &name, true).unwrap_or(self.failed())
        });
        Head { presence, resource_type, api_version, name, id, public_id, module_scope }
    }

    /// Empty if it is absent or not known. `apiProfile` and `providers()` leave the api-version to
    /// Azure.
    fn known_field(&mut self, field: &str, node: Option<Json<'a>>, env: &Env<'a, '_>) -> Text {
        match node.map(|node| (node, self.text_field(field, node, env))) {
            Some((_, Value::String(text))) => text,
            Some((node, _)) if field == "type" => {
                self.gap("the type of this resource is not known".into(), node.span(), env);
                "".into()
            }
            _ => "".into(),
        }
    }

    /// The frame's scope, as `subscriptionId` and `resourceGroup` change it.
    fn home(&mut self, fields: &Fields<'a>, env: &Env<'a, '_>) -> Scope {
        let here = &env.frame.scope;
        let mut field =
            |name, node: Option<Json<'a>>| node.map(|node| self.text_field(name, node, env));
        let subscription =
            field("subscriptionId", fields.subscription).filter(|id| id.as_str() != Some(""));
        let group = field("resourceGroup", fields.resource_group);
        let moved = subscription.is_some();
        match (subscription.or_else(|| here.subscription().cloned()), group, here) {
            (Some(subscription), Some(name), _) if name.as_str() == Some("") => {
                Scope::Subscription(subscription)
            }
            (Some(subscription), Some(name), _) => Scope::Group { subscription, name },
            // A deployment to a subscription has a location; one to a group has none.
            (Some(subscription), None, Scope::Group { name, .. })
                if fields.location.is_none() && fields.existing.is_none() =>
            {
                Scope::Group { subscription, name: name.clone() }
            }
            (Some(subscription), None, _) if moved => Scope::Subscription(subscription),
            _ => here.clone(),
        }
    }
}

fn extension_head(presence: Presence, full_type: Text, declaration: &Declaration) -> Head {
    let (resource_type, api_version) = full_type.split_once('@').unwrap_or((&full_type, ""));
    let name = declaration.symbol.unwrap_or(resource_type);
    let id = Cause::new(format!("{name}, which belongs to an extension and has no ARM id")).text(1);
    let (resource_type, api_version) = (resource_type.into(), api_version.into());
    Head {
        presence,
        resource_type,
        api_version,
        name: name.into(),
        id,
        public_id: None,
        module_scope: None,
    }
}

/// What a deployment resource's `scope` names.
fn deployment_scope(scope: &Value) -> Scope {
    let segments: Vec<Value> =
        scope.cut("/").into_iter().filter(|segment| segment.as_str() != Some("")).collect();
    let is = |segment: &Value, keyword| {
        segment.bare().as_str().is_some_and(|text| caseless::same(text, keyword))
    };
    match &segments[..] {
        [] => Scope::Tenant,
        [first, subscription] if is(first, "subscriptions") => {
            Scope::Subscription(subscription.clone())
        }
        [first, subscription, _, name] if is(first, "subscriptions") => {
            Scope::Group { subscription: subscription.clone(), name: name.clone() }
        }
        [.., name] => Scope::ManagementGroup(name.clone()),
    }
}

/// With `public`, each secret part is left unknown.
fn resource_id(
    home: &Scope,
    scope: Option<&Value>,
    resource_type: &str,
    name: &Value,
    public: bool,
) -> Outcome {
    let shown = |part: &Value| {
        if public && part.is_secret() { Cause::new("a secret").text(1) } else { part.clone() }
    };
    let home = match home {
        Scope::Group { subscription, .. } if caseless::same(resource_type, ids::GROUPS) => {
            Scope::Subscription(shown(subscription))
        }
        Scope::Group { subscription, name } => {
            Scope::Group { subscription: shown(subscription), name: shown(name) }
        }
        Scope::Subscription(subscription) => Scope::Subscription(shown(subscription)),
        Scope::ManagementGroup(name) => Scope::ManagementGroup(shown(name)),
        Scope::Tenant => Scope::Tenant,
    };
    let (name, mut rope) = (shown(name), Rope::with_capacity(192));
    write_scope(&home, scope.map(shown), &mut rope);
    let (names, wanted) = (name.cut("/"), ids::levels(resource_type));
    let names: Vec<Value> = names.into_iter().filter(|name| name.as_str() != Some("")).collect();
    match name.first_unknown(0) {
        _ if resource_type.is_empty() => rope.push_gap(&Cause::new("the resource's type")),
        _ if names.len() == 1 && caseless::same(resource_type, ids::GROUPS) => {
            rope.push_str("/resourceGroups/");
            rope.push(&names[0]);
        }
        _ if names.len() == wanted && wanted > 0 => {
            ids::write_path(&mut rope, resource_type, &names)
        }
        // The unknown parts hold some of the slashes, so only the ends of the name have a known
        // place.
        Some(unknown) if names.len() < wanted => {
            let gap = |level: usize| unknown.cause.derive(level).text(0);
            let mut spread: Vec<Value> = (0..wanted).map(gap).collect();
            let known = |name: &&Value| !name.has_unknown();
            spread
                .iter_mut()
                .zip(names.iter().take_while(known))
                .for_each(|(place, name)| *place = name.clone());
            spread
                .iter_mut()
                .rev()
                .zip(names.iter().rev().take_while(known))
                .for_each(|(place, name)| *place = name.clone());
            ids::write_path(&mut rope, resource_type, &spread);
        }
        _ => {
            let message = format!(
                "the type `{resource_type}` needs a name of {wanted} segment(s), but {} has {}",
                name.describe(),
                names.len()
            );
            return Err(Failure::new("invalid-id", message).with_hint(
                "a child's name starts with its parent's, as in `vnet/subnet`".to_owned(),
            ));
        }
    }
    let id = rope.finish().secret_if(name.is_secret());
    match id.bare().as_str().map(armplan_resource::ResourceId::parse) {
        Some(Err(error)) => Err(Failure::new("invalid-id", format!("`{}` is {error}", id.label()))),
        _ if id
            .bare()
            .as_str()
            .is_some_and(|text| text.bytes().any(|byte| byte.is_ascii_control())) =>
        {
            Err(Failure::new(
                "invalid-id",
                "this name holds a line break, a tab or another control character",
            ))
        }
        _ => Ok(id),
    }
}

/// A `scope` is an id, or the path of a resource from its namespace on.
fn write_scope(home: &Scope, scope: Option<Value>, rope: &mut Rope) {
    let Some(scope) = scope else { return home.write(rope) };
    let trimmed = |text: &str| Value::from(text.trim_matches('/')).secret_if(scope.is_secret());
    let path = scope.bare().as_str().map_or(scope.clone(), trimmed);
    let start = scope.known_start();
    if path.as_str() == Some("") {
        return;
    } else if path.has_unknown() && (start.is_empty() || start.starts_with('/')) {
    } else if path.starts_with("subscriptions/") || path.starts_with("providers/") {
        rope.push_str("/");
    } else if path.starts_with(&MANAGEMENT_GROUPS["/providers/".len()..]) {
        rope.push_str("/providers/");
    } else {
        home.write(rope);
        rope.push_str("/providers/");
    }
    rope.push(&path);
}
