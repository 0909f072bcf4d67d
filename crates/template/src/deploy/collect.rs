//! Flattens the evaluated frames into an `Expansion`.

use std::fmt::Write;

use armplan_resource::ResourceId;
use armplan_syntax::{Json, Span};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Root;
use crate::caseless::Caseless;
use crate::eval::{Evaluator, Frame, Head, Instance, Presence, Read, SharedWait, known_id};
use crate::value::Cause;
use crate::{Deployment, Expansion, Gap, Node, Reference, ReferenceKind, Resource, Skipped, Value};

impl<'a> Evaluator<'a> {
    /// Ends the evaluation, and turns what it made into plain data.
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
            shared_waits: Vec::new(),
            reads: Vec::new(),
            maybe: false,
            is_serial: false,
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
            unread_existing: Vec::new(),
            references: Vec::new(),
            deployments: vec![deployment],
            shared_waits: Vec::new(),
            outputs: Vec::new(),
            gaps: Vec::new(),
            needs: findings.needs,
            missing_secrets: findings.missing_secrets,
            placeholders: findings.placeholders,
            vaults: findings.vaults,
            diagnostics,
            missing_keys,
            noticed: findings.notices.all,
            lookups: findings.lookups.into_iter().collect(),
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
            is_count: gap.is_count,
        }));
        // An error may have hidden resources, so nobody may take the rest for the whole.
        if let Some(error) = expansion.diagnostics.iter().find(|diagnostic| diagnostic.is_error()) {
            expansion.gaps.push(Gap {
                message: "the template has errors".into(),
                span: error.span.unwrap_or(whole),
                deployment: 0,
                waits_for: None,
                is_count: false,
            });
        }
        expansion
    }
}

struct Collector<'a> {
    expansion: Expansion,
    /// The instances that became a resource or a deployment of the expansion, or are `existing`.
    listed: Vec<&'a Instance<'a>>,
    frames: Vec<&'a Frame<'a>>,
    /// The position in `Expansion::references` of each id, kind of read and deployment.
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
            let is_frame_deployed = excluded.is_none();
            let excluded = excluded.or_else(|| false_condition(instance));
            if excluded.is_none() {
                self.listed.push(instance);
            }
            if instance.declaration.is_existing() {
                if is_frame_deployed && let Some(condition) = excluded {
                    self.expansion.unread_existing.extend(known_id(&head.id).zip(Some(condition)));
                }
                continue;
            }
            let declaration = declaration(path, instance, head);
            if instance.is_module() {
                // A module that is left out becomes no deployment, but its resources are listed.
                let number =
                    if excluded.is_some() { number } else { self.deployment(instance, head) };
                if let Some(inner) = instance.entered() {
                    self.frame(inner, number, &format!("{declaration} > "), excluded);
                }
            } else if let Some(span) = excluded {
                self.expansion.skipped.push(Skipped {
                    id: known_id(&head.id),
                    resource_type: head.resource_type.to_string(),
                    declaration,
                    span,
                });
            } else {
                self.resource(instance, head, declaration);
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
            shared_waits: Vec::new(),
            reads: Vec::new(),
            maybe: head.presence == Presence::Maybe,
            is_serial: instance.is_serial(),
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
            is_serial: instance.is_serial(),
            only_if_absent: instance.declaration.is_only_if_absent(),
            retry: instance.declaration.retry().map(Box::new),
            managed,
            deployment: instance.frame.number.get(),
            declaration,
            address: self.address(instance),
            symbolic_name: instance.declaration.symbol.map(String::from),
            depends_on: Vec::new(),
            shared_waits: Vec::new(),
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
            let waits = instance.shared_waits.borrow();
            let shared_waits = each_once(waits.iter().map(|wait| self.shared_wait(wait)).collect());
            match node {
                Node::Resource(at) => {
                    let resource = &mut self.expansion.resources[at];
                    resource.depends_on = depends_on;
                    resource.shared_waits = shared_waits;
                    resource.reads = reads;
                }
                Node::Deployment(at) => {
                    let deployment = &mut self.expansion.deployments[at];
                    deployment.depends_on = depends_on;
                    deployment.shared_waits = shared_waits;
                    deployment.reads = reads;
                }
            }
        }
        for frame in std::mem::take(&mut self.frames) {
            for read in frame.reads.borrow().iter().filter(is_foreign) {
                self.reference(read, None, frame.number.get());
            }
        }
    }

    /// Its position in `Expansion::shared_waits`, where it is added the first time.
    fn shared_wait(&mut self, wait: &SharedWait) -> usize {
        *wait.number.get_or_init(|| {
            let nodes = wait.targets.iter().filter_map(|target| target.node.get());
            self.expansion.shared_waits.push(each_once(nodes.collect()));
            self.expansion.shared_waits.len() - 1
        })
    }

    /// An edge to an `existing` resource is a read of it, and a wait for whatever that one waits
    /// for.
    fn follow_edges(&mut self, instance: &'a Instance<'a>, reads: &mut Vec<usize>) -> Vec<Node> {
        let (mut nodes, mut passed) = (Vec::new(), FxHashSet::default());
        let mut waiting = instance.edges.borrow().clone();
        while let Some(edge) = waiting.pop() {
            let target = edge.target;
            if let Some(node) = target.node.get() {
                if Some(node) != instance.node.get() {
                    nodes.push(node);
                }
            } else if target.presence() != Presence::Skipped && passed.insert(target.rank.get()) {
                reads.extend(self.existing(target));
                waiting.extend(target.edges.borrow().iter());
            }
        }
        nodes
    }

    /// Lists an `existing` declaration as a reference, unless it belongs to an extension.
    fn existing(&mut self, instance: &Instance) -> Option<usize> {
        if instance.declaration.fields.extension.is_some() {
            return None;
        }
        let head = instance.head.get()?;
        let is_optional = instance.declaration.is_optional();
        let kind = if is_optional { ReferenceKind::Optional } else { ReferenceKind::Existing };
        let read = Read {
            id: head.public_id.clone().unwrap_or(head.id.clone()),
            api_version: Some(head.api_version.to_string()),
            kind,
            span: instance.declaration.node.span(),
        };
        Some(self.reference(&read, Some(&head.resource_type), instance.frame.number.get()))
    }

    /// The position of a read in `Expansion::references`, where it is added the first time.
    fn reference(&mut self, read: &Read, resource_type: Option<&str>, deployment: usize) -> usize {
        let references = &mut self.expansion.references;
        let key = (Caseless(read.id.lookup_key()), read.kind, deployment);
        let position = *self.references.entry(key).or_insert(references.len());
        if position < references.len() {
            return position;
        }
        let id = known_id(&read.id);
        let open_group = if id.is_none() { around_empty_group(&read.id) } else { None };
        let resource_type = match (resource_type, &id) {
            (Some(declared), _) => declared.into(),
            (None, Some(id)) => id.resource_type(),
            (None, None) => match &open_group {
                Some(pieces) => type_of_pieces(pieces).unwrap_or_default(),
                None => type_of_unknown_id(&read.id).unwrap_or_default(),
            },
        };
        references.push(Reference {
            pattern: open_group.unwrap_or_else(|| pattern(&id, &read.id)),
            id,
            resource_type,
            api_version: read.api_version.clone(),
            kind: read.kind,
            deployment,
            span: read.span,
        });
        position
    }
}

