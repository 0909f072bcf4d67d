//! What one commit has that can be deployed.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::rc::Rc;

use armplan_format::{Job, Request, Template};
use armplan_reason::InputError;
use armplan_resource::{ResourceId, ScopeKind, Target};
use armplan_syntax::Files;
use armplan_template::Observed;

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

impl Deployable {
    fn paths_in<'d>(&'d self, index: &'d Index) -> BTreeSet<&'d str> {
        self.template.paths().flat_map(|path| index.closure(path)).collect()
    }
}

pub(super) struct Tree<'a> {
    pub files: &'a Rc<dyn Files>,
    request: &'a Request,
    paths: HashSet<&'a str>,
    pub index: Index,
    deployables: Vec<Deployable>,
    /// For each file, the positions of the deployables that read it.
    users: HashMap<String, Vec<usize>>,
    /// The templates that would have been guessed, if they did not need a parameter. Something else
    /// may well deploy them.
    pub needing_parameters: Vec<Deployable>,
    /// Whether the user or `armplan.json` names the deployables. Otherwise they were guessed.
    pub is_listed: bool,
}

impl<'a> Tree<'a> {
    pub fn read(
        files: &'a Rc<dyn Files>,
        paths: &'a [String],
        defaults: &Job,
        request: &'a Request,
    ) -> Result<Self, InputError> {
        let index = Index::new(files, paths.iter().map(String::as_str));
        let listed = match &defaults.template {
            Some(template) if paths.contains(&template.entry) => {
                Some(config::named(&**files, template, defaults))
            }
            Some(_) => Some(Vec::new()),
            None => config::listed(&**files)?,
        };
        let mut tree = Self {
            files,
            request,
            paths: paths.iter().map(String::as_str).collect(),
            index,
            is_listed: listed.is_some(),
            deployables: Vec::new(),
            users: HashMap::new(),
            needing_parameters: Vec::new(),
        };
        let with_defaults =
            |it: Deployable| Deployable { target: it.target.or(&defaults.target), ..it };
        match listed {
            Some(listed) => tree.add(listed.into_iter().map(with_defaults)),
            None => tree.guess(&defaults.target),
        }
        Ok(tree)
    }

    pub fn deployables(&self) -> &[Deployable] {
        &self.deployables
    }

    pub fn add(&mut self, deployables: impl IntoIterator<Item = Deployable>) {
        for deployable in deployables {
            for path in deployable.paths_in(&self.index) {
                self.users.entry(path.to_owned()).or_default().push(self.deployables.len());
            }
            self.deployables.push(deployable);
        }
    }

    /// Leaves it with no deployables.
    pub fn take(&mut self) -> Vec<Deployable> {
        self.users.clear();
        std::mem::take(&mut self.deployables)
    }

    /// A template that nothing uses is still no entry if it lies among modules, or cannot be
    /// deployed as it is.
    fn guess(&mut self, default_target: &Target) {
        for template in self.index.entries() {
            if lies_among_modules(&template) {
                continue;
            }
            let loaded = self.load(&template);
            let deployable = unlisted(&loaded, default_target);
            if needs_parameters(&loaded) {
                self.needing_parameters.push(deployable);
            } else {
                self.add([deployable]);
            }
        }
    }

    /// Puts an azd project in the place of the plain template that has the same files.
    pub fn mark_as_azds(&mut self, project: &Job) {
        let Some(template) = &project.template else { return };
        let is_it = |it: &&mut Deployable| it.template.paths().eq(template.paths());
        for deployable in self.deployables.iter_mut().filter(is_it) {
            *deployable = Deployable {
                template: template.clone(),
                target: project.target.clone(),
                workload: project.workload.clone(),
            };
        }
    }

    fn load(&self, template: &Template) -> Loaded {
        Loaded::new(self.files, self.request, template)
    }

    /// The template at this path, as it would be deployed if it were an entry.
    pub fn as_entry(&self, path: &str, default_target: &Target) -> Deployable {
        unlisted(&self.load(&Template::at(path)), default_target)
    }

