//! Flattens the evaluated frames into an `Expansion`.

use std::fmt::Write;

use armplan_resource::ResourceId;
use armplan_syntax::{Json, Span};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Root;
use crate::caseless::Caseless;
use crate::eval::{Evaluator, Frame, Head, Instance, Presence, Read, known_id};
use crate::value::Cause;
use crate::{Deployment, Expansion, Gap, Node, Reference, ReferenceKind, Resource, Skipped, Value};

impl<'a> Evaluator<'a> {
    pub fn collect(self, root: Root<'a>) -> Expansion {
        let target = self.request.target;
        let whole = Span { file: self.request.template, start: 0, end: 0 };
        let deployment = Deployment {
            id: root.scope.resource("Microsoft.Resources/deployments", target.name()).ok(),
            name: Some(target.name().into()),
            address: String::new(),
            location: None,
            parent: None,
            depends_on: Vec::new(),
            reads: Vec::new(),
            maybe: false,
            complete_mode: false,
            outputs: Vec::new(),
            span: root.frame.map_or(whole, |frame| frame.template.node.span()),
        };
        let findings = self.findings;
        let (diagnostics, missing_keys) = findings.diagnostics.finish();
        let expansion = Expansion {
            scope_kind: root.kind,
            scope: root.scope,
            resources: Vec::new(),
            skipped: Vec::new(),
            references: Vec::new(),
            deployments: vec![deployment],
            outputs: Vec::new(),
            gaps: Vec::new(),
            needs: findings.needs,
            missing_secrets: findings.missing_secrets,
            placeholders: findings.placeholders,
            diagnostics,
            missing_keys,
        };
        let mut collector = Collector {
            expansion,
            listed: Vec::new(),
            frames: Vec::new(),
            references: FxHashMap::default(),
        };
        if let Some(frame) = root.frame {
            collector.frame(frame, 0, "", None);
            collector.connect();
        }
        let mut expansion = collector.expansion;
        expansion.outputs = expansion.deployments[0].outputs.clone();
        expansion.gaps.extend(findings.gaps.into_iter().map(|gap| Gap {
            message: gap.message,
            span: gap.span,
            deployment: gap.frame.number.get(),
            waits_for: gap.cause.as_ref().map(Cause::source),
        }));
        // An error may have hidden resources, so nobody may take the rest for the whole.
        if let Some(error) = expansion.diagnostics.iter().find(|diagnostic| diagnostic.is_error()) {
            expansion.gaps.push(Gap {
                message: "the template has errors".into(),
                span: error.span.unwrap_or(whole),
                deployment: 0,
                waits_for: None,
            });
        }
        expansion
    }
}

struct Collector<'a> {
    expansion: Expansion,
    /// What has a node, or is `existing`.
    listed: Vec<&'a Instance<'a>>,
    frames: Vec<&'a Frame<'a>>,
    references: FxHashMap<(Caseless<armplan_syntax::Text>, ReferenceKind, usize), usize>,
}

impl<'a> Collector<'a> {
    /// `path` starts the declarations inside. `excluded` is the false condition of a module around
    /// the frame.
    fn frame(&mut self, frame: &'a Frame<'a>, number: usize, path: &str, excluded: Option<Span>) {
        frame.number.set(number);
        if excluded.is_none() {
            self.frames.push(frame);
            let deployment = &mut self.expansion.deployments[number];
            deployment.location = frame.location.as_ref().and_then(Value::as_str).map(String::from);
            deployment.complete_mode = frame.complete_mode;
            deployment.outputs = frame
                .outputs
                .get()
                .into_iter()
                .flatten()
                .map(|output| (output.name.to_string(), output.value.clone()))
                .collect();
        }
        for instance in frame.instances() {
            let Some(head) = instance.head.get() else { continue };
            let condition = instance
                .declaration
                .fields
                .condition
                .filter(|_| head.presence == Presence::Skipped);
            let excluded = excluded.or(condition.map(Json::span));
            if excluded.is_none() {
                self.listed.push(instance);
            }
            if instance.declaration.is_existing() {
                continue;
            }
            let declaration = declaration(path, instance, head);
            match excluded {
                _ if instance.is_module() => {
                    let number =
                        if excluded.is_some() { number } else { self.deployment(instance, head) };
                    instance.entered().into_iter().for_each(|inner| {
                        self.frame(inner, number, &format!("{declaration} > "), excluded)
                    });
                }
                Some(span) => {
                    let (id, resource_type) = (known_id(&head.id), head.resource_type.to_string());
                    self.expansion.skipped.push(Skipped { id, resource_type, declaration, span });
                }
                None => self.resource(instance, head, declaration),
            }
        }
    }

