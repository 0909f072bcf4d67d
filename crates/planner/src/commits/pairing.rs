//! Which deployable of the base is the older version of which in the head.

use std::collections::HashMap;

use armplan_format::Job;
use armplan_resource::{ScopeKind, Target};

use super::Commits;
use super::jobs::Names;
use super::tree::{Deployable, Tree};
use crate::paths::file_name;

/// One workload as it was and as it is. At least one version is there.
pub(super) struct Pair {
    pub old: Option<Deployable>,
    pub new: Option<Deployable>,
}

impl Pair {
    /// Whether it has no name of its own, and its entry file lay elsewhere.
    pub fn has_moved(&self) -> bool {
        let (Some(old), Some(new)) = (&self.old, &self.new) else { return false };
        old.workload.is_none() && new.template.entry != old.template.entry
    }
}

/// What shows that two versions are one workload, from the surest to the least.
#[derive(Clone, Copy)]
enum Likeness {
    /// The repository gives both one name or, with no name, they have the same files.
    Same,
    /// The template had no parameter file, and has gained one.
    GainedParameters,
    /// Its files are now in another folder, and each commit by itself gives it the same name. That
    /// is the name which its record has, and which later ranges will look for.
    Moved,
    /// Git saw its files renamed, and the user names the workload. Without such a name it follows
    /// its file, and its resources are handed from the old name to the new.
    Renamed,
}

pub(super) fn pair(base: &Tree, head: &Tree, commits: &Commits, defaults: &Job) -> Vec<Pair> {
    let mut likenesses = vec![Likeness::Same, Likeness::GainedParameters, Likeness::Moved];
    if defaults.target.name.is_some() || defaults.workload.is_some() {
        likenesses.push(Likeness::Renamed);
    }
    let (then, now) = (Side::new(base), Side::new(head));
    let mut olds: Vec<Option<Deployable>> = vec![None; head.deployables().len()];
    let mut unpaired: Vec<Option<&Deployable>> = base.deployables().iter().map(Some).collect();
    for likeness in likenesses {
        let mut by_key: HashMap<String, Vec<&mut Option<&Deployable>>> = HashMap::new();
        for place in &mut unpaired {
            if let Some(old) = *place {
                by_key.entry(likeness.key_to_expect(&then, old, commits)).or_default().push(place);
            }
        }
        for (new, slot) in head.deployables().iter().zip(&mut olds) {
            let is_older = |old: &mut &Deployable| {
                likeness.holds((&then, old), (&now, new), commits)
                    && same_place(&old.target, &new.target)
            };
            if slot.is_none()
                && let Some(alike) = by_key.get_mut(&likeness.key(&now, new))
            {
                *slot = alike.iter_mut().find_map(|place| place.take_if(is_older)).cloned();
            }
        }
    }

    let mut pairs = Vec::new();
    for (new, mut old) in head.deployables().iter().zip(olds) {
        if old.is_none() && base.has_unusable(new) {
            old = Some(new.clone());
        }
        pairs.push(Pair { old, new: Some(new.clone()) });
    }
    for old in unpaired.into_iter().flatten() {
        let new = head.has_unusable(old).then(|| old.clone());
        pairs.push(Pair { old: Some(old.clone()), new });
    }
    pairs
}

pub(super) fn same_place(one: &Target, other: &Target) -> bool {
    ScopeKind::ALL.iter().all(|&kind| one.scope(kind) == other.scope(kind))
}

/// One commit, as pairing looks at it.
struct Side<'a> {
    tree: &'a Tree<'a>,
    names: Names,
}

impl<'a> Side<'a> {
    fn new(tree: &'a Tree<'a>) -> Self {
        Self { tree, names: Names::among(tree.deployables()) }
    }
}

impl Likeness {
    /// What two versions that are alike have in common, so that only those need be compared.
    fn key(self, side: &Side, deployable: &Deployable) -> String {
        match (self, &deployable.workload) {
            (Self::Same, Some(name)) => name.clone(),
            (Self::Moved, _) => side.names.of(&deployable.template),
            _ => deployable.template.entry.clone(),
        }
    }

    /// The key that the newer version of `old` would have.
    fn key_to_expect(self, base: &Side, old: &Deployable, commits: &Commits) -> String {
        match (self, commits.renamed.get(&old.template.entry)) {
            (Self::Renamed, Some(entry)) => entry.clone(),
            _ => self.key(base, old),
        }
    }

    /// For two versions with the same key.
    fn holds(
        self,
        (base, old): (&Side, &Deployable),
        (head, new): (&Side, &Deployable),
        commits: &Commits,
    ) -> bool {
        let same_name = old.workload == new.workload;
        match self {
            Self::Same => same_name && (old.workload.is_some() || old.template == new.template),
            Self::GainedParameters => same_name && old.template.parameters.is_empty(),
            Self::Moved => {
                let (then, now) = (&old.template, &new.template);
                same_name
                    && then.paths().map(file_name).eq(now.paths().map(file_name))
                    && !head.tree.has(&then.entry)
                    && !base.tree.has(&now.entry)
            }
            Self::Renamed => {
                let renamed = |path| commits.renamed.get(path).map_or(path, String::as_str);
                old.template.paths().map(renamed).eq(new.template.paths())
            }
        }
    }
}
