//! Where to deploy. With a connection, each part is picked from what Azure lists.

use std::rc::Rc;

use armplan_planner::{Item, Listing};
use armplan_resource::ScopeKind;
use armplan_web::model::AzureMessage;
use armplan_web::model::edit::Edit;
use armplan_web::model::present::words::given;
use armplan_web::protocol::runner::Browse;
use yew::prelude::*;

use crate::views::context::{Answer, use_dispatch, use_model, use_query};
use crate::views::ui::{Choice, SelectField, TextField};

const SCOPES: [ScopeKind; 4] = [
    ScopeKind::ResourceGroup,
    ScopeKind::Subscription,
    ScopeKind::ManagementGroup,
    ScopeKind::Tenant,
];

fn scope_label(kind: ScopeKind) -> &'static str {
    match kind {
        ScopeKind::ResourceGroup => "Resource group",
        ScopeKind::Subscription => "Subscription",
        ScopeKind::ManagementGroup => "Management group",
        ScopeKind::Tenant => "Tenant",
    }
}

/// What Azure lists. Nothing is asked with no connection, and all is asked again after a refresh.
#[hook]
pub fn use_listing(listing: Option<Listing>) -> Rc<Answer<Vec<Item>>> {
    let state = use_model();
    let key = state.connection.as_ref().zip(listing).map(|(connection, listing)| {
        (listing, connection.endpoint.clone(), state.target().tenant, state.azure_revision)
    });
    use_query(key, |(listing, ..)| Browse(listing.clone()))
}

#[derive(PartialEq, Properties)]
pub struct ScopeFieldsProps {
    /// They say where to look, which need not be the kind of scope that the template deploys to.
    #[prop_or_default]
    pub browsing: bool,
}

/// The fields that say which subscription, group or management group is meant.
#[component]
pub fn ScopeFields(&ScopeFieldsProps { browsing }: &ScopeFieldsProps) -> Html {
    let state = use_model();
    let dispatch = use_dispatch();
    let target = state.target();
    let has_template = state.project.environment.template.is_some();
    let kind = if browsing { state.browsed_kind() } else { state.scope_kind() };

    let onkind = if has_template {
        dispatch.callback(AzureMessage::Browse)
    } else {
        dispatch.callback(Edit::Scope)
    };
    let onscope = onkind.reform(|label: String| {
        SCOPES.into_iter().find(|kind| scope_label(*kind) == label).unwrap_or_default()
    });
    let (onsubscription, ongroup) = if state.is_demo() {
        (Callback::noop(), dispatch.callback(|picked: Picked| Edit::DemoGroup(picked.name)))
    } else {
        (
            dispatch.callback(|picked: Picked| Edit::Subscription(picked.name)),
            dispatch.callback(|Picked { name, location }| Edit::Group { name, location }),
        )
    };
    let groups = target.subscription.clone().map(|subscription| Listing::Groups { subscription });
    html! {
        <>
            if browsing || !has_template {
                <SelectField
                    label="Scope"
                    value={scope_label(kind)}
                    choices={SCOPES.map(|kind| Choice::plain(scope_label(kind))).to_vec()}
                    onchange={onscope}
                />
            }
            if matches!(kind, ScopeKind::Subscription | ScopeKind::ResourceGroup) {
                <ListedField
                    label="Subscription"
                    value={target.subscription}
                    listing={Listing::Subscriptions}
                    onpick={onsubscription}
                />
            }
            if kind == ScopeKind::ResourceGroup {
                <ListedField
                    label="Resource group"
                    value={target.resource_group}
                    listing={groups}
                    onpick={ongroup}
                />
            }
            if kind == ScopeKind::ManagementGroup {
                <ListedField
                    label="Management group"
                    value={target.management_group}
                    listing={Listing::ManagementGroups}
                    onpick={dispatch.callback(|picked: Picked| Edit::ManagementGroup(picked.name))}
                />
            }
        </>
    }
}

/// The fields that only a deployment needs: its location and its names.
#[component]
pub fn NameFields() -> Html {
    let state = use_model();
    let dispatch = use_dispatch();
    let environment = &state.project.environment;
    let location_hint = match state.scope_kind() {
        ScopeKind::ResourceGroup => "The group's. An offline plan needs it; a live plan reads it.",
        _ => "Where Azure keeps the deployment.",
    };
    html! {
        <>
            <TextField
                label="Location"
                hint={location_hint}
                placeholder={state.target().location.unwrap_or("such as westeurope".into())}
                value={environment.target.location.clone().unwrap_or_default()}
                oninput={dispatch.callback(|text: String| Edit::Location(given(&text)))}
            />
            <TextField
                label="Deployment name"
                placeholder="the name of the .bicepparam file or, with none, of the template"
                value={environment.target.name.clone().unwrap_or_default()}
                oninput={dispatch.callback(|text: String| Edit::DeploymentName(given(&text)))}
            />
            <TextField
                label="Workload"
                placeholder="the deployment's name"
                hint="What armplan remembers of its deployments belongs to this name. Keep it the \
                      same from run to run."
                value={environment.workload.clone().unwrap_or_default()}
                oninput={dispatch.callback(|text: String| Edit::Workload(given(&text)))}
            />
        </>
    }
}

/// What the user has picked or typed.
struct Picked {
    /// `None` if they have left it empty.
    name: Option<String>,
    /// Where it lies, if Azure has listed that.
    location: Option<String>,
}

#[derive(PartialEq, Properties)]
struct ListedFieldProps {
    label: AttrValue,
    value: Option<String>,
    listing: Option<Listing>,
    onpick: Callback<Picked>,
}

/// A list where Azure gives one; otherwise the name can be typed.
#[component]
fn ListedField(ListedFieldProps { label, value, listing, onpick }: &ListedFieldProps) -> Html {
    let listed = use_listing(listing.clone());
    let value = value.clone().unwrap_or_default();
    let hint = match &*listed {
        Answer::Ready(items) if !items.is_empty() => {
            let choices = choices(items);
            let items = items.clone();
            let onchange = onpick.reform(move |name: String| {
                let item = items.iter().find(|item| item.name == name);
                Picked { name: given(&name), location: item.and_then(|item| item.location.clone()) }
            });
            return html! {
                <SelectField {label} placeholder="Choose…" {value} {choices} {onchange} />
            };
        }
        Answer::Waiting => {
            let onchange = Callback::noop();
            return html! {
                <SelectField {label} placeholder="Loading…" {value} choices={vec![]} {onchange} />
            };
        }
        Answer::Failed(error) => format!("They could not be listed: {error}"),
        Answer::Ready(_) | Answer::NotAsked => String::new(),
    };
    let oninput = onpick.reform(|text: String| Picked { name: given(&text), location: None });
    html! { <TextField {label} {hint} {value} {oninput} /> }
}

/// Listed items as the options of a field.
pub fn choices(items: &[Item]) -> Vec<Choice> {
    let choice = |item: &Item| Choice { value: item.name.clone(), label: item.label.clone() };
    items.iter().map(choice).collect()
}
