//! Follows a secret back to the literals that it is made from.

use armplan_syntax::{Expression, Json, Quoted, Span, Term};

use super::{Finder, Followed, Path, Reach};
use crate::caseless::{Caseless, same};
use crate::eval::Parsed;
use crate::functions::{self, Body, Callee, Special};
use crate::secrets;
use crate::template::{Slot, SlotKind, Template};

impl<'a> Finder<'a> {
    /// Marks the literals in what `path` leads to inside `node`, and follows what flows in there.
    pub(super) fn taint(&mut self, place: Option<usize>, node: Json<'a>, path: &[String]) {
        if node.is_object()
            && let Some((step, rest)) = path.split_first()
        {
            if let Some(member) = node.get(step) {
                self.taint(place, member, rest);
            }
            return;
        }
        for part in node.items().chain(node.members().map(|(_, value)| value)) {
            self.taint(place, part, path);
        }
        if node.as_int().is_some() {
            self.spans.push(node.span());
        }
        let Some(text) = node.as_str().filter(|text| !text.is_empty()) else { return };
        if place.is_some()
            && Quoted::of(text) == Quoted::Expression
            && let Ok(expression) = Expression::parse(&node.text(), functions::resolve)
        {
            self.taint_expression(place, node, &expression, path);
        } else {
            self.spans.push(inside(node.span()));
        }
    }

    pub(super) fn taint_expression(
        &mut self,
        place: Option<usize>,
        node: Json<'a>,
        expression: &Parsed,
        path: &[String],
    ) {
        let literal = |part: &Parsed| {
            if let Term::String(text) = &part.term { Some(text.to_string()) } else { None }
        };
        let (special, arguments) = match &expression.term {
            Term::Int(_) => return,
            Term::String(text) if text.is_empty() => return,
            Term::String(_) => {
                return self.spans.push(inside(node.span_within(expression.start, expression.end)));
            }
            Term::Access(parts) => {
                let keys = parts[1..].iter().map_while(literal);
                return self.taint_expression(
                    place,
                    node,
                    &parts[0],
                    &keys.take(8).collect::<Path>(),
                );
            }
            // What these give is not made of their arguments.
            Term::Call(Callee::Action(_), _) => return,
            Term::Call(Callee::BuiltIn(function), arguments) => (
                if let Body::Special(special) = function.body { Some(special) } else { None },
                arguments,
            ),
            Term::Call(Callee::Other(name), arguments) => {
                self.follow_function(place, name);
                (None, arguments)
            }
        };
        let flowing = match special {
            Some(function @ (Special::Parameters | Special::Variables)) => {
                return self.follow_name(
                    place,
                    function,
                    arguments.first().and_then(literal),
                    path,
                );
            }
            Some(Special::Reference) => return self.follow_output(place, path),
            Some(Special::LambdaVariables | Special::CopyIndex) => &[],
            Some(Special::If) => arguments.get(1..).unwrap_or(&[]),
            Some(Special::Lambda) => arguments.last().map_or(&[][..], std::slice::from_ref),
            Some(Special::TryGet) => arguments.get(..1).unwrap_or(&[]),
            _ if self.reach == Reach::SpeltOut && mixes(expression) => {
                return self.taint_connection_strings(node, expression);
            }
            _ => arguments,
        };
        let path = if special == Some(Special::TryGet) {
            arguments.iter().skip(1).map_while(literal).collect()
        } else {
            Path::new()
        };
        for argument in flowing {
            self.taint_expression(place, node, argument, &path);
        }
    }

    /// A literal with a key in it is a secret, whatever it is joined to.
    fn taint_connection_strings(&mut self, node: Json<'a>, expression: &Parsed) {
        if let Term::String(text) = &expression.term
            && secrets::is_connection_string(text)
        {
            self.spans.push(inside(node.span_within(expression.start, expression.end)));
        }
        for child in expression.children() {
            self.taint_connection_strings(node, child);
        }
    }

    fn follow_function(&mut self, place: Option<usize>, name: &str) {
        if let Some(place) = place
            && let Some(function) = self.places[place].template.function(name)
            && let Some(body) = function.get("output").and_then(|output| output.get("value"))
            && self.followed.insert(Followed::Node(place, body.index()))
        {
            self.waiting.push((Some(place), body, Path::new()));
        }
    }

