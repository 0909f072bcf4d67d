//! Where a template is deployed.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{IdError, ResourceId};

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema, TS,
)]
/// What a template can be deployed to.
#[serde(rename_all = "camelCase")]
pub enum ScopeKind {
    Tenant,
    ManagementGroup,
    Subscription,
    #[default]
    ResourceGroup,
}

impl ScopeKind {
    /// From the widest to the narrowest.
    pub const ALL: [Self; 4] =
        [Self::Tenant, Self::ManagementGroup, Self::Subscription, Self::ResourceGroup];
}

/// One of Azure's separate clouds, each with endpoints of its own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub enum Cloud {
    #[default]
    Public,
    UsGovernment,
    China,
}

impl Cloud {
    /// In the order in which hosts list them.
    pub const ALL: [Self; 3] = [Self::Public, Self::UsGovernment, Self::China];

    /// The origin of its Resource Manager.
    pub fn arm_endpoint(self) -> &'static str {
        match self {
            Self::Public => "https://management.azure.com",
            Self::UsGovernment => "https://management.usgovcloudapi.net",
            Self::China => "https://management.chinacloudapi.cn",
        }
    }

    /// The origin that issues its tokens.
    pub fn login_endpoint(self) -> &'static str {
        match self {
            Self::Public => "https://login.microsoftonline.com",
            Self::UsGovernment => "https://login.microsoftonline.us",
            Self::China => "https://login.chinacloudapi.cn",
        }
    }

    /// The domain of its key vaults, which is also what their tokens are issued for.
    pub fn vault_domain(self) -> &'static str {
        match self {
            Self::Public => "vault.azure.net",
            Self::UsGovernment => "vault.usgovcloudapi.net",
            Self::China => "vault.azure.cn",
        }
    }

    /// The origin of its portal.
    pub fn portal(self) -> &'static str {
        match self {
            Self::Public => "https://portal.azure.com",
            Self::UsGovernment => "https://portal.azure.us",
            Self::China => "https://portal.azure.cn",
        }
    }
}

/// What the user said of the place. The template's scope picks which parts count. Offline, a part
/// that is missing becomes a visible placeholder such as `{subscription}`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[schemars(!deny_unknown_fields)]
#[ts(optional_fields = nullable)]
pub struct Target {
    #[ts(as = "Option<Cloud>", optional)]
    pub cloud: Cloud,
    /// The tenant's GUID.
    pub tenant: Option<String>,
    /// The subscription's GUID.
    pub subscription: Option<String>,
    /// The group's name.
    pub resource_group: Option<String>,
    /// The management group's id, which is not its display name.
    pub management_group: Option<String>,
    /// The group's location or, above a group, the deployment's.
    pub location: Option<String>,
    /// The deployment's name.
    pub name: Option<String>,
}

impl Target {
    /// The target that names this scope, and nothing else.
    pub fn of(scope: &ResourceId) -> Self {
        let is_management_group = scope.scope_kind() == Some(ScopeKind::ManagementGroup);
        Self {
            subscription: scope.subscription().map(str::to_owned),
            resource_group: scope.resource_group().map(str::to_owned),
            management_group: is_management_group.then(|| scope.name().to_owned()),
            ..Self::default()
        }
    }

    /// The narrowest scope that it names in full, if it names any.
    pub fn named_scope(&self) -> Option<ResourceId> {
        let kind = self.narrowest();
        if kind == ScopeKind::ResourceGroup && self.subscription.is_none() {
            return None;
        }
        self.scope(kind).ok()
    }

    /// With each part that is missing taken from `other`.
    pub fn or(self, other: &Self) -> Self {
        let pick = |own: Option<String>, other: &Option<String>| own.or_else(|| other.clone());
        Self {
            cloud: if self.cloud == Cloud::default() { other.cloud } else { self.cloud },
            tenant: pick(self.tenant, &other.tenant),
            subscription: pick(self.subscription, &other.subscription),
            resource_group: pick(self.resource_group, &other.resource_group),
            management_group: pick(self.management_group, &other.management_group),
            location: pick(self.location, &other.location),
            name: pick(self.name, &other.name),
        }
    }

    /// The narrowest scope that it names, for when no template says which counts.
    pub fn narrowest(&self) -> ScopeKind {
        match self {
            Self { resource_group: Some(_), .. } => ScopeKind::ResourceGroup,
            Self { subscription: Some(_), .. } => ScopeKind::Subscription,
            Self { management_group: Some(_), .. } => ScopeKind::ManagementGroup,
            Self { tenant: Some(_), .. } => ScopeKind::Tenant,
            _ => ScopeKind::ResourceGroup,
        }
    }

    /// The tenant, or its placeholder.
    pub fn tenant(&self) -> &str {
        self.tenant.as_deref().unwrap_or("{tenant}")
    }

    /// The location, or its placeholder.
    pub fn location(&self) -> &str {
        self.location.as_deref().unwrap_or("{location}")
    }

    /// The deployment's name, or its placeholder.
    pub fn name(&self) -> &str {
        self.name.as_deref().unwrap_or("{name}")
    }

    /// The id of its scope of this kind, with placeholders for the parts that are missing.
    pub fn scope(&self, kind: ScopeKind) -> Result<ResourceId, IdError> {
        let subscription = self.subscription.as_deref().unwrap_or("{subscription}");
        let scope = ResourceId::parse(&match kind {
            ScopeKind::Tenant => "/".to_owned(),
            ScopeKind::ManagementGroup => {
                let group = self.management_group.as_deref().unwrap_or("{management-group}");
                format!("/providers/Microsoft.Management/managementGroups/{group}")
            }
            ScopeKind::Subscription => format!("/subscriptions/{subscription}"),
            ScopeKind::ResourceGroup => {
                let group = self.resource_group.as_deref().unwrap_or("{resource-group}");
                format!("/subscriptions/{subscription}/resourceGroups/{group}")
            }
        })?;
        if scope.scope_kind() == Some(kind) {
            Ok(scope)
        } else {
            Err(IdError("a scope's name holds a `/`"))
        }
    }
}
