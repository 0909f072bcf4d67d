//! Connecting to the demo subscription or to Azure, and finding a new token when one is refused.

use std::cell::Cell;
use std::rc::Rc;

use armplan_planner::TokenInfo;
use armplan_resource::ResourceId;
use armplan_web::browser::now;
use armplan_web::protocol::{Call, DEMO_ENDPOINT, DemoControl};
use armplan_web::settings::pasted_token;
use serde::Deserialize;

use super::{edit_settings, planning};
use crate::state::{self, Connection, TokenWanted};
use crate::{host, worker};

/// A token that is refused this soon after a silent renewal will not be mended by another.
const RENEW_EVERY_SECS: u64 = 60;

thread_local! {
    static RENEWED_AT: Cell<u64> = const { Cell::new(0) };
}

/// What MSAL gives. Microsoft does not promise that the token itself can be read.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Account {
    token: String,
    user: String,
    tenant: String,
    expires_at: Option<u64>,
}

impl Account {
    fn info(&self) -> Option<TokenInfo> {
        let (user, tenant) = (Some(self.user.clone()), Some(self.tenant.clone()));
        Some(TokenInfo { user, tenant, expires_at: self.expires_at, object_id: None })
    }
}

pub fn connect_to_demo() {
    if !state::get().is_demo() {
        worker::tell(Call::Connect { endpoint: DEMO_ENDPOINT.into(), token: "demo".into() });
        connected(Some(Connection {
            endpoint: DEMO_ENDPOINT.into(),
            signed_in: false,
            token: None,
        }));
    }
}

pub async fn connect_with_token(pasted: &str) -> Result<(), String> {
    let endpoint = endpoint()?;
    let token =
        worker::call(Call::Connect { endpoint: endpoint.clone(), token: pasted_token(pasted)? })
            .await?;
    connected(Some(Connection { endpoint, signed_in: false, token }));
    Ok(())
}

pub async fn sign_in() -> Result<(), String> {
    let (endpoint, account) = (endpoint()?, ask_microsoft(None).await?);
    let token = account.info();
    worker::call::<Option<TokenInfo>>(Call::Connect {
        endpoint: endpoint.clone(),
        token: account.token,
    })
    .await?;
    connected(Some(Connection { endpoint, signed_in: true, token }));
    Ok(())
}

pub fn disconnect() {
    worker::tell(Call::Disconnect);
    connected(None);
}

fn endpoint() -> Result<String, String> {
    let state = state::get();
    if state.is_running() {
        return Err("A run is under way. Change the connection when it has ended.".into());
    }
    Ok(state.settings.endpoint(&state.hosting))
}

fn connected(connection: Option<Connection>) {
    let signed_in =
        |connection: Option<&Connection>| connection.is_some_and(|connection| connection.signed_in);
    if signed_in(state::get().connection.as_deref()) && !signed_in(connection.as_ref()) {
        host::sign_out();
    }
    state::update(|state| (state.connection, state.token_wanted) = (connection.map(Rc::new), None));
    let demo = state::get().is_demo();
    edit_settings(|settings| settings.demo = demo);
    planning::changed();
}

async fn ask_microsoft(claims: Option<String>) -> Result<Account, String> {
    let state = state::get();
    let registration = host::to_js(&state.settings.registration(&state.hosting)?);
    host::from_js(host::sign_in(registration, claims).await)
        .map_err(|cause| format!("Sign-in did not succeed: {cause}"))
}

pub async fn token_refused(message: String, claims: Option<String>) {
    let signed_in = state::get().connection.as_ref().is_some_and(|connection| connection.signed_in);
    if signed_in
        && claims.is_none()
        && now() > RENEWED_AT.replace(now()) + RENEW_EVERY_SECS
        && let Ok(account) = host::from_js(host::renew_token().await)
    {
        return supply_account(account);
    }
    state::update(|state| state.token_wanted = Some(TokenWanted { message, claims }));
}

pub async fn sign_in_again(claims: Option<String>) -> Result<(), String> {
    supply_account(ask_microsoft(claims).await?);
    Ok(())
}

pub async fn supply_token(pasted: &str) -> Result<(), String> {
    let reply = worker::call(Call::Token(Some(pasted_token(pasted)?)));
    state::update(|state| state.token_wanted = None);
    renewed(reply.await?);
    Ok(())
}

fn supply_account(account: Account) {
    let info = account.info();
    worker::tell(Call::Token(Some(account.token)));
    state::update(|state| state.token_wanted = None);
    renewed(info);
}

fn renewed(token: Option<TokenInfo>) {
    state::update(|state| {
        state
            .connection
            .iter_mut()
            .for_each(|connection| Rc::make_mut(connection).token = token.clone())
    });
}

/// Changes the demo subscription behind armplan's back, and lists what it then holds.
pub fn control_demo(
    controls: Vec<DemoControl>,
) -> impl Future<Output = Result<Vec<ResourceId>, String>> {
    // The runner hears calls in order, so the next plan sees these changes.
    let changes = !controls.is_empty();
    let reply = worker::call(Call::Demo(controls));
    if changes && state::get().is_demo() {
        planning::changed();
    }
    reply
}
