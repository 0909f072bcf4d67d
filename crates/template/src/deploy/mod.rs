//! Expands a template into resources, as a deployment would go through it.

pub mod arm_limits;
mod collect;
mod dependencies;
mod identity;
mod inputs;
mod links;
mod lookup;
mod modules;
mod order;
mod placement;
mod reference;
mod resource_id;

use armplan_resource::{ResourceId, ScopeKind};
use armplan_syntax::{Diagnostic, Json, Sources};

use crate::caseless;
use crate::eval::{Arenas, Env, Evaluator, Frame, Instance, Link, Presence, Supplied};
use crate::failure::{Failure, Outcome};
use crate::functions::ids::{self, Scope};
use crate::inspect::{classify_node, scope_of_schema};
use crate::stand_ins::{StandIn, expand_with_fewest_unknown};
use crate::template::{File, Template};
use crate::value::Object;
use crate::{Expansion, FileKind, Request, Value, limits, secrets};

/// Evaluates a template and all its modules. It is pure, and never panics. With errors it still
/// gives what it has.
pub fn expand(sources: &Sources, request: &Request) -> Expansion {
    let expand = |unknown: &[StandIn]| {
        let arenas = Arenas::default();
        let mut evaluator = Evaluator::new(sources, request, &arenas);
        evaluator.unknown_stand_ins = unknown.to_vec();
        let root = evaluator.run();
        evaluator.collect(root)
    };
    if request.observed.strict {
        return expand(&[]);
    }
    expand_with_fewest_unknown(request.target, expand)
}

/// The outermost deployment.
pub struct Root<'a> {
    pub kind: ScopeKind,
    pub scope: ResourceId,
    /// `None` if the file is no template.
    pub frame: Option<&'a Frame<'a>>,
}

/// What tells one deployment of a template from another.
pub struct Launch<'a> {
    pub owner: Option<&'a Instance<'a>>,
    pub layer: Option<&'a Instance<'a>>,
    pub scope: Scope,
    pub name: Value,
    pub location: Option<Value>,
    pub link: Link,
    pub complete_mode: bool,
    pub supplied: Vec<Option<Supplied>>,
}

