//! The literals that are, or flow into, something secret.
//!
//! This reads the templates rather than evaluating them, so that it also covers branches that are
//! not taken, resources that are left out, and files with errors.

use armplan_syntax::{Expression, FileId, Json, Quoted, Sources, Span, Term};
use rustc_hash::FxHashSet;

use crate::caseless::{Caseless, same};
use crate::eval::{Arenas, Evaluator, Parsed};
use crate::functions::{self, Body, Callee, Special};
use crate::secrets::{self, Secrecy};
use crate::template::{File, SlotKind, Template};
use crate::{Request, parameters};

/// Each span is the inside of a string, without its quotes, or a whole number; in an expression,
/// the inside of one of its string literals where that can be told, and else the whole expression.
/// They are sorted and do not overlap.
pub fn secret_spans(sources: &Sources, request: &Request) -> Vec<Span> {
    let arenas = Arenas::default();
    let mut finder = Finder {
        evaluator: Evaluator::new(sources, request, &arenas),
        places: Vec::new(),
        waiting: Vec::new(),
        followed: FxHashSet::default(),
        spans: Vec::new(),
    };
    finder.find_places();
    for place in 0..finder.places.len() {
        finder.scan_template(place);
    }
    while let Some((place, node, path)) = finder.waiting.pop() {
        finder.taint(place, node, &path);
    }
    let mut spans = finder.spans;
    spans.sort_unstable();
    spans.dedup_by(|later, earlier| {
        let overlaps = later.file == earlier.file && later.start < earlier.end;
        if overlaps {
            earlier.end = earlier.end.max(later.end);
        }
        overlaps
    });
    spans
}

/// A template, and where its parameters come from.
struct Place<'a> {
    template: &'a Template<'a>,
    /// Each `parameters` object that is given to it, with the place that evaluates that; none for
    /// a parameter file.
    inputs: Vec<(Option<usize>, Json<'a>)>,
    /// The places around an inline template, whose names it uses under outer scope.
    outer: Option<usize>,
}

/// The members to follow into a value before all the rest is secret.
type Path = Vec<String>;

struct Finder<'a> {
    evaluator: Evaluator<'a>,
    places: Vec<Place<'a>>,
    waiting: Vec<(Option<usize>, Json<'a>, Path)>,
    followed: FxHashSet<(usize, usize, Path)>,
    spans: Vec<Span>,
}

impl<'a> Finder<'a> {
    fn parse(&self, id: FileId) -> &'a File<'a> {
        File::parse(&self.evaluator.arenas.store, self.evaluator.sources, id).0
    }

    /// Evaluation tells which files the links lead to. Inline templates are found by reading.
    fn find_places(&mut self) {
        let request = self.evaluator.request;
        let mut frames = Vec::from_iter(self.evaluator.run().frame);
        let file = frames
            .first()
            .map_or_else(|| self.parse(request.template), |frame| frame.template.file);
        let root = self.place(file, file.root(), None);
        for &id in &request.parameters.files {
            let entries = parameters::unwrap(self.parse(id).root());
            self.places[root].inputs.push((None, entries));
        }
        while let Some(frame) = frames.pop() {
            frames.extend(frame.instances().filter_map(|instance| instance.entered()));
            if let Some(module) = frame.owner.filter(|_| !frame.link.is_inline) {
                let caller =
                    self.place(module.frame.template.file, module.frame.template.node, None);
                let place = self.place(frame.template.file, frame.template.node, None);
                self.connect(caller, module.declaration.node, place);
            }
        }
    }

    fn place(&mut self, file: &'a File<'a>, node: Json<'a>, outer: Option<usize>) -> usize {
        let template = self.evaluator.template(file, node, &mut Vec::new());
        if let Some(known) =
            self.places.iter().rposition(|place| std::ptr::eq(place.template, template))
        {
            return known;
        }
        let place = self.places.len();
        self.places.push(Place { template, inputs: Vec::new(), outer });
        for declaration in &template.declarations {
            let Some(properties) = declaration.fields.properties else { continue };
            if let Some(inline) =
                properties.get("template").filter(|inline| inline.get("resources").is_some())
            {
                let inner = self.place(file, inline, Some(place));
                self.connect(place, declaration.node, inner);
            }
        }
        place
    }

