//! Parameters, variables and outputs.

use armplan_syntax::{Json, Quoted, closest};

use super::expression::subject;
use super::{Env, Evaluator, Frame, Lazy, LocalKind, Output, Place, Presence, Stop};
use crate::caseless::{self, Caseless};
use crate::failure::{Failure, Outcome};
use crate::functions::Special;
use crate::template::{Slot, SlotKind};
use crate::types::{Base, Checker};
use crate::value::{Cause, Shape};
use crate::{Answer, Value};

impl<'a> Evaluator<'a> {
    /// Evaluates all parameters and variables, as ARM does whether or not they are used. It takes
    /// up the slots that `SlotStack` defers.
    pub fn settle(&mut self, frame: &'a Frame<'a>) {
        self.slots.start_deferring(self.budget.depth());
        let mut waiting: Vec<_> = (0..frame.slots.len()).rev().map(|at| (frame, at)).collect();
        while let Some(&(frame, at)) = waiting.last() {
            let state = &frame.slots[at];
            if matches!(*state.borrow(), Lazy::Running) {
                state.replace(Lazy::Pending);
            }
            // The slot is not running, so this meets no cycle.
            let _ = self.slot(frame, at);
            if let Some(deferred) = self.slots.take_deferred() {
                self.budget.resume();
                // It still waits for the deferred slot, so a read from there is a cycle.
                state.replace(Lazy::Running);
                waiting.push(deferred);
            } else {
                waiting.pop();
            }
        }
        self.slots.stop_deferring();
    }

    /// `parameters(name)`, `variables(name)` or `lambdaVariables(name)`.
    pub fn lookup(&mut self, function: Special, name: &Value, env: &Env<'a, '_>) -> Outcome {
        let text = match name.bare() {
            Value::Unknown(unknown) => {
                return Ok(unknown.cause.derive(function as u8).any().secret_if(name.is_secret()));
            }
            Value::String(text) => text.as_str(),
            _ => return Err(Failure::expected("a name", name)),
        };
        self.budget.charge(text.len() / 32 * if text.is_ascii() { 1 } else { 32 });
        let template = env.frame.template;
        let (what, names, local) = match function {
            Special::LambdaVariables => ("lambda variable", None, LocalKind::Lambda),
            Special::Parameters if env.place == Place::Function => {
                ("argument", None, LocalKind::Argument)
            }
            Special::Parameters => {
                ("parameter", Some(&template.parameter_names), LocalKind::Argument)
            }
            _ => ("variable", Some(&template.variable_names), LocalKind::Argument),
        };
        let found = match names {
            Some(names) => match names.get(&Caseless(text)) {
                Some(&at) => Some(self.read_slot(env.frame, at)?),
                None => None,
            },
            None => env
                .locals(local)
                .find(|local| caseless::same(local.name, text))
                .map(|local| local.value.clone()),
        };
        if let Some(value) = found {
            return Ok(value.secret_if(name.is_secret()));
        }
        let hint = if name.is_secret() {
            None
        } else if let Some(names) = names {
            closest(text, names.keys().map(|name| name.0))
                .or_else(|| misplaced(text, function, env))
        } else {
            closest(text, env.locals(local).map(|local| local.name))
        };
        let failure =
            Failure::new("unknown-name", format!("there is no {what} `{}`", name.label()));
        Err(failure.with_hint(hint).after_comparing(names.map_or(0, |names| names.len())))
    }

    fn read_slot(&mut self, frame: &'a Frame<'a>, at: usize) -> Outcome {
        self.origins.note_slot(frame, at);
        self.slot(frame, at)
    }

    fn slot(&mut self, frame: &'a Frame<'a>, at: usize) -> Outcome {
        match &*frame.slots[at].borrow() {
            Lazy::Done(value) => return Ok(value.clone()),
            Lazy::Running => return Err(self.slot_cycle(frame, at)),
            Lazy::Pending => {}
        }
        if !self.budget.is_stopped() && self.slots.defer_if_deep((frame, at), self.budget.depth()) {
            self.budget.stop(Stop::Unwinding);
        }
        frame.slots[at].replace(Lazy::Running);
        self.slots.push((frame, at));
        let value = self.deeper(3, |this| this.compute_slot(frame, at)).unwrap_or(self.failed());
        self.slots.pop();
        frame.slots[at].replace(if self.budget.is_stopped() {
            Lazy::Pending
        } else {
            Lazy::Done(value.clone())
        });
        Ok(value)
    }

    #[cold]
    fn slot_cycle(&self, frame: &'a Frame<'a>, at: usize) -> Failure {
        let cycle = self.slots.describe_cycle((frame, at));
        Failure::new("cycle", format!("these values need each other: {cycle}"))
    }

    /// Evaluates a parameter or a variable, whether or not its value is known already.
    pub fn compute_slot(&mut self, frame: &'a Frame<'a>, at: usize) -> Value {
        let slot = &frame.template.slots[at];
        let env = Env { place: Place::Variable, ..frame.env() };
        match slot.kind {
            SlotKind::Parameter => self.parameter(slot, at, &Env { place: Place::Default, ..env }),
            SlotKind::Variable => self.value_with_loops(slot.node, &env),
            SlotKind::Loop => self.repeat(slot.node, slot.name, &env),
        }
    }