    fn address(&self, instance: &Instance) -> String {
        let outer = &self.expansion.deployments[instance.frame.number.get()].address;
        let mut address = String::with_capacity(outer.len() + 24);
        address.push_str(outer);
        instance.write_step(&mut address);
        address
    }

    fn deployment(&mut self, instance: &'a Instance<'a>, head: &Head) -> usize {
        let number = self.expansion.deployments.len();
        instance.node.set(Some(Node::Deployment(number)));
        self.expansion.deployments.push(Deployment {
            id: known_id(&head.id),
            name: head.name.as_str().map(String::from),
            address: self.address(instance),
            location: None,
            parent: Some(instance.frame.number.get()),
            depends_on: Vec::new(),
            reads: Vec::new(),
            maybe: head.presence == Presence::Maybe,
            complete_mode: false,
            outputs: Vec::new(),
            span: instance.declaration.node.span(),
        });
        number
    }

    fn resource(&mut self, instance: &'a Instance<'a>, head: &Head, declaration: String) {
        let (id, managed) = (known_id(&head.id), instance.declaration.fields.extension.is_none());
        instance.node.set(Some(Node::Resource(self.expansion.resources.len())));
        self.expansion.resources.push(Resource {
            pattern: if managed {
                pattern(&id, head.public_id.as_ref().unwrap_or(&head.id))
            } else {
                Vec::new()
            },
            id,
            id_value: head.id.clone(),
            resource_type: head.resource_type.trim_end_matches('/').into(),
            api_version: head.api_version.to_string(),
            body: instance.body.get().cloned().unwrap_or_else(|| Cause::failure().any()),
            maybe: head.presence == Presence::Maybe,
            managed,
            deployment: instance.frame.number.get(),
            declaration,
            address: self.address(instance),
            symbolic_name: instance.declaration.symbol.map(String::from),
            depends_on: Vec::new(),
            reads: Vec::new(),
            span: instance.declaration.node.span(),
        });
    }

    /// Fills in the edges and the references, now that everything has its number.
    fn connect(&mut self) {
        let listed = std::mem::take(&mut self.listed);
        let written = listed
            .iter()
            .filter(|instance| instance.is_written())
            .filter_map(|instance| instance.head.get());
        let written: FxHashSet<_> = written
            .filter(|head| head.presence == Presence::Certain)
            .map(|head| Caseless(head.id.lookup_key()))
            .collect();
        let is_foreign = |read: &&Read| !written.contains(&Caseless(read.id.lookup_key()));
        for instance in listed {
            let number = instance.frame.number.get();
            let mut reads: Vec<usize> = instance
                .reads
                .borrow()
                .iter()
                .filter(is_foreign)
                .map(|read| self.reference(read, None, number))
                .collect();
            let Some(node) = instance.node.get() else {
                self.existing(instance);
                continue;
            };
            let depends_on = each_once(self.follow_edges(instance, &mut reads));
            let reads = each_once(reads);
            match node {
                Node::Resource(at) => {
                    (self.expansion.resources[at].depends_on, self.expansion.resources[at].reads) =
                        (depends_on, reads)
                }
                Node::Deployment(at) => {
                    (
                        self.expansion.deployments[at].depends_on,
                        self.expansion.deployments[at].reads,
                    ) = (depends_on, reads)
                }
            }
        }
        for frame in std::mem::take(&mut self.frames) {
            for read in frame.reads.borrow().iter().filter(is_foreign) {
                self.reference(read, None, frame.number.get());
            }
        }
    }

