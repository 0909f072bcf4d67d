//! The values that a user gives to a template's parameters.

use std::collections::BTreeMap;

use armplan_syntax::{Diagnostic, Document, FileId, Json, Sources, Span, closest};

use crate::inspect::classify_node;
use crate::types::Base;
use crate::value::Cause;
use crate::{FileKind, Lookup, Secrets, Value, caseless, placeholders};

/// The values for a template's parameters, from files and typed text. A later value replaces an
/// earlier one of the same name.
#[derive(Clone, Default)]
pub struct Parameters {
    pub(crate) entries: Vec<Entry>,
    /// Every file that was added, even one whose values were all replaced.
    pub(crate) files: Vec<FileId>,
    pub(crate) ignores_undeclared: bool,
    /// These give an unknown, so that nothing is decided by their answers.
    pub doubted: Vec<Lookup>,
}

#[derive(Clone)]
pub(crate) struct Entry {
    pub name: String,
    pub given: Given,
    pub span: Option<Span>,
    /// The variables that it has been filled from, set or not.
    pub variables: Vec<String>,
}

impl Entry {
    fn new(name: &str, given: Given, span: Option<Span>) -> Self {
        Self { name: name.into(), given, span, variables: Vec::new() }
    }

    /// The variables that its value asks for.
    fn placeholders(&self) -> Vec<String> {
        let found = placeholders::within(&self.given.as_written());
        found.into_iter().filter(|it| it.fillable).map(|it| it.name).collect()
    }
}

#[derive(Clone)]
pub(crate) enum Given {
    Value(Value),
    /// Typed, or filled in from a variable: it takes the parameter's type.
    Text(String),
    /// The `reference` object of a Key Vault secret.
    Reference(Value),
}

