//! Finds linked templates and parameter files among the sources, or says what to add.

use armplan_resource::ResourceId;
use armplan_syntax::{FileId, Json, LoadError, Sources, join_path, without_query};
use percent_encoding::percent_decode_str;

use super::modules::Found;
use super::not_a_template;
use crate::eval::{Evaluator, Instance, Link, known_id};
use crate::functions::uri;
use crate::template::File;
use crate::value::{Cause, Part};
use crate::{Need, Value, caseless, parameters};

/// Why a link could not be followed.
struct Missing {
    /// Continues "module `name` …".
    message: String,
    /// What the host could supply to put it right.
    need: Option<Box<Need>>,
}

impl Missing {
    fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), need: None }
    }

    fn needing(message: String, need: Need) -> Self {
        Self { message, need: Some(need.into()) }
    }

    fn file(path: String, sources: &Sources) -> Self {
        let advice = match sources.in_other_case(&path) {
            Some(other) => format!("`{other}` differs only in case"),
            None => "add it".into(),
        };
        Self::needing(format!("needs the file `{path}`: {advice}"), Need::File { path })
    }

    fn uri(uri: &str, file: &str) -> Self {
        let message = format!(
            "links to {}: allow fetching it, or add `{}` as a file",
            without_query(uri),
            without_query(file)
        );
        Self::needing(message, Need::Uri { uri: uri.into() })
    }
}

