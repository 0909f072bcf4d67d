//! What is known of each resource type. It is all data: `data/routes.tsv` is generated from Azure's
//! SDKs, and `data/rules.json` gives a source with each entry.

use std::collections::HashMap;
use std::sync::LazyLock;

use serde::Deserialize;
use serde_json::Value;

use crate::made::{Sign, matches};
use crate::{ResourceId, ScopeKind};

/// Paths are dotted, ignore case, pass through arrays, and cover all that lies below them.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Rules {
    /// Where the rule comes from, or that it is unverified.
    pub source: String,
    /// The fields that the source does not cover. None that lets a delete through may be one.
    pub assumed: Vec<String>,
    /// Deleting it loses something that no template can make again.
    pub holds_data: bool,
    /// It is no store of data, but a new one in its place would lack what has been put in it or
    /// tied to it since its template made it.
    pub holds_state: bool,
    /// How the hosts of its data go on after its own name and perhaps a region, in any cloud.
    pub hosts: Vec<String>,

    /// Paths that cannot change after creation.
    pub fixed: Vec<String>,
    /// Paths that a GET does not return.
    pub write_only: Vec<String>,
    /// Paths, each with the text that a GET leaves out there because it is the default.
    pub omitted: Vec<(String, String)>,
    /// Paths where the case of text and of keys matters.
    pub free_form: Vec<String>,
    /// Objects whose every key is someone's choice, and that a PUT replaces whole.
    pub whole_maps: Vec<String>,
    /// Arrays with items from elsewhere, which survive a PUT.
    pub injected: Vec<String>,
    /// Arrays of children that a PUT deletes when it does not list them.
    pub inline: Vec<Inline>,
    /// Paths that keep their value through an update that does not touch them.
    pub stable: Vec<String>,
    /// The action that reads it, where GET does not.
    pub read_by: Option<String>,
    /// Present if the list of its siblings has the same body for it as a GET.
    pub listed_whole: Option<WholeList>,
    /// No two in one scope may agree in all these paths.
    pub unique_by: Vec<String>,
    /// Parameters that assignments rely on: none may go, and a new one needs a default.
    pub assigned_parameters: Option<String>,

    /// Paths in a GET that name its users, not what it uses.
    pub back_references: Vec<String>,
    /// Its type serves nothing by itself. With this sign, and no user at its back references, it
    /// is idle.
    pub idle_if: Option<Sign>,
    /// Any one of these shows that a service keeps it idle on purpose.
    pub parked_if: Vec<Sign>,
    /// The path of the principal that it grants a right to. Whatever acts as that principal goes
    /// first.
    pub grants_to: Option<String>,
    /// What uses its parent uses it too.
    pub used_through_parent: bool,
    /// It keeps a hold on resources of these types, or their children, that its own users use.
    pub holds_for_users: Vec<String>,

    /// Names that Azure makes along with the parent, and that cannot be deleted without it. `*`
    /// stands for anything. A type with `*` alone is not even listed.
    pub azure_made: Vec<String>,
    /// Any one of these shows that Azure made it.
    pub made_if: Vec<Sign>,
    /// The array of the parent's body that makes it, where that is not named after its type.
    pub listed_at: Option<String>,
    /// The property of the parent's body that is the same setting, and that its DELETE undoes.
    pub set_at: Option<String>,
    /// Its list cannot be used, so it is not seen when its parent is deleted.
    pub unlisted: bool,
    /// Paths of disks that Azure may have made for it.
    pub disks: Vec<String>,
    /// The path of a group that Azure manages for it.
    pub managed_group: Option<String>,

    /// What to say where it cannot be deleted. `{parent}` and `{name}` are filled in.
    pub undeletable: Option<String>,
    /// Why it is detached unless the user asks for a delete.
    pub detach: Option<String>,
    /// When its parent is deleted too, it gets no request of its own.
    pub prefer_with_parent: bool,
    /// Query parameters that its DELETE needs.
    pub delete_query: Vec<(String, String)>,
    /// In a provider's entry: the DELETE of any child is refused without an `If-Match` header.
    pub delete_needs_if_match: bool,
    /// Older api-versions delete without a way back.
    pub delete_since: Option<String>,
    /// Present if a delete leaves remains that can be restored or purged.
    pub soft_delete: Option<SoftDelete>,
}

/// An array of children in their parent's body.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Inline {
    /// The array under `properties`, which is also the child type.
    pub property: String,
    /// From this api-version on, leaving the array out keeps the children.
    pub kept_when_omitted_since: Option<String>,
}

