//! `reference`, `references` and `list*`: what a resource or a module will give once it is
//! deployed.

use armplan_syntax::closest;
use smallvec::SmallVec;

use super::check_name;
use crate::caseless::{self, Caseless};
use crate::eval::{
    Edge, Env, Evaluator, Instance, Output, Parsed, Place, Presence, Read, known_id,
};
use crate::failure::{Failure, Outcome};
use crate::functions::ids::Scope;
use crate::functions::objects;
use crate::value::{Cause, Rope};
use crate::{Need, ReferenceKind, Secrets, Value};

pub type Instances<'a> = SmallVec<[&'a Instance<'a>; 1]>;

/// What a name or an id stands for.
struct Target<'a> {
    declared: Option<&'a Instance<'a>>,
    id: Value,
    api_version: Option<String>,
}

impl<'a> Evaluator<'a> {
    pub fn reference(&mut self, arguments: &[Value], env: &Env<'a, '_>) -> Outcome {
        let is_full =
            |argument: &Value| argument.as_str().is_some_and(|text| caseless::same(text, "Full"));
        let target = self.target(
            "reference",
            &arguments[0],
            arguments.get(1).filter(|version| !is_full(version)),
            env,
        )?;
        self.read(target, arguments[1..].iter().any(is_full), env)
    }

    /// All the copies of a loop.
    pub fn references(&mut self, arguments: &[Value], env: &Env<'a, '_>) -> Outcome {
        self.check_place("references", env)?;
        let name = arguments[0].text()?;
        let copies = self.by_symbol(name, env)?.ok_or_else(|| undeclared(&arguments[0], env))?;
        let full = arguments
            .get(1)
            .and_then(Value::as_str)
            .is_some_and(|mode| caseless::same(mode, "Full"));
        let mut states = Vec::with_capacity(copies.len());
        for &copy in &copies {
            let target = self.declared_target(copy, None, env)?;
            states.push(self.read(target, full, env)?);
        }
        Ok(match copies.iter().find_map(|copy| copy.index.as_ref()?.first_unknown(0)) {
            Some(unknown) => unknown.cause.clone().list(),
            None => Value::array(states),
        })
    }

    pub fn resource_info(&mut self, name: &Value, env: &Env<'a, '_>) -> Outcome {
        if name.has_unknown() {
            return objects::access(name, &"info".into());
        }
        let found = self.by_symbol(name.text()?, env)?.and_then(|copies| copies.first().copied());
        let head = self.head(found.ok_or_else(|| undeclared(name, env))?)?;
        Ok(Value::object([
            ("id", head.id.clone()),
            ("name", head.name.clone()),
            ("type", Value::String(head.resource_type.clone())),
            ("apiVersion", Value::String(head.api_version.clone())),
        ]))
    }

    #[inline(never)]
    pub fn action(&mut self, name: &str, expressions: &[Parsed], env: &Env<'a, '_>) -> Outcome {
        let arguments = self.arguments(expressions, env)?;
        if !(2..=3).contains(&arguments.len()) {
            let message = format!(
                "`{name}` takes a resource, an api-version and perhaps a body, but got {} \
                 argument(s)",
                arguments.len()
            );
            return Err(Failure::new("argument-count", message));
        }
        let target = self.target(name, &arguments[0], Some(&arguments[1]), env)?;
        if let Some(module) =
            self.module_of(&target).filter(|_| caseless::same(name, "listOutputsWithSecureValues"))
        {
            let outputs = self.enter(module)?.and_then(|frame| frame.outputs.get());
            let outputs = outputs.map(|outputs| {
                Value::object(
                    outputs.iter().map(|output| (output.name.clone(), output.value.clone())),
                )
            });
            return Ok(outputs.unwrap_or_else(|| after_deployment(&target).any().into_secret()));
        }
        self.note_read(&target, ReferenceKind::Action, env);
        if let Some(id) = known_id(&target.id) {
            let key = (id, name.to_ascii_lowercase());
            if let Some(result) = self.request.observed.actions.get(&key) {
                return Ok(Value::observed(result, !self.request.observed.strict).into_secret());
            }
            // A need is shown and stored, so it holds no secret; the simulator, which is strict,
            // has to be given it.
            let body = arguments.get(2);
            if let Some(api_version) =
                target.api_version.clone().filter(|_| !body.is_some_and(Value::has_unknown))
            {
                let secrets =
                    if self.request.observed.strict { Secrets::Show } else { Secrets::Hide };
                self.findings.need(
                    Need::Action {
                        id: key.0,
                        action: key.1,
                        api_version,
                        body: body.map(|body| body.to_json(secrets)),
                    },
                    env,
                );
            }
        }
        let cause =
            Cause::of_object(format!("`{name}` on {}, known at deployment", target.label()));
        Ok(cause.derive(Value::array(arguments).fingerprint()).record([]).into_secret())
    }

