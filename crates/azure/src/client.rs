//! Sends requests under one token, one limit on concurrency and one view of ARM's throttle.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;
use std::time::Duration;

use armplan_resource::ResourceId;
use armplan_transport::{Clock, Headers, LocalBoxFuture, Method, Request, Response, Transport};
use async_lock::{Mutex, Semaphore};
use serde_json::Value;

use crate::endpoint::Endpoint;
use crate::lag::OwnWrite;
use crate::versions::Versions;
use crate::{ArmError, Call, Credential, ErrorKind, Rejection, TokenInfo, token_info};

/// Asked before a write is sent again. A throttle or a sign-in can take minutes, in which the
/// reason for the write may have gone.
pub type StillWanted<'a> = &'a dyn Fn() -> LocalBoxFuture<'a, bool>;

pub(crate) fn always<'a>() -> LocalBoxFuture<'a, bool> {
    Box::pin(async { true })
}

const CONCURRENCY: usize = 32;
/// Tries of a request that meets a server fault or gets no reply, about eight seconds in all.
pub(crate) const TRIES: u32 = 6;
/// ARM itself gives up after this long when it empties a group.
const THROTTLE_PATIENCE: Duration = Duration::from_secs(15 * 60);
const TOKEN_TRIES: u32 = 5;

/// A session with one ARM endpoint. Its calls renew the token, wait out throttling, find an
/// api-version that works and try again after passing faults, so an error that they return is the
/// last word.
pub struct Client {
    pub(crate) endpoint: Endpoint,
    pub(crate) versions: Versions,
    /// The deployments and stacks that it has written lately.
    pub(crate) own_writes: RefCell<HashMap<ResourceId, OwnWrite>>,
    pub(crate) transport: Rc<dyn Transport>,
    clock: Rc<dyn Clock>,
    pub(crate) credential: Rc<dyn Credential>,
    slots: Semaphore,
    throttled_until: Cell<Duration>,
    /// Locked while the credential is asked, so that one 401 pauses every request. Holds the
    /// token, if any, that ARM refused and the credential could not better.
    token_gate: Mutex<Option<(String, ArmError)>>,
    /// The last token that ARM refused, and the one that the credential gave in its place.
    renewed: RefCell<Option<(String, String)>>,
}

impl Client {
    /// Sends nothing yet. It fails, with a message for the user, unless `endpoint` is an HTTPS
    /// origin or a plain HTTP one on loopback.
    pub fn new(
        endpoint: &str,
        transport: Rc<dyn Transport>,
        clock: Rc<dyn Clock>,
        credential: Rc<dyn Credential>,
    ) -> Result<Self, String> {
        Ok(Self {
            endpoint: Endpoint::parse(endpoint)?,
            versions: Versions::default(),
            own_writes: RefCell::default(),
            transport,
            clock,
            credential,
            slots: Semaphore::new(CONCURRENCY),
            throttled_until: Cell::default(),
            token_gate: Mutex::new(None),
            renewed: RefCell::default(),
        })
    }

    /// The origin that requests and the token go to, with no slash at its end.
    pub fn endpoint(&self) -> &str {
        self.endpoint.as_str()
    }

    /// The clock that it waits by.
    pub fn clock(&self) -> &dyn Clock {
        &*self.clock
    }

    /// Whom the present token is for. `None` without a token, or with one that is no JWT.
    pub async fn caller(&self) -> Option<TokenInfo> {
        token_info(&self.token().await.ok()?)
    }

    /// Makes a call and gives the body of its reply, or null if that is empty. It does not wait for
    /// an operation that the call starts; [`Self::complete`] does.
    pub async fn json(&self, call: &Call) -> Result<Value, ArmError> {
        body(&self.send(call).await?)
    }

    pub(crate) async fn send(&self, call: &Call) -> Result<Response, ArmError> {
        self.send_while(call, &always).await
    }

    pub(crate) async fn send_at_version(
        &self,
        call: &Call,
        api_version: &str,
        still_wanted: StillWanted<'_>,
    ) -> Result<Response, ArmError> {
        let mut request = self.request(call.method, self.endpoint.url(call, api_version));
        request.body = call.body.clone();
        if request.body.is_some() {
            request.headers.push("content-type", "application/json");
        }
        if call.if_match_any {
            request.headers.push("if-match", "*");
        }
        self.send_with_retries(request, if call.repeatable { TRIES } else { 1 }, still_wanted).await
    }

    pub(crate) async fn get_link(&self, url: &str) -> Result<Response, ArmError> {
        if !self.endpoint.owns(url) {
            let message = format!(
                "the reply links away from {}, and the token goes nowhere else",
                self.endpoint()
            );
            return Err(ArmError::new(ErrorKind::Server, "ForeignLink", message));
        }
        self.send_with_retries(self.request(Method::Get, url.to_owned()), TRIES, &always).await
    }

