//! A template's structure, read once however often it is deployed. Nothing here is evaluated.

use std::cell::{OnceCell, RefCell};

use armplan_syntax::{Diagnostic, Document, Expression, FileId, Json, Sources, Text};
use rustc_hash::FxHashMap;
use typed_arena::Arena;

use crate::caseless::{self, Caseless};
use crate::functions::Callee;
use crate::types::Type;

pub type Names<'a, T> = FxHashMap<Caseless<&'a str>, T>;

/// Owns what is parsed, so that the rest can simply borrow it.
#[derive(Default)]
pub struct Store<'a> {
    documents: Arena<Document>,
    files: Arena<File<'a>>,
    pub expressions: Arena<Expression<Callee>>,
    pub templates: Arena<Template<'a>>,
    pub types: Arena<Type<'a>>,
}

/// A document, with what has been made of its values so far, by `Json::index`.
pub struct File<'a> {
    pub document: &'a Document,
    pub expressions: Vec<OnceCell<&'a Expression<Callee>>>,
    pub templates: RefCell<FxHashMap<usize, &'a Template<'a>>>,
    pub types: RefCell<FxHashMap<usize, &'a Type<'a>>>,
}

impl<'a> File<'a> {
    pub fn parse(
        store: &'a Store<'a>,
        sources: &Sources,
        id: FileId,
    ) -> (&'a Self, Option<Diagnostic>) {
        let (document, error) = Document::parse(id, sources.get(id).text.clone());
        (Self::of(store, document), error)
    }

    pub fn of(store: &'a Store<'a>, document: Document) -> &'a Self {
        let expressions = vec![OnceCell::new(); document.size()];
        let document = store.documents.alloc(document);
        store.files.alloc(Self {
            document,
            expressions,
            templates: RefCell::default(),
            types: RefCell::default(),
        })
    }

    pub fn root(&self) -> Json<'a> {
        self.document.root()
    }
}

/// The sections of one template, with its names indexed.
pub struct Template<'a> {
    pub file: &'a File<'a>,
    pub node: Json<'a>,
    /// It has a `languageVersion`, which makes inner scope the default.
    pub is_modern: bool,
    /// The parameters, and then the variables.
    pub slots: Vec<Slot<'a>>,
    /// Positions in `slots`, as are `variable_names`.
    pub parameter_names: Names<'a, usize>,
    pub variable_names: Names<'a, usize>,

    /// By namespace and name.
    pub functions: FxHashMap<(Caseless<&'a str>, Caseless<&'a str>), Json<'a>>,
    /// Each child after its parent.
    pub declarations: Vec<Declaration<'a>>,
    /// Symbolic names, unlike all others, differ by case.
    pub symbols: FxHashMap<&'a str, usize>,
    /// The key and the declaration of each.
    pub outputs: Vec<(Json<'a>, Json<'a>)>,
}

/// A parameter or a variable.
pub struct Slot<'a> {
    pub name: &'a str,
    pub key: Json<'a>,
    pub node: Json<'a>,
    pub kind: SlotKind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SlotKind {
    Parameter,
    Variable,
    /// An item of the variables' own `copy`.
    Loop,
}

/// A resource or a module as it is written, before any loop makes copies of it.
pub struct Declaration<'a> {
    /// In `Template::declarations`, as is `parent`.
    pub position: usize,
    pub node: Json<'a>,
    pub symbol: Option<&'a str>,
    pub parent: Option<usize>,
    pub fields: Fields<'a>,
    /// What goes into the PUT, under the names that ARM gives it.
    pub body: Vec<(Text, Json<'a>)>,
}

/// The members of a resource that the template language itself reads. A null counts as absent.
#[derive(Default)]
pub struct Fields<'a> {
    pub resource_type: Option<Json<'a>>,
    pub api_version: Option<Json<'a>>,
    pub name: Option<Json<'a>>,
    pub condition: Option<Json<'a>>,
    pub copy: Option<Json<'a>>,
    pub depends_on: Option<Json<'a>>,
    pub scope: Option<Json<'a>>,
    pub resource_group: Option<Json<'a>>,
    pub subscription: Option<Json<'a>>,
    pub existing: Option<Json<'a>>,
    /// What Bicep's decorators tell ARM.
    pub options: Option<Json<'a>>,
    pub extension: Option<Json<'a>>,
    pub children: Option<Json<'a>>,
    pub location: Option<Json<'a>>,
    pub properties: Option<Json<'a>>,
}

