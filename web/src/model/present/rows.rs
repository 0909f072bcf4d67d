//! Which lines the list of changes shows, and in what order: dangers first.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;
use std::rc::Rc;

use armplan_format::{Action, Change, Counts, Plan, Row};
use armplan_report::{PlanRisks, is_mere_read};

use super::search::matches;

/// The heading of the changes that have a risk.
const RISKS: &str = "Risks";

/// An action, with the deletes that will not run set apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    Delete,
    Blocked,
    Detach,
    Update,
    Create,
    Read,
    Unchanged,
}

/// What the headings of the list stand for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum GroupBy {
    #[default]
    Action,
    Module,
    ResourceGroup,
    Type,
}

/// How the user has narrowed and arranged the list.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Filter {
    /// Every word must occur in a change's line, or in its paths and values.
    pub search: String,
    /// Empty shows all.
    pub kinds: HashSet<Kind>,
    pub group_by: GroupBy,
    /// The headings that the user has folded or, where they start folded, opened.
    pub folded: HashSet<String>,
}

/// One line of the list.
#[derive(Clone, Debug, PartialEq)]
pub enum Line {
    Heading(Heading),
    /// An index into the plan's changes.
    Change(usize),
}

/// What stands above a group of changes.
#[derive(Clone, Debug, PartialEq)]
pub struct Heading {
    pub label: String,
    /// How many changes are under it.
    pub listed: usize,
    /// How many the whole plan has, if this is a summary that lacks some.
    pub total: Option<usize>,
    /// How many of those listed will delete something.
    pub deletes: usize,
    pub folded: bool,
}

impl Kind {
    /// From the most dangerous to the least.
    pub const ALL: [Self; 7] = [
        Self::Delete,
        Self::Blocked,
        Self::Detach,
        Self::Update,
        Self::Create,
        Self::Read,
        Self::Unchanged,
    ];

    /// The kind of a change.
    pub fn of(change: &Change) -> Self {
        match change.action {
            Action::Delete if !change.blockers.is_empty() => Self::Blocked,
            Action::Delete => Self::Delete,
            Action::Detach => Self::Detach,
            Action::Update => Self::Update,
            Action::Create => Self::Create,
            Action::Read => Self::Read,
            Action::Unchanged => Self::Unchanged,
        }
    }

    /// How many changes of this kind a plan has.
    pub fn count(self, counts: &Counts) -> usize {
        match self {
            Self::Delete => counts.delete,
            Self::Blocked => counts.blocked,
            Self::Detach => counts.detach,
            Self::Update => counts.update,
            Self::Create => counts.create,
            Self::Read => counts.read,
            Self::Unchanged => counts.unchanged,
        }
    }

    /// Its name for the user.
    pub fn label(self) -> &'static str {
        match self {
            Self::Delete => "Delete",
            Self::Blocked => "Held or blocked",
            Self::Detach => "Detach",
            Self::Update => "Update",
            Self::Create => "Create",
            Self::Read => "Read",
            Self::Unchanged => "Unchanged",
        }
    }

    /// Its name in the style sheet.
    pub fn class(self) -> &'static str {
        match self {
            Self::Delete => "delete",
            Self::Blocked => "blocked",
            Self::Detach => "detach",
            Self::Update => "update",
            Self::Create => "create",
            Self::Read => "read",
            Self::Unchanged => "unchanged",
        }
    }
}

impl GroupBy {
    /// In the order in which they are offered.
    pub const ALL: [Self; 4] = [Self::Action, Self::Module, Self::ResourceGroup, Self::Type];

    /// Its name for the user.
    pub fn label(self) -> &'static str {
        match self {
            Self::Action => "Action",
            Self::Module => "Module",
            Self::ResourceGroup => "Resource group",
            Self::Type => "Type",
        }
    }

    fn heading(self, change: &Change) -> String {
        match self {
            Self::Action => Kind::of(change).label().into(),
            Self::Module if change.module.is_empty() => "Top level".into(),
            Self::Module => change.module.join(" / "),
            Self::ResourceGroup => match change.id.known() {
                Some(id) => id.resource_group().unwrap_or("Outside any group").into(),
                None => "Not known yet".into(),
            },
            Self::Type => change.resource_type.clone(),
        }
    }
}

