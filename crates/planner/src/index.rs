//! Which files are templates, which are parameters, and which go together.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::rc::Rc;

use armplan_format::{Parameter, Template};
use armplan_syntax::{Document, FileId, Files, Source, Sources, decode, join_path};
use armplan_template::{FileKind, classify};

use crate::paths::{file_name, has_ending, is_bicep, is_url};

const BICEP_CONFIG: &str = "bicepconfig.json";
const USUAL_ENTRIES: [&str; 4] = ["main", "azuredeploy", "maintemplate", "deploy"];

#[derive(Default)]
pub(crate) struct Index {
    pub templates: BTreeSet<String>,
    pub parameter_files: BTreeSet<String>,
    /// For each of those, the paths that it names directly.
    uses: HashMap<String, Vec<String>>,
}

/// What a file is, by its ending and, for JSON, its contents.
pub(crate) fn kind(files: &dyn Files, path: &str) -> FileKind {
    if has_ending(path, "bicep") {
        return FileKind::Template;
    }
    if has_ending(path, "bicepparam") {
        return FileKind::Parameters;
    }
    if !has_ending(path, "json") && !has_ending(path, "jsonc") && !is_url(path) {
        return FileKind::Other;
    }
    let Some(text) = text_of(files, path) else { return FileKind::Other };
    let kind = classify(&text);
    if kind != FileKind::Other {
        return kind;
    }
    // JSON can break before it has said what it is, as with a conflict marker in its first line.
    let apparent = apparent_json_kind(&text);
    let is_broken = || Document::parse(FileId::default(), text.as_str().into()).1.is_some();
    if apparent != FileKind::Other && is_broken() { apparent } else { FileKind::Other }
}

/// Whether a file reads like a template or a parameter file, whatever its ending. Documentation,
/// which may quote one, never does.
pub(crate) fn resembles_source(files: &dyn Files, path: &str) -> bool {
    if has_ending(path, "md") {
        return false;
    }
    let Some(text) = text_of(files, path) else { return false };
    let is_bicep = |line: &str| match line.trim_start().split_once(' ') {
        Some(("resource", rest)) => rest.contains('\'') && rest.contains('@'),
        Some(("module", rest)) => rest.contains("' ="),
        Some(("using", rest)) => rest.starts_with('\''),
        _ => false,
    };
    apparent_json_kind(&text) != FileKind::Other || text.lines().any(is_bicep)
}

pub(crate) fn text_of(files: &dyn Files, path: &str) -> Option<String> {
    decode(&files.read(path).ok()?).ok()
}

/// By the words in the text, without parsing it.
fn apparent_json_kind(text: &str) -> FileKind {
    let text = text.to_ascii_lowercase();
    let has_resources =
        ["\"resources\"", "\"apiversion\"", "\"microsoft."].iter().all(|word| text.contains(word));
    if has_resources || text.contains("deploymenttemplate.json#") {
        FileKind::Template
    } else if text.contains("deploymentparameters.json#") {
        FileKind::Parameters
    } else {
        FileKind::Other
    }
}