    fn check_place(&mut self, function: &str, env: &Env<'a, '_>) -> Outcome<()> {
        let place = match env.place {
            Place::Body => return Ok(()),
            Place::Head => {
                let message = format!(
                    "ARM does not allow `{function}` in a resource's name, scope, condition or \
                     count"
                );
                self.warn("wrong-place", self.budget.place(), message, env);
                return Ok(());
            }
            Place::Default => "a parameter's default value",
            Place::Variable => "a variable",
            Place::Function => "a user-defined function",
        };
        let hint =
            "use it in a resource's properties, a module's parameters or an output".to_owned();
        Err(Failure::new("wrong-place", format!("`{function}` is not allowed in {place}"))
            .with_hint(hint))
    }

    fn target(
        &mut self,
        function: &str,
        name: &Value,
        version: Option<&Value>,
        env: &Env<'a, '_>,
    ) -> Outcome<Target<'a>> {
        // Under outer scope the template outside evaluates the call, wherever it stands inside.
        if env.instance.is_none_or(|instance| !instance.is_module() || env.place == Place::Head) {
            self.check_place(function, env)?;
        }
        if !matches!(name.bare(), Value::String(_) | Value::Unknown(_)) {
            return Err(Failure::expected("a resource's name or id", name));
        }
        let api_version = version.and_then(Value::as_str).map(String::from);
        let found = self.find(name, env)?;
        let is_other = |instance: &&&Instance<'a>| {
            env.instance.is_none_or(|own| !std::ptr::eq(own, **instance))
        };
        let written = found.iter().filter(is_other).find(|instance| instance.is_written());
        if let Some(instance) = written.or(found.iter().find(is_other)).or(found.first()) {
            return self.declared_target(instance, api_version, env);
        } else if name.bare().as_str().is_some_and(|text| !text.contains('/')) {
            // Given an api-version, ARM only fails once it gets there.
            let failure = undeclared(name, env);
            if version.is_none() {
                return Err(failure);
            }
            self.fail(
                failure,
                self.budget.place(),
                &Env { presence: env.presence.max(Presence::Maybe), ..*env },
            );
        }
        self.wait_for_unknown_copy(name, env)?;
        Ok(Target { declared: None, id: absolute(name, &env.frame.scope), api_version })
    }

    /// For `symbol[index]` with an unknown index, any of the copies may be meant.
    fn wait_for_unknown_copy(&mut self, name: &Value, env: &Env<'a, '_>) -> Outcome<()> {
        if let Some(symbol) = name.known_start().strip_suffix('[') {
            for copy in self.by_symbol(symbol, env)?.unwrap_or_default() {
                self.depend(copy, &env.tentative());
            }
        }
        Ok(())
    }

    fn declared_target(
        &mut self,
        instance: &'a Instance<'a>,
        version: Option<String>,
        env: &Env<'a, '_>,
    ) -> Outcome<Target<'a>> {
        let head = self.head(instance)?;
        self.depend(instance, env);
        let api_version = version
            .or_else(|| (!head.api_version.is_empty()).then(|| head.api_version.to_string()));
        Ok(Target { declared: Some(instance), id: head.id.clone(), api_version })
    }

    fn depend(&mut self, target: &'a Instance<'a>, env: &Env<'a, '_>) {
        if let Some(instance) = env.instance.filter(|_| self.budget.spend(1)) {
            let mut edges = instance.edges.borrow_mut();
            if !edges.last().is_some_and(|last| std::ptr::eq(last.target, target) && last.binding) {
                edges.push(Edge {
                    target,
                    binding: !env.tentative && !std::ptr::eq(instance, target),
                });
            }
        }
    }

    /// The frame's instances of this symbolic name, name or id.
    pub fn find(&mut self, name: &Value, env: &Env<'a, '_>) -> Outcome<Instances<'a>> {
        check_name(name)?;
        self.budget.charge(name.weight() / 16);
        if let Some(found) =
            name.bare().as_str().map(|symbol| self.by_symbol(symbol, env)).transpose()?.flatten()
        {
            return Ok(found);
        }
        let by_key = |name: &Value| {
            let key = name.lookup_key();
            env.frame
                .index
                .borrow()
                .get(&Caseless(key.slice(0..key.trim_end_matches('/').len())))
                .map(|found| Instances::from_slice(found))
        };
        let found = by_key(name).or_else(|| by_key(&absolute(name, &env.frame.scope)));
        self.budget.spend(found.as_ref().map_or(0, |found| found.len()));
        Ok(found.unwrap_or_else(|| self.by_end_of_id(name, env)))
    }

    /// An id that names no scope, as `resourceId` gives above a subscription, finds its resource in
    /// any.
    fn by_end_of_id(&mut self, name: &Value, env: &Env<'a, '_>) -> Instances<'a> {
        let key = name.lookup_key();
        let is_open = !is_absolute(name) || name.starts_with("/providers/");
        let Some((_, last)) = key.trim_end_matches('/').rsplit_once('/').filter(|_| is_open) else {
            return Instances::new();
        };
        let end = format!("/{}", key.trim_matches('/'));
        let mut found = env
            .frame
            .index
            .borrow()
            .get(&Caseless(last.into()))
            .map_or(Instances::new(), |found| Instances::from_slice(found));
        self.budget.spend(found.len());
        found.retain(|instance| {
            instance.head.get().is_some_and(|head| caseless::ends_with(&head.id.lookup_key(), &end))
        });
        found
    }

    /// `symbol` for all copies, or `symbol[index]` for one.
    fn by_symbol(&mut self, text: &str, env: &Env<'a, '_>) -> Outcome<Option<Instances<'a>>> {
        let template = env.frame.template;
        let (symbol, index) = text
            .strip_suffix(']')
            .and_then(|text| text.rsplit_once('['))
            .map_or((text, None), |(symbol, index)| (symbol, Some(index)));
        let Some(&position) = template.symbols.get(symbol) else { return Ok(None) };
        let copies = self.copies(env.frame, &template.declarations[position])?;
        let Some(index) = index else {
            self.budget.spend(copies.len());
            return Ok(Some(copies.iter().collect()));
        };
        let uncounted =
            copies.first().filter(|copy| copy.index.as_ref().is_some_and(Value::has_unknown));
        let copy =
            uncounted.or_else(|| copies.get(index.parse::<usize>().ok()?)).ok_or_else(|| {
                Failure::new("index-out-of-range", format!("the loop `{symbol}` has no such copy"))
                    .with_hint(format!("its count is {}", copies.len()))
            });
        Ok(Some(smallvec::smallvec![copy?]))
    }

    /// A module of this frame, or one of another that has been expanded.
    fn module_of(&self, target: &Target<'a>) -> Option<&'a Instance<'a>> {
        let own = target.declared.filter(|instance| instance.is_module() && instance.is_written());
        own.or_else(|| self.cache.module(&target.id))
    }

    fn read(&mut self, target: Target<'a>, full: bool, env: &Env<'a, '_>) -> Outcome {
        if let Some(module) = self.module_of(&target) {
            return self.module_state(module, &target, full);
        }
        self.note_read(&target, ReferenceKind::Read, env);
        let id = known_id(&target.id);
        let Some(body) =
            id.as_ref().and_then(|id| self.cache.observed_body(id, self.request.observed))
        else {
            if let Some(id) = id {
                self.findings
                    .need(Need::Resource { id, api_version: target.api_version.clone() }, env);
            }
            return Ok(after_deployment(&target).record([]));
        };
        if full { Ok(body) } else { objects::access(&body, &"properties".into()) }
    }

    fn module_state(&mut self, module: &'a Instance<'a>, target: &Target, full: bool) -> Outcome {
        let frame = match self.enter(module) {
            // The frame's own check shows the whole cycle.
            Err(_) => return Ok(self.failed()),
            Ok(frame) => frame,
        };
        let cause = || {
            Cause::of_object(format!("module {}, known after deployment", module.label()))
                .derive(target.id.fingerprint())
        };
        let Some(frame) = frame else { return Ok(cause().record([])) };
        let state = frame.context[3].get_or_init(|| {
            let entry = |output: &Output<'a>| {
                let declared = frame.template.type_of(&self.arenas.store, output.node).base.name();
                let kind = declared[..1].to_ascii_uppercase() + &declared[1..];
                (
                    output.name.clone(),
                    Value::object([("type", kind.into()), ("value", output.value.clone())]),
                )
            };
            cause().record(
                frame
                    .outputs
                    .get()
                    .map(|outputs| ("outputs", Value::object(outputs.iter().map(entry)))),
            )
        });
        self.origins.note_module(frame);
        Ok(if full { cause().record([("properties", state.clone())]) } else { state.clone() })
    }

    /// What the frame declares is listed in its own right, unless a condition leaves it out.
    fn note_read(&mut self, target: &Target, kind: ReferenceKind, env: &Env<'a, '_>) {
        let is_listed =
            target.declared.is_some_and(|declared| declared.presence() != Presence::Skipped);
        if !is_listed
            && env.presence != Presence::Skipped
            && self.budget.admit_result(target.id.weight())
        {
            let read = Read {
                id: target.id.clone(),
                api_version: target.api_version.clone(),
                kind,
                span: self.budget.place(),
            };
            env.instance
                .map_or(&env.frame.reads, |instance| &instance.reads)
                .borrow_mut()
                .push(read);
        }
    }
}

