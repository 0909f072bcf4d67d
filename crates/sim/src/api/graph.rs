//! Azure Resource Graph: an index that lags, with pages and a quota (Microsoft Learn,
//! governance/resource-graph/concepts: work-with-data and guidance-for-throttled-requests).

use std::collections::BTreeMap;
use std::time::Duration;

use armplan_resource::ResourceId;
use serde_json::{Value, json};

use super::lists::is_indexed;
use super::{Call, Reply};
use crate::error::{Error, Result};
use crate::json::Json;
use crate::world::World;

const MOST_ROWS: usize = 1000;
const ROWS_BY_DEFAULT: usize = 100;
const QUOTA: u32 = 15;
const QUOTA_WINDOW: Duration = Duration::from_secs(5);
/// The few types of children that it has.
const CHILD_TYPES: [&str; 3] = [
    "Microsoft.Compute/virtualMachines/extensions",
    "Microsoft.Sql/servers/databases",
    "Microsoft.Web/sites/slots",
];

#[derive(Clone, Default)]
pub struct Graph {
    /// What it still shows of each resource that has changed, and until when. `None` is nothing.
    behind: BTreeMap<ResourceId, (Duration, Option<Value>)>,
    queries: u32,
    quota_resets: Duration,
}

impl Graph {
    pub fn catch_up(&mut self) {
        self.behind.clear();
    }
}

impl World {
    /// Comes before anything changes what a GET of this resource shows.
    pub fn hold_graph_back(&mut self, id: &ResourceId) {
        if self.options.graph_lag_ms == 0 || self.shown_late(id).is_some() || !is_in_graph(id) {
            return;
        }
        let shown = (self.after(self.options.graph_lag_ms), self.view(id));
        self.session.graph.behind.insert(id.clone(), shown);
    }

    fn shown_late(&self, id: &ResourceId) -> Option<&Option<Value>> {
        let (until, body) = self.session.graph.behind.get(id)?;
        (*until > self.now).then_some(body)
    }

    pub(super) fn query_graph(&mut self, call: &Call) -> Result<Reply> {
        let graph = &mut self.session.graph;
        if self.now >= graph.quota_resets {
            (graph.queries, graph.quota_resets) = (0, self.now + QUOTA_WINDOW);
        }
        graph.queries += 1;
        let seconds = (graph.quota_resets - self.now).as_secs_f64().ceil() as u64;
        let left = QUOTA.checked_sub(graph.queries);
        let reply = match left {
            Some(_) => Reply::ok(self.graph_page(&call.json()?)?),
            None => {
                let error =
                    Error::new(429, "RateLimiting", "Client application has been throttled.");
                Reply::from(error).header("retry-after", seconds)
            }
        };
        Ok(reply
            .header("x-ms-user-quota-remaining", left.unwrap_or(0))
            .header("x-ms-user-quota-resets-after", format!("00:00:{seconds:02}")))
    }

    fn graph_page(&self, request: &Value) -> Result<Value> {
        let columns = projected(request.text("query"))?;
        let subscriptions = self.subscriptions_asked(request);
        let present = self.state.resources.values().map(|resource| &resource.id);
        let present = present.filter(|id| self.shown_late(id).is_none() && is_in_graph(id));
        let late = self.session.graph.behind.keys();
        let late = late.filter(|id| matches!(self.shown_late(id), Some(Some(_))));
        let mut ids: Vec<&ResourceId> = present.chain(late).collect();
        ids.retain(|id| subscriptions.iter().any(|subscription| subscription.contains(id)));
        ids.sort();

        let options = &request["options"];
        let top = options["$top"].as_u64().map_or(ROWS_BY_DEFAULT, |top| top as usize);
        let after = options["$skipToken"].as_str().unwrap_or_default();
        let rest = &ids[ids.partition_point(|id| id.key() <= after)..];
        let served = &rest[..rest.len().min(top.clamp(1, MOST_ROWS))];
        let mut page = json!({
            "totalRecords": ids.len(),
            "count": served.len(),
            "data": served.iter().map(|id| self.graph_row(id, &columns)).collect::<Value>(),
            "facets": [],
            "resultTruncated": "false",
        });
        if let Some(last) = served.last().filter(|_| served.len() < rest.len()) {
            page["$skipToken"] = last.key().into();
        }
        Ok(page)
    }

    fn subscriptions_asked(&self, request: &Value) -> Vec<ResourceId> {
        let (named, groups) = (request.items("subscriptions"), request.items("managementGroups"));
        let has = |names: &[Value], id: &ResourceId| {
            names.iter().filter_map(Value::as_str).any(|name| name.eq_ignore_ascii_case(id.name()))
        };
        let is_asked = |subscription: &ResourceId| {
            (named.is_empty() && groups.is_empty())
                || has(named, subscription)
                || self.management_groups_above(subscription).iter().any(|it| has(groups, it))
        };
        self.subscriptions().into_iter().filter(is_asked).collect()
    }

    fn graph_row(&self, id: &ResourceId, columns: &[&str]) -> Value {
        let body =
            self.shown_late(id).cloned().unwrap_or_else(|| self.view(id)).unwrap_or_default();
        let cell = |column: &str| match (column, body.at(column)) {
            ("type", _) => id.resource_type().to_lowercase().into(),
            ("location", _) => crate::provider::location_code(body.text(column)).into(),
            ("kind" | "managedBy", Value::Null) => "".into(),
            (_, value) => value.clone(),
        };
        columns.iter().map(|column| (*column, cell(column))).collect()
    }
}

fn is_in_graph(id: &ResourceId) -> bool {
    is_indexed(id) || CHILD_TYPES.iter().any(|child_type| id.is_type(child_type))
}

/// The columns of a query of the one form that is understood here.
fn projected(query: &str) -> Result<Vec<&str>> {
    let stages: Vec<&str> = query.split('|').map(str::trim).collect();
    if let [table, projection, "order by id asc"] = stages[..]
        && table.eq_ignore_ascii_case("resources")
        && let Some(columns) = projection.strip_prefix("project ")
    {
        return Ok(columns.split(',').map(str::trim).collect());
    }
    let message = "The simulator answers only `resources | project COLUMNS | order by id asc`.";
    Err(Error::new(400, "InvalidQuery", message))
}
