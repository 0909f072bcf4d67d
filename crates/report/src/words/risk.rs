//! What a reviewer must not miss.

use armplan_format::marks::{is_secret, is_unknown};
use armplan_format::{Risk, RiskKind};
use armplan_reason::{Concern, Hazard, Shift};
use armplan_resource::{at, field};
use serde_json::Value;

use super::{at_most, joined};

const MOST_VALUES: usize = 8;

/// A risk as a plan shows it, not yet tied to a change or a line.
pub fn risk(hazard: &Hazard) -> Risk {
    let (verb, rest) = effect(hazard.concern);
    let lead = if hazard.is_uncertain { format!("may {verb}") } else { format!("{verb}s") };
    let message = match cause(hazard) {
        Some(cause) => format!("{lead} {rest}: {cause}"),
        None => format!("{lead} {rest}"),
    };
    Risk {
        kind: hazard.concern.kind(),
        code: <&str>::from(hazard.concern).into(),
        message,
        change: None,
        path: (!hazard.path.is_root()).then(|| hazard.path.to_string()),
        source: None,
        uncertain: hazard.is_uncertain,
        repeated: false,
    }
}

/// What a kind of risk is called, in lower case.
pub fn risk_kind(kind: RiskKind) -> &'static str {
    match kind {
        RiskKind::DataLoss => "data loss",
        RiskKind::WillFail => "will fail",
        RiskKind::Privilege | RiskKind::Exposure | RiskKind::Weakening => kind.as_str(),
    }
}

/// A verb that takes a plain `s`, and what follows it.
fn effect(concern: Concern) -> (&'static str, &'static str) {
    match concern {
        Concern::DataDeleted => ("lose", "its data"),
        Concern::ShorterRetention => ("keep", "data for less long"),
        Concern::NoRecovery => ("stop", "keeping what is deleted or overwritten"),
        Concern::RoleAssigned => ("grant", "this role"),
        Concern::RoleWidened => ("give", "rights to whoever has the role"),
        Concern::VaultAccess => ("grant", "access to the vault"),
        Concern::Administrator => ("name", "an administrator"),
        Concern::Trust => ("trust", "an outside identity"),
        Concern::OpenPort => ("let", "the internet in"),
        Concern::OpenFirewall => ("open", "the firewall to the internet"),
        Concern::OpenToAzure => ("open", "the firewall to all of Azure, other customers included"),
        Concern::PublicNetwork => ("open", "to public networks"),
        Concern::AnonymousAccess => ("allow", "anonymous access"),
        Concern::FilterRemoved => ("remove", "a filter on inbound traffic"),
        Concern::OlderTls => ("accept", "older TLS"),
        Concern::Unencrypted => ("accept", "unencrypted connections"),
        Concern::WeakerEncryption => ("weaken", "encryption at rest"),
        Concern::PurgeProtection => ("give", "up protection against purging"),
        Concern::SharedKeys => ("accept", "keys or passwords"),
        Concern::AccessControl => ("turn", "role-based access control off"),
        Concern::LockLifted => ("stop", "guarding what it locks"),
        Concern::LessLogging => ("stop", "logging"),
        Concern::ThreatProtection => ("lower", "protection against attacks"),
        Concern::PolicyLifted => ("stop", "enforcing a policy"),
    }
}

fn cause(Hazard { concern, shift, item, .. }: &Hazard) -> Option<String> {
    let of_item = |text: String| match item {
        Some(item) => format!("{} {text}", value(item)),
        None => format!("it {text}"),
    };
    Some(match shift {
        Shift::Setting { name, before, after, default } => setting(name, before, after, default),
        Shift::Appears { subject } => return appearance(*concern, subject, item.as_ref()),
        Shift::Gains { subject, .. } if *concern == Concern::OpenPort => security_rule(subject),
        Shift::Gains { values, .. } => of_item(format!("gains {}", named_values(values))),
        Shift::Loses(values) => of_item(format!("no longer has {}", named_values(values))),
        Shift::Deleted { is_held: false } => DELETED.into(),
        Shift::Deleted { is_held: true } => HELD.into(),
        Shift::Replaced => "its name changes, so an empty one takes its place".into(),
        Shift::Purged => "it is purged, with no way back".into(),
        Shift::RemovedUnnamed(resource_type) => {
            format!("a `{resource_type}` whose name is not known leaves the template")
        }
        Shift::Lapses if *concern == Concern::FilterRemoved => of_item("no longer denies".into()),
        Shift::Lapses => of_item("is switched off or removed".into()),
    })
}

fn setting(name: &str, before: &Value, after: &Value, default: &Value) -> String {
    match (before, after) {
        (Value::Null, _) => format!("`{name}` is {}", value(after)),
        (_, Value::Null) if default.is_null() => {
            format!("`{name}` was {}, and is no longer set", value(before))
        }
        (_, Value::Null) => format!(
            "`{name}` was {}, and is no longer set; the default is {}",
            value(before),
            value(default)
        ),
        _ => format!("`{name}` goes from {} to {}", value(before), value(after)),
    }
}