impl Filter {
    /// For each change, whether it passes the search and the chosen kinds. `rows` are those of a
    /// run, if there is one.
    pub fn shown(&self, plan: &Plan, rows: &[Option<Rc<Row>>]) -> Vec<bool> {
        let words: Vec<String> = self.search.split_whitespace().map(str::to_lowercase).collect();
        let risks = PlanRisks::new(plan);
        let shows = |(index, change): (usize, &Change)| {
            (self.kinds.is_empty() || self.kinds.contains(&Kind::of(change)))
                && matches(plan, &risks, index, rows.get(index).and_then(Option::as_deref), &words)
        };
        plan.changes.iter().enumerate().map(shows).collect()
    }

    /// The list of the changes that are `shown`, from the top.
    pub fn lines(&self, plan: &Plan, shown: &[bool]) -> Vec<Line> {
        let mut lines = Vec::new();
        for (label, members) in self.groups(plan, shown) {
            let changes = || members.iter().map(|&index| &plan.changes[index]);
            let folded = if self.group_by == GroupBy::Action && changes().all(is_mere_read) {
                // These start folded, unless they are what the user is looking for.
                self.search.is_empty() && self.kinds.is_empty() && !self.folded.contains(&label)
            } else {
                self.folded.contains(&label)
            };
            let deletes = changes().filter(|change| Kind::of(change) == Kind::Delete).count();
            let (listed, kind) = (members.len(), Kind::of(&plan.changes[members[0]]));
            let counts = plan.summary.filter(|_| label == kind.label());
            let unlisted =
                counts.map(|it| kind.count(&it).saturating_sub(kind.count(&plan.listed_counts())));
            let total = unlisted.filter(|more| *more > 0).map(|more| more.saturating_add(listed));
            lines.push(Line::Heading(Heading { label, listed, total, deletes, folded }));
            if !folded {
                lines.extend(members.into_iter().map(Line::Change));
            }
        }
        lines
    }

    /// Each heading with its changes. What has a risk goes first: under a heading of its own, or in
    /// the grouping that the user has chosen.
    fn groups(&self, plan: &Plan, shown: &[bool]) -> Vec<(String, Vec<usize>)> {
        let risks = PlanRisks::new(plan);
        // A bucket keeps the plan's own order, in which deletes run.
        let (kinds, workloads) = (Kind::ALL.len(), plan.workloads.len());
        let mut buckets = vec![Vec::new(); 2 * workloads * kinds];
        for (index, change) in plan.changes.iter().enumerate().filter(|(index, _)| shown[*index]) {
            let tier = usize::from(risks.of(index).next().is_none());
            let bucket = (tier * workloads + change.workload) * kinds + Kind::of(change) as usize;
            buckets[bucket].push(index);
        }
        let mut groups: Vec<(String, Vec<usize>)> = Vec::new();
        let mut places: HashMap<String, usize> = HashMap::new();
        for index in buckets.concat() {
            let (change, is_safe) = (&plan.changes[index], risks.of(index).next().is_none());
            let label = match workload_label(plan, change) {
                _ if !is_safe && self.group_by == GroupBy::Action => RISKS.into(),
                Some(workload) => format!("{workload} · {}", self.group_by.heading(change)),
                None => self.group_by.heading(change),
            };
            let place = *places.entry(label.to_ascii_lowercase()).or_insert(groups.len());
            if place == groups.len() {
                groups.push((label, Vec::new()));
            }
            groups[place].1.push(index);
        }
        groups
    }
}

/// A change's workload and its target, if the plan has several.
pub fn workload_label(plan: &Plan, change: &Change) -> Option<String> {
    let workload = plan.workloads.get(change.workload).filter(|_| plan.workloads.len() > 1)?;
    Some(match workload.scope.name() {
        // The tenant has no name, and `{resource-group}` stands for one that nobody has given.
        target if target.is_empty() || target.starts_with('{') => workload.title().into(),
        target => format!("{} in {target}", workload.title()),
    })
}

/// Adds the item, or removes it if it is there.
pub fn toggle<T: Eq + Hash>(set: &mut HashSet<T>, item: T) {
    if !set.remove(&item) {
        set.insert(item);
    }
}

