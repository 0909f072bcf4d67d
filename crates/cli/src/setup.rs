//! The files and the request that a command works on, and the downloads that complete them.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use armplan_format::{Diagnostic, Ending, Job, Missing, Parameter, Request};
use armplan_planner::types::Types;
use armplan_planner::{Workspace, parse_env, plan_commits, read_decisions};
use armplan_report::Tone;
use armplan_syntax::{Files, MemoryFiles, join_path, without_query};

use crate::args::{CheckArgs, InputArgs, What};
use crate::checkout::Head;
use crate::disk::{self, Disk, WithDownloads};
use crate::git::Range;
use crate::parameter_flags::value_files;
use crate::registry::{self, Logins};
use crate::repository;
use crate::{Exit, azd, listed, net, parameter_flags, policy_files, request, terminal, types};

/// A chain of links longer than this is taken to be endless.
const MAX_DOWNLOADS: usize = 500;

pub struct Setup {
    pub workspace: Workspace,
    pub request: Request,
    types: Option<Rc<Types>>,
    may_fetch: bool,
    logins: Logins,
    downloads: Rc<RefCell<MemoryFiles>>,
    tried: RefCell<HashSet<String>>,
}

impl Setup {
    /// Completes a request from the environment, and downloads the URLs that it names itself.
    pub fn new(mut request: Request, args: &InputArgs, git: Option<&Range>) -> Result<Self, Exit> {
        let mut variables = process_variables();
        let is_unsure = request.inputs.destroy && azd::has_empty_environment(args, &variables);
        for job in &mut request.inputs.jobs {
            let env_file = azd::open(job, args, &mut variables)?;
            if is_unsure && job.template.as_ref().is_some_and(|it| it.azd.is_some()) {
                return Err(Exit::Failed(
                    "AZURE_ENV_NAME is set but empty, so this may not be the environment that you \
                     mean to destroy. Name one with --environment"
                        .into(),
                ));
            }
            request.inputs.env_file = env_file.or(request.inputs.env_file);
        }
        if let Some(path) = &args.env_file {
            variables.extend(parse_env(path, &disk::read_text(path)?)?);
        }
        request.secrets.variables = variables;
        request.inputs.fill_placeholders |= args.env || args.env_file.is_some();
        request.inputs.env_file = args.env_file.clone().or(request.inputs.env_file);
        request.inputs.value_files.extend(value_files(&args.parameters));
        request.inputs.bicep_cache = bicep_cache(args, &request).unwrap_or_default();
        request.consents.accept_placeholders |= args.accept_placeholders;

        let mut workspace = match git {
            Some(range) => range.workspace.clone(),
            None => Workspace::new(Rc::new(Disk)).in_checkout(Rc::new(Head::OfWorkingTree)),
        };
        let downloads = Rc::<RefCell<MemoryFiles>>::default();
        let with_downloads = |files| Rc::new(WithDownloads { files, downloads: downloads.clone() });
        workspace.new = with_downloads(workspace.new);
        workspace.old = with_downloads(workspace.old);
        let setup = Self {
            workspace,
            request,
            types: None,
            may_fetch: args.fetch,
            logins: Logins::from_environment(),
            downloads,
            tried: RefCell::default(),
        };
        for job in &setup.request.inputs.jobs {
            for path in job.template.iter().chain(&job.from).flat_map(|it| it.paths()) {
                if path.contains("://") {
                    setup.download(path, path)?;
                } else {
                    setup.keep_if_piped(path);
                }
            }
        }
        Ok(setup)
    }

