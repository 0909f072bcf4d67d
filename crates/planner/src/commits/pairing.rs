//! Which deployable of the base is the older version of which in the head.

use armplan_format::Job;
use armplan_resource::{ScopeKind, Target};

use super::Commits;
use super::jobs::derived_name;
use super::tree::{Deployable, Tree};
use crate::paths::file_name;

/// One workload as it was and as it is. At least one version is there.
pub(super) struct Pair {
    pub old: Option<Deployable>,
    pub new: Option<Deployable>,
}

impl Pair {
    /// Whether this is its older version, whose entry file lay elsewhere.
    pub fn has_moved_from(&self, old: &Deployable) -> bool {
        self.old.as_ref() == Some(old)
            && old.workload.is_none()
            && self.new.as_ref().is_some_and(|new| new.template.entry != old.template.entry)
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
    let mut olds: Vec<Option<Deployable>> = vec![None; head.deployables.len()];
    let mut unpaired = base.deployables.clone();
    for likeness in likenesses {
        for (new, slot) in head.deployables.iter().zip(&mut olds) {
            let is_older = |old: &Deployable| {
                likeness.holds((base, old), (head, new), commits)
                    && same_place(&old.target, &new.target)
            };
            if slot.is_none()
                && let Some(index) = unpaired.iter().position(is_older)
            {
                *slot = Some(unpaired.remove(index));
            }
        }
    }

    let mut pairs = Vec::new();
    for (new, mut old) in head.deployables.iter().zip(olds) {
        if old.is_none() && base.has_unusable(new) {
            old = Some(new.clone());
        }
        pairs.push(Pair { old, new: Some(new.clone()) });
    }
    for old in unpaired {
        let new = head.has_unusable(&old).then(|| old.clone());
        pairs.push(Pair { old: Some(old), new });
    }
    pairs
}

pub(super) fn same_place(one: &Target, other: &Target) -> bool {
    ScopeKind::ALL.iter().all(|&kind| one.scope(kind) == other.scope(kind))
}

impl Likeness {
    fn holds(
        self,
        (base, old): (&Tree, &Deployable),
        (head, new): (&Tree, &Deployable),
        commits: &Commits,
    ) -> bool {
        let same_name = old.workload == new.workload;
        match self {
            Self::Same => same_name && (old.workload.is_some() || old.template == new.template),
            Self::GainedParameters => {
                same_name
                    && old.template.entry == new.template.entry
                    && old.template.parameters.is_empty()
            }
            Self::Moved => {
                let (then, now) = (&old.template, &new.template);
                same_name
                    && then.paths().map(file_name).eq(now.paths().map(file_name))
                    && !head.has(&then.entry)
                    && !base.has(&now.entry)
                    && derived_name(then, &base.deployables) == derived_name(now, &head.deployables)
            }
            Self::Renamed => {
                let renamed = |path| commits.renamed.get(path).map_or(path, String::as_str);
                old.template.paths().map(renamed).eq(new.template.paths())
            }
        }
    }
}