    /// Follows `parameters(name)` or `variables(name)`. A name that is computed could be any.
    fn follow_name(
        &mut self,
        place: Option<usize>,
        function: Special,
        name: Option<String>,
        path: &[String],
    ) {
        for place in
            std::iter::successors(place, |place| self.places[*place].outer).collect::<Vec<_>>()
        {
            let template = self.places[place].template;
            let names = if function == Special::Parameters {
                &template.parameter_names
            } else {
                &template.variable_names
            };
            let found: Vec<usize> = match &name {
                Some(name) => names.get(&Caseless(name)).copied().into_iter().collect(),
                None => names.values().copied().collect(),
            };
            for &at in &found {
                self.follow_slot(place, at, path.to_vec());
            }
            if !found.is_empty() && template.is_modern {
                return;
            }
        }
    }

    pub(super) fn follow_slot(&mut self, place: usize, at: usize, path: Path) {
        let template = self.places[place].template;
        let slot = &template.slots[at];
        if self.reach == Reach::SpeltOut && !self.is_meant_for_secret(template, slot) {
            return;
        }
        if !self.followed.insert(Followed::Slot(place, at, path.clone())) {
            return;
        }
        let own = match slot.kind {
            SlotKind::Parameter => slot.node.get("defaultValue"),
            SlotKind::Variable => Some(slot.node),
            SlotKind::Loop => slot.node.get("input"),
        };
        self.waiting.extend(own.map(|own| (Some(place), own, path.clone())));
        if slot.kind != SlotKind::Parameter {
            return;
        }
        for &(caller, given) in &self.places[place].inputs {
            let entries = given
                .members()
                .filter(|(key, _)| same(key.name(), slot.name))
                .map(|(_, entry)| entry);
            for entry in entries
                .chain(given.as_str().map(|_| given))
                .filter(|entry| entry.get("reference").is_none())
            {
                match entry.get("value") {
                    Some(value) => self.waiting.push((caller, value, path.clone())),
                    None => self.waiting.push((caller, entry, Path::new())),
                }
            }
        }
    }

    /// Whether a slot that a secret is read from is declared or named as one, or is a variable that
    /// nothing else reads.
    fn is_meant_for_secret(&self, template: &'a Template<'a>, slot: &Slot<'a>) -> bool {
        if secrets::is_secret_setting(slot.name) {
            return true;
        }
        if slot.kind == SlotKind::Parameter {
            return template.holds_secret(&self.evaluator.arenas.store, slot.node);
        }
        let span = template.node.span();
        let text = self.evaluator.sources.get(span.file).text[span.range()].to_lowercase();
        text.matches(&format!("variables('{}')", slot.name.to_lowercase())).count() <= 1
    }

    /// `reference(…).outputs.name` may be that output of any module of the template.
    fn follow_output(&mut self, caller: Option<usize>, path: &[String]) {
        let Some(name) = path.iter().skip_while(|step| !same(step, "outputs")).nth(1) else {
            return;
        };
        for (place, module) in self.places.iter().enumerate() {
            let output = module.template.outputs.iter().find(|(key, _)| same(key.name(), name));
            if let Some(value) = output.and_then(|(_, output)| output.get("value"))
                && (module.outer == caller || module.inputs.iter().any(|input| input.0 == caller))
                && self.followed.insert(Followed::Node(place, value.index()))
            {
                self.waiting.push((Some(place), value, Path::new()));
            }
        }
    }
}

/// Whether a call makes one value of several, of which not all are literals.
fn mixes(call: &Parsed) -> bool {
    const KEEP_THEIR_ARGUMENTS: [&str; 4] = ["coalesce", "createArray", "createObject", "union"];
    if let Term::Call(Callee::BuiltIn(function), _) = &call.term
        && KEEP_THEIR_ARGUMENTS.contains(&function.name)
    {
        return false;
    }
    let arguments = call.children();
    arguments.len() > 1
        && arguments.iter().any(|argument| !matches!(argument.term, Term::String(_) | Term::Int(_)))
}

fn inside(quoted: Span) -> Span {
    Span {
        start: quoted.start + 1,
        end: quoted.end.saturating_sub(1).max(quoted.start + 1),
        ..quoted
    }
}
