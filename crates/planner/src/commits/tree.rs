//! What one commit has that can be deployed.

use std::collections::BTreeSet;
use std::rc::Rc;

use armplan_format::{Job, Request, Template};
use armplan_reason::InputError;
use armplan_resource::{ScopeKind, Target};
use armplan_syntax::Files;

use super::config;
use crate::index::Index;
use crate::load::Loaded;
use crate::paths::has_ending;

/// One commit's version of a workload.
#[derive(Clone, PartialEq)]
pub(super) struct Deployable {
    pub template: Template,
    pub target: Target,
    /// The name that the repository gives it.
    pub workload: Option<String>,
}

pub(super) struct Tree<'a> {
    paths: &'a [String],
    pub index: Index,
    pub deployables: Vec<Deployable>,
    /// Whether the user or `armplan.json` names the deployables. Otherwise they were guessed.
    pub is_listed: bool,
}

impl<'a> Tree<'a> {
    pub fn read(
        files: &Rc<dyn Files>,
        paths: &'a [String],
        defaults: &Job,
        request: &Request,
    ) -> Result<Self, InputError> {
        let index = Index::new(files, paths.iter().map(String::as_str));
        let listed = match &defaults.template {
            Some(template) if paths.contains(&template.entry) => {
                let template = template.clone();
                Some(vec![Deployable { template, target: Target::default(), workload: None }])
            }
            Some(_) => Some(Vec::new()),
            None => config::listed(&**files)?,
        };
        let is_listed = listed.is_some();
        let mut deployables = listed.unwrap_or_else(|| guess(files, &index, request));
        for deployable in &mut deployables {
            deployable.target = deployable.target.clone().or(&defaults.target);
        }
        Ok(Self { paths, index, deployables, is_listed })
    }

    /// Every file that it reads in this commit.
    pub fn paths_of<'d>(&'d self, deployable: &'d Deployable) -> BTreeSet<&'d str> {
        deployable.template.paths().flat_map(|path| self.index.closure(path)).collect()
    }

    pub fn has_files(&self, deployable: &Deployable) -> bool {
        deployable.template.paths().all(|path| self.paths.iter().any(|own| own == path))
    }

    fn uses(&self, path: &str) -> bool {
        self.deployables.iter().any(|deployable| self.paths_of(deployable).contains(path))
    }

    /// Whether its files are all here, and yet nothing was guessed from them. It is then broken,
    /// not absent, and evaluating it says why.
    pub fn has_unusable(&self, deployable: &Deployable) -> bool {
        let template = &deployable.template;
        let is_broken = template.paths().any(|path| !self.index.is_source(path));
        !self.is_listed && self.has_files(deployable) && (is_broken || !self.uses(&template.entry))
    }

    /// Whether a later commit's `guessed` is only a template that has lost its last user or its
    /// last parameter file since this one. That does not make it an entry of its own.
    pub fn leaves_over(&self, guessed: &Deployable) -> bool {
        let template = &guessed.template;
        template.parameters.is_empty()
            && self.index.templates.contains(&template.entry)
            && !self.deployables.iter().any(|old| old.template == *template)
            && self.uses(&template.entry)
    }
}

fn guess(files: &Rc<dyn Files>, index: &Index, request: &Request) -> Vec<Deployable> {
    let mut deployables = Vec::new();
    for template in index.entries() {
        let loaded = Loaded::new(files, request, &template);
        if !is_module(&loaded) {
            let scope_kind = loaded.scope_kind().unwrap_or_default();
            let target = azops_target(&template.entry, scope_kind).unwrap_or_default();
            deployables.push(Deployable { template, target, workload: None });
        }
    }
    deployables
}

/// A template that nothing uses is still no entry if it lies among modules, or cannot be deployed
/// as it is.
fn is_module(loaded: &Loaded) -> bool {
    let Template { entry, parameters, .. } = &loaded.given;
    if !parameters.is_empty() || has_ending(entry, "bicepparam") {
        return false;
    }
    let mut folders = entry.rsplit('/').skip(1);
    folders.any(|folder| folder.eq_ignore_ascii_case("modules"))
        || loaded.declared_parameters().iter().any(|it| it.required && !it.secure)
}

/// AzOps names a management group's or a subscription's folder `NAME (ID)`, and puts groups'
/// folders in the latter.
fn azops_target(path: &str, scope_kind: ScopeKind) -> Option<Target> {
    const GUID_LENGTH: usize = 36;
    let id_of = |folder: &str| Some(folder.strip_suffix(')')?.rsplit_once('(')?.1.to_owned());
    let subscription_of = |folder| id_of(folder).filter(|id| id.len() == GUID_LENGTH);
    let mut folders = path.rsplit('/').skip(1);
    let mut target = Target::default();
    match scope_kind {
        ScopeKind::ResourceGroup => {
            target.resource_group = Some(folders.next()?.to_owned());
            target.subscription = Some(subscription_of(folders.next()?)?);
        }
        ScopeKind::Subscription => target.subscription = Some(subscription_of(folders.next()?)?),
        ScopeKind::ManagementGroup => target.management_group = Some(id_of(folders.next()?)?),
        ScopeKind::Tenant => return None,
    }
    Some(target)
}
