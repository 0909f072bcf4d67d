//! Who has a claim to a resource, the surest first.

use std::cmp::Reverse;

use armplan_format::Origin;
use armplan_plan::differs_only_by_build;
use armplan_reason::Claim;
use armplan_resource::ResourceId;
use armplan_resource::made::matches;

use crate::Catalogue;
use crate::histories::{Known, Mention};

/// The groups that Azure's services make for themselves, and that name no manager.
const AZURES_GROUPS: [&str; 5] = [
    "NetworkWatcherRG",
    "DefaultResourceGroup-*",
    "AzureBackupRG_*",
    "cloud-shell-storage-*",
    "LogAnalyticsDefaultResources",
];

impl Catalogue {
    pub(crate) fn claims(&self, id: &ResourceId) -> Vec<Claim> {
        let mut mentions = self.histories.mentions_of(id).to_vec();
        mentions.sort();
        let mut claims = Vec::new();
        // The stacks that a workload is deployed through, and when a workload created the resource.
        let (mut own_stacks, mut created_at) = (Vec::new(), None);
        for mention in mentions {
            match mention {
                Mention::Record(index) => {
                    let record = &self.histories.workloads[index].record;
                    let entry = record.entries.get(id);
                    let Some(entry) = entry.filter(|it| it.ownership.disowned().is_none()) else {
                        continue;
                    };
                    own_stacks.extend(&record.stack);
                    created_at =
                        created_at.max(entry.since.filter(|_| entry.origin == Origin::Created));
                    claims.push(Claim::Record {
                        workload: record.workload.clone(),
                        scope: record.scope.clone(),
                        origin: entry.origin,
                        is_intended: entry.ownership.is_intended(),
                    });
                }
                Mention::Stack(index)
                    if !own_stacks.contains(&&self.histories.stacks[index].id) =>
                {
                    claims.push(Claim::Stack(self.histories.stacks[index].id.clone()));
                }
                Mention::Stack(_) | Mention::Deployment(_) => {}
            }
        }
        claims.extend(self.foreign_writers(id, created_at).into_iter().map(|root| {
            Claim::Deployment {
                id: root.id.clone(),
                at: root.ended_at,
                has_failed: root.has_failed,
            }
        }));
        claims.extend(self.azures_claim(id));
        claims
    }

    /// The deployments of other tools that have written it since `since`, newest first. A module
    /// counts as the deployment that it ran in, and a series as its latest.
    fn foreign_writers(&self, id: &ResourceId, since: Option<i64>) -> Vec<&Known> {
        let histories = &self.histories;
        let foreign = histories.writers_of(id).filter(|it| histories.author_of(it).is_none());
        let mut roots: Vec<&Known> = foreign.map(|writer| histories.root_of(writer)).collect();
        roots.retain(|root| root.ended_at >= since);
        roots.sort_by_key(|root| Reverse(root.ended_at));
        let authored = histories.writers_of(id).filter(|it| histories.author_of(it).is_some());
        // A series that a workload has taken over goes on as that workload.
        let mut latest: Vec<&Known> = authored.collect();
        let taken_in = latest.len();
        for root in roots {
            let is_same_series = |later: &&Known| {
                later.id == root.id
                    || (later.id.scope() == root.id.scope()
                        && later.ended_at >= root.ended_at
                        && differs_only_by_build(later.id.name(), root.id.name()))
            };
            if !latest.iter().any(is_same_series) {
                latest.push(root);
            }
        }
        latest.split_off(taken_in)
    }

    pub(crate) fn azures_claim(&self, id: &ResourceId) -> Option<Claim> {
        let group = id.scope();
        if let Some(manager) = self.listing.made_for(id).or(self.listing.made_for(&group)) {
            return Some(Claim::MadeFor(manager.clone()));
        }
        // People put their own into these groups too, so only the watchers count there.
        let could_be_its_own = *id == group || id.is_type("Microsoft.Network/networkWatchers");
        let is_in_its_group = || AZURES_GROUPS.iter().any(|pattern| matches(pattern, group.name()));
        let is_made = self.listing.get(id).is_some_and(|listed| listed.is_azure_made);
        (is_made || (could_be_its_own && is_in_its_group())).then_some(Claim::MadeByAzure)
    }
}
