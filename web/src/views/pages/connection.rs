//! Connecting: to the demo subscription, through Microsoft's sign-in, or with a pasted token.

use armplan_planner::Listing;
use armplan_resource::Cloud;
use armplan_web::explore::Screen;
use armplan_web::model::review::Intent;
use armplan_web::model::route::Route;
use armplan_web::model::settings::Setting;
use armplan_web::model::stage::Then;
use armplan_web::model::state::{Connection, Form};
use armplan_web::model::{ConnectionMessage, ExportMessage, PageMessage, PlanMessage, State};
use yew::prelude::*;

use super::parts::{ScopeFields, choices, use_listing};
use crate::host;
use crate::views::context::{Answer, Dispatch, use_dispatch, use_model};
use crate::views::ui::{
    Body, Busy, Button, Choice, Fact, Fields, FormError, Icon, IconButton, Input, LinkButton, Look,
    Page, Section, SelectField, TextField,
};

/// The ways to connect or, once connected to Azure, the account and the target.
#[component]
pub fn ConnectionPage() -> Html {
    let state = use_model();
    let dispatch = use_dispatch();
    let subtitle = "Planning needs read rights only. A token stays in this tab's memory and goes \
                    to Resource Manager alone.";
    let content = match &state.connection {
        Some(connection) if !state.is_demo() => connected(&state, connection, &dispatch),
        _ => html! {
            <div class="form wide">{azure(&state, &dispatch)}{demo(&state, &dispatch)}</div>
        },
    };
    html! { <Page title="Connection" {subtitle} body={Body::Form}>{content}</Page> }
}

fn connected(state: &State, connection: &Connection, dispatch: &Dispatch) -> Html {
    let token = state.token();
    let plan = PlanMessage::PlanLive { intent: Intent::Deploy, then: Then::Review };
    html! {
        <div class="form">
            <Section title="Connected">
                <dl class="facts">
                    if let Some(user) = token.and_then(|token| token.user.as_deref()) {
                        <Fact label="Signed in as">{user}</Fact>
                    }
                    if let Some(at) = token.and_then(|token| token.expires_at) {
                        <Fact label="Until">{host::format_time(at)}</Fact>
                    }
                    if let Some(tenant) = token.and_then(|token| token.tenant.as_deref()) {
                        <Fact label="Tenant">{tenant}</Fact>
                    }
                    <Fact label="Endpoint">{connection.endpoint.as_str()}</Fact>
                </dl>
                <div class="actions">
                    <LinkButton
                        label="Explore what is there"
                        icon={Icon::Cube}
                        to={state.exploring.route_to(Screen::Resources)}
                    />
                    <Button
                        label={if connection.signed_in { "Sign out" } else { "Disconnect" }}
                        disabled={state.is_running()}
                        onclick={dispatch.on(ConnectionMessage::Disconnect)}
                    />
                </div>
            </Section>
            <Section title="Target">
                if connection.signed_in {
                    <TenantField />
                }
                <ScopeFields />
                <div class="actions">
                    <Button
                        label="Plan against Azure"
                        look={Look::Primary}
                        disabled={state.is_running() || !state.project.has_something_to_plan()}
                        onclick={dispatch.on(plan)}
                    />
                    <LinkButton label="See what is deployed" to={Route::Deployments} />
                </div>
            </Section>
        </div>
    }
}

/// The tenants of the signed-in user, once Azure has listed them.
#[component]
fn TenantField() -> Html {
    let state = use_model();
    let dispatch = use_dispatch();
    let tenants = use_listing(Some(Listing::Tenants));
    let Answer::Ready(tenants) = &*tenants else { return Html::default() };
    let onchange = Callback::from(move |tenant: String| {
        if !tenant.is_empty() {
            dispatch.send(ConnectionMessage::SwitchTenant(tenant));
        }
    });
    html! {
        <>
            <SelectField
                label="Tenant"
                placeholder="Choose…"
                value={state.target().tenant.unwrap_or_default()}
                choices={choices(tenants)}
                {onchange}
            />
            <FormError form={Form::SignIn} />
        </>
    }
}

fn cloud_name(cloud: Cloud) -> &'static str {
    match cloud {
        Cloud::Public => "Azure",
        Cloud::UsGovernment => "Azure US Government",
        Cloud::China => "Azure China",
    }
}