    fn connect(&mut self, caller: usize, resource: Json<'a>, place: usize) {
        let (given, inputs) = (
            resource.get("properties").and_then(|properties| properties.get("parameters")),
            &mut self.places[place].inputs,
        );
        if let Some(given) = given.filter(|given| {
            !inputs.iter().any(|input| input.0 == Some(caller) && input.1.index() == given.index())
        }) {
            inputs.push((Some(caller), given));
        }
    }

    fn scan_template(&mut self, place: usize) {
        let (template, store) = (self.places[place].template, &self.evaluator.arenas.store);
        for (at, slot) in template.parameters().iter().enumerate() {
            if template.holds_secret(store, slot.node) {
                self.follow_slot(place, at, Path::new());
                self.waiting.extend(
                    slot.node.get("allowedValues").map(|allowed| (None, allowed, Path::new())),
                );
            }
        }
        for &(_, output) in
            template.outputs.iter().filter(|(_, output)| template.holds_secret(store, *output))
        {
            self.waiting.extend(output.get("value").map(|value| (Some(place), value, Path::new())));
        }
        // Objects in variables, defaults and parameter files may end up in a body.
        for slot in &template.slots {
            let value = if slot.kind == SlotKind::Parameter {
                slot.node.get("defaultValue")
            } else {
                Some(slot.node)
            };
            value.into_iter().for_each(|value| self.scan(Some(place), value, false));
        }
        for (_, entries) in
            self.places[place].inputs.clone().into_iter().filter(|(caller, _)| caller.is_none())
        {
            for (name, entry) in entries.members() {
                // The declaration may be past a syntax error, or misspelt.
                match template.parameter_names.contains_key(&Caseless(name.name())) {
                    true => self.scan(None, entry, false),
                    false => {
                        self.waiting.push((None, entry.get("value").unwrap_or(entry), Path::new()))
                    }
                }
            }
        }
        for declaration in &template.declarations {
            let resource_type = declaration.fields.resource_type.map_or("", Json::name);
            let holds_value =
                secrets::type_holds_value(resource_type) || same(resource_type, "secrets");
            for (key, value) in &declaration.body {
                if holds_value && !value.is_object() {
                    self.waiting.push((Some(place), *value, vec!["value".into()]));
                }
                self.scan(Some(place), *value, holds_value && &**key == "properties");
            }
        }
    }

    /// Looks for well-known secret properties, as `secrets::mark_body` does in values.
    fn scan(&mut self, place: Option<usize>, node: Json<'a>, holds_value: bool) {
        if secrets::is_connection_string(node.name()) {
            self.waiting.push((place, node, Path::new()));
        } else if Quoted::of(node.name()) == Quoted::Expression
            && node.name().to_ascii_lowercase().contains("createobject")
        {
            let parsed = Expression::parse(&node.text(), functions::resolve);
            parsed.into_iter().for_each(|parsed| self.scan_expression(place, node, &parsed));
        }
        node.items().for_each(|item| self.scan(place, item, holds_value));
        for (key, value) in node.members() {
            let is_setting =
                || node.get("name").is_some_and(|name| secrets::is_secret_setting(name.name()));
            let is_text = value.as_str().is_some();
            match secrets::of_name(key.name()) {
                _ if same(key.name(), "template") && value.get("resources").is_some() => {}
                Secrecy::Whole => self.waiting.push((place, value, Path::new())),
                Secrecy::Text if is_text => self.waiting.push((place, value, Path::new())),
                _ if is_text && same(key.name(), "value") && (holds_value || is_setting()) => {
                    self.waiting.push((place, value, Path::new()))
                }
                secrecy => {
                    self.scan(place, value, matches!(secrecy, Secrecy::HoldsValue | Secrecy::Text))
                }
            }
        }
    }