/// The place of an instance's own condition, if the instance is left out.
fn false_condition(instance: &Instance) -> Option<Span> {
    if instance.presence() != Presence::Skipped {
        return None;
    }
    instance.declaration.fields.condition.map(Json::span)
}

/// With a letter for each unknown stretch, an id may still tell its type.
fn type_of_unknown_id(id: &Value) -> Option<String> {
    if !id.known_start().contains("/providers/") {
        return None;
    }
    type_of_pieces(&id.pattern())
}

fn type_of_pieces(pieces: &[String]) -> Option<String> {
    Some(ResourceId::parse(&pieces.join("x")).ok()?.resource_type())
}

/// The pieces before and after the group, in an id that was built with an empty name for that.
/// What ARM reads for such an id is not known, so it may be the resource in any group.
fn around_empty_group(id: &Value) -> Option<Vec<String>> {
    const GROUPS: &str = "/resourcegroups/";
    let text = id.as_str()?;
    let (start, rest) = text.split_at(text.to_ascii_lowercase().find(GROUPS)? + GROUPS.len());
    let rest = rest.trim_start_matches('/');
    let has_no_group = rest.to_ascii_lowercase().starts_with("providers/");
    has_no_group.then(|| vec![start.to_owned(), format!("/{rest}")])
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
    /// What `Resource::address` holds: the steps of the modules around it, and then its own.
    pub fn address(&self) -> String {
        let mut address = self.frame.owner.map_or(String::new(), Instance::address);
        self.write_step(&mut address);
        address
    }

    /// As `@batchSize(1)` makes it. A serial loop with no batch size has batches of one.
    fn is_serial(&self) -> bool {
        let is_own = self.declaration.fields.copy.is_some_and(|copy| {
            let mode = copy.get("mode").and_then(Json::as_str);
            let size = copy.get("batchSize").and_then(Json::as_int);
            mode.is_some_and(|mode| mode.eq_ignore_ascii_case("serial")) && size.unwrap_or(1) == 1
        });
        is_own || self.frame.owner.is_some_and(Instance::is_serial)
    }

    /// `/symbol[index]`, with the declaration's position for a missing symbol.
    fn write_step(&self, address: &mut String) {
        let is_plain = |symbol: &&str| symbol.len() < 200 && !symbol.contains(['/', '[', '#']);
        let _ = match self.declaration.symbol.filter(is_plain) {
            Some(symbol) => write!(address, "/{symbol}"),
            None => write!(address, "/#{}", self.declaration.position),
        };
        for instance in self.lineage() {
            let _ = match &instance.index {
                Some(Value::Int(index)) => write!(address, "[{index}]"),
                Some(_) => write!(address, "[?]"),
                None => continue,
            };
        }
    }
}
