//! What every request passes: faults, sign-in and throttling.

use std::time::Duration;

use armplan_transport::{Headers, Method, NoReply, Request, Response};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;

use super::{Call, Reply};
use crate::error::Error;
use crate::world::World;
use crate::{Effect, Habit, Logged, Role, TENANT};

const CONTROLS: &str = "/_sim/";
/// A server that runs for days must not grow without end.
const LOG_LENGTH: usize = 100_000;
const SLOW_HISTORY: Duration = Duration::from_millis(9400);
const MFA_CLAIMS: &str = r#"{"access_token":{"acrs":{"essential":true,"values":["p1"]}}}"#;

/// What goes wrong with one request.
enum Mishap {
    Effect(Effect),
    /// A 504, which comes after the request has taken effect.
    Timeout,
}

/// One of ARM's token buckets: for reads, deletes or writes.
#[derive(Clone, Default)]
pub struct Bucket {
    spent: f64,
    refilled: Duration,
}

impl World {
    pub fn receive(&mut self, request: &Request) -> Result<Response, NoReply> {
        let mut call = Call::new(request);
        if let Some(name) = call.path.strip_prefix(CONTROLS) {
            return Ok(self.control(&call, name).unwrap_or_else(Reply::from).into_response());
        }
        let reply = self.admit(&mut call);
        if self.session.log.len() == LOG_LENGTH {
            self.session.log.pop_front();
        }
        let status = reply.as_ref().map_or(0, |reply| reply.status);
        self.session.log.push_back(Logged {
            method: call.method,
            path: call.path,
            query: call.query.into(),
            status,
        });
        let mut reply = reply.ok_or_else(|| NoReply("the connection was reset".into()))?;
        if reply.headers.get("x-ms-correlation-request-id").is_none() {
            reply.headers.push("x-ms-correlation-request-id", self.new_guid());
        }
        if self.options.hide_headers {
            reply.headers = Headers::default();
        }
        if request.method == Method::Head {
            reply.body = Value::Null;
        }
        Ok(reply.into_response())
    }

    /// How long a request is on its way, and its reply.
    pub fn travel_times(&mut self, request: &Request) -> (Duration, Duration) {
        let call = Call::new(request);
        if call.path.starts_with(CONTROLS) {
            return Default::default();
        }
        let half = Duration::from_millis(self.options.latency_ms) / 2;
        let back = if self.is_slow_list(&call) { half + SLOW_HISTORY } else { half };
        let is_delay = |effect: &Effect| matches!(effect, Effect::Delay { .. });
        match self
            .take_fault(|fault| is_delay(&fault.effect) && fault.matches(call.method, &call.path))
        {
            Some(Effect::Delay { ms }) => (half + Duration::from_millis(ms), back),
            _ => (half, back),
        }
    }

    /// The time is that of a whole list, so its first page takes all of it.
    fn is_slow_list(&self, call: &Call) -> bool {
        let path = call.path.to_lowercase();
        let segments: Vec<&str> = path.split('/').skip(1).collect();
        self.has_habit(Habit::SlowHistory)
            && call.parameter("$skiptoken").is_none()
            && matches!(segments[..], ["subscriptions", _, _, "microsoft.resources", "deployments"])
    }

    /// `None` is a dropped reply.
    fn admit(&mut self, call: &mut Call) -> Option<Reply> {
        if let Some(refusal) = self.authenticate(call).or_else(|| self.throttle(call)) {
            return Some(refusal);
        }
        let fault = self.take_fault(|fault| {
            !matches!(fault.effect, Effect::Delay { .. }) && fault.matches(call.method, &call.path)
        });
        let Some(mishap) = fault.map(Mishap::Effect).or_else(|| self.random_mishap()) else {
            return Some(self.answer(call));
        };
        match mishap {
            Mishap::Effect(Effect::Error { status: 429, code, message }) => {
                let reply = Reply::from(Error::new(429, &code, message));
                Some(reply.header("retry-after", self.options.retry_after))
            }
            Mishap::Effect(Effect::Error { status, code, message }) => {
                Some(Error::new(status, &code, message).into())
            }
            Mishap::Effect(Effect::AsyncError { status, code, message }) => {
                call.doom = Some(Error::new(status, &code, message));
                Some(self.answer(call))
            }
            Mishap::Effect(Effect::Markup { status }) => Some(Error::markup(status).into()),
            Mishap::Effect(Effect::DropBefore) => None,
            Mishap::Effect(Effect::DropAfter) => {
                self.answer(call);
                None
            }
            Mishap::Effect(Effect::Delay { .. }) => Some(self.answer(call)),
            Mishap::Timeout => {
                self.answer(call);
                let message = "The gateway did not receive a response from the provider within \
                               the specified time period.";
                Some(Error::gateway(504, "GatewayTimeout", message).into())
            }
        }
    }

