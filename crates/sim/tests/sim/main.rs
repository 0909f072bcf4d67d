//! The simulator as a client sees it.

mod deletes;
mod deployments;
mod resources;
mod wire;

use std::rc::Rc;
use std::time::Duration;

use armplan_sim::{Options, SUBSCRIPTION, Simulator, VirtualClock};
use armplan_transport::{Clock, Headers, Method, NoReply, Request, Transport};
use serde_json::{Value, json};

const ORIGIN: &str = "http://127.0.0.1:1";

struct Azure {
    sim: Simulator,
    clock: Rc<VirtualClock>,
    transport: Rc<dyn Transport>,
    token: &'static str,
}

struct Reply {
    status: u16,
    headers: Headers,
    /// Text that is not JSON is a string.
    body: Value,
}

impl Reply {
    /// The error's code, in any of its shapes.
    fn code(&self) -> &str {
        let places = ["/error/code", "/code", "/Code", "/Error/Code"];
        places.iter().find_map(|place| self.body.pointer(place)?.as_str()).unwrap_or("")
    }

    fn outcome(&self) -> (u16, &str) {
        (self.status, self.code())
    }
}

fn group() -> String {
    format!("/subscriptions/{SUBSCRIPTION}/resourceGroups/rg-test")
}

/// `rest` follows `Microsoft.`.
fn id(rest: &str) -> String {
    format!("{}/providers/Microsoft.{rest}", group())
}

fn with(properties: Value) -> Value {
    json!({ "location": "westeurope", "properties": properties })
}

impl Azure {
    fn new() -> Self {
        Self::with(Options::default())
    }

    fn with(options: Options) -> Self {
        let (sim, clock) = (Simulator::new(options), VirtualClock::new());
        Self { transport: sim.transport(clock.clone()), sim, clock, token: "token" }
    }

    fn try_send(&self, method: Method, path: &str, body: Value) -> Result<Reply, NoReply> {
        let version = if path.contains("api-version") { "" } else { "api-version=2024-01-01" };
        let separator = if path.contains('?') { '&' } else { '?' };
        let url = if path.starts_with(ORIGIN) {
            path.into()
        } else {
            format!("{ORIGIN}{path}{separator}{version}")
        };
        let headers = Headers(vec![("Authorization".into(), format!("Bearer {}", self.token))]);
        let request =
            Request { method, url, headers, body: (!body.is_null()).then(|| body.to_string()) };
        let response = self.clock.run(self.transport.send(request))?;
        let body = serde_json::from_str(&response.body).unwrap_or(response.body.into());
        Ok(Reply { status: response.status, headers: response.headers, body })
    }

    fn send(&self, method: Method, path: &str, body: Value) -> Reply {
        self.try_send(method, path, body).unwrap()
    }

    fn get(&self, path: &str) -> Reply {
        self.send(Method::Get, path, Value::Null)
    }

    fn post(&self, path: &str) -> Reply {
        self.send(Method::Post, path, Value::Null)
    }

    fn wait(&self, seconds: u64) {
        self.clock.run(self.clock.sleep(Duration::from_secs(seconds)));
    }

    fn put(&self, path: &str, body: Value) -> Reply {
        let reply = self.send(Method::Put, path, body);
        self.wait(30);
        reply
    }

    /// The final answer, after following `Location`.
    fn delete(&self, path: &str) -> Reply {
        let mut reply = self.send(Method::Delete, path, Value::Null);
        while reply.status == 202 {
            self.wait(1);
            reply = self.get(
                reply
                    .headers
                    .get("location")
                    .or(reply.headers.get("azure-asyncoperation"))
                    .unwrap(),
            );
        }
        reply
    }

    fn list(&self, path: &str) -> Vec<Value> {
        let page = self.get(path).body;
        let rest = page["nextLink"].as_str().map(|link| self.list(link)).unwrap_or_default();
        [page["value"].as_array().unwrap().clone(), rest].concat()
    }

    fn names(&self, path: &str) -> Vec<String> {
        self.list(path).iter().map(|item| item["name"].as_str().unwrap().into()).collect()
    }
}
