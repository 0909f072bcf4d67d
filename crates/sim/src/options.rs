//! What a test or a demo can set and see.

use std::collections::{BTreeMap, BTreeSet};

use armplan_resource::ResourceId;
use armplan_transport::Method;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::Habit;

/// How the simulated Azure behaves. Times are in milliseconds unless a field says otherwise.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Options {
    /// Decides every random choice, such as ids, durations and which requests meet a fault.
    pub seed: u64,
    /// The round trip of a request through a transport.
    pub latency_ms: u64,
    /// How long one resource takes to write, give or take a half.
    pub deploy_ms: u64,
    /// How long an asynchronous delete takes.
    pub delete_ms: u64,
    /// How long a deleted resource goes on holding what it used, where Azure is known to do so.
    pub linger_ms: u64,
    /// How long a deleted lock goes on blocking.
    pub lock_linger_ms: u64,
    /// How long Resource Graph goes on showing a resource as it was before a change.
    pub graph_lag_ms: u64,
    /// How long the list of a type goes on showing a resource as it was before a change.
    pub list_lag_ms: u64,
    /// The seconds that `Retry-After` asks for while an operation runs.
    pub retry_after: u64,
    /// The most items on one page of a list.
    pub page_size: usize,
    /// Leaves out every response header that a browser might not be allowed to read.
    pub hide_headers: bool,
    /// Answers 429 when requests come faster than ARM's token buckets allow.
    pub throttle: bool,
    /// The share of requests, from 0 to 1, that meet a 429, a 5xx or a dropped reply.
    pub fault_rate: f64,
    /// Answers writes with a claims challenge, unless the token contains `mfa`.
    pub require_mfa: bool,
    /// The caller's role, unless the token is `reader` or `contributor`.
    pub role: Role,
    /// Deployments make up the groups, parents and `existing` resources that they lack, and accept
    /// any name and api-version.
    pub lenient: bool,
    /// Types that accept only these api-versions. Others accept any well-formed one.
    pub api_versions: BTreeMap<String, Vec<String>>,
    /// Deployments write other ids than their templates give, as if ARM evaluated differently. A
    /// key is one or more whole segments of an id, in any case, and its value takes their place.
    pub write_instead: BTreeMap<String, String>,
    /// Policy aliases, each with the path that it stands for. Providers list these; any other
    /// stands for the property of its name.
    pub aliases: BTreeMap<String, String>,
    /// The habits that are switched on.
    pub habits: BTreeSet<Habit>,
}

impl Options {
    /// The id that a deployment writes when its template gives `id`, if that is another one.
    pub(crate) fn written_instead_of(&self, id: &ResourceId) -> Option<ResourceId> {
        let path = format!("{}/", id.as_str());
        for (given, written) in &self.write_instead {
            let given = format!("/{}/", given.trim_matches('/').to_ascii_lowercase());
            if let Some(start) = path.to_ascii_lowercase().find(&given) {
                let (before, after) = (&path[..start], &path[start + given.len()..]);
                let path = format!("{before}/{}/{after}", written.trim_matches('/'));
                return path.trim_end_matches('/').parse().ok();
            }
        }
        None
    }
}

impl Default for Options {
    fn default() -> Self {
        Self {
            seed: 0,
            latency_ms: 0,
            deploy_ms: 120,
            delete_ms: 200,
            linger_ms: 1500,
            lock_linger_ms: 0,
            graph_lag_ms: 30_000,
            list_lag_ms: 0,
            retry_after: 1,
            page_size: 100,
            hide_headers: false,
            throttle: false,
            fault_rate: 0.0,
            require_mfa: false,
            role: Role::Owner,
            lenient: false,
            api_versions: BTreeMap::new(),
            aliases: BTreeMap::new(),
            write_instead: BTreeMap::new(),
            habits: BTreeSet::new(),
        }
    }
}

/// The caller's built-in role, at every scope.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Role {
    #[default]
    Owner,
    Contributor,
    Reader,
}

/// Something that goes wrong with the requests that match.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Fault {
    /// `None` matches every method. Only a fault on `PUT` also hits the resources that a
    /// deployment writes.
    #[serde(
        default,
        serialize_with = "write_optional_method",
        deserialize_with = "read_optional_method"
    )]
    pub method: Option<Method>,
    /// Matched without regard to case. A final `$` stands for the end of the path.
    #[serde(default)]
    pub path_contains: String,
    /// How many more requests it hits. `None` is for ever.
    #[serde(default)]
    pub times: Option<u32>,
    pub effect: Effect,
}

impl Fault {
    /// A fault that hits every matching request.
    pub fn always(method: Method, path_contains: &str, effect: Effect) -> Self {
        Self { method: Some(method), path_contains: path_contains.into(), times: None, effect }
    }

    /// A fault that hits only the next matching request.
    pub fn once(method: Method, path_contains: &str, effect: Effect) -> Self {
        Self { times: Some(1), ..Self::always(method, path_contains, effect) }
    }

    pub(crate) fn matches(&self, method: Method, path: &str) -> bool {
        let (path, wanted) = (path.to_lowercase(), self.path_contains.to_lowercase());
        self.times != Some(0)
            && self.method.is_none_or(|own| own == method)
            && wanted
                .strip_suffix('$')
                .map_or_else(|| path.contains(&wanted), |end| path.ends_with(end))
    }
}

/// What a fault does to a request.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Effect {
    /// Refuses at once, and changes nothing.
    Error { status: u16, code: String, message: String },
    /// Accepts a DELETE with a 202, or a PUT, and fails it later. The PUT leaves its resource in
    /// state `Failed`.
    AsyncError { status: u16, code: String, message: String },
    /// Answers with an HTML page, and changes nothing.
    Markup { status: u16 },
    /// The request never arrives.
    DropBefore,
    /// The request takes effect, and the reply never arrives.
    DropAfter,
    /// The request takes this much longer to arrive, and is then answered as usual.
    Delay { ms: u64 },
}

impl Effect {
    pub fn error(status: u16, code: &str, message: &str) -> Self {
        Self::Error { status, code: code.into(), message: message.into() }
    }

    pub fn async_error(status: u16, code: &str, message: &str) -> Self {
        Self::AsyncError { status, code: code.into(), message: message.into() }
    }
}

/// A request that the simulator received, and the status that it answered with.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Logged {
    #[serde(serialize_with = "write_method")]
    pub method: Method,
    /// Unescaped, and without the query.
    pub path: String,
    pub query: String,
    /// 0 if the reply was dropped.
    pub status: u16,
}

fn write_method<S: Serializer>(method: &Method, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(method.as_str())
}

fn write_optional_method<S: Serializer>(
    method: &Option<Method>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    method.map(Method::as_str).serialize(serializer)
}

fn read_optional_method<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<Method>, D::Error> {
    let parse = |text: String| {
        Method::parse(&text).ok_or_else(|| serde::de::Error::custom("not an HTTP method"))
    };
    Option::<String>::deserialize(deserializer)?.map(parse).transpose()
}
