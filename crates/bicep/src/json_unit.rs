//! An ARM JSON template as a module, or as something to import from.

use armplan_syntax::{Document, FileId, Json, Span};

use crate::arm::{Arm, Node, Symbol, SymbolKind, object, verbatim};
use crate::compiler::{Compiler, Purpose, Unit};
use crate::write::OWN_NAMESPACE;

pub const EXPORT: &str = "__bicep_export!";
pub const EXPORTED_VARIABLES: &str = "__bicep_exported_variables!";
pub const DEFINITIONS: &str = "#/definitions/";

fn members<'j>(json: Json<'j>, name: &str) -> impl Iterator<Item = (&'j str, Json<'j>)> + use<'j> {
    json.get(name).into_iter().flat_map(Json::members).map(|(key, value)| (key.name(), value))
}

fn items<'j>(json: Option<Json<'j>>) -> impl Iterator<Item = Json<'j>> {
    json.into_iter().flat_map(Json::items)
}

fn text<'j>(json: Json<'j>, name: &str) -> &'j str {
    json.get(name).and_then(Json::as_str).unwrap_or("")
}

impl Compiler<'_> {
    pub fn json_unit(&mut self, file: FileId, purpose: Purpose) -> Option<Unit> {
        let (document, error) = Document::parse(file, self.sources.get(file).text.clone());
        if let Some(error) = error {
            self.report(error);
            return None;
        }
        let root = document.root();
        // The cache holds a template spec as ARM gives it.
        let spec = root.get("properties").filter(|spec| spec.get("mainTemplate").is_some());
        let template = spec.and_then(|spec| spec.get("mainTemplate")).unwrap_or(root);
        if template.get("resources").is_none() {
            self.error(
                "bicep-path",
                root.span(),
                "this file is not an ARM template: it has no `resources`",
            );
            return None;
        } else if purpose == Purpose::Import {
            return Some(Unit { exports: self.define_all(template), ..Unit::default() });
        }
        let stands_alone =
            items(spec.and_then(|spec| spec.get("linkedTemplates"))).next().is_none();
        Some(Unit {
            template: stands_alone
                .then(|| Arm::of_json(template, &mut |json| verbatim(json.name(), json.span()))),
            parameters: members(template, "parameters").map(|(name, _)| name.into()).collect(),
            outputs: members(template, "outputs")
                .map(|(name, it)| (name.into(), is_secure(it, template)))
                .collect(),
            ..Unit::default()
        })
    }

    /// Defines the template's types, variables and functions, and returns those that it exports.
    fn define_all(&mut self, template: Json) -> Vec<(String, Symbol)> {
        let unit = self.new_unit();
        let mut exports = Vec::new();
        let mut define = |kind, name: &str, json: Json, exported_as: Option<&str>| {
            let symbol = Symbol::caseless(unit, kind, name);
            let mut value = Arm::of_json(json, &mut |json| relocated(json, unit, ""));
            if kind == SymbolKind::Variable {
                value = object([("value", value)], json.span());
            } else if let Some(metadata) = value.get("metadata") {
                value = value.with("metadata", metadata.with(EXPORT, None));
            }
            exports.extend(exported_as.map(|name| (name.to_owned(), symbol.clone())));
            self.definitions.insert(symbol, value);
        };
        let is_exported = |json: Json| {
            json.get("metadata").and_then(|it| it.get(EXPORT)?.as_bool()) == Some(true)
        };
        for (name, json) in members(template, "definitions") {
            define(SymbolKind::Type, name, json, is_exported(json).then_some(name));
        }
        for namespace in items(template.get("functions")) {
            for (name, json) in members(namespace, "members") {
                let full = format!("{}.{name}", text(namespace, "namespace"));
                let exported =
                    if text(namespace, "namespace") == OWN_NAMESPACE { name } else { &full };
                define(SymbolKind::Function, &full, json, is_exported(json).then_some(exported));
            }
        }
        for (name, json) in members(template, "variables").filter(|(name, _)| *name != "copy") {
            define(SymbolKind::Variable, name, json, None);
        }
        for each in items(template.get("variables").and_then(|variables| variables.get("copy"))) {
            let value = Arm::of_json(each, &mut |json| relocated(json, unit, text(each, "name")))
                .with("name", None);
            self.definitions
                .insert(Symbol::caseless(unit, SymbolKind::Variable, text(each, "name")), value);
        }
        let variables = items(template.get("metadata").and_then(|it| it.get(EXPORTED_VARIABLES)));
        let variables = variables.map(|it| {
            (
                text(it, "name").into(),
                Symbol::caseless(unit, SymbolKind::Variable, text(it, "name")),
            )
        });
        exports.extend(variables);
        exports
    }
}

