//! Connecting to the demo subscription or to Azure, and finding a new token when one is refused.

use std::rc::Rc;

use armplan_planner::TokenInfo;
use serde::Deserialize;

use super::feedback::{inform, settle, submit};
use super::{Effects, editing, exploring, page, planning};
use crate::model::settings::{Setting, pasted_token};
use crate::model::state::{Connection, Form};
use crate::model::{Effect, State};
use crate::protocol::runner::{Connect, DEMO_ENDPOINT, DEMO_TOKEN, SupplyToken, TokenWanted};
use crate::protocol::{Reply, Worker};

/// A token that is refused this soon after a silent renewal will not be mended by another.
const RENEW_EVERY_SECS: u64 = 60;

/// Messages about the connection. Tokens pass through them to the runner, and are not kept.
#[derive(Clone)]
pub enum ConnectionMessage {
    ConnectToDemo,
    /// Connects with what the user has pasted as a token.
    ConnectWithToken(String),
    /// Connects through Microsoft's sign-in.
    SignIn,
    /// Signs in again, to this tenant, since a token is for one only.
    SwitchTenant(String),
    /// Forgets the token. Whatever waits for a new one gives up.
    Disconnect,
    /// What came of [`Effect::SignIn`].
    SignedIn {
        purpose: SignInFor,
        account: Result<Account, String>,
    },
    /// The runner has answered [`Effect::Connect`].
    Connected {
        endpoint: String,
        account: Option<TokenInfo>,
        reply: Reply<Option<TokenInfo>>,
    },
    /// Azure has refused the token. `now` is in seconds since the Unix epoch.
    TokenRefused {
        wanted: TokenWanted,
        now: u64,
    },
    /// What came of [`Effect::RenewToken`].
    Renewed {
        wanted: TokenWanted,
        account: Option<Account>,
    },
    /// Replaces a refused token through Microsoft's sign-in.
    SignInAgain,
    /// Replaces a refused token with what the user has pasted.
    PasteNewToken(String),
    /// The runner has taken a new token, of which this is known.
    TokenSupplied(Option<TokenInfo>),
    /// A worker has ended. The calls that it had not answered fail by themselves.
    WorkerCrashed(Worker),
}

/// What a sign-in's token is for.
#[derive(Clone, Debug, PartialEq)]
pub enum SignInFor {
    /// A new connection to this endpoint.
    Connecting(String),
    /// The present connection, whose token was refused.
    NewToken,
}

/// What Microsoft's sign-in gives. It does not promise that the token itself can be read.
#[derive(Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Account {
    pub token: String,
    pub user: String,
    pub tenant: String,
    /// In seconds since the Unix epoch.
    pub expires_at: Option<u64>,
}

impl Account {
    fn info(&self) -> TokenInfo {
        TokenInfo {
            user: Some(self.user.clone()),
            tenant: Some(self.tenant.clone()),
            expires_at: self.expires_at,
            object_id: None,
        }
    }
}

/// This topic's part of [`super::update`].
pub fn update(state: &mut State, effects: &mut Effects, message: ConnectionMessage) {
    match message {
        ConnectionMessage::ConnectToDemo => connect_to_demo(state, effects),
        ConnectionMessage::ConnectWithToken(pasted) => {
            let started = connect_with_token(state, effects, &pasted);
            submit(state, Form::Token, started);
        }
        ConnectionMessage::SignIn => sign_in(state, effects),
        ConnectionMessage::SwitchTenant(tenant) => {
            page::set(state, effects, Setting::Tenant(tenant));
            sign_in(state, effects);
        }
        ConnectionMessage::Disconnect => {
            effects.push(Effect::Disconnect);
            change_connection(state, effects, None);
        }
        ConnectionMessage::SignedIn { purpose, account } => {
            signed_in(state, effects, purpose, account);
        }
        ConnectionMessage::Connected { endpoint, account, reply } => {
            let signed_in = account.is_some();
            let outcome = match reply {
                Ok(token) => {
                    let connection = Connection { endpoint, signed_in, token: account.or(token) };
                    change_connection(state, effects, Some(connection));
                    Ok(())
                }
                Err(error) => Err(error),
            };
            settle(state, if signed_in { Form::SignIn } else { Form::Token }, outcome);
        }
        ConnectionMessage::TokenRefused { wanted, now } => {
            token_refused(state, effects, wanted, now);
        }
        ConnectionMessage::Renewed { wanted, account } => match account {
            Some(account) => supply_account(state, effects, account),
            None => state.token_wanted = Some(wanted),
        },
        ConnectionMessage::SignInAgain => {
            let claims = state.token_wanted.as_ref().and_then(|wanted| wanted.claims.clone());
            let started = open_sign_in(state, effects, claims, SignInFor::NewToken);
            submit(state, Form::NewToken, started);
        }
        ConnectionMessage::PasteNewToken(pasted) => match pasted_token(&pasted) {
            Ok(token) => supply_token(state, effects, token, None),
            Err(error) => submit(state, Form::NewToken, Err(error.into())),
        },
        ConnectionMessage::TokenSupplied(token) => {
            if let Some(connection) = &mut state.connection {
                Rc::make_mut(connection).token = token;
            }
        }
        ConnectionMessage::WorkerCrashed(Worker::Planner | Worker::Checker) => {}
        // The token has gone with it.
        ConnectionMessage::WorkerCrashed(Worker::Runner) => {
            state.connection = None;
            state.exploring.survey = None;
            stop_asking_for_token(state);
        }
    }
}

