//! A whole file: its declarations, and all that they import, as one template.

use std::collections::{BTreeMap, HashSet};
use std::rc::Rc;

use armplan_resource::ScopeKind;
use armplan_syntax::{FileId, Span};

use super::modules::scope_name;
use super::schema::typed;
use super::{Env, Global, Lowered, Lowerer, Meaning, all};
use crate::arm::{Arm, Node, Symbol, SymbolKind, array, call, object, string, verbatim};
use crate::compiler::{Compiler, Loaded, Unit};
use crate::json_unit::{EXPORT, EXPORTED_VARIABLES};
use crate::locate::setting;
use crate::syntax::{Declaration, Declared, Expr, File, Name, Term};

const SCHEMAS: [(ScopeKind, &str); 4] = [
    (ScopeKind::ResourceGroup, "2019-04-01/deploymentTemplate"),
    (ScopeKind::Subscription, "2018-05-01/subscriptionDeploymentTemplate"),
    (ScopeKind::ManagementGroup, "2019-08-01/managementGroupDeploymentTemplate"),
    (ScopeKind::Tenant, "2019-08-01/tenantDeploymentTemplate"),
];

/// The named members of a template, by section.
#[derive(Default)]
struct Sections {
    named: BTreeMap<&'static str, Vec<(Arm, Arm)>>,
    /// The file's own variables, types and functions.
    symbols: Vec<Symbol>,
}

pub fn template(compiler: &mut Compiler, file: FileId, tree: &File) -> Loaded {
    let mut lowerer = Lowerer::new(compiler, file, tree);
    if let Some(path) = lowerer.declare_all() {
        return Loaded::Absent(path);
    }
    let Ok(sections) = lowerer.sections() else { return Loaded::Broken };
    let names = |section| sections.named.get(section).into_iter().flatten();
    let text = |key: &Arm| key.text().unwrap_or_default().to_owned();
    let mut unit = Unit {
        scope: Some(lowerer.target),
        parameters: names("parameters").map(|(key, _)| text(key)).collect(),
        outputs: names("outputs")
            .map(|(key, schema)| (text(key), lowerer.is_secure(schema)))
            .collect(),
        ..Unit::default()
    };
    let exported = tree.declarations.iter().filter(|declaration| is_exported(declaration));
    unit.exports =
        exported.filter_map(|it| Some((it.name.text.clone(), lowerer.symbol_of(it)?))).collect();
    unit.template = Some(lowerer.assemble(sections));
    Loaded::Ready(Rc::new(unit))
}

/// A parameter file as a template whose one output lists the parameters' entries, and the names of
/// those.
pub fn assignments(
    compiler: &mut Compiler,
    file: FileId,
    tree: &File,
    base: Arm,
) -> Option<(Arm, Vec<Name>)> {
    let mut lowerer = Lowerer::new(compiler, file, tree);
    lowerer.is_parameter_file = true;
    lowerer.is_symbolic = true;
    if lowerer.declare_all().is_some() {
        lowerer.compiler.demand_missing();
        return None;
    } else if tree
        .declarations
        .iter()
        .any(|declaration| matches!(declaration.kind, Declared::Extends(_)))
    {
        lowerer.globals.entry("base").or_insert(Global::Constant(base));
    }
    let mut sections = lowerer.sections().ok()?;
    let (names, entries): (Vec<Arm>, Vec<Arm>) =
        sections.named.remove("assignments").unwrap_or_default().into_iter().unzip();
    let span = Span::new(file, 0..0);
    let output = typed("array", span).with("value", array(entries, span));
    sections.named.insert("outputs", vec![(verbatim("entries", span), output)]);
    let names = names
        .iter()
        .map(|name| Name { text: name.text().unwrap_or_default().into(), span: name.span });
    Some((lowerer.assemble(sections), names.collect()))
}

fn is_exported(declaration: &Declaration) -> bool {
    declaration.decorators.iter().any(|decorator| decorator.name.text == "export")
}

pub fn extension_alias(extension: &Declaration) -> &str {
    match &extension.kind {
        Declared::Extension { source, .. } if extension.name.text.is_empty() => {
            if source.text.contains(':') { graph_provider(&source.text) } else { &source.text }
        }
        _ => &extension.name.text,
    }
}

fn graph_provider(source: &str) -> &'static str {
    if source.to_lowercase().contains("beta") { "MicrosoftGraphBeta" } else { "MicrosoftGraph" }
}

/// Whether a value calls `getSecret()`, and so is no value.
fn is_secret(value: &Expr) -> bool {
    matches!(&*value.kind, Term::Call { name, .. } if name.text == "getSecret")
        || value.parts().into_iter().any(is_secret)
}