impl<'a> Declaration<'a> {
    pub fn is_existing(&self) -> bool {
        self.fields.existing.and_then(Json::as_bool) == Some(true)
    }

    /// Whether it is an `existing` one that reads as null where it is missing.
    pub fn is_optional(&self) -> bool {
        self.is_existing() && self.fields.options.and_then(|it| it.get("nullIfNotFound")).is_some()
    }

    /// Whether ARM leaves it as it is where it exists.
    pub fn is_only_if_absent(&self) -> bool {
        self.fields.options.and_then(|it| it.get("onlyIfNotExists")).is_some()
    }

    pub fn retry(&self) -> Option<crate::Retry> {
        let mut arguments = self.fields.options?.get("retryOn")?.items();
        let codes = arguments.next()?.items().filter_map(Json::as_str).map(String::from).collect();
        Some(crate::Retry { codes, count: arguments.next().and_then(Json::as_int) })
    }

    pub fn loop_name(&self) -> Option<&'a str> {
        self.fields.copy?.get("name")?.as_str()
    }

    fn read(
        position: usize,
        node: Json<'a>,
        symbol: Option<&'a str>,
        parent: Option<usize>,
    ) -> Self {
        const BODY: [&str; 10] = [
            "properties",
            "location",
            "tags",
            "sku",
            "kind",
            "identity",
            "zones",
            "plan",
            "extendedLocation",
            "managedBy",
        ];
        let (mut fields, mut body) = (Fields::default(), Vec::new());
        for (key, value) in node.members() {
            let mut buffer = [0; 16];
            let field = match lower_case(key.name(), &mut buffer) {
                b"type" => &mut fields.resource_type,
                b"apiversion" => &mut fields.api_version,
                b"name" => &mut fields.name,
                b"condition" => &mut fields.condition,
                b"copy" => &mut fields.copy,
                b"dependson" => &mut fields.depends_on,
                b"scope" => &mut fields.scope,
                b"resourcegroup" => &mut fields.resource_group,
                b"subscriptionid" => &mut fields.subscription,
                b"existing" => &mut fields.existing,
                b"import" | b"extension" => &mut fields.extension,
                b"resources" => &mut fields.children,
                b"@options" => &mut fields.options,
                b"comments" | b"metadata" => continue,
                name => {
                    let respelled = BODY.iter().find(|known| {
                        known.eq_ignore_ascii_case(key.name()) && **known != key.name()
                    });
                    body.push((
                        respelled.map_or_else(|| key.text(), |known| (*known).into()),
                        value,
                    ));
                    match name {
                        b"location" => &mut fields.location,
                        b"properties" => &mut fields.properties,
                        _ => continue,
                    }
                }
            };
            *field = Some(value).filter(|value| !value.is_null());
        }
        Self { position, node, symbol, parent, fields, body }
    }
}

/// A key to match against keywords; empty if it is longer than any.
pub fn lower_case<'b>(key: &str, buffer: &'b mut [u8]) -> &'b [u8] {
    let Some(lower) = buffer.get_mut(..key.len()) else { return &[] };
    lower.copy_from_slice(key.as_bytes());
    lower.make_ascii_lowercase();
    lower
}

/// Whether a member named `copy` declares loops, rather than being data.
pub fn is_loop_list(key: &str, value: Json) -> bool {
    let is_loop =
        |item: Json| ["name", "count", "input"].iter().all(|field| item.get(field).is_some());
    key.eq_ignore_ascii_case("copy") && value.is_array() && value.items().all(is_loop)
}

impl<'a> Template<'a> {
    /// Reads the template at `node`, and adds what is wrong with its structure to `problems`.
    pub fn read(file: &'a File<'a>, node: Json<'a>, problems: &mut Vec<Diagnostic>) -> Self {
        let mut template = Self {
            file,
            node,
            is_modern: node.get("languageVersion").is_some(),
            slots: Vec::new(),
            parameter_names: Names::default(),
            variable_names: Names::default(),

            functions: FxHashMap::default(),
            declarations: Vec::new(),
            symbols: FxHashMap::default(),
            outputs: Vec::new(),
        };
        for (key, value) in section(node, "parameters", problems) {
            template.declare(key, value, SlotKind::Parameter);
        }
        for (key, value) in section(node, "variables", problems) {
            if is_loop_list(key.name(), value) {
                for item in value.items() {
                    template.declare(item.get("name").unwrap_or(item), item, SlotKind::Loop);
                }
            } else {
                template.declare(key, value, SlotKind::Variable);
            }
        }
        for group in node.get("functions").into_iter().flat_map(Json::items) {
            let namespace = Caseless(group.get("namespace").map_or("", Json::name));
            let members = section(group, "members", problems);
            template
                .functions
                .extend(members.map(|(key, value)| ((namespace, Caseless(key.name())), value)));
        }
        match node.get("resources") {
            Some(resources) => template.read_resources(resources, None, problems),
            None => problems.push(invalid(
                node,
                "the template has no `resources`; write `[]` if it deploys nothing",
            )),
        }
        template.outputs = last_of_each(section(node, "outputs", problems));
        template
    }

