//! Tells what a set of files is: which are entry templates, and which parameter files go with them.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use armplan_format::{Parameter, Template};
use armplan_syntax::{
    Document, Files, MemoryFiles, Source, Sources, decode, join_path, without_query,
};
use armplan_template::{FileKind, classify};
use serde::{Deserialize, Serialize};

pub const DECISIONS_FILE: &str = "armplan.decisions.json";
const BICEP_CONFIG: &str = "bicepconfig.json";
const USUAL_ENTRIES: [&str; 4] = ["main", "azuredeploy", "maintemplate", "deploy"];

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Entries {
    /// The templates that no other uses, likeliest first, once for each of their parameter files.
    pub templates: Vec<Template>,
    pub parameter_files: Vec<String>,
    pub decisions_file: Option<String>,
    pub bicep_cache: Option<String>,
    pub env_file: Option<String>,
}

/// Templates and parameter files, and which files each names.
#[derive(Default)]
pub(crate) struct Index {
    pub templates: BTreeSet<String>,
    pub parameter_files: BTreeSet<String>,
    pub uses: HashMap<String, Vec<String>>,
}

pub fn entries(files: &MemoryFiles) -> Entries {
    let bicep_cache = files.paths().find_map(cache_folder).map(str::to_owned);
    let index = Index::new(
        &(std::rc::Rc::new(files.clone()) as _),
        files.paths().filter(|path| cache_folder(path).is_none()),
    );
    let mut templates = index.entries();
    // One template and one parameter file go together, whatever their names.
    if let ([only], [parameters]) =
        (&mut templates[..], &index.parameter_files.iter().collect::<Vec<_>>()[..])
        && only.entry != **parameters
    {
        only.parameters = vec![Parameter::File((*parameters).clone())];
    }
    let named = |name: &str| {
        files
            .paths()
            .filter(|path| file_name(path) == name)
            .min_by_key(|path| path.len())
            .map(str::to_owned)
    };
    let parameter_files = index.parameter_files.into_iter().collect();
    Entries {
        templates,
        parameter_files,
        decisions_file: named(DECISIONS_FILE),
        bicep_cache,
        env_file: named(".env"),
    }
}

pub fn read_text(bytes: &[u8]) -> Result<String, String> {
    decode(bytes).map_err(|error| error.to_string())
}