/// How to ask for a list whose items are whole bodies.
#[derive(Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct WholeList {
    /// The `$filter` that keeps out what lies elsewhere.
    pub filter: Option<String>,
}

/// How a type is soft-deleted.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct SoftDelete {
    /// For how long, in words.
    pub kept: String,
    collection: Option<String>,
    /// The one for reading and purging the remains.
    pub api_version: Option<String>,
    pub purge: Purge,
    /// The path that a template sets to restore it.
    pub restore_with: Option<String>,
}

/// How soft-deleted remains are removed for good.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Purge {
    /// POST `purge` on the remains.
    Post,
    /// DELETE the remains.
    Delete,
    /// `force=true` on the first DELETE.
    Force,
}

impl SoftDelete {
    /// What follows a subscription's id in the URL of all remains of this resource's type.
    pub fn list(&self, id: &ResourceId) -> Option<String> {
        let resource_type = id.resource_type();
        Some(format!("/providers/{}/{}", resource_type.split('/').next()?, self.remains_type()?))
    }

    /// Such as `deletedVaults`.
    fn remains_type(&self) -> Option<&str> {
        self.collection.as_ref()?.rsplit('/').next()
    }

    /// Where the remains of a deleted resource lie.
    pub fn remains(&self, id: &ResourceId, location: &str) -> Option<ResourceId> {
        let collection = self.collection.as_ref()?.replace("{group}", id.resource_group()?);
        let (resource_type, location) =
            (id.resource_type(), location.replace(' ', "").to_lowercase());
        let (subscription, namespace) = (id.subscription_id()?, resource_type.split('/').next()?);
        format!(
            "{subscription}/providers/{namespace}/locations/{location}/{collection}/{}",
            id.name()
        )
        .parse()
        .ok()
    }
}

/// All that is known of one resource's type.
#[derive(Clone, Copy, Debug)]
pub struct Knowledge {
    pub rules: &'static Rules,
    /// `None` for a type that is not listed: it is tried.
    pub can_read: Option<bool>,
    /// Whether ARM has a DELETE for it, or `None` likewise.
    pub can_delete: Option<bool>,
    /// Its type has only this name, or a few, as settings do.
    pub has_fixed_name: bool,
    /// Its rules say so; or nothing is known of its type, and it stands by itself in a group or is
    /// a child of something that holds data or state.
    pub may_hold_state: bool,
    /// One that the type is known to have.
    pub api_version: Option<&'static str>,
}

impl Knowledge {
    /// Whether a new one in its place might lack something.
    pub fn keeps_something(&self) -> bool {
        self.rules.holds_data || self.may_hold_state
    }
}

/// A list of children, such as `/blobServices/default/containers`.
#[derive(Debug)]
pub struct Collection {
    /// What follows the parent's id in the list's URL.
    pub suffix: String,
    pub api_version: &'static str,
}

struct Route {
    resource_type: &'static str,
    name: &'static str,
    operations: &'static str,
    api_version: &'static str,
}

/// Keyed by a type, `type:name`, `Namespace/*`, `*/lastType` or `*`, in lower case.
static RULES: LazyLock<HashMap<String, Rules>> = LazyLock::new(|| {
    let rules: HashMap<String, Rules> =
        serde_json::from_str(include_str!("../data/rules.json")).expect("rules are tested");
    rules.into_iter().map(|(key, rules)| (key.to_lowercase(), rules)).collect()
});

static NO_RULES: LazyLock<Rules> = LazyLock::new(Rules::default);

static ROUTES: LazyLock<HashMap<String, Vec<Route>>> = LazyLock::new(|| {
    let mut routes: HashMap<String, Vec<Route>> = HashMap::new();
    for line in include_str!("../data/routes.tsv").lines().skip(1) {
        if let [resource_type, name, operations, api_version] =
            line.split('\t').collect::<Vec<_>>()[..]
        {
            routes.entry(resource_type.to_lowercase()).or_default().push(Route {
                resource_type,
                name,
                operations,
                api_version,
            });
        }
    }
    routes
});