    #[inline(never)]
    fn parameter(&mut self, slot: &Slot<'a>, at: usize, env: &Env<'a, '_>) -> Value {
        let declared = env.frame.template.type_of(&self.arenas.store, slot.node);
        let is_optional = declared.nullable || slot.node.get("defaultValue").is_some();
        if is_optional && env.frame.owner.is_some() && self.request.observed.notes_lookups {
            let is_given = env.frame.supplied[at].is_some();
            let answer = if is_given { Answer::Other } else { Answer::NotGiven };
            if let Some(unknown) = self.note_lookup(None, &slot.key.text(), answer, env) {
                return unknown;
            }
        }
        let (value, span) = match &env.frame.supplied[at] {
            Some(supplied) => (supplied.value.clone(), supplied.span.unwrap_or(slot.key.span())),
            None => match slot.node.get("defaultValue").filter(|default| !default.is_null()) {
                Some(default) if declared.secure => {
                    (self.secure_default(slot, default, env), default.span())
                }
                Some(default) => (self.value(default, env), default.span()),
                None if declared.nullable => return Value::Null,
                None => return self.missing(slot, env),
            },
        };
        // The declaration tells the kind of an unknown, unless a null could pass, or give way to
        // the default.
        let is_typed = || {
            !declared.nullable
                && (env.frame.owner.is_none() || slot.node.get("defaultValue").is_none())
        };
        let value = match value.bare() {
            Value::Unknown(unknown) if unknown.may_be_null() && is_typed() => {
                typed(unknown.cause.clone(), declared.base).secret_if(value.is_secret())
            }
            _ => value,
        };
        if env.frame.owner.is_none() && !declared.secure {
            self.notice_parameter(slot, &value, span);
        }
        self.conform(slot.node, &value, env).unwrap_or_else(|mut failure| {
            // What looks like a placeholder in a password may be a part of it.
            let is_open = !env.frame.template.holds_secret(&self.arenas.store, slot.node);
            if let Some(variables) = self.variables_of(slot, env).filter(|_| is_open) {
                failure = failure.with_first_hint(format!("its value comes from {variables}"));
            }
            let failed =
                self.fail(subject(format!("parameter `{}`", slot.name), failure), span, env);
            failed.secret_if(declared.secure || value.has_secret())
        })
    }

    /// Names the variables that a root parameter has been filled from, if there are any.
    fn variables_of(&self, slot: &Slot, env: &Env<'a, '_>) -> Option<String> {
        let names = self.request.parameters.variables_of(slot.name).join("` and `");
        (env.frame.owner.is_none() && !names.is_empty()).then(|| format!("the variable `{names}`"))
    }

    /// Evaluates the default of a secure parameter. An error in it could quote a literal that is
    /// part of the secret, so its details are withheld.
    fn secure_default(&mut self, slot: &Slot, default: Json<'a>, env: &Env<'a, '_>) -> Value {
        let before = self.findings.diagnostics.len();
        let value = self.value(default, env);
        self.findings.diagnostics.withhold(before, default.span(), slot.name);
        value
    }

    fn missing(&mut self, slot: &Slot<'a>, env: &Env<'a, '_>) -> Value {
        let declared = env.frame.template.type_of(&self.arenas.store, slot.node);
        if declared.secure && env.frame.owner.is_none() {
            self.findings.missing_secrets.push(slot.name.into());
            let cause =
                Cause::new(format!("the secure parameter `{}`, which has no value yet", slot.name));
            return typed(cause, declared.base).into_secret();
        }
        let description =
            declared.description.map_or(String::new(), |description| format!(": {description}"));
        let message = format!(
            "parameter `{}` ({}) needs a value{description}",
            slot.name,
            declared.base.name()
        );
        let hint = match (env.frame.owner, self.variables_of(slot, env)) {
            (Some(_), _) => "add it to the module's `parameters`".into(),
            (None, Some(variables)) => format!("set {variables}, or give {}=VALUE", slot.name),
            (None, None) => format!("give it in a parameter file, or as {}=VALUE", slot.name),
        };
        self.fail(Failure::new("missing-parameter", message).with_hint(hint), slot.key.span(), env)
    }

    /// Checks a value against a declared type, and marks its secure parts.
    pub fn conform(&mut self, declaration: Json<'a>, value: &Value, env: &Env<'a, '_>) -> Outcome {
        let mut checker = Checker::new(env.frame.template, &self.arenas.store);
        let checked = checker.check(declaration, value);
        self.budget.spend(checker.steps);
        let checked = checked?;
        for (validator, part) in checker.validations {
            self.validate(validator, part, env)?;
        }
        Ok(checked)
    }