/// `NAME=VALUE` lines as azd and shells write them. Nothing in a value is expanded.
pub fn parse_env(text: &str) -> BTreeMap<String, String> {
    let variable = |line: &str| {
        let line = line.trim();
        let (name, value) = line
            .strip_prefix("export ")
            .unwrap_or(line)
            .split_once('=')
            .filter(|_| !line.starts_with('#'))?;
        let value = value.trim();
        let double_quoted = serde_json::Deserializer::from_str(value)
            .into_iter::<String>()
            .next()
            .and_then(Result::ok);
        let quoted = |quote: char| Some(value.strip_prefix(quote)?.split_once(quote)?.0.to_owned());
        let bare = || value.split(" #").next().unwrap_or("").trim_end().to_owned();
        Some((
            name.trim().to_owned(),
            double_quoted.or_else(|| quoted('"')).or_else(|| quoted('\'')).unwrap_or_else(bare),
        ))
    };
    text.lines().filter_map(variable).collect()
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

pub(crate) fn has_ending(path: &str, ending: &str) -> bool {
    without_query(path).rsplit_once('.').is_some_and(|(_, own)| own.eq_ignore_ascii_case(ending))
}

pub(crate) fn is_bicep(path: &str) -> bool {
    has_ending(path, "bicep") || has_ending(path, "bicepparam")
}

/// Bicep keeps a module under `CACHE/br/REGISTRY/PATH/TAG$/main.json`.
fn cache_folder(path: &str) -> Option<&str> {
    let folders: Vec<&str> = path.strip_suffix("$/main.json")?.rsplitn(5, '/').collect();
    (folders.get(3) == Some(&"br")).then(|| folders.get(4).copied().unwrap_or(""))
}

pub(crate) fn is_template(files: &dyn Files, path: &str) -> bool {
    kind(files, path) == FileKind::Template
}

fn kind(files: &dyn Files, path: &str) -> FileKind {
    match () {
        () if has_ending(path, "bicep") => FileKind::Template,
        () if has_ending(path, "bicepparam") => FileKind::Parameters,
        () if has_ending(path, "json") || has_ending(path, "jsonc") || path.contains("://") => {
            files
                .read(path)
                .ok()
                .and_then(|bytes| decode(&bytes).ok().map(|text| classify(&text)))
                .unwrap_or(FileKind::Other)
        }
        () => FileKind::Other,
    }
}

impl Index {
    pub fn new<'a>(files: &std::rc::Rc<dyn Files>, paths: impl Iterator<Item = &'a str>) -> Self {
        let mut index = Self::default();
        for path in paths {
            match kind(&**files, path) {
                FileKind::Template => index.templates.insert(path.into()),
                FileKind::Parameters => index.parameter_files.insert(path.into()),
                FileKind::Other
                    if has_ending(path, "json")
                        && file_name(path)
                            .to_lowercase()
                            .split('.')
                            .any(|part| part == "parameters") =>
                {
                    index.parameter_files.insert(path.into())
                }
                FileKind::Other => continue,
            };
        }
        let sources = Sources::new(files.clone());
        for path in index.templates.iter().chain(&index.parameter_files) {
            let uses = match sources.load(path) {
                Ok(file) if is_bicep(path) => {
                    let configs = path
                        .match_indices('/')
                        .map(|(end, _)| &path[..=end])
                        .chain([""])
                        .map(|folder| format!("{folder}{BICEP_CONFIG}"));
                    armplan_bicep::dependencies(&sources, file, &Default::default())
                        .into_iter()
                        .chain(configs)
                        .collect()
                }
                Ok(file) => linked(&sources.get(file), &index.templates),
                Err(_) => Vec::new(),
            };
            index.uses.insert(path.clone(), uses);
        }
        index
    }

    pub fn is_source(&self, path: &str) -> bool {
        self.templates.contains(path) || self.parameter_files.contains(path)
    }

    /// All that a file names, directly or not, and the file itself.
    pub fn closure<'a>(&'a self, path: &'a str) -> BTreeSet<&'a str> {
        let (mut found, mut waiting) = (BTreeSet::new(), vec![path]);
        while let Some(path) = waiting.pop() {
            if found.insert(path) {
                waiting.extend(self.uses.get(path).into_iter().flatten().map(String::as_str));
            }
        }
        found
    }

    pub fn entries(&self) -> Vec<Template> {
        let used_by = |users: &BTreeSet<String>| -> HashSet<&String> {
            users.iter().filter_map(|user| self.uses.get(user)).flatten().collect()
        };
        let (modules, served) = (used_by(&self.templates), used_by(&self.parameter_files));
        let input = |entry: &String, parameters: Option<&String>| Template {
            entry: entry.clone(),
            parameters: parameters.cloned().map(Parameter::File).into_iter().collect(),
            ..Template::default()
        };
        let bicep_parameters = self
            .parameter_files
            .iter()
            .filter(|path| has_ending(path, "bicepparam") && !served.contains(path));
        let mut entries: Vec<Template> = bicep_parameters.map(|path| input(path, None)).collect();
        let mut paired: HashMap<&String, Vec<&String>> = HashMap::new();
        for parameters in self.parameter_files.iter().filter(|path| !has_ending(path, "bicepparam"))
        {
            self.template_of(parameters)
                .inspect(|template| paired.entry(template).or_default().push(parameters));
        }
        for template in self.templates.iter().filter(|path| !self.is_built(path)) {
            match paired.get(template) {
                Some(files) => entries.extend(files.iter().map(|file| input(template, Some(file)))),
                None if modules.contains(template) || served.contains(template) => {}
                None => entries.push(input(template, None)),
            }
        }
        entries.sort_by_cached_key(|input| {
            let stem = file_name(&input.entry).split('.').next().unwrap_or("").to_lowercase();
            (
                input.entry.matches('/').count(),
                !USUAL_ENTRIES.contains(&stem.as_str()),
                input.parameters.first().and_then(Parameter::path).map(str::len),
            )
        });
        entries
    }

    /// Whether it is the JSON that Bicep built from a file beside it.
    fn is_built(&self, path: &str) -> bool {
        path.strip_suffix(".json")
            .is_some_and(|stem| self.templates.contains(&format!("{stem}.bicep")))
    }

    /// By the usual conventions: `x.parameters.json`, `x.prod.parameters.json`,
    /// `x.parameters.prod.json`, the same in a `parameters` folder, and `parameters.json`
    /// beside a folder's usual entry file.
    fn template_of(&self, parameters: &str) -> Option<&String> {
        let name = file_name(parameters);
        let stems = name.rmatch_indices(['.', '-', '_']).map(|(end, _)| &name[..end]);
        let fallbacks = ["main", "azuredeploy", "template"]
            .into_iter()
            .filter(|_| name.to_lowercase().starts_with("param"));
        let in_subfolder = parameters.rsplit('/').nth(1).is_some_and(|folder| {
            folder.to_lowercase().trim_start_matches('.').starts_with("param")
        });
        let folders: &[&str] = if in_subfolder { &["", "../"] } else { &[""] };
        let names = stems.chain(fallbacks).flat_map(|stem| {
            folders.iter().flat_map(move |folder| {
                ["bicep", "json", "jsonc"].map(|ending| format!("{folder}{stem}.{ending}"))
            })
        });
        names.into_iter().find_map(|relative| self.templates.get(&join_path(parameters, &relative)))
    }
}

/// The templates that a JSON file links to. A link's URI is often put together at run time, so any
/// text in the file that ends in another template's relative path counts.
fn linked(source: &Source, templates: &BTreeSet<String>) -> Vec<String> {
    if !source.text.to_ascii_lowercase().contains("templatelink") {
        return Vec::new();
    }
    let (path, (document, _)) = (&source.path, Document::parse(source.id, source.text.clone()));
    let texts =
        document.all().filter_map(|node| node.as_str()).flat_map(|text| text.split(['\'', '?']));
    let tails = texts.filter(|text| has_ending(text, "json")).flat_map(|text| {
        std::iter::once(text).chain(text.match_indices('/').map(|(at, _)| &text[at + 1..]))
    });
    tails
        .map(|tail| join_path(path, tail))
        .filter(|other| other != path && templates.contains(other))
        .collect()
}
