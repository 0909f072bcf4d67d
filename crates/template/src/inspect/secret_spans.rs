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
use crate::template::{File, Slot, SlotKind, Template};
use crate::{Request, parameters};

/// The places in the request's templates and parameter files that must not be shown or shared.
///
/// Each span is the inside of a string, without its quotes, or a whole number; in an expression,
/// the inside of one of its string literals where that can be told, and else the whole expression.
/// They are sorted and do not overlap.
pub fn secret_spans(sources: &Sources, request: &Request) -> Vec<Span> {
    secret_origins(sources, request).spans
}

/// Where the secrets of a request come from.
pub struct SecretOrigins {
    /// As [`secret_spans`] gives them.
    pub spans: Vec<Span>,
    /// The template's parameters that are, or flow into, something secret, whether or not they are
    /// given a value. Each has the members to follow into it before all the rest is secret.
    pub parameters: Vec<(String, Vec<String>)>,
}

/// The [`secret_spans`], and the parameters whose values are secret wherever they are written.
pub fn secret_origins(sources: &Sources, request: &Request) -> SecretOrigins {
    find(sources, request, Reach::Ingredients)
}

/// Those of the [`secret_spans`] that are a secret themselves. What is only one ingredient of a
/// secret, such as a name in a vault secret's URL, is left out: other values may rest on it too.
pub fn spelt_out_secrets(sources: &Sources, request: &Request) -> Vec<Span> {
    find(sources, request, Reach::SpeltOut).spans
}

/// How far a secret is followed back.
#[derive(Clone, Copy, PartialEq)]
enum Reach {
    /// To every literal that it is made from.
    Ingredients,
    /// Only to where it is written as a whole, in a place that is there for it.
    SpeltOut,
}

fn find(sources: &Sources, request: &Request, reach: Reach) -> SecretOrigins {
    let arenas = Arenas::default();
    let mut finder = Finder {
        evaluator: Evaluator::new(sources, request, &arenas),
        reach,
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
    let mut parameters = Vec::new();
    for followed in &finder.followed {
        if let Followed::Slot(ROOT, at, path) = followed {
            let slot = &finder.places[ROOT].template.slots[*at];
            if slot.kind == SlotKind::Parameter {
                parameters.push((slot.name.to_owned(), path.clone()));
            }
        }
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
    SecretOrigins { spans, parameters }
}

/// The place of the request's own template.
const ROOT: usize = 0;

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

/// Something that is already known to flow into a secret. The first number is that of its place.
#[derive(PartialEq, Eq, Hash)]
enum Followed {
    /// A parameter or a variable, by its position among the slots.
    Slot(usize, usize, Path),
    /// The body of a function or the value of an output, by `Json::index`.
    Node(usize, usize),
}

struct Finder<'a> {
    evaluator: Evaluator<'a>,
    reach: Reach,
    places: Vec<Place<'a>>,
    /// Nodes that are secret and have not been looked at. Each has the place that evaluates it, or
    /// none if it is plain data.
    waiting: Vec<(Option<usize>, Json<'a>, Path)>,
    followed: FxHashSet<Followed>,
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
            let entries = parameters::parameter_entries(self.parse(id).root());
            self.places[root].inputs.push((None, entries));
        }
        while let Some(frame) = frames.pop() {
            frames.extend(frame.instances().filter_map(|instance| instance.entered()));
            if !frame.link.is_inline
                && let Some(module) = frame.owner
            {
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

    /// Notes that the deployment `resource` in `caller` gives `place` its parameters.
    fn connect(&mut self, caller: usize, resource: Json<'a>, place: usize) {
        let given = resource.get("properties").and_then(|properties| properties.get("parameters"));
        let Some(given) = given else { return };
        let inputs = &mut self.places[place].inputs;
        if !inputs.iter().any(|(from, node)| *from == Some(caller) && node.index() == given.index())
        {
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
            if let Some(value) = value {
                self.scan(Some(place), value, false);
            }
        }
        for (_, entries) in
            self.places[place].inputs.clone().into_iter().filter(|(caller, _)| caller.is_none())
        {
            for (name, entry) in entries.members() {
                if template.parameter_names.contains_key(&Caseless(name.name())) {
                    self.scan(None, entry, false);
                } else {
                    // It may be secure: its declaration may be past a syntax error, or misspelt.
                    self.waiting.push((None, entry.get("value").unwrap_or(entry), Path::new()));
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
            && let Ok(parsed) = Expression::parse(&node.text(), functions::resolve)
        {
            self.scan_expression(place, node, &parsed);
        }
        for item in node.items() {
            self.scan(place, item, holds_value);
        }
        let is_setting =
            || node.get("name").is_some_and(|name| secrets::is_secret_setting(name.name()));
        for (key, value) in node.members() {
            // A nested template is a place of its own.
            if same(key.name(), "template") && value.get("resources").is_some() {
                continue;
            }
            let secrecy = secrets::of_name(key.name());
            let is_text = value.as_str().is_some();
            if secrecy.covers(key.name(), is_text, || holds_value || is_setting()) {
                self.waiting.push((place, value, Path::new()));
            } else {
                self.scan(place, value, secrecy.holds_value());
            }
        }
    }

    /// Looks for well-known secret properties in the calls of `createObject`.
    fn scan_expression(&mut self, place: Option<usize>, node: Json<'a>, expression: &Parsed) {
        let children = expression.children();
        if let Term::Call(Callee::BuiltIn(function), _) = &expression.term
            && function.name == "createObject"
        {
            for [key, value] in children.as_chunks::<2>().0 {
                if let Term::String(name) = &key.term
                    && let Secrecy::Whole | Secrecy::Text = secrets::of_name(name)
                {
                    self.taint_expression(place, node, value, &[]);
                }
            }
        }
        for child in children {
            self.scan_expression(place, node, child);
        }
    }

    /// Marks the literals in what `path` leads to inside `node`, and follows what flows in there.
    fn taint(&mut self, place: Option<usize>, node: Json<'a>, path: &[String]) {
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

    fn follow_slot(&mut self, place: usize, at: usize, path: Path) {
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