fn azure(state: &State, dispatch: &Dispatch) -> Html {
    let cloud = state.settings.cloud(&state.hosting);
    let oncloud = dispatch.callback(|name: String| {
        let chosen = Cloud::ALL.into_iter().find(|cloud| cloud_name(*cloud) == name);
        PageMessage::Set(Setting::Cloud(chosen.unwrap_or_default()))
    });
    html! {
        <Section title="Azure">
            <div class="columns">
                <SelectField
                    label="Cloud"
                    value={cloud_name(cloud)}
                    choices={Cloud::ALL.map(|cloud| Choice::plain(cloud_name(cloud))).to_vec()}
                    onchange={oncloud}
                />
                <TextField
                    label="Resource Manager endpoint"
                    placeholder={cloud.arm_endpoint()}
                    hint="Your token is sent here. Change it only for a simulator or a private \
                          cloud."
                    value={state.settings.endpoint.clone()}
                    oninput={dispatch.callback(|text| PageMessage::Set(Setting::Endpoint(text)))}
                />
            </div>
            <div class="columns panels">
                <Section title="Sign in with Microsoft">{sign_in(state, dispatch)}</Section>
                <Section title="Or paste a token"><PasteToken /></Section>
            </div>
        </Section>
    }
}

fn sign_in(state: &State, dispatch: &Dispatch) -> Html {
    let State { settings, hosting, .. } = state;
    let client_hint = if hosting.client_id.is_empty() {
        let page = host::page_url();
        format!(
            "Of your own app registration: a single-page application with the redirect URI \
             `{}signin.html`.",
            page.trim_end_matches("index.html")
        )
    } else {
        "Leave it empty to use this site's app registration.".into()
    };
    let usual_tenant = if hosting.tenant.is_empty() { "your home tenant" } else { &hosting.tenant };
    html! {
        <Fields onsubmit={dispatch.on(ConnectionMessage::SignIn)}>
            <TextField
                label="Client id"
                placeholder={hosting.client_id.clone()}
                hint={client_hint}
                value={settings.client_id.clone()}
                oninput={dispatch.callback(|text| PageMessage::Set(Setting::ClientId(text)))}
            />
            <TextField
                label="Tenant"
                placeholder={usual_tenant.to_owned()}
                hint="A guest must name the tenant that holds the resources."
                value={settings.tenant.clone()}
                oninput={dispatch.callback(|text| PageMessage::Set(Setting::Tenant(text)))}
            />
            <FormError form={Form::SignIn} />
            <div class="actions">
                <Button label="Sign in" icon={Icon::Person} look={Look::Primary} />
                if state.is_busy(Form::SignIn) {
                    <Busy label="Waiting for the sign-in window…" />
                }
            </div>
        </Fields>
    }
}

#[component]
fn PasteToken() -> Html {
    let state = use_model();
    let dispatch = use_dispatch();
    let token = use_state(String::new);
    html! {
        <Fields onsubmit={dispatch.on(ConnectionMessage::ConnectWithToken(token.to_string()))}>
            <p class="muted">{"The Azure CLI gives one that lasts up to an hour:"}</p>
            <TokenCommand />
            <TextField
                label="Access token"
                input={Input::Secret}
                value={token.to_string()}
                oninput={Callback::from(token.setter())}
            />
            <FormError form={Form::Token} />
            <div class="actions">
                <Button label="Connect" icon={Icon::Key} disabled={state.is_busy(Form::Token)} />
                if state.is_busy(Form::Token) {
                    <Busy label="Waiting for the endpoint…" />
                }
            </div>
        </Fields>
    }
}

/// The Azure CLI's command that prints a token, ready to be copied.
#[component]
pub fn TokenCommand() -> Html {
    const COMMAND: &str = "az account get-access-token --query accessToken --output tsv";
    let copy = use_dispatch().on(ExportMessage::Copy { text: COMMAND.into(), what: "The command" });
    html! {
        <div class="command-line">
            <code>{COMMAND}</code>
            <IconButton icon={Icon::Copy} name="Copy the command" onclick={copy} />
        </div>
    }
}

fn demo(state: &State, dispatch: &Dispatch) -> Html {
    let (label, icon, message) = if state.is_demo() {
        ("Leave the demo", None, ConnectionMessage::Disconnect)
    } else {
        ("Use the demo subscription", Some(Icon::Beaker), ConnectionMessage::ConnectToDemo)
    };
    html! {
        <Section title="Demo subscription">
            <p class="muted">
                {"A simulated Azure inside this page. It needs no account, and nothing leaves the \
                  browser."}
            </p>
            if !state.is_running() {
                <div class="actions"><Button {label} {icon} onclick={dispatch.on(message)} /></div>
            }
        </Section>
    }
}