impl Target<'_> {
    fn label(&self) -> String {
        self.declared.map_or_else(
            || self.id.cut("/").last().map_or(String::new(), Value::label),
            Instance::label,
        )
    }
}

fn after_deployment(target: &Target) -> Cause {
    Cause::of_object(format!("{}, known after deployment", target.label()))
        .derive(target.id.fingerprint())
}

fn is_absolute(name: &Value) -> bool {
    let start = name.known_start();
    start.is_empty()
        || name.starts_with("/subscriptions")
        || name.starts_with("/providers")
        || start.contains("://")
}

/// ARM also takes an id from its namespace on, as one in the deployment's own scope.
fn absolute(name: &Value, scope: &Scope) -> Value {
    const LONG_GROUP: &str = "/providers/microsoft.resources/resourcegroups/";
    let is_long_group = |text: &&str| {
        text.get(..text.rfind('/').map_or(0, |at| at + 1))
            .is_some_and(|start| caseless::ends_with(start, LONG_GROUP))
    };
    if let Some(text) = name.as_str().filter(is_long_group) {
        // This is how `resourceId` spells a group.
        let subscription = text.split('/').nth(2).unwrap_or("");
        return format!(
            "/subscriptions/{subscription}/resourceGroups/{}",
            text.rsplit('/').next().unwrap_or("")
        )
        .into();
    } else if is_absolute(name) {
        return name.clone();
    }
    let mut rope = Rope::with_capacity(192);
    if !name.starts_with("subscriptions/") && !name.starts_with("providers/") {
        scope.write(&mut rope);
        rope.push_str("/providers");
    }
    rope.push_str(if name.starts_with("/") { "" } else { "/" });
    rope.push(name);
    rope.finish()
}

pub fn undeclared(name: &Value, env: &Env) -> Failure {
    let names: Vec<String> = env.frame.instances().take(1000).map(Instance::label).collect();
    let count = names.len() + env.frame.template.symbols.len();
    let names = names.iter().map(String::as_str).chain(env.frame.template.symbols.keys().copied());
    let hint = name.as_str().and_then(|name| closest(name, names));
    Failure::new(
        "unknown-resource",
        format!("the template declares no resource `{}`", name.label()),
    )
    .with_hint(hint)
    .after_comparing(count)
}