    /// An edge to an `existing` resource is a read of it, and a wait for whatever that one waits
    /// for.
    fn follow_edges(&mut self, instance: &'a Instance<'a>, reads: &mut Vec<usize>) -> Vec<Node> {
        let (mut nodes, mut passed) = (Vec::new(), FxHashSet::default());
        let mut waiting = instance.edges.borrow().clone();
        while let Some(edge) = waiting.pop() {
            match edge.target.node.get() {
                Some(node) => nodes.extend((Some(node) != instance.node.get()).then_some(node)),
                None if edge.target.presence() != Presence::Skipped
                    && passed.insert(edge.target.rank.get()) =>
                {
                    reads.extend(self.existing(edge.target));
                    waiting.extend(edge.target.edges.borrow().iter());
                }
                None => {}
            }
        }
        nodes
    }

    fn existing(&mut self, instance: &Instance) -> Option<usize> {
        let head =
            instance.head.get().filter(|_| instance.declaration.fields.extension.is_none())?;
        let read = Read {
            id: head.public_id.clone().unwrap_or(head.id.clone()),
            api_version: Some(head.api_version.to_string()),
            kind: ReferenceKind::Existing,
            span: instance.declaration.node.span(),
        };
        Some(self.reference(&read, Some(&head.resource_type), instance.frame.number.get()))
    }

    fn reference(&mut self, read: &Read, resource_type: Option<&str>, deployment: usize) -> usize {
        let references = &mut self.expansion.references;
        *self
            .references
            .entry((Caseless(read.id.lookup_key()), read.kind, deployment))
            .or_insert_with(|| {
                let id = known_id(&read.id);
                // With a letter for each unknown stretch, the id may still tell its type.
                let guessed = || {
                    ResourceId::parse(&read.id.pattern().join("x"))
                        .ok()
                        .filter(|_| read.id.known_start().contains("/providers/"))
                };
                let resource_type = resource_type
                    .map(String::from)
                    .or_else(|| Some(id.clone().or_else(guessed)?.resource_type()));
                references.push(Reference {
                    pattern: pattern(&id, &read.id),
                    id,
                    resource_type: resource_type.unwrap_or_default(),
                    api_version: read.api_version.clone(),
                    kind: read.kind,
                    deployment,
                    span: read.span,
                });
                references.len() - 1
            })
    }
}

fn each_once<T: Ord>(mut items: Vec<T>) -> Vec<T> {
    items.sort_unstable();
    items.dedup();
    items
}

fn pattern(id: &Option<ResourceId>, value: &Value) -> Vec<String> {
    if id.is_some() { Vec::new() } else { value.pattern() }
}

fn declaration(path: &str, instance: &Instance, head: &Head) -> String {
    let name = instance.declaration.fields.name.map_or("", Json::name);
    match instance.declaration.symbol {
        Some(symbol) => [path, symbol].concat(),
        // A name may be long, and each copy repeats it.
        None => [path, &head.resource_type, " ", &name[..name.floor_char_boundary(400)]].concat(),
    }
}

impl Instance<'_> {
    pub fn address(&self) -> String {
        let mut address = self.frame.owner.map_or(String::new(), Instance::address);
        self.write_step(&mut address);
        address
    }

    /// `/symbol[index]`, with the declaration's position for a missing symbol.
    fn write_step(&self, address: &mut String) {
        let _ = match self
            .declaration
            .symbol
            .filter(|symbol| symbol.len() < 200 && !symbol.contains(['/', '[', '#']))
        {
            Some(symbol) => write!(address, "/{symbol}"),
            None => write!(address, "/#{}", self.declaration.position),
        };
        for index in std::iter::successors(Some(self), |instance| instance.parent)
            .filter_map(|instance| instance.index.as_ref())
        {
            let _ = if let Value::Int(index) = index {
                write!(address, "[{index}]")
            } else {
                write!(address, "[?]")
            };
        }
    }
}