    /// Carries out a call that has passed the gateway.
    fn answer(&mut self, call: &Call) -> Reply {
        self.route(call).unwrap_or_else(Reply::from)
    }

    /// A mishap for the share of requests that `fault_rate` sets.
    fn random_mishap(&mut self) -> Option<Mishap> {
        if self.options.fault_rate <= 0.0
            || self.random() as f64 / u64::MAX as f64 > self.options.fault_rate
        {
            return None;
        }
        let effect = match self.random() % 7 {
            0 => Effect::error(429, "TooManyRequests", "The request is being throttled."),
            1 => Effect::error(500, "InternalServerError", "Encountered an internal server error."),
            2 => Effect::error(503, "ServerTimeout", "The request timed out."),
            3 => Effect::Markup { status: 502 },
            4 => Effect::DropBefore,
            5 => Effect::DropAfter,
            _ => return Some(Mishap::Timeout),
        };
        Some(Mishap::Effect(effect))
    }

    /// Learns the caller's role, or refuses.
    fn authenticate(&self, call: &mut Call) -> Option<Reply> {
        let refuse = |code, message, challenge: &str| {
            let authority = format!("{}/{TENANT}", call.origin);
            let header =
                format!("Bearer realm=\"\", authorization_uri=\"{authority}\", {challenge}");
            Some(Reply::from(Error::gateway(401, code, message)).header("www-authenticate", header))
        };
        let invalid = "error=\"invalid_token\"";
        let token = call.headers.get("authorization").and_then(|value| value.split_once(' '));
        let token = token
            .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
            .map_or("", |(_, it)| it.trim());
        if token.is_empty() {
            return refuse(
                "AuthenticationFailed",
                "The 'Authorization' header is missing or not valid.",
                invalid,
            );
        }
        if self.session.expired_tokens.iter().any(|expired| expired == token) {
            return refuse("ExpiredAuthenticationToken", "The access token has expired.", invalid);
        }
        if token == "vault" && !call.path.starts_with("/_vault/") {
            let message = "The access token has been obtained for a wrong audience.";
            return refuse("InvalidAuthenticationTokenAudience", message, invalid);
        }
        let writes = matches!(call.method, Method::Put | Method::Patch | Method::Delete);
        if writes && self.options.require_mfa && !token.contains("mfa") {
            let challenge = format!(
                "error=\"insufficient_claims\", claims=\"{}\"",
                BASE64_STANDARD.encode(MFA_CLAIMS)
            );
            let message = "Users must authenticate with multi-factor authentication (MFA) to \
                           change resources.";
            return refuse("RequestDisallowedByAzure", message, &challenge);
        }
        call.role = match token {
            "reader" => Role::Reader,
            "contributor" => Role::Contributor,
            _ => self.options.role,
        };
        None
    }

    fn throttle(&mut self, call: &Call) -> Option<Reply> {
        // Resource Graph has a quota of its own.
        if !self.options.throttle || call.path.contains("Microsoft.ResourceGraph") {
            return None;
        }
        let (index, size, per_second) = match call.method {
            Method::Get | Method::Head => (0, 250.0, 25.0),
            Method::Delete => (1, 200.0, 10.0),
            _ => (2, 200.0, 10.0),
        };
        let bucket = &mut self.session.buckets[index];
        bucket.spent = (bucket.spent
            - self.now.saturating_sub(bucket.refilled).as_secs_f64() * per_second)
            .max(0.0);
        bucket.refilled = self.now;
        if bucket.spent + 1.0 <= size {
            bucket.spent += 1.0;
            return None;
        }
        let seconds = self.options.retry_after.max(1);
        let message = format!(
            "Number of requests exceeded the limit of '{size}'. Try again after '{seconds}' \
             seconds."
        );
        Some(
            Reply::from(Error::gateway(429, "SubscriptionRequestsThrottled", message))
                .header("retry-after", seconds),
        )
    }
}
