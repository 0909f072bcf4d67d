//! An expansion, as `armplan_plan` takes it.

use std::collections::HashMap;

use armplan_format::ChangeId;
use armplan_plan::{Declared, Module, Node, Outline, Referenced, SharedWait, Skipped};
use armplan_reason::Warning;
use armplan_report::words;
use armplan_resource::{Pattern, ResourceId};
use armplan_syntax::{Location, Sources, Span};
use armplan_template::{self as template, Expansion, ReferenceKind, Resource, Secrets};

/// Copies of one declaration share a span, and finding a column means counting characters.
struct Locator<'a> {
    sources: &'a Sources,
    found: HashMap<Span, Location>,
}

impl Locator<'_> {
    fn locate(&mut self, span: Span) -> Location {
        self.found.entry(span).or_insert_with(|| self.sources.locate(span)).clone()
    }
}

/// `ids` says whether an id that is made from a secret is known.
pub(crate) fn outline(sources: &Sources, expansion: &Expansion, ids: Secrets) -> Outline {
    let mut places = Locator { sources, found: HashMap::new() };
    let mut outline = Outline::default();
    for resource in &expansion.resources {
        outline.resources.push(declared(resource, ids, places.locate(resource.span)));
    }
    for (index, deployment) in expansion.deployments.iter().enumerate() {
        outline.modules.push(Module {
            path: module_path(expansion, index),
            parent: deployment.parent,
            source: deployment.parent.map(|_| places.locate(deployment.span)),
            depends_on: nodes(&deployment.depends_on, &deployment.shared_waits),
        });
    }
    for awaited in &expansion.shared_waits {
        outline.shared_waits.push(shared_wait(expansion, awaited));
    }
    for reference in &expansion.references {
        outline.references.push(Referenced {
            id: reference.id.clone(),
            pattern: Pattern::new(&reference.resource_type, &reference.pattern),
            api_version: reference.api_version.clone(),
            is_optional: reference.kind == ReferenceKind::Optional,
            module: reference.deployment,
            source: places.locate(reference.span),
        });
    }
    outline.vaults.extend(expansion.vaults.iter().cloned());
    for skipped in &expansion.skipped {
        outline.skipped.push(Skipped {
            id: skipped.id.clone(),
            declaration: skipped.declaration.clone(),
            condition: places.locate(skipped.span),
        });
    }
    for gap in &expansion.gaps {
        let source = places.locate(gap.span);
        outline.gaps.push(Warning::Gap { diagnostic: gap.message.clone(), source });
    }
    for (name, value) in &expansion.outputs {
        outline.outputs.insert(name.clone(), value.to_json(Secrets::Hide));
    }
    outline
}

/// The names of a deployment and of those around it, outermost first, without the template's own.
fn module_path(expansion: &Expansion, index: usize) -> Vec<String> {
    let mut path = Vec::new();
    let mut deployment = &expansion.deployments[index];
    while let Some(parent) = deployment.parent {
        path.push(deployment.name.as_ref().unwrap_or(&deployment.address).clone());
        deployment = &expansion.deployments[parent];
    }
    path.reverse();
    path
}

fn declared(resource: &Resource, ids: Secrets, source: Location) -> Declared {
    let (id, pattern) = match &resource.id {
        Some(id) => (ChangeId::Known(id.clone()), Pattern::default()),
        None => {
            (hidden_id(resource, ids), Pattern::new(&resource.resource_type, &resource.pattern))
        }
    };
    Declared {
        id_is_secret: resource.id.is_none() && id.known().is_some(),
        id,
        pattern,
        resource_type: resource.resource_type.clone(),
        api_version: resource.api_version.clone(),
        body: resource.body.to_json(Secrets::Hide).into(),
        revealed: resource.body.has_secret().then(|| resource.body.to_json(Secrets::Show)),
        maybe: resource.maybe,
        is_serial: resource.is_serial,
        only_if_absent: resource.only_if_absent,
        managed: resource.managed,
        module: resource.deployment,
        declaration: resource.declaration.clone(),
        address: resource.address.clone(),
        depends_on: nodes(&resource.depends_on, &resource.shared_waits),
        source,
    }
}

/// The id of a resource whose name is not known yet, or is a secret.
fn hidden_id(resource: &Resource, ids: Secrets) -> ChangeId {
    let id = resource.id_value.to_json(ids);
    if let Some(id) = ResourceId::from_json(&id).filter(|_| resource.managed) {
        return ChangeId::Known(id);
    }
    ChangeId::Unknown { cause: id["$unknown"].as_str().unwrap_or(words::NAME_IS_SECRET).into() }
}

fn shared_wait(expansion: &Expansion, awaited: &[template::Node]) -> SharedWait {
    let address = |node: Option<&template::Node>| match node {
        Some(&template::Node::Resource(index)) => expansion.resources[index].address.as_str(),
        Some(&template::Node::Deployment(index)) => &expansion.deployments[index].address,
        None => "",
    };
    SharedWait {
        name: SharedWait::name(address(awaited.first()), address(awaited.last()), awaited.len()),
        depends_on: nodes(awaited, &[]),
    }
}

fn nodes(nodes: &[template::Node], shared_waits: &[usize]) -> Vec<Node> {
    let node = |node: &template::Node| match *node {
        template::Node::Resource(index) => Node::Resource(index),
        template::Node::Deployment(index) => Node::Module(index),
    };
    nodes.iter().map(node).chain(shared_waits.iter().copied().map(Node::SharedWait)).collect()
}