impl<'a> Evaluator<'a> {
    /// The template that a module's `templateLink` leads to. Without one, it records a gap.
    pub fn follow_link(
        &mut self,
        link: &Value,
        node: Json<'a>,
        module: &'a Instance<'a>,
    ) -> Option<Found<'a>> {
        let missing = match self.resolve_link(link, node, module) {
            Ok(found) => {
                let Some(diagnostic) = not_a_template(found.node) else { return Some(found) };
                self.report(diagnostic, &module.env());
                Missing::new("links to a file that is not a template")
            }
            Err(missing) => missing,
        };
        self.missing_link(missing, node, module);
        None
    }

    fn resolve_link(
        &mut self,
        link: &Value,
        node: Json<'a>,
        module: &'a Instance<'a>,
    ) -> Result<Found<'a>, Missing> {
        let field = |name| link.member(name).filter(|value| !value.is_null());
        let path = field("relativePath");
        if let Some(id) = field("id") {
            let Some(id) = known_id(&id) else {
                let message =
                    format!("needs a template spec whose id is not known: `{}`", id.label());
                return Err(Missing::new(message));
            };
            return self.in_spec(&id, path.as_ref().and_then(Value::as_str).unwrap_or(""), module);
        }
        if let Some(path) = path {
            return self.by_relative_path(&path, module);
        }
        let Some(uri) = field("uri") else {
            let message = "has a `templateLink` with no known `uri`, `relativePath` or `id`";
            return Err(Missing::new(message));
        };
        let id = self.by_uri(&uri, node, module)?;
        self.whole_file(id, Some(uri), module)
    }

    /// A module's `parametersLink`, as if its content stood in `parameters`.
    pub fn linked_parameters(
        &mut self,
        link: &Value,
        node: Json<'a>,
        module: &'a Instance<'a>,
    ) -> Value {
        let uri = link.member("uri").unwrap_or(Value::Null);
        match self.by_uri(&uri, node, module).and_then(|id| self.open(id, module)) {
            Ok(file) => Value::literal(parameters::parameter_entries(file.root())),
            Err(missing) => {
                self.missing_link(missing, node, module);
                Cause::new("a linked parameter file that was not given").any()
            }
        }
    }

    fn missing_link(&mut self, missing: Missing, node: Json, module: &'a Instance<'a>) {
        let Missing { message, need } = missing;
        self.gap(format!("module `{}` {message}", module.label()), node.span(), &module.env());
        if let Some(need) = need {
            self.findings.need(*need, &module.env());
        }
    }

    fn by_relative_path(
        &mut self,
        path: &Value,
        module: &'a Instance<'a>,
    ) -> Result<Found<'a>, Missing> {
        let relative = path.as_str().ok_or_else(|| {
            Missing::new(format!("links to a path that is not known: `{}`", path.label()))
        })?;
        let link = &module.frame.link;
        let joined = join_path(&link.path, relative);
        if let Some(spec) = &link.spec {
            return self.in_spec(spec, &joined, module);
        }
        let uri = link
            .uri
            .as_ref()
            .filter(|base| base.as_str().is_some())
            .and_then(|base| uri::uri(&[base.clone(), path.clone()]).ok());
        let remote = uri.as_ref().and_then(Value::as_str);
        let id = match (self.load(&joined)?, remote) {
            (Some(id), _) => id,
            (None, Some(remote)) => {
                self.load(remote)?.ok_or_else(|| Missing::uri(remote, &joined))?
            }
            (None, None) => return Err(Missing::file(joined, self.sources)),
        };
        self.whole_file(id, uri, module)
    }

    /// Looks for a source under the URL itself, and then for a file whose path is the URL's end.
    fn by_uri(
        &mut self,
        uri: &Value,
        node: Json<'a>,
        module: &'a Instance<'a>,
    ) -> Result<FileId, Missing> {
        if let Some(full) = uri.bare().as_str().filter(|text| text.contains("://")) {
            for path in [full, without_query(full)] {
                if let Ok(id) = self.sources.load(path) {
                    // The path of a source is shown in messages, and this one may hold a token.
                    return Ok(if uri.is_secret() { self.renamed(id) } else { id });
                }
            }
        }
        let segments = known_end_of_path(uri);
        let folders: Vec<_> =
            module.frame.ancestors().map(|frame| frame.link.path.clone()).collect();
        let is_open =
            |id| module.frame.ancestors().any(|frame| frame.template.node.span().file == id);
        self.budget.spend(uri.weight() / 8 + 100 * segments.len() * folders.len());
        for start in 0..segments.len() {
            for folder in folders.iter().rev().filter(|folder| !folder.contains("://")) {
                let path = join_path(folder, &segments[start..].join("/"));
                if let Ok(id) = self.sources.load(&path)
                    && !is_open(id)
                {
                    self.note_stand_in(uri, id, node, module);
                    return Ok(id);
                }
            }
        }
        // Of a secret link, only a file name that an expression of the template spells out is
        // shown.
        let text = module.frame.template.file.document.text();
        let is_spelt = |path: &str| {
            caseless::ends_with(path, ".json")
                && text
                    .match_indices(path)
                    .any(|(at, _)| text[at + path.len()..].starts_with(['\'', '{']))
        };
        let public = (0..segments.len())
            .map(|start| segments[start..].join("/"))
            .find(|path| !uri.is_secret() || is_spelt(path));
        Err(match (uri.as_str(), public) {
            (Some(full), _) => Missing::uri(full, segments.last().map_or("it", String::as_str)),
            (None, Some(path)) => Missing::file(path, self.sources),
            (None, None) => {
                Missing::new(format!("links to a URI that is not known: `{}`", uri.label()))
            }
        })
    }

    fn renamed(&self, id: FileId) -> FileId {
        self.sources.add("(linked by a secret URI)", &self.sources.get(id).text, Vec::new())
    }

    /// Warns that a local file takes the place of a URL, whose content may differ. What is deployed
    /// is the file's content.
    fn note_stand_in(&mut self, uri: &Value, id: FileId, node: Json, module: &'a Instance<'a>) {
        if let Some(full) = uri.as_str() {
            let message = format!(
                "the file `{}` is used in place of {}",
                self.sources.get(id).path,
                without_query(full)
            );
            self.warn("linked-file", node.span(), message, &module.env());
        }
    }

    /// A template out of a template spec's version, whose source is ARM's answer to a GET of it. An
    /// empty `path` names the main template.
    fn in_spec(
        &mut self,
        id: &ResourceId,
        path: &str,
        module: &'a Instance<'a>,
    ) -> Result<Found<'a>, Missing> {
        let needed = || {
            let need = Need::TemplateSpec { id: id.clone() };
            Missing::needing(format!("needs the template spec {id}"), need)
        };
        let source = self.load(id.as_str())?.ok_or_else(needed)?;
        let file = self.open(source, module)?;
        let content = file.root().get("properties").unwrap_or(file.root());
        let is_wanted = |linked: &Json| {
            caseless::same(
                &join_path("", linked.get("path").map_or("", Json::name)),
                &join_path("", path),
            )
        };
        let node = match path {
            "" => content.get("mainTemplate").or(content.get("template")),
            _ => content
                .get("linkedTemplates")
                .and_then(|linked| linked.items().find(is_wanted)?.get("template")),
        };
        let node = node.ok_or_else(|| {
            Missing::new(format!("needs the template `{path}` of {id}, which it does not hold"))
        })?;
        Ok(Found {
            file,
            node,
            layer: None,
            link: Link { path: path.into(), spec: Some(id.clone()), ..Link::default() },
        })
    }

    fn whole_file(
        &mut self,
        id: FileId,
        uri: Option<Value>,
        module: &'a Instance<'a>,
    ) -> Result<Found<'a>, Missing> {
        let file = self.open(id, module)?;
        let link = Link { path: self.sources.get(id).path.as_str().into(), uri, ..Link::default() };
        Ok(Found { file, node: file.root(), link, layer: None })
    }

    fn load(&self, path: &str) -> Result<Option<FileId>, Missing> {
        match self.sources.load(path) {
            Ok(id) => Ok(Some(id)),
            Err(LoadError::Missing) => Ok(None),
            Err(error) => {
                Err(Missing::new(format!("cannot read `{}`: {error}", without_query(path))))
            }
        }
    }

    fn open(&mut self, id: FileId, module: &'a Instance<'a>) -> Result<&'a File<'a>, Missing> {
        if !self.cache.files.contains_key(&id) {
            let (file, error) = File::parse(&self.arenas.store, self.sources, id);
            self.budget.allocate(file.document.size() * 32);
            self.cache.files.insert(id, error.is_none().then_some(file));
            let problems = error.map_or_else(|| file.document.repeat_warnings(), |it| vec![it]);
            for problem in problems {
                self.report(problem, &module.env());
            }
        }
        self.cache.files[&id].ok_or_else(|| {
            let source = self.sources.get(id);
            let path = without_query(&source.path);
            Missing::new(format!("links to `{path}`, which is not JSON"))
        })
    }
}

/// The last segments of a URI's path, as far as they are known. What follows a file name is taken
/// for its query.
fn known_end_of_path(uri: &Value) -> Vec<String> {
    const MOST: usize = 16;
    let parts = uri.parts();
    let paths = parts.iter().map(Part::known).map(without_query);
    let path = match parts.len() {
        1 => paths.clone().next(),
        _ => paths
            .rev()
            .find(|path| caseless::ends_with(path, ".json") || caseless::ends_with(path, ".jsonc")),
    };
    let path = path.unwrap_or("");
    let path = path
        .split_once("://")
        .map_or(path, |(_, rest)| rest.split_once('/').map_or("", |(_, path)| path));
    let path = percent_decode_str(path).decode_utf8_lossy();
    let segments = path
        .rsplit(['/', '\\'])
        .take_while(|segment| *segment != "..")
        .filter(|segment| !segment.is_empty());
    let mut segments: Vec<String> = segments.take(MOST).map(String::from).collect();
    segments.reverse();
    segments
}