    /// `"validate": ["[lambda(…)]", "message"]`
    fn validate(&mut self, validator: Json<'a>, value: Value, env: &Env<'a, '_>) -> Outcome<()> {
        let mut items = validator.items().peekable();
        while let Some(node) =
            items.next().filter(|node| Quoted::of(node.name()) == Quoted::Expression)
        {
            let message = items
                .next_if(|next| Quoted::of(next.name()) != Quoted::Expression)
                .map(|next| next.name().to_owned());
            let answer = self.parsed(node, env).and_then(|parsed| self.lambda(parsed, 1..=1, env));
            let answer =
                answer.and_then(|lambda| self.invoke(&lambda, std::slice::from_ref(&value), env));
            if let Value::Bool(false) = answer.map_err(Failure::without_place)?.bare() {
                return Err(Failure::new(
                    "invalid-value",
                    format!("fails its validation with {}", value.describe()),
                )
                .with_hint(message));
            }
        }
        Ok(())
    }

    /// Evaluates a frame's outputs into `Frame::outputs`.
    pub fn outputs(&mut self, frame: &'a Frame<'a>) {
        let mut outputs = Vec::new();
        for &(key, node) in &frame.template.outputs {
            if let Some(value) = self.output(key, node, frame)
                && self.budget.admit_result(value.weight())
            {
                outputs.push(Output { name: key.text(), node, value });
            }
        }
        frame.outputs.get_or_init(|| outputs);
    }

    /// The value of one output, or `None` if its condition is false.
    pub fn output(&mut self, key: Json<'a>, node: Json<'a>, frame: &'a Frame<'a>) -> Option<Value> {
        let env = frame.env();
        let (presence, condition) = self.condition(node.get("condition"), &env);
        let env = Env { presence: presence.max(env.presence), ..env };
        if presence == Presence::Skipped {
            return None;
        }
        let value = match (node.get("copy"), node.get("value")) {
            (Some(copy), _) if copy.is_object() => self.repeat(copy, "", &env),
            (_, Some(value)) => self.value(value, &env),
            _ => self.fail_at(
                "invalid-template",
                key,
                format!("output `{}` has no `value`", key.name()),
                &env,
            ),
        };
        let secure = frame.template.type_of(&self.arenas.store, node).secure;
        if value.has_secret() && !secure && !frame.template.holds_secret(&self.arenas.store, node) {
            self.notice_plain_output(key, node, &value, &env);
        }
        // ARM itself lets some outputs of the wrong type pass.
        let value = match self.conform(node, &value, &env) {
            Ok(checked) => checked,
            Err(_) if value.is_null() => value,
            Err(failure) => {
                let is_literal = node
                    .get("value")
                    .is_some_and(|value| Quoted::of(value.name()) == Quoted::Literal);
                let env = if is_literal { env } else { env.at_most_maybe() };
                self.fail(subject(format!("output `{}`", key.name()), failure), key.span(), &env);
                let secret = secure || frame.template.holds_secret(&self.arenas.store, node);
                value.secret_if(secret)
            }
        };
        Some(match condition.first_unknown(0) {
            Some(unknown) => value.either(&Value::Null, &unknown.cause),
            None => value,
        })
    }

    /// What a condition says by itself, and its value.
    pub fn condition(&mut self, node: Option<Json<'a>>, env: &Env<'a, '_>) -> (Presence, Value) {
        let Some(node) = node.filter(|node| !node.is_null()) else {
            return (Presence::Certain, Value::Null);
        };
        let value = self.value(node, env);
        match value.bare() {
            Value::Bool(true) => (Presence::Certain, value),
            Value::Bool(false) => (Presence::Skipped, value),
            Value::Unknown(_) => (Presence::Maybe, value),
            _ => {
                let message =
                    format!("a `condition` must be a boolean, but is {}", value.describe());
                (Presence::Maybe, self.fail_at("invalid-template", node, message, env))
            }
        }
    }
}

fn typed(cause: Cause, base: Base) -> Value {
    match base {
        Base::Any => cause.any(),
        Base::String => cause.text(0),
        Base::Int => cause.shaped(Shape::Number),
        Base::Bool => cause.shaped(Shape::Bool),
        Base::Array => cause.list(),
        Base::Object => cause.record([]),
    }
}

/// A hint for a name that exists, but not as what it was asked for.
fn misplaced(name: &str, function: Special, env: &Env) -> Option<String> {
    let (template, name) = (env.frame.template, Caseless(name));
    let (others, other) = match function {
        Special::Parameters => (&template.variable_names, "variables"),
        _ => (&template.parameter_names, "parameters"),
    };
    if others.contains_key(&name) {
        return Some(format!("did you mean `{other}('{}')`?", name.0));
    }
    let nested = env.instance?.declaration.fields.properties?.get("template")?;
    nested
        .get("parameters")
        .and_then(|section| section.get(name.0))
        .or_else(|| nested.get("variables")?.get(name.0))?;
    Some(
        "the nested template declares it, but is evaluated out here unless \
         `expressionEvaluationOptions.scope` is `inner`"
            .into(),
    )
}