static COLLECTIONS: LazyLock<HashMap<String, Vec<Collection>>> = LazyLock::new(|| {
    let mut collections: HashMap<String, Vec<Collection>> = HashMap::new();
    let listable = |route: &&Route| route.name == "*" && route.operations.contains('l');
    for (key, route) in
        ROUTES.iter().filter_map(|(key, routes)| Some((key, routes.iter().find(listable)?)))
    {
        let rules = rules(key, "");
        let is_setting = !route.operations.contains('d') && !rules.holds_data;
        if is_setting || rules.unlisted || rules.azure_made == ["*"] {
            continue;
        }
        // A parent with one fixed name, such as `blobServices/default`, is passed through.
        let (mut owner, mut suffix) = (route.resource_type, String::new());
        while let Some((parent, last)) =
            owner.rsplit_once('/').filter(|(parent, _)| parent.contains('/'))
        {
            (owner, suffix) = (parent, format!("/{last}{suffix}"));
            let collection = Collection { suffix: suffix.clone(), api_version: route.api_version };
            collections.entry(owner.to_lowercase()).or_default().push(collection);
            match ROUTES.get(&owner.to_lowercase()).map(Vec::as_slice) {
                Some([only]) if only.name != "*" => suffix = format!("/{}{suffix}", only.name),
                _ => break,
            }
        }
    }
    for list in collections.values_mut() {
        list.sort_by(|a, b| a.suffix.cmp(&b.suffix));
    }
    collections
});

/// What is known of this resource's type. An unknown type has no rules.
pub fn of(id: &ResourceId) -> Knowledge {
    let (key, name) = (id.resource_type().to_lowercase(), id.name().to_lowercase());
    let routes = ROUTES.get(&key).map_or(&[][..], Vec::as_slice);
    let named = |name: &str| routes.iter().find(|route| route.name.eq_ignore_ascii_case(name));
    let (route, rules) = (named(&name).or(named("*")), rules(&key, &name));
    let can_delete = match route {
        Some(route) if route.name != "*" => Some(route.operations.contains('d')),
        _ if rules.undeletable.is_some()
            || rules.azure_made.iter().any(|made| made.eq_ignore_ascii_case(&name)) =>
        {
            Some(false)
        }
        route => route.map(|route| route.operations.contains('d')),
    };
    let is_unknown = routes.is_empty() && rules.source.is_empty();
    let lies_in_group =
        || id.parent().is_some_and(|it| it.scope_kind() == Some(ScopeKind::ResourceGroup));
    let lies_in_store = || {
        let own_top_level = key.splitn(3, '/').take(2).collect::<Vec<_>>().join("/");
        let of_top_level = self::rules(&own_top_level, "");
        of_top_level.holds_data || of_top_level.holds_state
    };
    Knowledge {
        rules,
        may_hold_state: rules.holds_state || (is_unknown && (lies_in_group() || lies_in_store())),
        can_read: route.map(|route| route.operations.contains('r')),
        can_delete,
        has_fixed_name: route.is_some_and(|route| route.name != "*"),
        api_version: route
            .or(routes.first())
            .map(|route| route.api_version)
            .filter(|version| !version.is_empty()),
    }
}

/// Whether its DELETE is refused without an `If-Match` header. Its provider's entry says so, also
/// where its type has an entry of its own.
pub fn delete_needs_if_match(id: &ResourceId) -> bool {
    let key = id.resource_type().to_lowercase();
    let (namespace, path) = key.split_once('/').unwrap_or_default();
    let of_provider = RULES.get(&format!("{namespace}/*"));
    path.contains('/') && of_provider.is_some_and(|rules| rules.delete_needs_if_match)
}

/// The rule by which these remains were left, if the id is that of any.
pub fn soft_delete_of_remains(id: &ResourceId) -> Option<&'static SoftDelete> {
    let resource_type = id.resource_type().to_lowercase();
    let (namespace, rest) = resource_type.split_once("/locations/")?;
    let of_provider = RULES.iter().filter(|(key, _)| key.split('/').next() == Some(namespace));
    let mut rules = of_provider.filter_map(|(_, rules)| rules.soft_delete.as_ref());
    rules.find(|rule| rule.remains_type().is_some_and(|it| rest.ends_with(&it.to_lowercase())))
}

/// What follows a subscription's id in the URL of each list of remains, with its api-version.
pub fn lists_of_remains() -> Vec<(String, &'static str)> {
    let list = |(key, rules): (&String, &'static Rules)| {
        let (rule, namespace) = (rules.soft_delete.as_ref()?, key.split('/').next()?);
        let suffix = format!("/providers/{namespace}/{}", rule.remains_type()?);
        Some((suffix, rule.api_version.as_deref()?))
    };
    let mut lists: Vec<_> = RULES.iter().filter_map(list).collect();
    lists.sort();
    lists
}

/// The types that can be idle, in lower case, each with an api-version that lists it.
pub fn types_that_idle() -> Vec<(&'static str, &'static str)> {
    let idling = RULES.iter().filter(|(_, rules)| rules.idle_if.is_some());
    let with_version = |(key, _): (&'static String, _)| {
        Some((key.as_str(), ROUTES.get(key)?.first()?.api_version))
    };
    let mut types: Vec<_> = idling.filter_map(with_version).collect();
    types.sort();
    types
}