    fn scan_expression(&mut self, place: Option<usize>, node: Json<'a>, expression: &Parsed) {
        let children = expression.children();
        if matches!(&expression.term, Term::Call(Callee::BuiltIn(function), _) if function.name == "createObject")
        {
            for [key, value] in children.as_chunks::<2>().0 {
                if matches!(&key.term, Term::String(name) if matches!(secrets::of_name(name), Secrecy::Whole | Secrecy::Text))
                {
                    self.taint_expression(place, node, value, &[]);
                }
            }
        }
        children.iter().for_each(|child| self.scan_expression(place, node, child));
    }

    fn taint(&mut self, place: Option<usize>, node: Json<'a>, path: &[String]) {
        if let Some((step, rest)) = path.split_first().filter(|_| node.is_object()) {
            return node.get(step).into_iter().for_each(|member| self.taint(place, member, rest));
        }
        node.items()
            .chain(node.members().map(|(_, value)| value))
            .for_each(|part| self.taint(place, part, path));
        let Some(text) = node.as_str().filter(|text| !text.is_empty()) else {
            return self.spans.extend(node.as_int().map(|_| node.span()));
        };
        let is_expression = place.is_some() && Quoted::of(text) == Quoted::Expression;
        match is_expression
            .then(|| Expression::parse(&node.text(), functions::resolve).ok())
            .flatten()
        {
            Some(expression) => self.taint_expression(place, node, &expression, path),
            None => self.spans.push(inside(node.span())),
        }
    }

    fn taint_expression(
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
                let body = place.and_then(|place| {
                    self.places[place].template.function(name)?.get("output")?.get("value")
                });
                let is_new = |body: &Json| {
                    self.followed.insert((
                        usize::MAX - place.unwrap_or(0),
                        body.index(),
                        Path::new(),
                    ))
                };
                self.waiting.extend(body.filter(is_new).map(|body| (place, body, Path::new())));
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
            _ => arguments,
        };
        let path = if special == Some(Special::TryGet) {
            arguments.iter().skip(1).map_while(literal).collect()
        } else {
            Path::new()
        };
        flowing.iter().for_each(|argument| self.taint_expression(place, node, argument, &path));
    }

    /// A computed name could be any.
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
            found.iter().for_each(|at| self.follow_slot(place, *at, path.to_vec()));
            if !found.is_empty() && template.is_modern {
                return;
            }
        }
    }

    fn follow_slot(&mut self, place: usize, at: usize, path: Path) {
        let slot = &self.places[place].template.slots[at];
        if !self.followed.insert((place, at, path.clone())) {
            return;
        }
        let own = match slot.kind {
            SlotKind::Parameter => slot.node.get("defaultValue"),
            SlotKind::Variable => Some(slot.node),
            SlotKind::Loop => slot.node.get("input"),
        };
        self.waiting.extend(own.map(|own| (Some(place), own, path.clone())));
        for &(caller, given) in
            self.places[place].inputs.iter().filter(|_| slot.kind == SlotKind::Parameter)
        {
            let entries = given
                .members()
                .filter(|(key, _)| same(key.name(), slot.name))
                .map(|(_, entry)| entry);
            for entry in entries
                .chain(given.as_str().map(|_| given))
                .filter(|entry| entry.get("reference").is_none())
            {
                let value =
                    entry.get("value").map_or((entry, Path::new()), |value| (value, path.clone()));
                self.waiting.push((caller, value.0, value.1));
            }
        }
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
                && self.followed.insert((usize::MAX - place, value.index(), Path::new()))
            {
                self.waiting.push((Some(place), value, Path::new()));
            }
        }
    }
}

fn inside(quoted: Span) -> Span {
    Span {
        start: quoted.start + 1,
        end: quoted.end.saturating_sub(1).max(quoted.start + 1),
        ..quoted
    }
}
