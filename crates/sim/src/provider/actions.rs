//! POST actions such as `listKeys`, and stand-ins for run-time values that no kind models.

use armplan_resource::ResourceId;
use armplan_template::ActionCall;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Kind;
use super::kinds::expand;
use crate::error::Result;
use crate::json::{each_string, entry};
use crate::world::{World, guid};

/// A value that a template has read, and that lasts as long as its resource.
#[derive(Clone, Serialize, Deserialize)]
pub struct StandIn {
    /// `None` for one in the resource's body.
    pub action: Option<String>,
    /// The digest of the action's request body, if it had one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    request: Option<String>,
    /// Keys and indexes.
    path: Vec<Value>,
    value: Value,
}

impl StandIn {
    /// Changes nothing that is there already.
    pub fn apply(&self, body: &mut Value) {
        let mut place = body;
        for step in &self.path {
            match (step.as_str(), step.as_u64()) {
                (Some(key), _) if place.is_object() || place.is_null() => place = entry(place, key),
                (_, Some(index)) if place.is_array() || place.is_null() => {
                    let mut items = place.as_array().cloned().unwrap_or_default();
                    // Earlier items are empty objects, which a later read can add to.
                    items.resize(items.len().max(index as usize), json!({}));
                    items.resize(items.len().max(index as usize + 1), Value::Null);
                    *place = items.into();
                    place = &mut place[index as usize];
                }
                _ => return,
            }
        }
        if place.is_null() {
            *place = self.value.clone();
        }
    }
}

impl World {
    /// The result of a POST. In a kind's result, `{request}` is a digest of the request's body.
    pub fn act(&self, call: &ActionCall) -> Result<Value> {
        let ActionCall { id, action, .. } = call;
        let body = self.read(id)?;
        let (kind, resource, request) = (Kind::of(id), self.resource(id), digest(call));
        let mut result = match kind.actions.get(action) {
            Some(result) => {
                let mut result = result.clone();
                each_string(&mut result, &mut |text| {
                    *text = text.replace("{request}", request.as_deref().unwrap_or_default());
                });
                expand(&result, id, "", resource.map(|it| it.created).unwrap_or_default())
            }
            // Settings that have no GET are read this way.
            None if action == "list" => body,
            None => json!({}),
        };
        let invented = resource.iter().flat_map(|resource| &resource.invented);
        for stand_in in
            invented.filter(|it| it.action.as_ref() == Some(action) && it.request == request)
        {
            stand_in.apply(&mut result);
        }
        Ok(result)
    }

    /// Makes up a value for `path` in a resource's body, or in the result of a `call`, and
    /// keeps it with the resource.
    pub fn invent(
        &mut self,
        id: &ResourceId,
        call: Option<&ActionCall>,
        path: &[Value],
    ) -> StandIn {
        if self.resource(id).is_none() && self.exists(id) {
            self.store(id, json!({}));
            if let Some(resource) = self.resource_mut(id) {
                resource.unlisted = true;
            }
        }
        let life = self.resource(id).map(|resource| resource.created).unwrap_or_default();
        let (action, request) = (call.map(|call| call.action.clone()), call.and_then(digest));
        let salt = request.as_deref().unwrap_or_default();
        let unique = guid(&format!("{} {} {}{salt}", id.key(), life.0, json!(path)));
        let value = fitting_value(path.last().and_then(Value::as_str).unwrap_or(""), id, &unique);
        let stand_in = StandIn { action, request, path: path.to_vec(), value };
        if let Some(resource) = self.resource_mut(id) {
            resource.invented.push(stand_in.clone());
        }
        stand_in
    }
}

/// Tells request bodies apart whatever the order of their keys, and keeps none of their secrets.
fn digest(call: &ActionCall) -> Option<String> {
    let mut body = call.body.clone()?;
    body.sort_all_objects();
    Some(guid(&body.to_string()))
}

/// A value of the sort that the property's name suggests.
fn fitting_value(property: &str, id: &ResourceId, unique: &str) -> Value {
    let property = property.to_lowercase();
    let host = format!("{}-{}.example.net", id.name().to_lowercase(), &unique[..8]);
    let sorts = [
        ("uri url endpoint", json!(format!("https://{host}/"))),
        ("fqdn hostname domain domainname", json!(host)),
        ("ipaddress", json!("203.0.113.7")),
        ("port count", json!(1)),
        ("addresses configs configurations connections interfaces servers ids", json!([])),
        ("properties settings profile identity", json!({})),
    ];
    let fitting = sorts
        .into_iter()
        .find(|(endings, _)| endings.split(' ').any(|ending| property.ends_with(ending)));
    fitting.map_or_else(|| unique.into(), |(_, value)| value)
}
