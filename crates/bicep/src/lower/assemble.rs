//! Puts a file's lowered declarations, and the imported ones that they use, together as a template.

use std::collections::{BTreeMap, HashSet};

use armplan_syntax::Span;

use super::Lowerer;
use super::template::{SCHEMAS, is_exported};
use crate::arm::{Arm, Node, Symbol, SymbolKind, array, object, string, verbatim};
use crate::json_unit::{EXPORT, EXPORTED_VARIABLES};
use crate::syntax::Declared;

/// The named members of a template, by section.
#[derive(Default)]
pub struct Sections {
    pub named: BTreeMap<&'static str, Vec<(Arm, Arm)>>,
    /// The file's own variables, types and functions.
    pub symbols: Vec<Symbol>,
}

/// The definitions that no section holds by name.
#[derive(Default)]
struct Unnamed {
    /// The items of the variables' `copy`.
    loops: Vec<Arm>,
    /// By namespace.
    functions: BTreeMap<String, Vec<(Arm, Arm)>>,
}

impl Lowerer<'_, '_> {
    /// Adds the variables and types of the file, and the imported ones that it uses, to their
    /// sections.
    fn add_definitions(&self, sections: &mut Sections) -> Unnamed {
        let span = Span::new(self.file, 0..0);
        let own = sections.symbols.iter().map(|symbol| Node::Symbol(symbol.clone()).at(span));
        let roots: Vec<Arm> =
            sections.named.values().flatten().map(|(_, value)| value.clone()).chain(own).collect();
        let imported =
            self.reach(&roots, &mut |_| {}).into_iter().filter(|symbol| symbol.unit != self.unit);
        let mut unnamed = Unnamed::default();
        for symbol in std::mem::take(&mut sections.symbols).into_iter().chain(imported) {
            let Some(mut definition) = self.compiler.definitions.get(&symbol).cloned() else {
                continue;
            };
            if symbol.unit != self.unit
                && let Some(metadata) = definition.get("metadata")
            {
                definition = definition.with("metadata", metadata.with(EXPORT, None));
            }
            let name = Node::Symbol(symbol.clone()).at(definition.span);
            match (symbol.kind, definition.get("value")) {
                (SymbolKind::Type, _) => {
                    sections.named.entry("definitions").or_default().push((name, definition))
                }
                (SymbolKind::Variable, Some(value)) => {
                    sections.named.entry("variables").or_default().push((name, value.clone()))
                }
                (SymbolKind::Variable, None) => unnamed.loops.push(definition.with("name", name)),
                (SymbolKind::Function, _) => {
                    let (namespace, name) = symbol.function_name(self.unit);
                    let members = unnamed.functions.entry(namespace).or_default();
                    members.push((verbatim(name, definition.span), definition));
                }
            }
        }
        unnamed
    }

    /// The whole template, with its sections in the order in which they are written.
    pub(super) fn assemble(&self, mut sections: Sections) -> Arm {
        let span = Span::new(self.file, 0..0);
        let Unnamed { loops, functions } = self.add_definitions(&mut sections);
        let mut section =
            |name| sections.named.remove(name).map(|members| Node::Object(members).at(span));
        let functions = functions.into_iter().map(|(namespace, members)| {
            object(
                [
                    ("namespace", string(namespace, span)),
                    ("members", Node::Object(members).at(span)),
                ],
                span,
            )
        });
        let or_empty = |section: Option<Arm>| section.unwrap_or_else(|| object([], span));
        let listed = |items: Vec<Arm>| (!items.is_empty()).then(|| array(items, span));
        let exported = self
            .declarations
            .iter()
            .filter(|it| matches!(it.kind, Declared::Variable(_)) && is_exported(it));
        let exported =
            exported.map(|variable| object([("name", string(&variable.name.text, span))], span));
        let generator = object([("name", string("armplan", span))], span);
        let metadata = or_empty(section("metadata")).with("_generator", generator);
        let resources = or_empty(section("resources"));
        let resources = if self.is_symbolic || resources.is_too_large() {
            resources
        } else {
            array(resources.members().iter().map(|(_, resource)| resource.clone()), span)
        };
        let schema =
            SCHEMAS.iter().find(|(kind, _)| *kind == self.target).map_or("", |(_, schema)| schema);
        let schema = format!("https://schema.management.azure.com/schemas/{schema}.json#");
        let members = [
            ("$schema", Some(string(schema, span))),
            ("languageVersion", self.is_symbolic.then(|| string("2.0", span))),
            ("contentVersion", Some(string("1.0.0.0", span))),
            ("metadata", Some(metadata.with(EXPORTED_VARIABLES, listed(exported.collect())))),
            ("definitions", section("definitions")),
            ("functions", listed(functions.collect())),
            ("parameters", section("parameters")),
            ("variables", Some(or_empty(section("variables")).with("copy", listed(loops)))),
            ("imports", section("imports")),
            ("resources", Some(resources)),
            ("outputs", section("outputs")),
        ];
        Node::Template(
            self.unit,
            object(members.into_iter().filter_map(|(key, value)| Some((key, value?))), span),
        )
        .at(span)
    }

    /// Visits all that `roots` hold, and the definitions of the symbols met on the way. Returns
    /// those symbols.
    pub(super) fn reach(&self, roots: &[Arm], visit: &mut dyn FnMut(&Arm)) -> Vec<Symbol> {
        let mut pending = roots.to_vec();
        let mut symbols = Vec::new();
        let mut seen = HashSet::new();
        let mut shared = HashSet::new();
        while let Some(value) = pending.pop() {
            visit(&value);
            match value.node() {
                Node::Symbol(symbol) if seen.insert(symbol.clone()) => {
                    symbols.push(symbol.clone());
                    pending.extend(self.compiler.definitions.get(symbol).cloned());
                }
                Node::Template(..) => {}
                // Large subtrees may be shared many times over.
                node if value.size() > 512 && !shared.insert(std::ptr::from_ref(node)) => {}
                node => node.each_part(&mut |part| pending.push(part.clone())),
            }
        }
        symbols
    }
}
