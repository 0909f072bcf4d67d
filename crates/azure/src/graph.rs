//! Azure Resource Graph: many subscriptions in few requests. It lags, and silently leaves out what
//! the caller may not read, so nothing that it says may decide a delete.

use std::time::Duration;

use armplan_resource::{ResourceId, ScopeKind};
use armplan_transport::{Method, Response};
use serde_json::{Value, json};

use crate::client::body;
use crate::{ArmError, Call, Client, ErrorKind};

const PATH: &str = "/providers/Microsoft.ResourceGraph/resources";
const VERSION: &str = "2022-10-01";
/// The most that a page can have.
const PAGE_ROWS: usize = 1000;
const LONGEST_QUOTA_WAIT: Duration = Duration::from_secs(60);

/// A query, and how far its pages have been read.
pub struct GraphQuery {
    request: Value,
    page_rows: usize,
    is_done: bool,
    /// The caller's quota is spent until then.
    not_before: Duration,
    /// How many rows there are in all, once a page has said so.
    pub total: Option<usize>,
}

impl GraphQuery {
    /// `scope` is the tenant, a management group or a subscription. To be paged, a query must give
    /// the column `id` and have an order.
    pub fn new(scope: &ResourceId, query: &str) -> Self {
        let mut request = json!({"query": query, "options": {"resultFormat": "objectArray"}});
        match scope.scope_kind() {
            Some(ScopeKind::Tenant) => {}
            Some(ScopeKind::ManagementGroup) => request["managementGroups"] = json!([scope.name()]),
            _ => request["subscriptions"] = json!([scope.subscription()]),
        }
        let not_before = Duration::ZERO;
        Self { request, page_rows: PAGE_ROWS, is_done: false, not_before, total: None }
    }
}

impl Client {
    /// The rows of the query's next page, or `None` after the last.
    pub async fn next_page(&self, query: &mut GraphQuery) -> Result<Option<Vec<Value>>, ArmError> {
        if query.is_done {
            return Ok(None);
        }
        if let Some(wait) = query.not_before.checked_sub(self.clock().now()) {
            self.clock().sleep(wait).await;
        }
        let response = self.send_graph_query(query).await?;
        query.not_before = self.clock().now() + quota_wait(&response).unwrap_or_default();
        let mut page = body(&response)?;
        let Value::Array(rows) = page["data"].take() else {
            return Err(ArmError::new(ErrorKind::Refused, "UnreadableReply", "it has no rows"));
        };
        query.total = page["totalRecords"].as_u64().map(|total| total as usize);
        match page["$skipToken"].as_str().filter(|token| !token.is_empty()) {
            Some(token) => query.request["options"]["$skipToken"] = token.into(),
            None if page["resultTruncated"] == "true" => {
                return Err(ArmError::new(ErrorKind::Refused, "Truncated", "its rows are cut off"));
            }
            None => query.is_done = true,
        }
        Ok(Some(rows))
    }

    /// A page of large bodies is refused, and then asked for again with fewer rows.
    async fn send_graph_query(&self, query: &mut GraphQuery) -> Result<Response, ArmError> {
        loop {
            query.request["options"]["$top"] = query.page_rows.into();
            let call = Call::new(Method::Post, &ResourceId::tenant(), PATH, VERSION);
            match self.send(&call.body(&query.request)).await {
                Err(error)
                    if error.cause().code == "ResponsePayloadTooLarge" && query.page_rows > 1 =>
                {
                    query.page_rows = query.page_rows.div_ceil(4);
                }
                result => return result,
            }
        }
    }
}

/// How long until the next query is allowed, if this one has spent the quota. Where a browser hides
/// these headers, the next one meets a 429, which the client waits out.
fn quota_wait(response: &Response) -> Option<Duration> {
    response.headers.get("x-ms-user-quota-remaining").filter(|left| left.trim() == "0")?;
    let reset: jiff::civil::Time =
        response.headers.get("x-ms-user-quota-resets-after")?.trim().parse().ok()?;
    let wait = reset.duration_since(jiff::civil::Time::midnight()).unsigned_abs();
    Some(wait.min(LONGEST_QUOTA_WAIT))
}