    /// What the flags ask for.
    pub fn from_flags(what: &What, destroy: bool) -> Result<Self, Exit> {
        let range = what.evidence.git.as_deref().map(Range::open).transpose()?;
        let mut asked = Request::default();
        asked.inputs.destroy = destroy;
        if range.is_none() {
            request::check_parameters_have_a_template(what)?;
            let mut job = request::job(what)?;
            if job.template.is_none() && !destroy {
                // An older template alone ends its workload, but the new one may only be forgotten.
                job.ending = job.from.as_ref().map(|old| Ending::TemplateStays(old.entry.clone()));
            }
            listed::warn_of_other_workload(&job);
            asked.inputs.jobs.push(job);
        }
        request::add_consents(&mut asked.consents, &what.decisions);
        let mut setup = Self::new(asked, &what.input, range.as_ref())?;
        if let Some(range) = range {
            setup.add_commits(range, request::job(what)?, &what.input)?;
        }
        setup.offer_env_files();
        setup.add_decisions(what.decisions.decisions.as_deref())?;
        setup.add_checks(&what.checks)?;
        Ok(setup)
    }

    /// A plan file's request, which the flags only add to.
    pub fn from_plan(what: &What, mut planned: Request) -> Result<Self, Exit> {
        let range = what.evidence.git.as_deref().or(planned.inputs.git.as_deref());
        let range = range.map(Range::open).transpose()?;
        for job in planned.inputs.jobs.iter_mut().filter(|job| !job.bystander) {
            request::overlay(job, what)?;
        }
        request::add_consents(&mut planned.consents, &what.decisions);
        let mut setup = Self::new(planned, &what.input, range.as_ref())?;
        setup.offer_env_files();
        setup.add_decisions(what.decisions.decisions.as_deref())?;
        setup.add_checks(&what.checks)?;
        Ok(setup)
    }

    /// The variables come from the disk, also where all other files come from git.
    fn offer_env_files(&self) {
        let inputs = &self.request.inputs;
        let projects = inputs.jobs.iter().flat_map(|job| &job.template).flat_map(|it| &it.azd);
        for path in projects.map(|azd| azd.env_file()).chain(inputs.env_file.clone()) {
            if let (Some(_), Ok(bytes)) = (&inputs.git, std::fs::read(&path)) {
                self.downloads.borrow_mut().insert(&join_path("", &path), bytes);
            }
        }
    }

    /// The planner finds the files that need no naming.
    pub fn add_decisions(&mut self, path: Option<&str>) -> Result<(), Exit> {
        if let Some(path) = path {
            let named = read_decisions(path, &disk::read(path)?).map_err(failed)?;
            self.request.consents.decisions.merge(named);
        }
        Ok(())
    }

    pub fn add_checks(&mut self, args: &CheckArgs) -> Result<(), Exit> {
        let types = Rc::new(types::open(args.types.as_deref())?);
        self.workspace = self.workspace.clone().checked_with(types.clone());
        self.types = Some(types);
        if !args.policy.is_empty() {
            let policies = policy_files::open(&args.policy)?;
            self.workspace = self.workspace.clone().with_policies(policies);
        }
        Ok(())
    }

    fn add_commits(
        &mut self,
        mut range: Range,
        mut defaults: Job,
        args: &InputArgs,
    ) -> Result<(), Exit> {
        let variables = &mut self.request.secrets.variables;
        if defaults.template.is_none() {
            range.commits.azd_project = azd::find_in(&range, &defaults, args, variables)?;
        }
        if range.commits.azd_project.is_none() {
            azd::open(&mut defaults, args, variables)?;
        }
        let mut extra = match &mut defaults.template {
            Some(template) => std::mem::take(&mut template.parameters),
            None => parameter_flags::parameters(&args.parameters)?,
        };
        for parameter in &mut extra {
            if let Parameter::File(path) = parameter {
                *path = range.path(path);
            }
        }
        if let Some(template) = &mut defaults.template {
            template.entry = range.path(&template.entry);
            template.parameters = std::mem::take(&mut extra);
            template.known_as = None;
        }
        self.request.inputs.git = Some(range.pinned.clone());
        plan_commits(&self.workspace, &range.commits, &defaults, &extra, &mut self.request)
            .map_err(failed)?;
        if self.request.inputs.destroy {
            request::check_destroy_is_as_named(&self.request.inputs.jobs, &defaults)?;
        }
        let (project, folder) = (repository::project("."), repository::folder("."));
        let jobs = self.request.inputs.jobs.iter_mut();
        for template in jobs.flat_map(|job| job.template.iter_mut().chain(&mut job.from)) {
            template.project = project.clone();
            template.folder = folder.clone();
        }
        Ok(())
    }