    /// The path of its template, which a `.bicepparam` file only names.
    pub fn template_of(&self, deployable: &Deployable) -> String {
        let entry = &deployable.template.entry;
        let named = has_ending(entry, "bicepparam").then(|| self.load(&deployable.template));
        named.and_then(|loaded| loaded.template_path).unwrap_or_else(|| entry.clone())
    }

    /// Whether it can be deployed with no more parameters than it has.
    pub fn stands_alone(&self, deployable: &Deployable) -> bool {
        !needs_parameters(&self.load(&deployable.template))
    }

    /// The ids that it declares in this commit, as far as they are known without Azure.
    pub fn ids_of(&self, deployable: &Deployable) -> HashSet<ResourceId> {
        let loaded = self.load(&deployable.template);
        let expansion = loaded.expand(&deployable.target, &Observed::default());
        expansion.into_iter().flat_map(|it| it.resources).filter_map(|it| it.id).collect()
    }

    /// Every file that it reads in this commit.
    pub fn paths_of<'d>(&'d self, deployable: &'d Deployable) -> BTreeSet<&'d str> {
        deployable.paths_in(&self.index)
    }

    pub fn has(&self, path: &str) -> bool {
        self.paths.contains(path)
    }

    pub fn has_files(&self, deployable: &Deployable) -> bool {
        deployable.template.paths().all(|path| self.has(path))
    }

    /// Whether one of its deployables is this template with these parameters.
    pub fn deploys(&self, template: &Template) -> bool {
        self.users_of(&template.entry).any(|deployable| deployable.template == *template)
    }

    /// The deployables that read this file.
    pub fn users_of(&self, path: &str) -> impl Iterator<Item = &Deployable> {
        self.users.get(path).into_iter().flatten().map(|&position| &self.deployables[position])
    }

    pub fn uses(&self, path: &str) -> bool {
        self.users.contains_key(path)
    }

    /// Whether its files are all here, and yet nothing was guessed from them. It is then broken,
    /// not absent, and evaluating it says why.
    pub fn has_unusable(&self, deployable: &Deployable) -> bool {
        let template = &deployable.template;
        let is_broken = template.paths().any(|path| !self.index.is_source(path));
        !self.is_listed && self.has_files(deployable) && (is_broken || !self.uses(&template.entry))
    }

    /// The modules that nothing uses, here or in the `earlier` commit, and that declare something
    /// as they are. A resource may have moved to one, with the `module` line forgotten.
    pub fn waiting_modules(&self, earlier: &Tree, default_target: &Target) -> Vec<Deployable> {
        if self.is_listed {
            return Vec::new();
        }
        let was_unused = earlier.index.entries();
        let mut unused = self.index.entries();
        unused.retain(|it| lies_among_modules(it) && was_unused.contains(it));
        let modules = unused.iter().map(|it| self.as_entry(&it.entry, default_target));
        modules.filter(|it| self.stands_alone(it) && !self.ids_of(it).is_empty()).collect()
    }

    /// Whether a later commit's `guessed` is only a template that has lost its last user or its
    /// last parameter file since this one. That does not make it an entry of its own.
    pub fn leaves_over(&self, guessed: &Deployable) -> bool {
        let template = &guessed.template;
        template.parameters.is_empty()
            && self.index.templates.contains(&template.entry)
            && !self.deploys(template)
            && self.uses(&template.entry)
    }
}

fn unlisted(loaded: &Loaded, default_target: &Target) -> Deployable {
    let scope_kind = loaded.scope_kind().unwrap_or_default();
    let target = azops_target(&loaded.given.entry, scope_kind).unwrap_or_default();
    Deployable { template: loaded.given.clone(), target: target.or(default_target), workload: None }
}

/// Whether it is a template with no parameter file.
pub(super) fn is_bare(template: &Template) -> bool {
    template.parameters.is_empty() && !has_ending(&template.entry, "bicepparam")
}

pub(crate) fn lies_among_modules(template: &Template) -> bool {
    let mut folders = template.entry.rsplit('/').skip(1);
    is_bare(template) && folders.any(|folder| folder.eq_ignore_ascii_case("modules"))
}

fn needs_parameters(loaded: &Loaded) -> bool {
    is_bare(&loaded.given)
        && loaded.declared_parameters().iter().any(|it| it.required && !it.secure)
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
