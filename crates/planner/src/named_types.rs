//! The resource types that a template's text names, for one that cannot be evaluated. Nothing here
//! relies on the text being well formed.

use std::collections::BTreeSet;

use armplan_syntax::{Document, Json, Source, join_path};

use crate::load::Loaded;
use crate::paths::is_bicep;

const DEPLOYMENTS: &str = "microsoft.resources/deployments";
/// How the file starts that Git LFS leaves in place of the content.
const LFS_POINTER: &str = "version https://git-lfs";

/// The top-level types, in lower case, that the template, its parameter files and all its modules
/// name. `None` if it may have others: a file cannot be read, or a type or a module is computed.
pub(crate) fn named_types(loaded: &Loaded) -> Option<BTreeSet<String>> {
    let sources = &loaded.sources;
    let mut types = BTreeSet::new();
    let mut waiting = Vec::new();
    for path in loaded.given.paths() {
        let file = sources.load(path).ok()?;
        add_types(&sources.get(file).text, &mut types);
        if path == loaded.given.entry {
            // What Bicep has compiled holds its modules, also those from a registry.
            waiting.push(loaded.template.unwrap_or(file));
        }
    }
    let mut seen = Vec::new();
    while let Some(file) = waiting.pop() {
        if seen.contains(&file) {
            continue;
        }
        seen.push(file);
        let source = sources.get(file);
        if source.text.starts_with(LFS_POINTER) {
            return None;
        }
        add_types(&source.text, &mut types);
        let is_json = loaded.template == Some(file) || !is_bicep(&source.path);
        let modules = if is_json { json_links(&source)? } else { bicep_modules(&source.text)? };
        for module in modules {
            waiting.push(sources.load(&join_path(&source.path, &module)).ok()?);
        }
    }
    Some(types)
}

/// Adds each `Name.Space/type`, wherever it stands: in a declaration, in an id or in a comment.
fn add_types(text: &str, types: &mut BTreeSet<String>) {
    let text = text.replace("\\/", "/");
    for path in text.split(|c: char| !c.is_ascii_alphanumeric() && !"./_-".contains(c)) {
        for (namespace, name) in path.split('/').zip(path.split('/').skip(1)) {
            if namespace.trim_matches('.').contains('.') && !name.is_empty() {
                types.insert(format!("{namespace}/{name}").to_lowercase());
            }
        }
    }
}

/// The relative paths after `module`, `using` and `extends`, or `None` if it has other modules.
fn bicep_modules(text: &str) -> Option<Vec<String>> {
    let mut paths = Vec::new();
    for line in text.lines() {
        let mut words = line.split(|c: char| c.is_whitespace() || c == '\'');
        let keyword = words.find(|word| !word.is_empty());
        let quoted = line.split('\'').nth(1);
        match (keyword, quoted) {
            (Some("module" | "using" | "extends"), Some(path)) if !path.contains(':') => {
                paths.push(path.to_owned());
            }
            (Some("using"), None) if line.contains("none") => {}
            (Some("module" | "using" | "extends"), _) => return None,
            (Some("resource"), Some(resource_type)) => {
                let name = resource_type.split('@').next().unwrap_or_default();
                if name.contains("${") || name.eq_ignore_ascii_case(DEPLOYMENTS) {
                    return None;
                }
            }
            _ => {}
        }
    }
    Some(paths)
}

/// The relative paths of its linked templates, or `None` if it has other links, or computes a type
/// or a template.
fn json_links(source: &Source) -> Option<Vec<String>> {
    let (document, error) = Document::parse(source.id, source.text.clone());
    if error.is_some() {
        let mut text = source.text.to_lowercase();
        text.retain(|c| !c.is_whitespace() && c != '"' && c != '\'');
        let is_open = ["templatelink", "type:[", "template:["].iter().any(|it| text.contains(it));
        // A Bicep file under another ending is no JSON either.
        return bicep_modules(&source.text).filter(|_| !is_open);
    }
    let mut paths = Vec::new();
    for resources in document.all().filter_map(|node| node.get("resources")) {
        for resource in resources.items().chain(resources.members().map(|(_, it)| it)) {
            let Some(resource_type) = resource.get("type").and_then(Json::as_str) else { continue };
            if resource_type.starts_with('[') {
                return None;
            }
            if resource_type.eq_ignore_ascii_case(DEPLOYMENTS) {
                let properties = resource.get("properties")?;
                if !properties.get("template").is_some_and(Json::is_object) {
                    let path = properties.get("templateLink")?.get("relativePath")?.as_str()?;
                    paths.push(path.to_owned());
                }
            }
        }
    }
    Some(paths)
}
