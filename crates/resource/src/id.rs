//! The address of a resource or a scope.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::str::FromStr;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::ScopeKind;

/// Compares without regard to case, as ARM does; displays as the author wrote it.
///
/// No segment is empty, `.` or `..`, so a URL made from an id cannot collapse into another
/// resource's. The tenant's root is `/`.
#[derive(Clone, Serialize, Deserialize, JsonSchema, TS)]
#[serde(try_from = "String", into = "String")]
#[ts(type = "string")]
pub struct ResourceId {
    /// An id as written and then in lower case. Its ancestors share it, and use less of each half.
    buffer: Arc<str>,
    text_end: usize,
    key: Range<usize>,
}

/// Why a text is no resource id.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct IdError(pub(crate) &'static str);

impl fmt::Display for IdError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "not a resource id: {}", self.0)
    }
}

impl std::error::Error for IdError {}

impl ResourceId {
    /// Takes a whole id, from its leading `/`.
    pub fn parse(text: &str) -> Result<Self, IdError> {
        let path = text.strip_prefix('/').ok_or(IdError("it must start with `/`"))?;
        if path.is_empty() {
            return Ok(Self::tenant());
        }
        let path = path.strip_suffix('/').unwrap_or(path);
        let (mut count, mut after_namespace) = (0, false);
        for (index, segment) in path.as_bytes().split(|byte| *byte == b'/').enumerate() {
            if matches!(segment, b"" | b"." | b"..") {
                return Err(IdError("a segment is empty, `.` or `..`"));
            }
            if index % 2 == 0 {
                after_namespace = segment.eq_ignore_ascii_case(b"providers");
                if index == 0 && !after_namespace && !segment.eq_ignore_ascii_case(b"subscriptions")
                {
                    return Err(IdError("it must start with `/subscriptions` or `/providers`"));
                }
            }
            count += 1;
        }
        if count % 2 == 1 || after_namespace {
            return Err(IdError("its types and names do not pair up"));
        }
        Ok(Self::unchecked(&text[..=path.len()]))
    }

    /// The id that a JSON string holds, if it is one.
    pub fn from_json(value: &serde_json::Value) -> Option<Self> {
        Self::parse(value.as_str()?).ok()
    }

    /// The root, which holds everything.
    pub fn tenant() -> Self {
        Self::unchecked("/")
    }

    pub(crate) fn unchecked(text: &str) -> Self {
        let mut buffer =
            if text.is_ascii() { text.repeat(2) } else { [text, &text.to_lowercase()].concat() };
        buffer[text.len()..].make_ascii_lowercase();
        Self { text_end: text.len(), key: text.len()..buffer.len(), buffer: buffer.into() }
    }

    /// Without its last segments. Lower case can change their length, but not their number.
    fn without(&self, segments: usize) -> Self {
        let end = |text: &str| {
            let mut slashes = text.bytes().enumerate().rev().filter(|(_, byte)| *byte == b'/');
            slashes.nth(segments - 1).map_or(0, |(at, _)| at).max(1)
        };
        let key = self.key.start..self.key.start + end(self.key());
        Self { buffer: self.buffer.clone(), text_end: end(self.as_str()), key }
    }

    /// The id of a resource in, or extending, this scope. `name` has one segment for each type
    /// after the namespace.
    pub fn resource(&self, resource_type: &str, name: &str) -> Result<Self, IdError> {
        let mut text = self.prefix().to_owned();
        let mut types = resource_type.trim_end_matches('/').split('/');
        text.extend(["/providers/", types.next().unwrap_or("")]);
        let mut names = name.split('/');
        for kind in types {
            text.extend([
                "/",
                kind,
                "/",
                names.next().ok_or(IdError("its name has too few segments for its type"))?,
            ]);
        }
        match names.next() {
            Some(_) => Err(IdError("its name has too many segments for its type")),
            None => Self::parse(&text),
        }
    }

    /// As the author wrote it.
    pub fn as_str(&self) -> &str {
        &self.buffer[..self.text_end]
    }

    /// The id in lower case.
    pub fn key(&self) -> &str {
        &self.buffer[self.key.clone()]
    }

    /// The id as the start of a longer path: empty for the tenant.
    pub fn prefix(&self) -> &str {
        self.as_str().trim_end_matches('/')
    }

