//! Where to deploy. With a connection, each part is picked from what Azure lists.

use std::rc::Rc;

use armplan_planner::{Item, Listing};
use armplan_resource::{ScopeKind, Target};
use armplan_web::protocol::Call;
use futures::FutureExt;
use yew::prelude::*;

use crate::actions::planning;
use crate::state::{Loading, use_page_state};
use crate::ui::*;
use crate::worker;

const SCOPES: [(ScopeKind, &str); 4] = [
    (ScopeKind::ResourceGroup, "Resource group"),
    (ScopeKind::Subscription, "Subscription"),
    (ScopeKind::ManagementGroup, "Management group"),
    (ScopeKind::Tenant, "Tenant"),
];

/// What Azure lists, or `None` where there is no connection or nothing to ask for. A new `epoch`
/// asks again.
#[hook]
pub fn use_listing(listing: Option<Listing>, epoch: u32) -> Rc<Loading<Option<Vec<Item>>>> {
    let state = use_page_state();
    let place = state
        .connection
        .as_ref()
        .map(|connection| (connection.endpoint.clone(), state.target().tenant));
    use_load((place.zip(listing), epoch), |(wanted, _)| match wanted {
        Some((_, listing)) => worker::call(Call::Browse(listing.clone())).boxed_local(),
        None => async { Ok(None) }.boxed_local(),
    })
}

#[derive(PartialEq, Properties)]
pub struct TargetProps {
    /// Whether to ask for what only a deployment needs: its location and its names.
    pub names: bool,
}

#[component]
pub fn TargetFields(props: &TargetProps) -> Html {
    let state = use_page_state();
    let (target, kind, is_demo) = (state.target(), state.scope_kind(), state.is_demo());
    let in_subscription = matches!(kind, ScopeKind::Subscription | ScopeKind::ResourceGroup);
    let subscriptions = use_listing(in_subscription.then_some(Listing::Subscriptions), 0);
    let of_subscription = target.subscription.clone().filter(|_| kind == ScopeKind::ResourceGroup);
    let groups =
        use_listing(of_subscription.map(|subscription| Listing::Groups { subscription }), 0);
    let management_groups =
        use_listing((kind == ScopeKind::ManagementGroup).then_some(Listing::ManagementGroups), 0);

    let scope = when(state.project.job().template.is_none(), || {
        let chosen = SCOPES.iter().find(|(scope, _)| *scope == kind).map_or("", |(_, label)| label);
        field("Scope").select(
            chosen,
            SCOPES.map(|(_, label)| (label.into(), label.into())).to_vec(),
            |label| {
                planning::edit(|project| {
                    project.job_mut().scope =
                        SCOPES.iter().find(|scope| scope.1 == label).map(|scope| scope.0)
                });
            },
        )
    });
    let subscription =
        picker(field("Subscription"), &target.subscription, &subscriptions, move |id, _| {
            if !is_demo {
                edit(|target| target.subscription = id);
            }
        });
    let group =
        picker(field("Resource group"), &target.resource_group, &groups, move |name, item| {
            match is_demo {
                true => planning::edit(|project| project.demo_group = name),
                false => edit(|target| {
                    target.resource_group = name;
                    target.location =
                        item.and_then(|item| item.location).or(target.location.take());
                }),
            }
        });
    let management_group = picker(
        field("Management group"),
        &target.management_group,
        &management_groups,
        |name, _| {
            edit(|target| target.management_group = name);
        },
    );
    let own = &state.project.job().target;
    let location = match kind {
        ScopeKind::ResourceGroup => "The group's. An offline plan needs it; a live plan reads it.",
        _ => "Where Azure keeps the deployment.",
    };
    let names = [
        field("Location")
            .hint(location)
            .placeholder(target.location.as_deref().unwrap_or("such as westeurope"))
            .text(own.location.as_deref().unwrap_or(""), |text| {
                edit(|target| target.location = given(text))
            }),
        field("Deployment name")
            .placeholder("the template's file name")
            .text(own.name.as_deref().unwrap_or(""), |text| {
                edit(|target| target.name = given(text))
            }),
        field("Workload")
            .placeholder("the deployment's name")
            .hint(
                "What armplan remembers of its deployments belongs to this name. Keep it the same \
                 from run to run.",
            )
            .text(state.project.job().workload.as_deref().unwrap_or(""), |text| {
                planning::edit(|p| p.job_mut().workload = given(text))
            }),
    ];
    let parts = [
        scope,
        when(in_subscription, || subscription),
        when(kind == ScopeKind::ResourceGroup, || group),
        when(kind == ScopeKind::ManagementGroup, || management_group),
        when(props.names, || names.into_iter().collect()),
    ];
    parts.into_iter().collect()
}

fn edit(edit: impl FnOnce(&mut Target)) {
    planning::edit(|project| edit(&mut project.job_mut().target));
}

/// A list where there is one; otherwise the name can be typed.
pub fn picker(
    field: Field,
    value: &Option<String>,
    listed: &Loading<Option<Vec<Item>>>,
    on: impl Fn(Option<String>, Option<Item>) + 'static,
) -> Html {
    pick(field, value.as_deref().unwrap_or_default(), listed, Box::new(on))
}

fn pick(
    field: Field,
    value: &str,
    listed: &Loading<Option<Vec<Item>>>,
    on: Box<dyn Fn(Option<String>, Option<Item>)>,
) -> Html {
    match listed {
        Some(Ok(Some(items))) if !items.is_empty() => {
            let options =
                items.iter().map(|item| (item.name.clone(), item.label.clone())).collect();
            let items = items.clone();
            let chosen = move |name: String| {
                on(given(name.clone()), items.iter().find(|item| item.name == name).cloned())
            };
            field.placeholder("Choose…").select(value, options, chosen)
        }
        None if crate::state::get().connection.is_some() => {
            field.placeholder("Loading…").select(value, Vec::new(), drop)
        }
        Some(Err(error)) => field
            .hint(format!("They could not be listed: {error}"))
            .text(value, move |text| on(given(text), None)),
        _ => field.text(value, move |text| on(given(text), None)),
    }
}
