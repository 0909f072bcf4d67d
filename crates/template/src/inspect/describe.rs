//! What a file is, and which parameters a template takes, without evaluating it.

use armplan_resource::ScopeKind;
use armplan_syntax::{Diagnostic, Document, FileId, Json, Location, Sources};
use serde::{Deserialize, Serialize};

use crate::template::{File, Store, Template};
use crate::{Secrets, Value};

/// What a JSON file is to ARM.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    Template,
    Parameters,
    Other,
}

/// What a template says about itself, before any value is given.
#[derive(Clone, Debug)]
pub struct Description {
    /// The kind of scope that its `$schema` names; a resource group if it names none.
    pub scope_kind: ScopeKind,
    pub parameters: Vec<ParameterDeclaration>,
    /// Errors of syntax and structure. With any, `parameters` may be missing some.
    pub diagnostics: Vec<Diagnostic>,
}

/// A parameter as the template declares it, with any `$ref` followed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ParameterDeclaration {
    pub name: String,
    /// `string`, `int`, `bool`, `array` or `object`; secure ones too.
    pub type_name: String,
    /// Its type, or any part of its type, is secure.
    pub secure: bool,
    /// It has no default and may not be null.
    pub required: bool,
    pub description: Option<String>,
    /// JSON text, unevaluated. Never given for a secure parameter.
    pub default: Option<String>,
    /// Empty if any value is allowed, and for a secure parameter.
    pub allowed_values: Vec<serde_json::Value>,
    pub min_value: Option<i64>,
    pub max_value: Option<i64>,
    pub min_length: Option<i64>,
    pub max_length: Option<i64>,
    /// Where its name is written.
    pub location: Location,
}

/// Reads a template's scope and parameters. Nothing is evaluated, and no link is followed.
pub fn describe(sources: &Sources, template: FileId) -> Description {
    let store = Store::default();
    let (file, error) = File::parse(&store, sources, template);
    let mut diagnostics = Vec::from_iter(error);
    let mut problems = Vec::new();
    let template = Template::read(file, file.root(), &mut problems);
    if diagnostics.is_empty() {
        diagnostics = problems;
    }
    let declare = |name: &str, key: Json, node| {
        let declared = template.type_of(&store, node);
        let secure = template.holds_secret(&store, node);
        let default = node.get("defaultValue").filter(|default| !default.is_null());
        let (public_default, allowed) =
            if secure { (None, None) } else { (default, declared.allowed) };
        let shown = |node| Value::literal(node).to_json(Secrets::Hide);
        ParameterDeclaration {
            name: name.into(),
            type_name: declared.base.name().into(),
            secure,
            required: default.is_none() && !declared.nullable,
            description: declared.description.map(Into::into),
            default: public_default.map(|default| shown(default).to_string()),
            allowed_values: allowed.into_iter().flat_map(Json::items).map(shown).collect(),
            min_value: declared.min_value,
            max_value: declared.max_value,
            min_length: declared.min_length,
            max_length: declared.max_length,
            location: sources.locate(key.span()),
        }
    };
    let parameters =
        template.parameters().iter().map(|slot| declare(slot.name, slot.key, slot.node)).collect();
    Description { scope_kind: scope_of_schema(file.root()), parameters, diagnostics }
}

/// Judges by content rather than by `$schema`, which is often wrong. Broken JSON is judged as far
/// as it parses.
pub fn classify(text: &str) -> FileKind {
    classify_node(
        Document::parse(FileId::default(), text.trim_start_matches('\u{feff}').into()).0.root(),
    )
}

pub(crate) fn classify_node(root: Json) -> FileKind {
    let supplies = |entry: Json| {
        entry.get("type").is_none() && (entry.get("value").or(entry.get("reference"))).is_some()
    };
    let all_supply =
        |entries: Json| entries.is_object() && entries.members().all(|(_, entry)| supplies(entry));
    let schema = schema(root);
    // A bare parameter file may well have a parameter named `resources`.
    if root.get("resources").is_some_and(|resources| !supplies(resources)) {
        FileKind::Template
    } else if schema.contains("deploymentparameters.json")
        || root.get("parameters").is_some_and(|entries| !entries.is_empty() && all_supply(entries))
    {
        FileKind::Parameters
    } else if schema.contains("deploymenttemplate.json") {
        FileKind::Template
    } else if root.get("parameters").is_some_and(all_supply)
        || (!root.is_empty() && all_supply(root))
    {
        FileKind::Parameters
    } else {
        FileKind::Other
    }
}

pub(crate) fn scope_of_schema(root: Json) -> ScopeKind {
    let schema = schema(root);
    if schema.contains("/subscriptiondeploy") {
        ScopeKind::Subscription
    } else if schema.contains("/managementgroupdeploy") {
        ScopeKind::ManagementGroup
    } else if schema.contains("/tenantdeploy") {
        ScopeKind::Tenant
    } else {
        ScopeKind::ResourceGroup
    }
}

fn schema(root: Json) -> String {
    root.get("$schema").and_then(Json::as_str).unwrap_or("").to_ascii_lowercase()
}