impl<'a> Lowerer<'a, '_> {
    fn symbol_of(&self, declaration: &Declaration) -> Option<Symbol> {
        let kind = match declaration.kind {
            Declared::Variable(_) | Declared::Assignment(_) => SymbolKind::Variable,
            Declared::Type(_) => SymbolKind::Type,
            Declared::Function { .. } => SymbolKind::Function,
            _ => return None,
        };
        Some(self.symbol(kind, &declaration.name.text))
    }

    /// Reads `targetScope`, and decides on symbolic names for the same reasons as Microsoft's
    /// compiler.
    fn survey(&mut self) {
        for (index, Declaration { kind, decorators, .. }) in self.declarations.iter().enumerate() {
            let has = |name: &str| decorators.iter().any(|decorator| decorator.name.text == name);
            self.is_symbolic |= match kind {
                Declared::Type(_) | Declared::Function { .. } | Declared::Import { .. } => true,
                Declared::Extension { source, .. } => source.text != "az",
                Declared::Output(..) => has("secure"),
                Declared::Resource(it) if it.is_module => {
                    it.property("name").is_none() || self.has_secure_outputs(index)
                }
                Declared::Resource(it) => {
                    it.existing && it.property("dependsOn").is_some() || has("onlyIfNotExists")
                }
                _ => false,
            };
            if let Declared::TargetScope(value) = kind {
                let message =
                    "expected 'resourceGroup', 'subscription', 'managementGroup' or 'tenant'";
                match SCHEMAS.iter().find(|(kind, _)| value.as_str() == Some(scope_name(*kind))) {
                    Some((kind, _)) => self.target = *kind,
                    None => self.compiler.error("bicep-scope", value.span, message),
                }
            }
        }
    }

    fn sections(&mut self) -> Lowered<Sections> {
        self.survey();
        // Each comes after what it uses, so that a long chain of variables takes no stack.
        let mut lowered: Vec<_> =
            self.order()?.into_iter().map(|index| (index, self.declaration(index))).collect();
        lowered.sort_by_key(|(index, _)| *index);
        let mut sections = Sections::default();
        for (index, entry) in lowered {
            let declaration = &self.declarations[index];
            sections.symbols.extend(self.symbol_of(declaration));
            if let Some((section, value)) = entry? {
                let name = if section == "imports" {
                    extension_alias(declaration).into()
                } else {
                    self.path_of(index)
                };
                sections
                    .named
                    .entry(section)
                    .or_default()
                    .push((verbatim(name, declaration.name.span), value));
            }
        }
        sections.symbols.append(&mut self.hoisted);
        Ok(sections)
    }

    /// The section that a declaration goes in, and its entry there. Symbols go among the
    /// definitions instead.
    fn declaration(&mut self, index: usize) -> Lowered<Option<(&'static str, Arm)>> {
        let Declaration { kind, decorators, span, .. } = &self.declarations[index];
        let (env, span) = (&Env::default(), *span);
        let is_in_place = match kind {
            Declared::Variable(_)
            | Declared::Type(_)
            | Declared::Import { .. }
            | Declared::Broken => true,
            Declared::Assignment(_) | Declared::Using(_) | Declared::Extends(_) => {
                self.is_parameter_file
            }
            _ => !self.is_parameter_file,
        };
        if !is_in_place {
            let message = match (self.is_parameter_file, kind) {
                (true, _) => {
                    "a parameter file has only `using`, `extends`, `import`, `type`, `var` and \
                     `param NAME = VALUE`"
                }
                (false, Declared::Assignment(_)) => {
                    "a parameter needs a type: `param NAME TYPE = DEFAULT`"
                }
                (false, _) => "this belongs in a `.bicepparam` file",
            };
            return self.fail("bicep-declaration", span, message);
        }
        Ok(Some(match kind {
            Declared::Metadata(value) => {
                ("metadata", self.value(value, &Env::without_variables())?)
            }
            Declared::Parameter(declared, default) => {
                let schema = self.decorated(declared, decorators);
                let default = default
                    .as_ref()
                    .map(|it| self.early_value(it, &Env::without_variables(), "a default"))
                    .transpose();
                ("parameters", schema?.with("defaultValue", default?).placed(span))
            }
            Declared::Output(declared, value) => {
                let schema = self.decorated(declared, decorators);
                let (key, value) = match &*value.kind {
                    Term::For(each, body) => ("copy", self.copy(each, body, None, env)),
                    _ => ("value", self.value(value, env)),
                };
                ("outputs", schema?.with(key, value?).placed(span))
            }
            Declared::Assignment(value) if is_secret(value) => {
                ("assignments", self.parameter_entry(value, env)?)
            }
            Declared::Assignment(value) => {
                let meaning = self.define_variable(index)?;
                ("assignments", object([("value", self.as_value(meaning, value.span)?)], span))
            }
            Declared::Resource(_) => {
                return Ok(self.emit_resource(index)?.map(|resource| ("resources", resource)));
            }
            Declared::Extension { source, config } if source.text != "az" => {
                ("imports", self.extension(source, config.as_ref())?)
            }
            _ => return self.define(index).map(|()| None),
        }))
    }

    fn define(&mut self, index: usize) -> Lowered<()> {
        let Declaration { kind, decorators, span, name } = &self.declarations[index];
        match kind {
            Declared::Variable(_) => {
                self.check_decorators(decorators, &["description", "export"]);
                self.define_variable(index).map(drop)
            }
            Declared::Type(_) => {
                self.define_type(index).and_then(|schema| self.resolved(&schema)).map(drop)
            }
            Declared::Function { parameters, returns, body } => {
                self.check_decorators(decorators, &["description", "export", "metadata"]);
                let mut env = Env { in_function: true, ..Env::without_variables() };
                let parameters = all(parameters.iter().map(|(Name { text, span }, declared)| {
                    env.locals.push((
                        text,
                        Meaning::Value(call("parameters", [string(text, *span)], *span)),
                    ));
                    Ok(self.schema(declared, None)?.with("name", string(text, *span)))
                }));
                let output = self
                    .schema(returns, None)?
                    .with("value", self.early_value(body, &env, "a function's result")?);
                let function =
                    object([("parameters", array(parameters?, *span)), ("output", output)], *span);
                let function = self.described(function, decorators)?;
                self.compiler
                    .definitions
                    .insert(self.symbol(SymbolKind::Function, &name.text), function);
                Ok(())
            }
            _ => Ok(()),
        }
    }

    fn extension(&mut self, source: &Name, config: Option<&'a Expr>) -> Lowered {
        let (sources, span) = (self.compiler.sources, source.span);
        let configured =
            setting(sources, &sources.get(self.file).path, &["extensions", &source.text]);
        let full = configured.as_deref().unwrap_or(&source.text);
        let (provider, version) = match full.rsplit_once(':') {
            _ if source.text == "kubernetes" => ("Kubernetes", "1.0.0"),
            Some((path, version)) if path.contains("microsoftgraph") => {
                (graph_provider(path), version)
            }
            _ => {
                let message = "the only extensions supported are `az`, `kubernetes`, and \
                               Microsoft Graph from its registry";
                return self.fail("bicep-unsupported", span, message);
            }
        };
        let config = config.map(|config| self.value(config, &Env::default())).transpose()?;
        Ok(object([("provider", string(provider, span)), ("version", string(version, span))], span)
            .with("config", config))
    }

    fn is_secure(&self, schema: &Arm) -> bool {
        let mut found = false;
        self.reach(&[schema.with("value", None).with("copy", None)], &mut |value| {
            found |= matches!(
                value.get("type").and_then(Arm::text),
                Some("securestring" | "secureObject")
            );
        });
        found
    }

    /// Visits all that `roots` hold, and the definitions of the symbols met on the way. Returns
    /// those symbols.
    fn reach(&self, roots: &[Arm], visit: &mut dyn FnMut(&Arm)) -> Vec<Symbol> {
        let (mut pending, mut symbols, mut seen): (Vec<Arm>, _, _) =
            (roots.to_vec(), Vec::new(), HashSet::new());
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

    fn assemble(&self, mut sections: Sections) -> Arm {
        let span = Span::new(self.file, 0..0);
        let own = sections.symbols.iter().map(|symbol| Node::Symbol(symbol.clone()).at(span));
        let roots: Vec<Arm> =
            sections.named.values().flatten().map(|(_, value)| value.clone()).chain(own).collect();
        let imported =
            self.reach(&roots, &mut |_| {}).into_iter().filter(|symbol| symbol.unit != self.unit);
        let (mut loops, mut functions) = (Vec::new(), BTreeMap::<String, Vec<(Arm, Arm)>>::new());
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
                (SymbolKind::Variable, None) => loops.push(definition.with("name", name)),
                (SymbolKind::Function, _) => {
                    let (namespace, name) = symbol.function_name(self.unit);
                    functions
                        .entry(namespace)
                        .or_default()
                        .push((verbatim(name, definition.span), definition));
                }
            }
        }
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
        let in_order =
            array(resources.members().iter().map(|(_, resource)| resource.clone()), span);
        let schema =
            SCHEMAS.iter().find(|(kind, _)| *kind == self.target).map_or("", |(_, schema)| schema);
        let members = [
            (
                "$schema",
                Some(string(
                    format!("https://schema.management.azure.com/schemas/{schema}.json#"),
                    span,
                )),
            ),
            ("languageVersion", self.is_symbolic.then(|| string("2.0", span))),
            ("contentVersion", Some(string("1.0.0.0", span))),
            ("metadata", Some(metadata.with(EXPORTED_VARIABLES, listed(exported.collect())))),
            ("definitions", section("definitions")),
            ("functions", listed(functions.collect())),
            ("parameters", section("parameters")),
            ("variables", Some(or_empty(section("variables")).with("copy", listed(loops)))),
            ("imports", section("imports")),
            (
                "resources",
                Some(if self.is_symbolic || resources.is_too_large() {
                    resources
                } else {
                    in_order
                }),
            ),
            ("outputs", section("outputs")),
        ];
        Node::Template(
            self.unit,
            object(members.into_iter().filter_map(|(key, value)| Some((key, value?))), span),
        )
        .at(span)
    }
}