    pub fn parameters(&self) -> &[Slot<'a>] {
        &self.slots[..self.parameter_names.len()]
    }

    pub fn function(&self, name: &str) -> Option<Json<'a>> {
        let (namespace, name) = name.split_once('.')?;
        let found = self
            .functions
            .iter()
            .find(|(key, _)| caseless::same(key.1.0, name) && caseless::same(key.0.0, namespace));
        found.map(|(_, function)| *function)
    }

    fn declare(&mut self, key: Json<'a>, node: Json<'a>, kind: SlotKind) {
        let names = if kind == SlotKind::Parameter {
            &mut self.parameter_names
        } else {
            &mut self.variable_names
        };
        let slot = Slot { name: key.name(), key, node, kind };
        let at = *names.entry(Caseless(slot.name)).or_insert(self.slots.len());
        match self.slots.get_mut(at) {
            Some(earlier) => *earlier = slot,
            None => self.slots.push(slot),
        }
    }

    fn read_resources(
        &mut self,
        resources: Json<'a>,
        parent: Option<usize>,
        problems: &mut Vec<Diagnostic>,
    ) {
        if !resources.is_array() && !resources.is_object() {
            problems.push(invalid(
                resources,
                "`resources` must be an array, or an object of symbolic names",
            ));
        }
        let named =
            last_of_each_exactly(resources).into_iter().map(|(key, node)| (Some(key.name()), node));
        for (symbol, node) in resources.items().map(|node| (None, node)).chain(named) {
            let position = self.declarations.len();
            let declaration = Declaration::read(position, node, symbol, parent);
            if let Some(missing) = self.missing_field(&declaration) {
                problems.push(invalid(node, &format!("this resource has no `{missing}`")));
                continue;
            }
            let children = declaration.fields.children;
            self.symbols.extend(symbol.map(|symbol| (symbol, position)));
            self.declarations.push(declaration);
            if let Some(children) = children {
                self.read_resources(children, Some(position), problems);
            }
        }
    }

    fn missing_field(&self, declaration: &Declaration) -> Option<&'static str> {
        match declaration.fields {
            Fields { resource_type: None, .. } => Some("type"),
            Fields { extension: Some(_), .. } => None,
            Fields { name: None, .. } => Some("name"),
            Fields { api_version: None, .. } if self.node.get("apiProfile").is_none() => {
                Some("apiVersion")
            }
            _ => None,
        }
    }
}

fn section<'a>(
    node: Json<'a>,
    name: &str,
    problems: &mut Vec<Diagnostic>,
) -> impl Iterator<Item = (Json<'a>, Json<'a>)> + use<'a> {
    let section = node.get(name).filter(|section| !section.is_null());
    if let Some(section) = section
        && !section.is_object()
    {
        problems.push(invalid(section, &format!("`{name}` must be an object")));
    }
    section.into_iter().flat_map(Json::members)
}

fn last_of_each<'a>(
    members: impl Iterator<Item = (Json<'a>, Json<'a>)>,
) -> Vec<(Json<'a>, Json<'a>)> {
    let mut members: Vec<_> = members.collect();
    let last: Names<usize> =
        members.iter().map(|(key, _)| (Caseless(key.name()), key.index())).collect();
    members.retain(|(key, _)| last[&Caseless(key.name())] == key.index());
    members
}

fn last_of_each_exactly(object: Json) -> Vec<(Json, Json)> {
    let last: FxHashMap<&str, usize> =
        object.members().map(|(key, _)| (key.name(), key.index())).collect();
    object.members().filter(|(key, _)| last[key.name()] == key.index()).collect()
}

fn invalid(node: Json, message: &str) -> Diagnostic {
    Diagnostic::error("invalid-template", node.span(), message)
}
