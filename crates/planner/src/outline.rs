//! An expansion, as the planner takes it.

use std::collections::HashMap;

use armplan_format::{ChangeId, Warning};
use armplan_plan::{Declared, Link, Module, Outline, Pattern, Referenced, Skipped};
use armplan_syntax::{Location, Sources, Span};
use armplan_template::{Expansion, Node, Resource, Secrets};

/// Copies of one declaration share a span, and finding a column means counting characters.
struct Locator<'a>(&'a Sources, HashMap<Span, Location>);

impl Locator<'_> {
    fn locate(&mut self, span: Span) -> Location {
        self.1.entry(span).or_insert_with(|| self.0.locate(span)).clone()
    }
}

pub(crate) fn outline(sources: &Sources, expansion: &Expansion) -> Outline {
    let mut places = Locator(sources, HashMap::new());
    let mut outline = Outline {
        resources: expansion
            .resources
            .iter()
            .map(|resource| declared(resource, places.locate(resource.span)))
            .collect(),
        outputs: expansion
            .outputs
            .iter()
            .map(|(name, value)| (name.clone(), value.to_json(Secrets::Hide)))
            .collect(),
        ..Outline::default()
    };
    for (index, deployment) in expansion.deployments.iter().enumerate() {
        let upwards =
            std::iter::successors(Some(index), |&index| expansion.deployments[index].parent);
        let nested = upwards
            .map(|index| &expansion.deployments[index])
            .filter(|module| module.parent.is_some());
        let mut path: Vec<String> =
            nested.map(|module| module.name.as_ref().unwrap_or(&module.address).clone()).collect();
        path.reverse();
        let source = deployment.parent.map(|_| places.locate(deployment.span));
        outline.modules.push(Module {
            path,
            parent: deployment.parent,
            source,
            depends_on: links(&deployment.depends_on),
        });
    }
    for reference in &expansion.references {
        outline.references.push(Referenced {
            id: reference.id.clone(),
            pattern: Pattern::new(&reference.resource_type, &reference.pattern),
            api_version: reference.api_version.clone(),
            module: reference.deployment,
            source: places.locate(reference.span),
        });
    }
    for skipped in &expansion.skipped {
        let condition = places.locate(skipped.span);
        outline.skipped.push(Skipped {
            id: skipped.id.clone(),
            declaration: skipped.declaration.clone(),
            condition,
        });
    }
    for gap in &expansion.gaps {
        outline.gaps.push(Warning {
            source: Some(places.locate(gap.span)),
            ..Warning::severe("incomplete", &gap.message)
        });
    }
    outline
}

fn declared(resource: &Resource, source: Location) -> Declared {
    let (id, pattern) = match &resource.id {
        Some(id) => (ChangeId::Known(id.clone()), Pattern::default()),
        None => {
            let id = resource.id_value.to_json(Secrets::Hide);
            let cause =
                id["$unknown"].as_str().unwrap_or("its name is made from a secret").to_owned();
            (ChangeId::Unknown { cause }, Pattern::new(&resource.resource_type, &resource.pattern))
        }
    };
    Declared {
        id,
        pattern,
        resource_type: resource.resource_type.clone(),
        api_version: resource.api_version.clone(),
        body: resource.body.to_json(Secrets::Hide).into(),
        revealed: resource.body.has_secret().then(|| resource.body.to_json(Secrets::Show)),
        maybe: resource.maybe,
        managed: resource.managed,
        module: resource.deployment,
        declaration: resource.declaration.clone(),
        address: resource.address.clone(),
        depends_on: links(&resource.depends_on),
        source,
    }
}

fn links(nodes: &[Node]) -> Vec<Link> {
    let link = |node: &Node| match *node {
        Node::Resource(index) => Link::Resource(index),
        Node::Deployment(index) => Link::Module(index),
    };
    nodes.iter().map(link).collect()
}