#[cfg(test)]
mod tests {
    use armplan_format::Workload;
    use serde_json::json;

    use super::*;
    use crate::model::tests::sample::{change, plan};

    fn sample() -> Plan {
        plan(vec![
            change("Web", Action::Create, &["app"], &[]),
            change("nic", Action::Delete, &["net"], &[]),
            change("ip", Action::Delete, &["net"], &[1]),
            change("vnet", Action::Update, &["net"], &[]),
        ])
    }

    fn shown(filter: Filter) -> String {
        listed(&sample(), filter)
    }

    fn listed(plan: &Plan, filter: Filter) -> String {
        let words =
            filter.lines(plan, &filter.shown(plan, &[])).into_iter().map(|line| match line {
                Line::Heading(Heading { label, listed, .. }) => format!("[{label} {listed}]"),
                Line::Change(index) => plan.changes[index].id.name(),
            });
        words.collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn dangers_come_first_in_any_grouping() {
        assert_eq!(shown(Filter::default()), "[Delete 2] nic ip [Update 1] vnet [Create 1] Web");
        assert_eq!(
            shown(Filter { group_by: GroupBy::Module, ..Filter::default() }),
            "[net 3] nic ip vnet [app 1] Web"
        );
    }

    #[test]
    fn risks_come_before_all_else_also_when_a_finding_arrives_later() {
        let mut plan = sample();
        plan.changes[0].address = Some("web".into());
        let error = json!({"code": "a", "severity": "error", "message": "", "address": "web"});
        plan.findings = vec![serde_json::from_value(error).unwrap()];
        assert_eq!(
            listed(&plan, Filter::default()),
            "[Risks 1] Web [Delete 2] nic ip [Update 1] vnet"
        );
        let search = "will fail".into();
        assert_eq!(listed(&plan, Filter { search, ..Filter::default() }), "[Risks 1] Web");
    }

    #[test]
    fn each_workload_has_its_headings_and_reads_start_folded() {
        let mut plan = plan(vec![
            Change { workload: 1, ..change("a", Action::Delete, &[], &[]) },
            change("b", Action::Read, &[], &[]),
        ]);
        plan.workloads.push(Workload { name: "blog".into(), ..plan.workloads[0].clone() });
        let group = plan.workloads[0].scope.name();
        let reads = format!("shop in {group} · Read");
        let deletes = format!("[blog in {group} · Delete 1] a");
        assert_eq!(listed(&plan, Filter::default()), format!("[{reads} 1] {deletes}"));
        let opened = Filter { folded: [reads.clone()].into(), ..Filter::default() };
        assert_eq!(listed(&plan, opened), format!("[{reads} 1] b {deletes}"));
        let sought = Filter { kinds: [Kind::Read].into(), ..Filter::default() };
        assert_eq!(listed(&plan, sought), format!("[{reads} 1] b"));
    }

    #[test]
    fn a_workload_goes_by_its_label() {
        let mut plan = plan(vec![change("a", Action::Create, &[], &[])]);
        plan.workloads.push(plan.workloads[0].clone());
        plan.workloads[0].label = Some("shop/main.bicep (prod)".into());
        let expected = format!("shop/main.bicep (prod) in {}", plan.workloads[0].scope.name());
        assert_eq!(workload_label(&plan, &plan.changes[0]).unwrap(), expected);
        let whole = crate::model::present::words::scope_label(&plan);
        assert_eq!(whole, format!("{expected}, and 1 more workload"));
    }

    #[test]
    fn search_kinds_and_folding_narrow_the_list() {
        assert_eq!(
            shown(Filter { search: " wEB app".into(), ..Filter::default() }),
            "[Create 1] Web"
        );
        assert_eq!(shown(Filter { search: "ip".into(), ..Filter::default() }), "[Delete 1] ip");
        assert_eq!(
            shown(Filter { kinds: [Kind::Update].into(), ..Filter::default() }),
            "[Update 1] vnet"
        );
        let folded = ["Delete".to_owned(), "Update".to_owned()].into();
        assert_eq!(
            shown(Filter { folded, ..Filter::default() }),
            "[Delete 2] [Update 1] [Create 1] Web"
        );
    }
}