impl Index {
    pub fn new<'a>(files: &Rc<dyn Files>, paths: impl Iterator<Item = &'a str>) -> Self {
        let mut index = Self::default();
        for path in paths {
            let kind = kind(&**files, path);
            if kind == FileKind::Template {
                index.templates.insert(path.into());
            } else if kind == FileKind::Parameters || is_named_as_parameters(path) {
                index.parameter_files.insert(path.into());
            }
        }
        let sources = Sources::new(files.clone());
        for path in index.templates.iter().chain(&index.parameter_files) {
            let uses = match sources.load(path) {
                Ok(file) if is_bicep(path) => {
                    let mut uses = armplan_bicep::dependencies(&sources, file, &Default::default());
                    uses.extend(bicep_configs(path));
                    uses
                }
                Ok(file) => linked(&sources.get(file), &index.templates),
                Err(_) => Vec::new(),
            };
            index.uses.insert(path.clone(), uses);
        }
        index
    }

    /// Whether it is a template or a parameter file.
    pub fn is_source(&self, path: &str) -> bool {
        self.templates.contains(path) || self.parameter_files.contains(path)
    }

    /// The paths that a file names directly.
    pub fn named_by(&self, path: &str) -> impl Iterator<Item = &str> {
        self.uses.get(path).into_iter().flatten().map(String::as_str)
    }

    /// All that a file names, directly or not, and the file itself.
    pub fn closure<'a>(&'a self, path: &'a str) -> BTreeSet<&'a str> {
        let mut found = BTreeSet::new();
        let mut waiting = vec![path];
        while let Some(path) = waiting.pop() {
            if found.insert(path) {
                waiting.extend(self.named_by(path));
            }
        }
        found
    }

    /// What can be deployed, likeliest first: each `.bicepparam`, each template with each of its
    /// parameter files, and each template that nothing uses.
    pub fn entries(&self) -> Vec<Template> {
        let modules = self.used_by(&self.templates);
        let served = self.used_by(&self.parameter_files);
        let mut entries = Vec::new();
        let mut paired: HashMap<&String, Vec<&String>> = HashMap::new();
        for path in &self.parameter_files {
            if has_ending(path, "bicepparam") {
                // One that another extends is only a part of that.
                if !served.contains(path) {
                    entries.push(Template::at(path));
                }
            } else if let Some(template) = self.template_of(path) {
                paired.entry(template).or_default().push(path);
            }
        }
        for path in self.templates.iter().filter(|path| !self.is_built(path)) {
            if let Some(files) = paired.get(path) {
                for &file in files {
                    let parameters = vec![Parameter::File(file.clone())];
                    entries.push(Template { parameters, ..Template::at(path) });
                }
            } else if !modules.contains(path) && !served.contains(path) {
                entries.push(Template::at(path));
            }
        }
        entries.sort_by_cached_key(unlikeliness);
        entries
    }

    fn used_by(&self, users: &BTreeSet<String>) -> HashSet<&String> {
        users.iter().filter_map(|user| self.uses.get(user)).flatten().collect()
    }

    /// Whether a `.bicepparam` file names it.
    pub fn is_served(&self, path: &str) -> bool {
        self.used_by(&self.parameter_files).iter().any(|used| *used == path)
    }

    /// Whether it is the JSON that Bicep built from a file beside it.
    pub fn is_built(&self, path: &str) -> bool {
        let Some(stem) = path.strip_suffix(".json") else { return false };
        self.templates.contains(&format!("{stem}.bicep"))
    }

    /// By the usual conventions: `x.parameters.json`, `x.prod.parameters.json`,
    /// `x.parameters.prod.json`, the same in a `parameters` folder, and `parameters.json` beside a
    /// folder's usual entry file.
    fn template_of(&self, parameters: &str) -> Option<&String> {
        let name = file_name(parameters);
        let mut stems: Vec<&str> =
            name.rmatch_indices(['.', '-', '_']).map(|(end, _)| &name[..end]).collect();
        if name.to_lowercase().starts_with("param") {
            stems.extend(["main", "azuredeploy", "template"]);
        }
        let own_folder = parameters.rsplit('/').nth(1).unwrap_or("").to_lowercase();
        let in_subfolder = own_folder.trim_start_matches('.').starts_with("param");
        let folders: &[&str] = if in_subfolder { &["", "../"] } else { &[""] };
        for stem in stems {
            for folder in folders {
                for ending in ["bicep", "json", "jsonc"] {
                    let path = join_path(parameters, &format!("{folder}{stem}.{ending}"));
                    if let Some(template) = self.templates.get(&path) {
                        return Some(template);
                    }
                }
            }
        }
        None
    }
}

/// A parameter file that does not parse is still known by its name.
fn is_named_as_parameters(path: &str) -> bool {
    let name = file_name(path).to_lowercase();
    has_ending(path, "json") && name.split('.').any(|part| part == "parameters")
}

/// Shallow before deep, usual names before others, and short parameter paths before long ones.
fn unlikeliness(entry: &Template) -> (usize, bool, Option<usize>) {
    let stem = file_name(&entry.entry).split('.').next().unwrap_or("").to_lowercase();
    (
        entry.entry.matches('/').count(),
        !USUAL_ENTRIES.contains(&stem.as_str()),
        entry.parameters.first().and_then(Parameter::path).map(str::len),
    )
}

/// Every place where Bicep would look for this file's configuration.
fn bicep_configs(path: &str) -> Vec<String> {
    let folders = path.match_indices('/').map(|(end, _)| &path[..=end]).chain([""]);
    folders.map(|folder| format!("{folder}{BICEP_CONFIG}")).collect()
}

/// The templates that a JSON file links to. A link's URI is often put together at run time, so any
/// text in the file that ends in another template's relative path counts.
fn linked(source: &Source, templates: &BTreeSet<String>) -> Vec<String> {
    let mut found = Vec::new();
    if !source.text.to_ascii_lowercase().contains("templatelink") {
        return found;
    }
    let (document, _) = Document::parse(source.id, source.text.clone());
    let strings = document.all().filter_map(|node| node.as_str());
    for text in strings.flat_map(|it| it.split(['\'', '?'])).filter(|it| has_ending(it, "json")) {
        let tails = text.match_indices('/').map(|(at, _)| &text[at + 1..]);
        for tail in std::iter::once(text).chain(tails) {
            let path = join_path(&source.path, tail);
            if path != source.path && templates.contains(&path) {
                found.push(path);
            }
        }
    }
    found
}