    /// The last name alone: `default` for a subnet `vnet/default`.
    pub fn name(&self) -> &str {
        self.as_str().rsplit('/').next().unwrap_or("")
    }

    /// The name as a template writes it: `vnet/default`.
    pub fn full_name(&self) -> String {
        match self.provider_part() {
            Some((_, rest)) => rest.split('/').skip(3).step_by(2).collect::<Vec<_>>().join("/"),
            None => self.name().to_owned(),
        }
    }

    /// The full type, such as `Microsoft.Network/virtualNetworks/subnets`.
    pub fn resource_type(&self) -> String {
        match self.provider_part() {
            Some((_, rest)) => {
                let mut segments = rest.split('/').skip(1);
                segments.next().into_iter().chain(segments.step_by(2)).collect::<Vec<_>>().join("/")
            }
            None if self.is_tenant() => "Microsoft.Resources/tenants".into(),
            None if self.as_str().matches('/').count() == 2 => {
                "Microsoft.Resources/subscriptions".into()
            }
            None => {
                format!("Microsoft.Resources/{}", self.as_str().rsplit('/').nth(1).unwrap_or(""))
            }
        }
    }

    /// Whether it has this type, such as `Microsoft.Web/sites`, in any case.
    pub fn is_type(&self, resource_type: &str) -> bool {
        self.resource_type().eq_ignore_ascii_case(resource_type)
    }

    /// Splits before the last `providers` keyword, into the scope's prefix and
    /// `providers/{namespace}/…`.
    fn provider_part(&self) -> Option<(&str, &str)> {
        let (mut offset, mut found) = (0, None);
        for (index, segment) in
            self.as_str().as_bytes()[1..].split(|byte| *byte == b'/').enumerate()
        {
            if index % 2 == 0 && segment.eq_ignore_ascii_case(b"providers") {
                found = Some(offset);
            }
            offset += segment.len() + 1;
        }
        found.map(|offset| (&self.as_str()[..offset], &self.as_str()[offset + 1..]))
    }

    /// What this goes away with: its parent, the resource that it extends, its group, and so on up
    /// to the tenant.
    pub fn parent(&self) -> Option<Self> {
        let is_top_level = || self.key().rsplit('/').nth(3) == Some("providers");
        (!self.is_tenant()).then(|| self.without(if is_top_level() { 4 } else { 2 }))
    }

    /// From the parent up to the tenant.
    pub fn ancestors(&self) -> impl Iterator<Item = Self> + use<> {
        std::iter::successors(self.parent(), Self::parent)
    }

    /// From the outermost scope below the tenant down to itself.
    pub fn lineage(&self) -> Vec<Self> {
        let mut lineage: Vec<Self> = self.ancestors().filter(|it| !it.is_tenant()).collect();
        lineage.reverse();
        lineage.push(self.clone());
        lineage
    }

    /// Whether `other` lies strictly below this.
    pub fn contains(&self, other: &Self) -> bool {
        let prefix = self.key().trim_end_matches('/');
        other.key().strip_prefix(prefix).is_some_and(|rest| rest.len() > 1 && rest.starts_with('/'))
    }

    /// Whether `other` is this or lies below it.
    pub fn covers(&self, other: &Self) -> bool {
        self == other || self.contains(other)
    }

    /// Whether it is the root.
    pub fn is_tenant(&self) -> bool {
        self.text_end == 1
    }

    /// The kind of scope that this is, if deployments can go to it.
    pub fn scope_kind(&self) -> Option<ScopeKind> {
        let mut segments = self.key().split('/').skip(1);
        match [segments.next(), segments.next(), segments.next(), segments.next(), segments.next()]
        {
            [Some(""), ..] => Some(ScopeKind::Tenant),
            [Some("subscriptions"), _, None, ..] => Some(ScopeKind::Subscription),
            [Some("subscriptions"), _, Some("resourcegroups"), _, None] => {
                Some(ScopeKind::ResourceGroup)
            }
            [
                Some("providers"),
                Some("microsoft.management"),
                Some("managementgroups"),
                _,
                None,
            ] => Some(ScopeKind::ManagementGroup),
            _ => None,
        }
    }