    fn download(&self, path: &str, url: &str) -> Result<(), String> {
        let bytes = net::download(url)
            .map_err(|why| format!("cannot download {}: {why}", without_query(path)))?;
        self.downloads.borrow_mut().insert(path, bytes);
        Ok(())
    }

    /// An apply reads its files more than once, and a pipe such as `<(…)` gives its text only once.
    fn keep_if_piped(&self, path: &str) {
        let (path, mut kept) = (join_path("", path), self.downloads.borrow_mut());
        if !Path::new(&path).is_file()
            && kept.read(&path).is_err()
            && let Ok(bytes) = Disk.read(&path)
        {
            kept.insert(&path, &bytes);
        }
    }

    /// `path` is in Bicep's cache. Where that cannot be written, the module serves this run alone.
    fn restore(&self, path: &str, reference: &str) -> Result<(), String> {
        let module = registry::pull(reference, path, &self.logins)
            .map_err(|why| format!("cannot restore br:{reference}: {why}"))?;
        if let Err(error) = module.store(path.as_ref()) {
            terminal::say(Tone::Caution, &format!("warning: cannot write {path}: {error}"));
        }
        self.downloads.borrow_mut().insert(path, module.contents);
        Ok(())
    }

    /// Downloads what is missing, if the user allows. Returns whether there is reason to evaluate
    /// again.
    pub fn fetch(&self, missing: &[Missing]) -> bool {
        let mut tried = self.tried.borrow_mut();
        let mut has_gained = false;
        for Missing { path, url, module, .. } in missing {
            if !self.may_fetch || tried.len() >= MAX_DOWNLOADS || !tried.insert(path.clone()) {
                continue;
            }
            let fetched = match (module, url) {
                (Some(module), _) => self.restore(path, module),
                (None, Some(url)) => self.download(path, url),
                (None, None) => continue,
            };
            match fetched {
                Ok(()) => has_gained = true,
                Err(why) => terminal::say(Tone::Caution, &format!("warning: {why}")),
            }
        }
        has_gained
    }

    pub fn tell_of(&self, missing: &[Missing]) {
        for trouble in self.types.iter().flat_map(|types| types::troubles(types)) {
            let message = format!("warning: --types checks less than it could: {trouble}");
            terminal::say(Tone::Caution, &message);
        }
        for Missing { path, url, module, message, version } in missing {
            let is_told = |it: &Missing| it.path == *path && it.version < *version;
            if missing.iter().any(is_told) {
                continue;
            }
            let whose = if version.is_new() { "" } else { " of the older version" };
            let can_fetch = url.is_some() || module.is_some();
            let offer = if can_fetch && !self.may_fetch { "; --fetch downloads it" } else { "" };
            let path = without_query(path);
            terminal::say(Tone::Caution, &format!("missing: {path}{whose} ({message}){offer}"));
        }
    }
}

#[expect(clippy::boxed_local, reason = "it is how the planner returns an error")]
fn failed(error: Box<Diagnostic>) -> Exit {
    Exit::Failed(error.message)
}

fn process_variables() -> BTreeMap<String, String> {
    let mut variables = BTreeMap::new();
    for (name, value) in std::env::vars_os() {
        if let (Ok(name), Ok(value)) = (name.into_string(), value.into_string()) {
            variables.insert(name, value);
        }
    }
    variables
}

/// The flag's, else a plan file's, else Bicep's own.
fn bicep_cache(args: &InputArgs, request: &Request) -> Option<String> {
    let path = match (&args.bicep_cache, request.inputs.bicep_cache.as_str()) {
        (Some(given), _) => PathBuf::from(given),
        (None, "") => std::env::home_dir()?.join(".bicep"),
        (None, planned) => PathBuf::from(planned),
    };
    Some(join_path("", &std::path::absolute(path).ok()?.to_string_lossy()))
}
