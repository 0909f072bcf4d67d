//! The one place in the files that a difference comes from.

use armplan_format::{Change, Difference, PropertyPath, Request, Segment};
use armplan_plan::item_indexes;
use armplan_resource::{Target, field};
use armplan_syntax::{Document, Json, Location, Sources, Span};
use armplan_template::{Observed, Secrets, provenance};
use serde_json::Value;

use crate::Workspace;
use crate::evaluated::Evaluated;
use crate::load::Loaded;
use crate::planned::older_target;
use crate::session::job_at;

/// Where the new value of one of a change's differences is set. For a property that is removed, it
/// is where the older version set it or, without one, what used to hold it.
pub fn setter(
    workspace: &Workspace,
    request: &Request,
    change: &Change,
    difference: &Difference,
) -> Option<Location> {
    let job = job_at(workspace, request, change.workload)?;
    if difference.after.is_none()
        && let Some(loaded) = Loaded::older(workspace, request, job)
    {
        let mut older = Evaluated::new(loaded, older_target(job, &job.target));
        older.evaluate(&Observed::default(), Secrets::Hide);
        if let Some(own) = older.outline.resources.iter().find(|it| it.id == change.id) {
            let path = &difference.segments;
            return find(&older.loaded, &older.target, &own.address, &own.body, path);
        }
    }
    let loaded = Loaded::new(&workspace.new, request, job.template.as_ref()?);
    let (address, body) = (change.address.as_ref()?, change.body.as_ref()?);
    find(&loaded, &job.target, address, body, &difference.segments)
}

/// A value that passes unchanged through variables and parameters is set where it is spelt out.
/// Any other is set in its resource.
fn find(
    loaded: &Loaded,
    target: &Target,
    address: &str,
    body: &Value,
    path: &PropertyPath,
) -> Option<Location> {
    let (steps, value) = descend(body, path);
    let observed = Observed::default();
    let trail = provenance(&loaded.sources, &loaded.request(target, &observed)?, address, &steps);
    let spelt = |(_, span): &(_, Span)| spelling(&loaded.sources, *span, path.last_field(), value);
    let span = trail.iter().find_map(spelt).or(trail.first().map(|(_, span)| *span))?;
    Some(loaded.sources.locate(span))
}

/// The keys and indexes of as much of the path as the body has, and the value there.
fn descend<'a>(body: &'a Value, path: &PropertyPath) -> (Vec<String>, &'a Value) {
    let (mut steps, mut value) = (Vec::new(), body);
    for segment in path.segments() {
        let (step, inner) = match (segment, value) {
            (Segment::Field(key), _) => (key.clone(), field(value, key)),
            (Segment::Item { item }, Value::Array(items)) => {
                match item_indexes(items).get(item).copied() {
                    Some(index) => (index.to_string(), &items[index]),
                    None => break,
                }
            }
            _ => break,
        };
        steps.push(step);
        value = inner;
    }
    (steps, value)
}

/// The JSON at `span` if it is this very value, or else its only member `key` that is.
fn spelling(sources: &Sources, span: Span, key: &str, value: &Value) -> Option<Span> {
    let (document, _) = Document::parse(span.file, sources.get(span.file).text.clone());
    let json = document.all().find(|json| json.span() == span)?;
    let is_it = |json: &Json| match value {
        Value::String(text) => json.as_str() == Some(text),
        Value::Number(number) => json.as_int().is_some_and(|own| number.as_i64() == Some(own)),
        Value::Bool(flag) => json.as_bool() == Some(*flag),
        _ => false,
    };
    if is_it(&json) {
        return Some(span);
    }
    let mut members = json.descendants().filter_map(|part| part.get(key)).filter(is_it);
    members.next().filter(|_| members.next().is_none()).map(Json::span)
}