    fn request(&self, method: Method, url: String) -> Request {
        Request { method, url, headers: Headers::default(), body: None }
    }

    /// `tries` bounds the attempts that may have taken effect. One that met a 401 or the throttle
    /// has not, and does not count.
    async fn send_with_retries(
        &self,
        request: Request,
        tries: u32,
        still_wanted: StillWanted<'_>,
    ) -> Result<Response, ArmError> {
        let (mut faults, mut rejections, mut throttled_for) = (0, 0, Duration::ZERO);
        let mut is_repeat = false;
        loop {
            if is_repeat {
                self.wait_out_throttle().await;
                if !still_wanted().await {
                    let message = "it was not sent again, since it is no longer wanted";
                    return Err(ArmError::new(ErrorKind::Refused, "Withdrawn", message));
                }
            }
            is_repeat = true;
            let (token, reply) = self.send_once(request.clone()).await?;
            let (error, asked) = match reply {
                Ok(response) if (200..300).contains(&response.status) => return Ok(response),
                Ok(response) if refuses_token(&response) && rejections < TOKEN_TRIES => {
                    rejections += 1;
                    self.renew(token, &response).await?;
                    continue;
                }
                Ok(response) => (ArmError::from_response(&response), retry_after(&response)),
                Err(cause) => {
                    let message = format!("no reply from {}: {cause}", self.endpoint());
                    (ArmError::new(ErrorKind::Unreachable, "NoReply", message), None)
                }
            };
            if error.kind == ErrorKind::Throttled && throttled_for < THROTTLE_PATIENCE {
                // All requests wait, as the throttle is on the caller and not on this request.
                let wait = asked.unwrap_or(throttled_for / 2).max(Duration::from_secs(1));
                throttled_for += wait;
                self.throttled_until.set(self.throttled_until.get().max(self.clock.now() + wait));
            } else if error.may_pass() && faults + 1 < tries {
                self.clock.sleep(asked.unwrap_or(backoff(faults))).await;
                faults += 1;
            } else {
                return Err(error);
            }
        }
    }

    async fn send_once(
        &self,
        mut request: Request,
    ) -> Result<(String, Result<Response, String>), ArmError> {
        let _slot = self.slots.acquire().await;
        self.wait_out_throttle().await;
        let token = self.token().await?;
        request.headers.push("authorization", format!("Bearer {token}"));
        Ok((token, self.transport.send(request).await.map_err(|no_reply| no_reply.0)))
    }

    async fn wait_out_throttle(&self) {
        while let Some(wait) =
            self.throttled_until.get().checked_sub(self.clock.now()).filter(|wait| !wait.is_zero())
        {
            self.clock.sleep(wait).await;
        }
    }

    pub(crate) async fn token(&self) -> Result<String, ArmError> {
        let _gate = self.token_gate.lock().await;
        let Some(token) = self.credential.token(None).await else {
            let message = self.credential.failure().unwrap_or("there is no token".into());
            return Err(ArmError::new(ErrorKind::SignedOut, "SignedOut", message));
        };
        Ok(match &*self.renewed.borrow() {
            Some((refused, successor)) if *refused == token => successor.clone(),
            _ => token,
        })
    }

    /// Asks for a better token once, however many requests were refused with this one.
    async fn renew(&self, refused: String, response: &Response) -> Result<(), ArmError> {
        let mut hopeless = self.token_gate.lock().await;
        if let Some((_, error)) = hopeless.as_ref().filter(|(token, _)| *token == refused) {
            return Err(error.clone());
        }
        if self
            .renewed
            .borrow()
            .as_ref()
            .is_some_and(|(old, successor)| *old == refused && *successor != refused)
        {
            return Ok(());
        }
        let rejection = Rejection::from_response(response);
        let Some(successor) = self.credential.token(Some(rejection)).await else {
            let error = ArmError::from_response(response);
            *hopeless = Some((refused, error.clone()));
            return Err(error);
        };
        *self.renewed.borrow_mut() = Some((refused, successor));
        Ok(())
    }
}

fn refuses_token(response: &Response) -> bool {
    response.status == 401 && ArmError::from_response(response).kind == ErrorKind::SignedOut
}

pub(crate) fn backoff(faults: u32) -> Duration {
    Duration::from_millis(250 << faults)
}

pub(crate) fn body(response: &Response) -> Result<Value, ArmError> {
    match response.body.trim_start_matches('\u{feff}').trim() {
        "" => Ok(Value::Null),
        text => serde_json::from_str(text)
            .map_err(|_| ArmError::not_json(response).correlated(response)),
    }
}

/// The wait that a response asks for. ARM's contract allows at most ten minutes.
pub(crate) fn retry_after(response: &Response) -> Option<Duration> {
    let seconds: u64 = response.headers.get("retry-after")?.trim().parse().ok()?;
    (seconds > 0).then(|| Duration::from_secs(seconds.min(600)))
}