/// What is worth saying of a new resource or item.
fn appearance(concern: Concern, subject: &Value, item: Option<&Value>) -> Option<String> {
    if is_unknown(subject) || is_secret(subject) {
        return Some(format!("the list is {}", value(subject)));
    }
    let set = |paths: &[&str]| {
        let name = |path: &str| path.trim_start_matches("properties.").to_owned();
        let found = paths.iter().map(|path| (name(path), at(subject, path).clone()));
        found.filter(|(_, value)| !value.is_null()).collect::<Vec<_>>()
    };
    let values = match concern {
        Concern::OpenPort => return Some(security_rule(subject)),
        Concern::RoleAssigned | Concern::OpenToAzure => return None,
        Concern::VaultAccess => return Some(format!("{} gets {}", value(item?), rights(subject))),
        Concern::PublicNetwork => return Some(format!("{} gets a public address", value(item?))),
        Concern::RoleWidened => actions(subject),
        _ => set(&[
            "login",
            "sid",
            "adminGroupObjectIDs",
            "properties.login",
            "properties.principalName",
            "properties.issuer",
            "properties.subject",
            "properties.managedByTenantId",
            "properties.startIpAddress",
            "properties.endIpAddress",
            "properties.startIP",
            "properties.endIP",
            "properties.policyAssignmentId",
        ]),
    };
    if values.is_empty() { item.map(value) } else { Some(named_values(&values)) }
}

fn actions(role: &Value) -> Vec<(String, Value)> {
    let mut found = Vec::new();
    for name in ["actions", "dataActions"] {
        for permission in items(at(role, "properties.permissions")) {
            found.extend(items(field(permission, name)).iter().map(|it| (name.into(), it.clone())));
        }
    }
    found
}

fn rights(policy: &Value) -> String {
    let permissions = field(policy, "permissions");
    let on = |subject: &&str| {
        let rights = field(permissions, subject);
        (!items(rights).is_empty()).then(|| format!("{} on {subject}", value(rights)))
    };
    let all: Vec<_> =
        ["secrets", "keys", "certificates", "storage"].iter().filter_map(on).collect();
    if all.is_empty() { "a policy".into() } else { all.join("; ") }
}

/// Such as "`ssh` allows inbound Tcp from `*` to port `22`".
pub(crate) fn security_rule(rule: &Value) -> String {
    let properties = field(rule, "properties");
    let word = |key| field(properties, key).as_str().map(str::to_lowercase);
    let either = |one, many| match field(properties, one) {
        set if !set.is_null() && set != "" => value(set),
        _ => value(field(properties, many)),
    };
    let name = Some(field(rule, "name")).filter(|name| !name.is_null());
    let verb = match word("access").as_deref() {
        Some("allow") => "allows",
        Some("deny") => "denies",
        _ => "may allow",
    };
    let protocol = word("protocol").filter(|it| it != "*").map(|it| it.to_uppercase());
    let traffic = word("direction").into_iter().chain([protocol.unwrap_or("traffic".into())]);
    format!(
        "{} {verb} {} from {} to port {}",
        name.map_or("it".into(), value),
        traffic.collect::<Vec<_>>().join(" "),
        either("sourceAddressPrefix", "sourceAddressPrefixes"),
        either("destinationPortRange", "destinationPortRanges"),
    )
}

/// Each name once, with its values after it.
fn named_values(values: &[(String, Value)]) -> String {
    let groups = values.chunk_by(|a, b| a.0 == b.0).map(|group| {
        let name = group[0].0.trim_start_matches("permissions.");
        let name = if name.contains('.') { format!("`{name}`") } else { name.into() };
        format!("{name} {}", value(&group.iter().map(|(_, value)| value.clone()).collect()))
    });
    joined(groups)
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// A text is never cut or escaped, so that a link can find a secret in it.
pub(crate) fn value(shown: &Value) -> String {
    match shown {
        _ if is_secret(shown) => "(a secret)".into(),
        _ if is_unknown(shown) => match armplan_reason::principals_owner(shown) {
            Some(name) => format!("`{name}`"),
            None => "(not known yet)".into(),
        },
        Value::Null => "(not set)".into(),
        Value::String(text) => format!("`{text}`"),
        Value::Array(items) => at_most(items.iter().map(value), MOST_VALUES),
        Value::Object(_) => "(an object)".into(),
        other => format!("`{other}`"),
    }
}

const DELETED: &str = "it is deleted";
const HELD: &str = "its delete is planned, though held or blocked for now";

/// Rewords a stored plan's risk, once the delete that it is about has come to be held.
pub fn hold_risk(risk: &mut Risk) {
    if let Some(start) = risk.message.strip_suffix(DELETED) {
        risk.message = format!("{start}{HELD}");
    }
}
