//! Whether a workload that the head no longer has was meant to end.
//!
//! Two acts say so: removing its template, and removing a stage's parameter file. A workload also
//! ends in many other ways, by a new name, a shorter list or a file that is no longer tracked. None
//! of those is a word about its resources.

use armplan_format::{Ending, Template};
use armplan_resource::{ResourceId, Target};

use super::Commits;
use super::demotion::has_own_parameters;
use super::pairing::{Pair, same_place};
use super::tree::{Deployable, Tree, is_bare};

pub(super) struct Endings<'a> {
    pub commits: &'a Commits,
    pub base: &'a Tree<'a>,
    pub head: &'a Tree<'a>,
    pub affected: &'a [Pair],
}

impl Endings<'_> {
    /// `None` if the workload goes on, or its template has been removed.
    pub fn of(&self, pair: &Pair) -> Option<Ending> {
        let old = pair.old.as_ref().filter(|_| pair.new.is_none())?;
        let template = self.base.template_of(old);
        let copy_of = |path: &str| self.commits.uncommitted.get(path);
        if let Some(path) = old.template.paths().find_map(copy_of).or(copy_of(&template)) {
            return Some(Ending::Uncommitted(path.clone()));
        }
        if !self.head.has(&template) {
            return None;
        }
        let begun = self.affected.iter().filter(|it| it.old.is_none()).flat_map(|it| &it.new);
        let heirs: Vec<_> = begun.filter(|new| self.head.template_of(new) == template).collect();
        // `demotion` has seen to what a guessed entry declares once another file uses it.
        let is_demoted = !self.head.is_listed && self.head.has_files(old);
        if is_demoted || heirs.iter().any(|new| self.continues(old, new, &template)) {
            return Some(Ending::Continued(template));
        }
        Some(match self.removed_stage(old, &template) {
            // A stage that comes as another goes may be the same one, with a slip in it.
            Some(path) if heirs.is_empty() => Ending::StageRemoved(path.into()),
            _ => Ending::TemplateStays(template),
        })
    }

    /// Whether `new` is `old` but for its name, or but for its target. A group can say which stage
    /// is deployed, so the template must give as much in the new one as it would in the old.
    fn continues(&self, old: &Deployable, new: &Deployable, template: &str) -> bool {
        let types_in = |target: &Target| {
            let ids = self.head.ids_of(&Deployable { target: target.clone(), ..new.clone() });
            let mut types: Vec<_> = ids.iter().map(ResourceId::resource_type).collect();
            types.sort();
            types
        };
        let has_only_moved =
            || old.workload == new.workload && types_in(&old.target) == types_in(&new.target);
        self.has_same_values(old, new, template)
            && (same_place(&old.target, &new.target) || has_only_moved())
    }

    /// Whether the parameter files of the two have the same contents, wherever they lie.
    fn has_same_values(&self, old: &Deployable, new: &Deployable, template: &str) -> bool {
        let contents = |tree: &Tree, deployable: &Deployable| -> Vec<_> {
            let paths = deployable.template.paths().filter(|path| *path != template);
            paths.map(|path| tree.files.read(path).ok()).collect()
        };
        contents(self.base, old) == contents(self.head, new)
    }

    /// A parameter file that is gone. A template's own file is no stage's, and nor is the last one
    /// of a template that can do without: either may only have become redundant.
    fn removed_stage<'d>(&self, old: &'d Deployable, template: &str) -> Option<&'d str> {
        let removed = old.template.paths().find(|path| !self.head.has(path))?;
        let is_other_stage = |other: &Template| {
            !is_bare(other) && self.head.index.closure(&other.entry).contains(template)
        };
        let has_other_stages =
            self.head.deployables().iter().any(|it| is_other_stage(&it.template))
                || self.head.index.entries().iter().any(is_other_stage);
        let needs_a_file = || !self.head.stands_alone(&self.head.as_entry(template, &old.target));
        let is_stage = !has_own_parameters(old, template) && (has_other_stages || needs_a_file());
        (is_stage && !self.has_become_default(old, template)).then_some(removed)
    }

    /// Whether the change has given the template defaults by which it declares just what `old` had.
    fn has_become_default(&self, old: &Deployable, template: &str) -> bool {
        let had = self.base.ids_of(old);
        let gives_it = |tree: &Tree| {
            let bare = tree.as_entry(template, &old.target);
            tree.stands_alone(&bare) && tree.ids_of(&bare) == had
        };
        gives_it(self.head) && !gives_it(self.base)
    }
}
