//! The network, the clock and the token, as the planner wants them.

use std::cell::RefCell;
use std::process::Command;
use std::rc::Rc;
use std::time::{Duration, SystemTime};

use armplan_planner::{Client, Credential, FixedToken, Rejection};
use armplan_resource::Target;
use armplan_syntax::MAX_FILE_BYTES;
use armplan_transport::{Clock, Headers, LocalBoxFuture, NoReply, Request, Response, Transport};
use ureq::{Agent, Proxy};

use crate::{Exit, terminal};

/// ARM gives a provider 60 seconds.
const TIMEOUT: Duration = Duration::from_secs(100);
const MAX_REPLY_BYTES: u64 = 256 << 20;
const KEPT_CONNECTIONS: usize = 32;

pub struct SystemClock;

impl Clock for SystemClock {
    fn now(&self) -> Duration {
        SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
    }

    fn sleep(&self, duration: Duration) -> LocalBoxFuture<'_, ()> {
        Box::pin(tokio::time::sleep(duration))
    }
}

pub fn block_on<T>(future: impl Future<Output = T>) -> Result<T, Exit> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let value = runtime.block_on(future);
    // A request that a cancel left behind is not worth waiting for.
    runtime.shutdown_background();
    Ok(value)
}

pub fn client(endpoint: Option<&str>, target: &Target) -> Result<Client, Exit> {
    let endpoint = endpoint.unwrap_or(target.cloud.arm_endpoint());
    let credential: Rc<dyn Credential> = match std::env::var("ARMPLAN_TOKEN")
        .ok()
        .filter(|token| !token.trim().is_empty())
    {
        Some(token) => Rc::new(FixedToken(token.trim().trim_start_matches("Bearer ").to_owned())),
        None => Rc::new(AzureCli { target: target.clone(), token: RefCell::default() }),
    };
    Client::new(endpoint, Rc::new(Http(agent(endpoint, 0))), Rc::new(SystemClock), credential)
        .map_err(Exit::WrongCall)
}

/// Plain HTTP is for loopback, which no proxy should see.
fn agent(url: &str, redirects: u32) -> Agent {
    let config = Agent::config_builder()
        .proxy(Proxy::try_from_env().filter(|_| url.starts_with("https:")))
        .max_redirects(redirects)
        .http_status_as_error(false)
        .timeout_global(Some(TIMEOUT))
        .max_idle_connections(KEPT_CONNECTIONS)
        .max_idle_connections_per_host(KEPT_CONNECTIONS)
        .user_agent(concat!("armplan/", env!("CARGO_PKG_VERSION")));
    config.build().into()
}

/// Carries no token.
pub fn download(url: &str) -> Result<Vec<u8>, String> {
    let mut response = agent(url, 5).get(url).call().map_err(|error| error.to_string())?;
    if !response.status().is_success() {
        return Err(format!("HTTP {}", response.status()));
    }
    response
        .body_mut()
        .with_config()
        .limit(MAX_FILE_BYTES as u64)
        .read_to_vec()
        .map_err(|error| error.to_string())
}

struct Http(Agent);

impl Transport for Http {
    fn send(&self, request: Request) -> LocalBoxFuture<'_, Result<Response, NoReply>> {
        let agent = self.0.clone();
        let exchange = move || -> Result<Response, ureq::Error> {
            let builder =
                ureq::http::Request::builder().method(request.method.as_str()).uri(request.url);
            let builder = request
                .headers
                .0
                .into_iter()
                .fold(builder, |builder, (name, value)| builder.header(name, value));
            let mut response = match (request.body, request.method.as_str()) {
                (None, "GET" | "HEAD" | "DELETE") => agent.run(builder.body(())?)?,
                (body, _) => agent.run(builder.body(body.unwrap_or_default())?)?,
            };
            let headers = response.headers().iter().filter_map(|(name, value)| {
                Some((name.to_string(), value.to_str().ok()?.to_owned()))
            });
            let (status, headers) = (response.status().as_u16(), Headers(headers.collect()));
            let body = response
                .body_mut()
                .with_config()
                .limit(MAX_REPLY_BYTES)
                .lossy_utf8(true)
                .read_to_string()?;
            Ok(Response { status, headers, body })
        };
        Box::pin(async move {
            let outcome = tokio::task::spawn_blocking(exchange)
                .await
                .map_err(|error| NoReply(error.to_string()))?;
            outcome.map_err(|error| NoReply(error.to_string()))
        })
    }
}

struct AzureCli {
    target: Target,
    /// Empty once asking has failed, so that the cause is told once.
    token: RefCell<Option<Option<String>>>,
}

impl AzureCli {
    fn ask(&self) -> Result<String, String> {
        let mut command = Command::new(if cfg!(windows) { "az.cmd" } else { "az" });
        command.args([
            "account",
            "get-access-token",
            "--output",
            "json",
            "--resource",
            self.target.cloud.arm_endpoint(),
        ]);
        match (&self.target.subscription, &self.target.tenant) {
            (Some(subscription), _) => command.arg(format!("--subscription={subscription}")),
            (None, Some(tenant)) => command.arg(format!("--tenant={tenant}")),
            (None, None) => &mut command,
        };
        let output =
            command.output().map_err(|error| format!("the Azure CLI cannot be run: {error}"))?;
        let reply: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap_or_default();
        let failed = || {
            format!("the Azure CLI gave none: {}", String::from_utf8_lossy(&output.stderr).trim())
        };
        reply["accessToken"].as_str().map(str::to_owned).ok_or_else(failed)
    }
}

impl Credential for AzureCli {
    fn token(&self, rejected: Option<Rejection>) -> LocalBoxFuture<'_, Option<String>> {
        let ask = || {
            self.ask()
                .inspect_err(|why| {
                    terminal::error(&format!("ARMPLAN_TOKEN holds no token, and {why}"))
                })
                .ok()
        };
        let current = self.token.borrow_mut().get_or_insert_with(ask).clone();
        let token = match rejected {
            None => current,
            Some(Rejection { claims: Some(_), .. }) => {
                terminal::error(
                    "Azure wants a stronger sign-in, such as MFA. Run `az login` again, and then \
                     this command.",
                );
                None
            }
            Some(_) => ask()
                .filter(|fresh| Some(fresh) != current.as_ref())
                .inspect(|fresh| drop(self.token.replace(Some(Some(fresh.clone()))))),
        };
        Box::pin(async move { token })
    }
}