    /// The nearest group, subscription, management group or tenant: itself, if it is one.
    pub fn scope(&self) -> Self {
        let mut candidates = std::iter::once(self.clone()).chain(self.ancestors());
        candidates.find(|id| id.scope_kind().is_some()).unwrap_or_else(Self::tenant)
    }

    /// The resource that stands directly in a scope, and that this is or lies in. A scope gives
    /// itself.
    pub fn top_level(&self) -> Self {
        let holders = self.ancestors().take_while(|holder| holder.scope_kind().is_none());
        holders.last().unwrap_or_else(|| self.clone())
    }

    /// The GUID of the subscription that it is or lies in.
    pub fn subscription(&self) -> Option<&str> {
        self.named_at(1, "subscriptions")
    }

    /// The id of that subscription.
    pub fn subscription_id(&self) -> Option<Self> {
        self.subscription().map(|name| Self::unchecked(&format!("/subscriptions/{name}")))
    }

    /// The name of the group that it is or lies in.
    pub fn resource_group(&self) -> Option<&str> {
        self.subscription().and(self.named_at(3, "resourcegroups"))
    }

    fn named_at(&self, index: usize, keyword: &str) -> Option<&str> {
        let mut segments = self.as_str().split('/').skip(index);
        segments.next().filter(|segment| segment.eq_ignore_ascii_case(keyword)).and(segments.next())
    }
}

impl PartialEq for ResourceId {
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key()
    }
}

impl Eq for ResourceId {}

impl Hash for ResourceId {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.key().hash(state);
    }
}

impl Ord for ResourceId {
    fn cmp(&self, other: &Self) -> Ordering {
        self.key().cmp(other.key())
    }
}

impl PartialOrd for ResourceId {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for ResourceId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

impl fmt::Debug for ResourceId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

impl FromStr for ResourceId {
    type Err = IdError;

    fn from_str(text: &str) -> Result<Self, IdError> {
        Self::parse(text)
    }
}

impl TryFrom<String> for ResourceId {
    type Error = IdError;

    fn try_from(text: String) -> Result<Self, IdError> {
        Self::parse(&text)
    }
}

impl From<ResourceId> for String {
    fn from(id: ResourceId) -> Self {
        id.as_str().into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn id(text: &str) -> ResourceId {
        text.parse().unwrap()
    }

    #[test]
    fn an_extension_of_a_child_knows_its_ancestors() {
        let group = id("/subscriptions/s/resourceGroups/g");
        let subnet =
            group.resource("Microsoft.Network/virtualNetworks/subnets", "providers/a").unwrap();
        let lock = subnet.resource("Microsoft.Authorization/locks", "l").unwrap();
        assert_eq!(lock.resource_type(), "Microsoft.Authorization/locks");
        assert_eq!(subnet.full_name(), "providers/a");
        assert_eq!(group.resource_type(), "Microsoft.Resources/resourceGroups");
        let names: Vec<String> = lock.ancestors().map(|id| id.name().to_owned()).collect();
        assert_eq!(names, ["a", "providers", "g", "s", ""]);
        assert_eq!(lock.scope(), id("/SUBSCRIPTIONS/s/resourcegroups/G/"));
        assert!(
            group.contains(&lock)
                && !group.contains(&group)
                && ResourceId::tenant().contains(&group)
        );
        assert!(!group.contains(&id("/subscriptions/s/resourceGroups/g2")));
    }

    #[test]
    fn an_ancestor_is_the_id_that_its_text_gives() {
        let child = id("/subscriptions/s/resourceGroups/İΣ/providers/N/things/providers/kids/K");
        let texts: Vec<String> = child.ancestors().map(String::from).collect();
        assert_eq!(texts[1..], ["/subscriptions/s/resourceGroups/İΣ", "/subscriptions/s", "/"]);
        assert!(
            child.ancestors().zip(&texts).all(|(ancestor, text)| ancestor.key() == id(text).key())
        );
    }

    #[test]
    fn paths_that_could_collapse_are_refused() {
        for text in [
            "",
            "//",
            "/subscriptions//resourceGroups/g",
            "/subscriptions/..",
            "/providers/N",
            "/a/b",
        ] {
            assert!(ResourceId::parse(text).is_err(), "{text}");
        }
    }
}
