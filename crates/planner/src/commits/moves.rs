//! Whether a workload whose files are gone has been removed, or has only moved.

use std::collections::HashSet;

use armplan_format::{Parameter, Template};
use armplan_reason::RepositoryNote;

use super::Commits;
use super::tree::{Deployable, Tree};
use crate::index::resembles_source;

pub(super) struct Moves<'a> {
    commits: &'a Commits,
    pub base: &'a Tree<'a>,
    head: &'a Tree<'a>,
    /// The new files that git takes for no rename.
    added: Vec<&'a str>,
    /// Whether the user names the only entry, so that no other template can be planned.
    is_one_entry: bool,
}

impl<'a> Moves<'a> {
    pub fn new(commits: &'a Commits, base: &'a Tree, head: &'a Tree, is_one_entry: bool) -> Self {
        let renamed: HashSet<&String> = commits.renamed.values().collect();
        let added = commits.changed.iter().filter(|it| !base.has(it) && !renamed.contains(it));
        Self { commits, base, head, added: added.map(String::as_str).collect(), is_one_entry }
    }

    /// The signs that `old` lives on in a file that no workload uses.
    pub fn doubts(&self, old: &Deployable) -> Vec<RepositoryNote> {
        let mut doubts = Vec::new();
        let renamed = old.template.paths().find(|path| self.commits.renamed.contains_key(*path));
        for path in old.template.paths() {
            let from = path.to_owned();
            match (self.path_in_head(path), renamed) {
                (Some(now), _) if self.head.uses(now) => {}
                (Some(now), _) if now != path => {
                    doubts.push(RepositoryNote::RenamedOutOfUse { from, to: now.into() });
                }
                (Some(_), Some(renamed)) => {
                    doubts.push(RepositoryNote::LeftBehind { path: from, renamed: renamed.into() });
                }
                (Some(_), None) => {}
                (None, _) => {
                    let to = self.unused_addition().map(str::to_owned);
                    doubts.extend(to.map(|to| RepositoryNote::MayHaveMoved { from, to }));
                }
            }
        }
        doubts
    }

    /// The templates in use that `old`'s entry may have become, with what is left of its
    /// parameters. Those that are planned just so are left out.
    pub fn successors(&self, old: &Deployable) -> Vec<Deployable> {
        let entry = &old.template.entry;
        if self.head.has(entry) {
            return Vec::new();
        }
        let mut parameters = Vec::new();
        for parameter in &old.template.parameters {
            parameters.extend(match parameter.path() {
                Some(path) => self.path_in_head(path).map(|now| Parameter::File(now.into())),
                None => Some(parameter.clone()),
            });
        }
        let paths: Vec<&str> = match self.commits.renamed.get(entry) {
            Some(renamed) => vec![renamed],
            None => self
                .added
                .iter()
                .copied()
                .filter(|path| self.head.index.templates.contains(*path))
                .collect(),
        };
        let mut successors = Vec::new();
        for path in paths.into_iter().filter(|path| self.head.uses(path)) {
            let template = Template { parameters: parameters.clone(), ..Template::at(path) };
            let is_entry = self.head.users_of(path).any(|it| it.template.entry == path)
                || self.head.index.is_served(path);
            let is_planned = self.head.deploys(&template) || (is_entry && parameters.is_empty());
            if !is_planned {
                successors.push(Deployable { template, ..old.clone() });
            }
        }
        successors
    }

    fn path_in_head<'p>(&'p self, path: &'p str) -> Option<&'p str> {
        let renamed = self.commits.renamed.get(path).map(String::as_str);
        renamed.or(self.head.has(path).then_some(path))
    }

    /// Something new that could hold a template, and that is not planned.
    fn unused_addition(&self) -> Option<&str> {
        let could_hold = |path: &&str| {
            if self.head.index.is_source(path) {
                // Otherwise it is reported as a changed file that reaches no entry.
                return self.is_one_entry;
            }
            resembles_source(&**self.head.files, path) && !self.head.uses(path)
        };
        let submodule = self.commits.new_submodules.first().map(String::as_str);
        self.added.iter().copied().find(could_hold).or(submodule)
    }
}
