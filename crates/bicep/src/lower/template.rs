//! Lowers a whole file: each of its declarations, into the section of the template where it goes.

use std::rc::Rc;

use armplan_resource::ScopeKind;
use armplan_syntax::{FileId, Span};

use super::assemble::Sections;
use super::modules::scope_name;
use super::options::{OPTIONS, calls_on_this};
use super::schema::typed;
use super::{Env, Global, Lowered, Lowerer, Meaning, all};
use crate::arm::{Arm, Symbol, SymbolKind, array, call, object, string, verbatim};
use crate::compiler::{Compiler, Loaded, Unit};
use crate::syntax::{Declaration, Declared, Expr, File, Name, Term};

pub const SCHEMAS: [(ScopeKind, &str); 4] = [
    (ScopeKind::ResourceGroup, "2019-04-01/deploymentTemplate"),
    (ScopeKind::Subscription, "2018-05-01/subscriptionDeploymentTemplate"),
    (ScopeKind::ManagementGroup, "2019-08-01/managementGroupDeploymentTemplate"),
    (ScopeKind::Tenant, "2019-08-01/tenantDeploymentTemplate"),
];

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
    }
    let is_extends = |declaration: &Declaration| matches!(declaration.kind, Declared::Extends(_));
    if tree.declarations.iter().any(is_extends) {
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

pub fn is_exported(declaration: &Declaration) -> bool {
    declaration.decorators.iter().any(|decorator| decorator.name.text == "export")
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
                    (it.existing && it.property("dependsOn").is_some())
                        || OPTIONS.into_iter().any(has)
                        || it.body.iter().any(|member| calls_on_this(&member.value))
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
        self.open_extensions()?;
        // Each comes after what it uses, so that a long chain of variables takes no stack.
        let order = self.order()?;
        self.is_symbolic |= self.uses.iter().flatten().any(|used| used.is_whole_loop);
        let mut lowered: Vec<_> =
            order.into_iter().map(|index| (index, self.declaration(index))).collect();
        lowered.sort_by_key(|(index, _)| *index);
        let mut sections = Sections::default();
        for (index, entry) in lowered {
            let declaration = &self.declarations[index];
            sections.symbols.extend(self.symbol_of(declaration));
            if let Some((section, value)) = entry? {
                let alias = self.extension_at(index).map(|extension| extension.alias.clone());
                let name = alias.unwrap_or_else(|| self.path_of(index));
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
                ("imports", self.emit_extension(index, config.as_ref())?)
            }
            _ => return self.define(index).map(|()| None),
        }))
    }

    fn define(&mut self, index: usize) -> Lowered<()> {
        let Declaration { kind, decorators, span, name } = &self.declarations[index];
        match kind {
            Declared::Variable(_) => {
                self.check_decorators(decorators, &["description", "export"]);
                self.define_variable(index)?;
                Ok(())
            }
            Declared::Type(_) => {
                let schema = self.define_type(index)?;
                self.resolved(&schema)?;
                Ok(())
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
}