impl Symbol {
    /// A JSON template may spell one name in several cases.
    fn caseless(unit: usize, kind: SymbolKind, name: &str) -> Self {
        Self {
            unit,
            kind,
            name: if kind == SymbolKind::Type { name.into() } else { name.to_lowercase().into() },
        }
    }
}

fn is_secure(output: Json, template: Json) -> bool {
    let (mut pending, mut followed) = (vec![output], Vec::new());
    while let Some(schema) = pending.pop() {
        if text(schema, "type").to_ascii_lowercase().starts_with("secure") {
            return true;
        }
        if let Some(path) =
            text(schema, "$ref").strip_prefix("#/").filter(|path| !followed.contains(path))
        {
            followed.push(path);
            pending.extend(path.split('/').try_fold(template, |json, key| json.get(key)));
        }
        pending.extend(members(schema, "properties").map(|(_, property)| property));
        pending.extend(
            ["items", "additionalProperties"].into_iter().filter_map(|key| schema.get(key)),
        );
    }
    false
}

/// A string of an imported template, with the names in it turned into symbols so that they can be
/// renamed. `own_loop` names the variable loop that it stands in.
fn relocated(json: Json, unit: usize, own_loop: &str) -> Arm {
    let (text, span) = (json.name(), json.span());
    let symbol = |kind, name: &str| Node::Symbol(Symbol::caseless(unit, kind, name)).at(span);
    if let Some(path) = text.strip_prefix(DEFINITIONS) {
        let (name, rest) = path.split_at(path.find('/').unwrap_or(path.len()));
        return reference(symbol(SymbolKind::Type, name), rest, span);
    } else if !text.starts_with('[') || !text.ends_with(']') || text.starts_with("[[") {
        return verbatim(text, span);
    }
    let mut parts = Vec::new();
    let mut callee = String::new();
    // Stretches of code and of quoted text alternate.
    for (index, stretch) in text.split('\'').enumerate() {
        if index % 2 == 1 {
            let is_variable = callee.ends_with("variables(")
                && !callee.ends_with("lambdavariables(")
                || callee.ends_with("copyindex(") && stretch.eq_ignore_ascii_case(own_loop);
            let name = if is_variable {
                symbol(SymbolKind::Variable, stretch)
            } else {
                verbatim(stretch, span)
            };
            parts.extend([verbatim("'", span), name, verbatim("'", span)]);
            continue;
        }
        callee = stretch.replace(char::is_whitespace, "").to_lowercase();
        for piece in stretch.split_inclusive(|c: char| !c.is_alphanumeric() && !"_.".contains(c)) {
            match piece
                .strip_suffix('(')
                .filter(|name| name.contains('.') && !name.starts_with('.'))
            {
                Some(name) => {
                    parts.extend([symbol(SymbolKind::Function, name), verbatim("(", span)])
                }
                None => parts.push(verbatim(piece, span)),
            }
        }
    }
    Node::Spliced(parts).at(span)
}

/// The value of a `$ref` to a type, or to what `path` names in it.
pub fn reference(symbol: Arm, path: &str, span: Span) -> Arm {
    Node::Spliced(vec![verbatim(DEFINITIONS, span), symbol, verbatim(path, span)]).at(span)
}