/// The runner hears calls in order, so the demo can be used at once.
pub fn connect_to_demo(state: &mut State, effects: &mut Effects) {
    if state.is_demo() {
        return;
    }
    let endpoint = DEMO_ENDPOINT.to_owned();
    let call = Connect { endpoint: endpoint.clone(), token: DEMO_TOKEN.into() };
    effects.push(Effect::ConnectToDemo(call));
    change_connection(state, effects, Some(Connection { endpoint, signed_in: false, token: None }));
    let own = state.project.environment.target.resource_group.clone();
    if let Some((own, demo)) = own.zip(state.target().resource_group)
        && own != demo
    {
        inform(state, format!("In the demo, the group is {demo}. In Azure, it is still {own}."));
    }
}

fn connect_with_token(state: &State, effects: &mut Effects, pasted: &str) -> Result<(), String> {
    let call = Connect { endpoint: endpoint_to_connect(state)?, token: pasted_token(pasted)? };
    effects.push(Effect::Connect { call, account: None });
    Ok(())
}

fn endpoint_to_connect(state: &State) -> Result<String, String> {
    if state.is_running() {
        return Err("A run is under way. Change the connection when it has ended.".into());
    }
    Ok(state.settings.endpoint(&state.hosting))
}

fn sign_in(state: &mut State, effects: &mut Effects) {
    let started = match endpoint_to_connect(state) {
        Ok(endpoint) => open_sign_in(state, effects, None, SignInFor::Connecting(endpoint)),
        Err(error) => Err(error),
    };
    submit(state, Form::SignIn, started);
}

fn open_sign_in(
    state: &State,
    effects: &mut Effects,
    claims: Option<String>,
    purpose: SignInFor,
) -> Result<(), String> {
    let registration = state.settings.registration(&state.hosting)?;
    effects.push(Effect::SignIn { registration, claims, purpose });
    Ok(())
}

fn signed_in(
    state: &mut State,
    effects: &mut Effects,
    purpose: SignInFor,
    account: Result<Account, String>,
) {
    let account = account.map_err(|cause| format!("Sign-in did not succeed: {cause}"));
    match (purpose, account) {
        (SignInFor::Connecting(endpoint), Ok(account)) => {
            let info = account.info();
            let call = Connect { endpoint, token: account.token };
            effects.push(Effect::Connect { call, account: Some(info) });
        }
        (SignInFor::Connecting(_), Err(error)) => settle(state, Form::SignIn, Err(error)),
        (SignInFor::NewToken, Ok(account)) => supply_account(state, effects, account),
        (SignInFor::NewToken, Err(error)) => settle(state, Form::NewToken, Err(error)),
    }
}

fn change_connection(state: &mut State, effects: &mut Effects, connection: Option<Connection>) {
    let was_signed_in = state.is_signed_in();
    state.connection = connection.map(Rc::new);
    editing::withdraw_evidence_from_elsewhere(state, effects);
    exploring::forget(state, effects);
    if was_signed_in && !state.is_signed_in() {
        effects.push(Effect::SignOut);
    }
    stop_asking_for_token(state);
    state.attempts.remove(&Form::SignIn);
    state.attempts.remove(&Form::Token);
    page::set(state, effects, Setting::Demo(state.is_demo()));
    planning::invalidate(state, effects);
}

/// Only the user can meet a challenge. An expired token is first renewed without them.
fn token_refused(state: &mut State, effects: &mut Effects, wanted: TokenWanted, now: u64) {
    if state.is_signed_in() && wanted.claims.is_none() {
        let last_time = std::mem::replace(&mut state.renewed_at, now);
        if now > last_time + RENEW_EVERY_SECS {
            return effects.push(Effect::RenewToken(wanted));
        }
    }
    state.token_wanted = Some(wanted);
}

fn supply_account(state: &mut State, effects: &mut Effects, account: Account) {
    let info = account.info();
    supply_token(state, effects, account.token, Some(info));
}

fn supply_token(
    state: &mut State,
    effects: &mut Effects,
    token: String,
    account: Option<TokenInfo>,
) {
    effects.push(Effect::SupplyToken { call: SupplyToken(token), account });
    stop_asking_for_token(state);
}

fn stop_asking_for_token(state: &mut State) {
    state.token_wanted = None;
    state.attempts.remove(&Form::NewToken);
}