impl<'a> Evaluator<'a> {
    /// Evaluates the request's template and all its modules.
    pub fn run(&mut self) -> Root<'a> {
        let (file, error) = File::parse(&self.arenas.store, self.sources, self.request.template);
        let kind = self.request.scope.unwrap_or_else(|| scope_of_schema(file.root()));
        self.cache.files.insert(self.request.template, Some(file));
        let target = self.request.target.scope(kind);
        let invalid_target = target.as_ref().err().map(|error| {
            Diagnostic::error("invalid-target", None, format!("the target is {error}"))
        });
        let scope = target.unwrap_or_else(|_| ResourceId::tenant());
        if let Some(error) = error.or_else(|| not_a_template(file.root())).or(invalid_target) {
            self.findings.diagnostics.push(error);
            return Root { kind, scope, frame: None };
        }
        self.findings.diagnostics.extend(file.document.repeat_warnings());
        let frame = self.run_root(file, kind, &scope);
        Root { kind, scope, frame: Some(frame) }
    }

    fn run_root(&mut self, file: &'a File<'a>, kind: ScopeKind, id: &ResourceId) -> &'a Frame<'a> {
        let target = self.request.target;
        let mut problems = Vec::new();
        let template = self.template(file, file.root(), &mut problems);
        self.findings.diagnostics.extend(problems);
        let subscription = Value::from(id.subscription().unwrap_or(""));
        let scope = match kind {
            ScopeKind::Tenant => Scope::Tenant,
            ScopeKind::ManagementGroup => Scope::ManagementGroup(id.name().into()),
            ScopeKind::Subscription => Scope::Subscription(subscription),
            ScopeKind::ResourceGroup => Scope::Group { subscription, name: id.name().into() },
        };
        let path = &self.sources.get(self.request.template).path;
        let uri = self.request.template_uri.or(path.contains("://").then_some(path));
        let launch = Launch {
            owner: None,
            layer: None,
            scope,
            name: target.name().into(),
            location: (kind != ScopeKind::ResourceGroup).then(|| target.location().into()),
            link: Link { path: path.as_str().into(), uri: uri.map(Value::from), ..Link::default() },
            complete_mode: false,
            supplied: self.root_inputs(template),
        };
        let frame = self.launch(template, launch);
        self.deploy(frame);
        match self.budget.resume() {
            Some(limit) => self.findings.diagnostics.push(limit),
            None => self.explain_skipped(frame),
        }
        frame
    }

    /// The structure of the template at `node`. It is read, and its `problems` added, only once.
    pub fn template(
        &mut self,
        file: &'a File<'a>,
        node: Json<'a>,
        problems: &mut Vec<Diagnostic>,
    ) -> &'a Template<'a> {
        if let Some(known) = file.templates.borrow().get(&node.index()) {
            return known;
        }
        let template = self.arenas.store.templates.alloc(Template::read(file, node, problems));
        arm_limits::of_template(template, problems);
        file.templates.borrow_mut().insert(node.index(), template);
        template
    }

    /// Makes the frame for one deployment of a template. Nothing in it is evaluated yet.
    pub fn launch(&mut self, template: &'a Template<'a>, launch: Launch<'a>) -> &'a Frame<'a> {
        let Launch { owner, layer, scope, name, location, link, complete_mode, supplied } = launch;
        self.budget.allocate(
            size_of::<Frame>() + 96 * template.slots.len() + 32 * template.declarations.len(),
        );
        self.budget.spend(template.slots.len() + template.declarations.len());
        self.arenas.frames.alloc(Frame {
            template,
            owner,
            layer,
            level: owner.map_or(0, |owner| owner.frame.level + 1),
            presence: owner.map_or(Presence::Certain, Instance::presence),
            scope,
            name,
            location,
            link,
            complete_mode,
            supplied,
            slots: template.slots.iter().map(|_| Default::default()).collect(),
            copies: template.declarations.iter().map(|_| Default::default()).collect(),
            index: Default::default(),
            outputs: Default::default(),
            context: Default::default(),
            reads: Default::default(),
            number: Default::default(),
        })
    }

    /// Evaluates everything in a frame. Of a module that is left out, only the resources' ids are
    /// of interest.
    pub fn deploy(&mut self, frame: &'a Frame<'a>) {
        if frame.presence == Presence::Skipped {
            self.identify_all(frame);
            return;
        }
        self.settle(frame);
        let instances = self.identify_all(frame);
        for &instance in instances.iter().filter(|instance| instance.is_written()) {
            self.note_group(instance);
        }
        self.link_dependencies(&instances);
        if self.budget.is_stopped() {
            // Past a limit, the edges may be too many to go through.
            for instance in &instances {
                instance.edges.borrow_mut().clear();
                instance.shared_waits.borrow_mut().clear();
            }
            return;
        }
        // In this order a module seldom has to wait for another's outputs, which would deepen the
        // stack.
        for instance in
            order::in_order(&instances).into_iter().filter(|instance| instance.is_written())
        {
            if instance.is_module() {
                // Only a module that is under way can be in a cycle, and none of this frame's is.
                let _ = self.enter(instance);
            } else {
                self.body(instance);
            }
        }
        self.outputs(frame);
        self.check_cycles(&instances);
        self.check_arm_limits(frame, &instances);
    }

    /// Modules that deploy into a new group ask for its location.
    fn note_group(&mut self, instance: &'a Instance<'a>) {
        if let Some(head) =
            instance.head.get().filter(|head| caseless::same(&head.resource_type, ids::GROUPS))
            && let Some(location) = instance.declaration.fields.location
        {
            let location = self.value(location, &instance.env());
            self.cache.add_group(&head.id, location);
        }
    }

    fn body(&mut self, instance: &'a Instance<'a>) {
        let (env, Some(head)) = (instance.env(), instance.head.get()) else { return };
        self.budget.move_to(instance.declaration.node.span());
        let mut members = Vec::with_capacity(instance.declaration.body.len());
        for (key, node) in &instance.declaration.body {
            let value = if &**key == "properties" {
                self.value_with_loops(*node, &env)
            } else {
                self.value(*node, &env)
            };
            if !value.is_null() {
                members.push((key.clone(), value));
            }
        }
        let body = Value::Object(Object::last_wins(members.into()));
        let body = if self.budget.admit_result(body.weight()) {
            secrets::mark_body(&head.resource_type, body)
        } else {
            self.failed()
        };
        self.check_body_size(instance, &body);
        instance.body.get_or_init(|| body);
    }

    /// Enters the modules that a condition leaves out, to say what they held. It comes last and in
    /// silence, so that nothing in them can spoil the expansion.
    fn explain_skipped(&mut self, root: &'a Frame<'a>) {
        let mut waiting = vec![root];
        while !self.budget.is_stopped()
            && let Some(frame) = waiting.pop()
        {
            for module in frame.instances().filter(|instance| instance.is_module()) {
                waiting.extend(self.enter(module).ok().flatten());
            }
        }
        // A limit that is passed in here is no fault of what will be deployed.
        self.budget.resume();
    }

    /// Evaluates a resource's `field`, such as its name, which must give a string or an unknown.
    pub fn text_field(&mut self, field: &str, node: Json<'a>, env: &Env<'a, '_>) -> Value {
        let value = self.value(node, env);
        match value.bare() {
            Value::String(_) | Value::Unknown(_) => {
                self.budget.charge(value.weight() / 16);
                match check_name(&value) {
                    Ok(()) => value,
                    Err(failure) => self.fail(failure, node.span(), env),
                }
            }
            Value::Int(_) if node.as_int().is_some() => value.label().into(),
            _ => self.fail_at(
                "invalid-template",
                node,
                format!("`{field}` must be a string, but is {}", value.describe()),
                env,
            ),
        }
    }
}

fn check_name(name: &Value) -> Outcome<()> {
    if name.weight() <= limits::NAME_BYTES {
        return Ok(());
    }
    let kilobytes = limits::NAME_BYTES >> 10;
    Err(Failure::limit(format!("a name or an id is longer than the limit of {kilobytes} kB")))
}

fn not_a_template(root: Json) -> Option<Diagnostic> {
    let message = match classify_node(root) {
        FileKind::Template => return None,
        FileKind::Parameters => "this is a parameter file, but it was given as a template",
        FileKind::Other => "this is not an ARM template: it has no `resources`",
    };
    Some(Diagnostic::error("wrong-file", root.span(), message))
}