/// What takes the place of a parameter's value.
pub enum Replacement<'a> {
    /// A text takes the parameter's type, and null withdraws the value.
    Value(&'a serde_json::Value),
    /// The `reference` object of a Key Vault secret.
    Reference(&'a serde_json::Value),
    /// With what completes "this depends on …".
    Unknown(&'a str),
}

impl Parameters {
    /// Takes a parameter file, with or without its `parameters` wrapper.
    pub fn add_file(&mut self, sources: &Sources, file: FileId) -> Vec<Diagnostic> {
        self.files.push(file);
        let (document, error) = Document::parse(file, sources.get(file).text.clone());
        let root = document.root();
        let refuse = |node: Json, message: &str| {
            Diagnostic::error("invalid-parameters", node.span(), message)
        };
        if let Some(error) = error {
            return vec![error];
        }
        if classify_node(root) == FileKind::Template {
            return vec![Diagnostic::error(
                "wrong-file",
                root.span(),
                "this is a template, but it was given as parameters",
            )];
        }
        let entries = parameter_entries(root);
        if !entries.is_object() {
            return vec![refuse(entries, "parameters must be an object of names")];
        }
        let mut diagnostics =
            Vec::from_iter(crate::deploy::arm_limits::of_file(root, "bytes in a parameter file"));
        diagnostics.extend(document.repeat_warnings());
        for key in misplaced_keys(root) {
            let message = format!("`{}` stands beside `parameters`, so is not read", key.name());
            diagnostics.push(Diagnostic::warning("misplaced-value", key.span(), message));
        }
        for (key, entry) in
            entries.members().filter(|(key, _)| !is_header(root, entries, key.name()))
        {
            let name = key.name();
            let Some((given, node)) = Given::read(name, entry) else {
                let is_at_top = entries.index() == root.index();
                let hint = closest(name, ["parameters"])
                    .filter(|_| is_at_top)
                    .unwrap_or_else(|| format!("write `\"{name}\": {{ \"value\": … }}`"));
                diagnostics
                    .push(refuse(entry, &format!("`{name}` has no `value`")).with_hint(hint));
                continue;
            };
            self.entries.push(Entry::new(name, given, Some(node.span())));
        }
        self.drop_replaced();
        diagnostics
    }

    /// `NAME=VALUE`. The text is converted to the parameter's declared type.
    pub fn add_text(&mut self, name: impl AsRef<str>, text: impl AsRef<str>) {
        self.add(name.as_ref(), Given::Text(text.as_ref().into()));
    }

    /// Gives a parameter a value that is not known. `cause` completes "this depends on …".
    pub fn add_unknown(&mut self, name: impl AsRef<str>, cause: impl AsRef<str>) {
        self.add(name.as_ref(), Given::Value(Cause::new(cause).derive(name.as_ref()).any()));
    }

    /// Whether the parameter has been given a value, which a null is not.
    pub fn gives(&self, name: &str) -> bool {
        let mut entries = self.entries.iter();
        entries.any(|it| caseless::same(&it.name, name) && !it.given.as_written().is_null())
    }

    /// Lets values pass that the template has no parameter for, as when an older version gets a
    /// newer one's.
    pub fn ignore_undeclared(&mut self) {
        self.ignores_undeclared = true;
    }

    /// Fills azd's `${NAME}` and `${NAME=default}`. One with neither a variable nor a default
    /// stays.
    pub fn fill_placeholders(&mut self, variables: &BTreeMap<String, String>) {
        for entry in &mut self.entries {
            entry.variables = entry.placeholders();
            entry.given = match &entry.given {
                Given::Text(text) => Given::Text(placeholders::fill(text, variables)),
                Given::Value(Value::String(text)) if text.contains("${") => {
                    Given::Text(placeholders::fill(text, variables))
                }
                Given::Value(value) => Given::Value(placeholders::fill_value(value, variables)),
                Given::Reference(value) => {
                    Given::Reference(placeholders::fill_value(value, variables))
                }
            };
        }
    }

    /// The variables that `fill_placeholders` would look for, sorted.
    pub fn placeholder_names(&self) -> Vec<String> {
        let mut names: Vec<String> = self.entries.iter().flat_map(Entry::placeholders).collect();
        names.sort_unstable();
        names.dedup();
        names
    }

    /// Drops the values whose names fail a test, and returns those names.
    pub fn keep_only(&mut self, is_kept: impl Fn(&str) -> bool) -> Vec<String> {
        let dropped = self.entries.extract_if(.., |entry| !is_kept(&entry.name));
        dropped.map(|entry| entry.name.to_string()).collect()
    }

    /// The variables that one parameter's value asks for.
    pub fn placeholders_of(&self, name: &str) -> Vec<String> {
        self.entry(name).map(Entry::placeholders).unwrap_or_default()
    }

    /// The variables that one parameter's value has been filled from, set or not.
    pub fn variables_of(&self, name: &str) -> &[String] {
        self.entry(name).map_or(&[], |entry| &entry.variables)
    }

    /// Fills the placeholders of one parameter, and returns its value. A reference has none.
    pub fn filled(
        &mut self,
        name: &str,
        variables: &BTreeMap<String, String>,
    ) -> Option<serde_json::Value> {
        let entry = self.entries.iter_mut().find(|entry| caseless::same(&entry.name, name))?;
        entry.variables = entry.placeholders();
        let filled = placeholders::fill_value(&entry.given.as_written(), variables);
        if let Given::Reference(reference) = &mut entry.given {
            *reference = filled;
            return None;
        }
        Some(filled.to_json(Secrets::Show))
    }

    /// The new value counts as written where the old one is.
    pub fn replace(&mut self, name: &str, replacement: Replacement) {
        let given = match replacement {
            Replacement::Value(serde_json::Value::String(text)) => Given::Text(text.clone()),
            Replacement::Value(value) => Given::Value(Value::observed(value, false)),
            Replacement::Reference(secret) => Given::Reference(Value::observed(secret, false)),
            Replacement::Unknown(cause) => Given::Value(Cause::new(cause).derive(name).any()),
        };
        match self.entries.iter_mut().find(|entry| caseless::same(&entry.name, name)) {
            Some(entry) => entry.given = given,
            None => self.add(name, given),
        }
    }

    /// Whether the parameter has been given a value that is not known.
    pub fn is_unknown(&self, name: &str) -> bool {
        self.entry(name).is_some_and(|entry| entry.given.as_written().has_unknown())
    }

    fn entry(&self, name: &str) -> Option<&Entry> {
        self.entries.iter().find(|entry| caseless::same(&entry.name, name))
    }

    fn add(&mut self, name: &str, given: Given) {
        self.entries.retain(|entry| !caseless::same(&entry.name, name));
        self.entries.push(Entry::new(name, given, None));
    }

    fn drop_replaced(&mut self) {
        let mut seen = rustc_hash::FxHashSet::default();
        self.entries.reverse();
        self.entries.retain(|entry| seen.insert(caseless::upper(&entry.name)));
        self.entries.reverse();
    }
}

/// The object of names in a parameter file. In a bare file, a parameter may itself be named
/// `parameters`.
pub fn parameter_entries(root: Json) -> Json {
    let is_entry = |node: Json| {
        node.get("value")
            .is_some_and(|value| value.get("value").or(value.get("reference")).is_none())
            || node.get("reference").is_some_and(|reference| reference.get("keyVault").is_some())
    };
    root.get("parameters")
        .filter(|inner| root.get("$schema").is_some() || !is_entry(*inner))
        .unwrap_or(root)
}

/// The keys of the entries that a misplaced brace has left outside a file's `parameters`.
pub fn misplaced_keys(root: Json) -> Vec<Json> {
    let entries = parameter_entries(root);
    if entries.index() == root.index() {
        return Vec::new();
    }
    let is_entry = |node: &Json| node.index() != entries.index() && node.get("value").is_some();
    root.members().filter(|(_, node)| is_entry(node)).map(|(key, _)| key).collect()
}

fn is_header(root: Json, entries: Json, key: &str) -> bool {
    root.index() == entries.index()
        && (key == "$schema" || key.eq_ignore_ascii_case("contentVersion"))
}

impl Given {
    /// What a parameter file's entry gives, and the node where that is written.
    fn read<'d>(name: &str, entry: Json<'d>) -> Option<(Self, Json<'d>)> {
        if let Some(reference) = entry.get("reference").filter(|node| !node.is_null()) {
            return Some((Self::Reference(Value::literal(reference)), reference));
        }
        if let Some(value) = entry.get("value") {
            return Some((Self::Value(Value::literal(value)), value));
        }
        entry.get("expression")?;
        let cause = Cause::new(format!("`{name}`, which an external input gives"));
        Some((Self::Value(cause.any()), entry))
    }

    /// The value before any conversion to the parameter's type.
    pub fn as_written(&self) -> Value {
        match self {
            Self::Value(value) | Self::Reference(value) => value.clone(),
            Self::Text(text) => text.as_str().into(),
        }
    }
}

/// Text that is not of the type stays text, for the type's check to refuse. Null stands for "not
/// given".
pub(crate) fn convert(text: &str, base: Base) -> Value {
    let converted = match base {
        Base::String | Base::Any => None,
        // An empty form field or variable leaves the default, as azd does.
        _ if text.trim().is_empty() => return Value::Null,
        Base::Int => text.trim().parse().ok().map(Value::Int),
        Base::Bool => text.trim().to_ascii_lowercase().parse().ok().map(Value::Bool),
        Base::Array | Base::Object => match Document::parse(FileId::default(), text.into()) {
            (document, None) => Some(Value::literal(document.root())),
            _ => None,
        },
    };
    converted.unwrap_or_else(|| text.into())
}