/// The rules that hold for every type, beside its own.
pub fn common() -> &'static Rules {
    &RULES["*"]
}

/// The lists that show what a resource holds; `None` for a type that is not listed.
pub fn collections(resource_type: &str) -> Option<&'static [Collection]> {
    let key = resource_type.to_lowercase();
    ROUTES.contains_key(&key).then(|| COLLECTIONS.get(&key).map_or(&[][..], Vec::as_slice))
}

/// The arrays of children in the bodies of a type.
pub fn inline_of(resource_type: &str) -> &'static [Inline] {
    &rules(&resource_type.to_lowercase(), "").inline
}

/// The most exact entry counts, alone.
fn rules(key: &str, name: &str) -> &'static Rules {
    let (namespace, last) =
        (key.split('/').next().unwrap_or(""), key.rsplit('/').next().unwrap_or(""));
    let found = RULES.get(&format!("{key}:{name}")).or_else(|| RULES.get(key));
    found
        .or_else(|| RULES.get(&format!("*/{last}")))
        .or_else(|| RULES.get(&format!("{namespace}/*")))
        .unwrap_or(&NO_RULES)
}

impl Rules {
    /// Whether Azure itself makes a resource of this type under this name.
    pub fn is_azure_made(&self, name: &str) -> bool {
        self.azure_made.iter().any(|pattern| matches(pattern, name))
    }

    /// The same, or whether a list's item shows so with nothing else to go by.
    pub fn is_plainly_azure_made(&self, name: &str, item: &Value) -> bool {
        let fits = |sign: &Sign| sign.tie.is_none() && sign.fits_name(name) && sign.fits_body(item);
        self.is_azure_made(name) || self.made_if.iter().any(fits)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn known(path: &str) -> Knowledge {
        of(&format!("/subscriptions/s/resourceGroups/g/providers/{path}").parse().unwrap())
    }

    #[test]
    fn every_rule_names_its_source() {
        assert!(RULES.values().all(|rules| !rules.source.is_empty()));
    }

    #[test]
    fn no_rule_that_lets_a_delete_through_is_unverified() {
        for (key, rules) in RULES.iter() {
            let lets_through = [
                ("azureMade", !rules.azure_made.is_empty()),
                ("madeIf", !rules.made_if.is_empty()),
                ("listedAt", rules.listed_at.is_some()),
                ("unlisted", rules.unlisted),
                ("disks", !rules.disks.is_empty()),
                ("managedGroup", rules.managed_group.is_some()),
                ("preferWithParent", rules.prefer_with_parent),
            ];
            for (field, _) in lets_through.iter().filter(|(_, is_set)| *is_set) {
                let is_assumed = rules.assumed.iter().any(|it| it == field);
                assert!(!is_assumed && !matches("*unverified*", &rules.source), "{key}: {field}");
            }
        }
    }

    /// A list that lags would hide a child that someone has just added, and a PUT would delete it.
    #[test]
    fn nothing_with_inline_children_is_taken_from_a_list() {
        for (key, rules) in RULES.iter().filter(|(_, rules)| rules.listed_whole.is_some()) {
            assert!(rules.inline.is_empty() && rules.read_by.is_none(), "{key}");
        }
    }

    #[test]
    fn a_name_can_decide_whether_there_is_a_delete() {
        assert_eq!(known("Microsoft.Web/sites/a/config/WEB").can_delete, Some(false));
        assert_eq!(known("Microsoft.Web/sites/a/config/backup").can_delete, Some(true));
        assert_eq!(known("Microsoft.Web/sites/a/config/appsettings").can_read, Some(false));
        assert_eq!(known("Microsoft.KeyVault/vaults/a/secrets/b").can_delete, Some(false));
        assert_eq!(known("Microsoft.Sql/servers/a/databases/master").can_delete, Some(false));
        assert_eq!(
            known("Microsoft.Storage/storageAccounts/a/managementPolicies/default").can_delete,
            Some(true)
        );
        assert_eq!(known("Example.Unlisted/things/a").can_delete, None);
    }

    #[test]
    fn contents_are_found_through_fixed_names() {
        let has = |owner, suffix| {
            collections(owner).unwrap().iter().any(|collection| collection.suffix == suffix)
        };
        assert!(has("Microsoft.Storage/storageAccounts", "/blobServices/default/containers"));
        assert!(
            has("Microsoft.Network/dnsZones", "/CNAME")
                && has("Microsoft.KeyVault/vaults", "/secrets")
        );
        assert!(!has("Microsoft.DBforPostgreSQL/flexibleServers", "/configurations"));
    }
}
