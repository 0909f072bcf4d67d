//! What an inventory has to say of a resource, and of what it could not read.

use armplan_format::Origin;
use armplan_resource::ResourceId;
use strum::IntoStaticStr;

/// Why a resource is taken to be someone's.
#[derive(Clone, Debug, PartialEq)]
pub enum Claim {
    /// The workload's record has it.
    Record { workload: String, scope: ResourceId, origin: Origin, is_intended: bool },
    /// The stack with this id lists it.
    Stack(ResourceId),
    /// The deployment with this id wrote it. `at` is in milliseconds since the Unix epoch.
    Deployment { id: ResourceId, at: Option<i64>, has_failed: bool },
    /// Azure made it for this other resource.
    MadeFor(ResourceId),
    /// Azure makes such a thing unasked.
    MadeByAzure,
}

/// Why a resource seems to be left behind.
#[derive(Clone, Debug, PartialEq, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Unused {
    /// It came about during this deployment, which failed, and no other has written it.
    FailedDeployment(ResourceId),
    /// The workload with this name created it, and has detached it.
    LetGoByWorkload(String),
    /// This stack made it, and has detached it.
    LetGoByStack(ResourceId),
    /// A disk, an interface or an address.
    Unattached,
    EmptyPlan,
    EmptyGroup,
    /// `until` is in milliseconds since the Unix epoch.
    SoftDeleted {
        until: Option<i64>,
        has_purge_protection: bool,
    },
}

/// What could not be read of a scope or a resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Lacking {
    ManagementGroups,
    Groups,
    /// So many lie outside the scope, and so were not looked at.
    OtherSubscriptions(usize),
    /// Resource Graph has refused, so ARM's own lists stand in for it.
    Graph,
    Resources,
    /// Its deployments, and so the records among them.
    History,
    /// One record in its history.
    Record,
    Stacks,
    /// The operations of a deployment.
    Operations,
    Remains,
    /// The resource itself.
    Body,
}
