//! From flags to the planner's request and files.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashSet};
use std::path::Path;
use std::rc::Rc;

use armplan_format::{Decision, Decisions, Evidence, Job, Missing, Parameter, Request, Template};
use armplan_plan::Tone;
use armplan_planner::{DECISIONS_FILE, Workspace, parse_env, plan_commits};
use armplan_syntax::{MemoryFiles, ReadError, join_path, without_query};

use crate::args::{DecisionArgs, InputArgs, What};
use crate::disk::{Disk, WithDownloads, known_as, read_text};
use crate::git::Range;
use crate::{Exit, net, runs, terminal};

/// A chain of links longer than this is taken to be endless.
const MAX_DOWNLOADS: usize = 500;

pub struct Setup {
    pub workspace: Workspace,
    pub request: Request,
    may_fetch: bool,
    downloads: Rc<RefCell<MemoryFiles>>,
    tried: RefCell<HashSet<String>>,
}

/// `@FILE` is how the Azure CLI names a file.
fn parameter(text: &str) -> Parameter {
    match text.split_once('=').filter(|_| !text.starts_with('@') && !Path::new(text).is_file()) {
        Some((name, text)) => Parameter::Value { name: name.trim().into(), text: text.into() },
        None => Parameter::File(text.trim_start_matches('@').into()),
    }
}

fn parameters(texts: &[String]) -> Vec<Parameter> {
    texts.iter().map(|text| parameter(text)).collect()
}

pub fn input(entry: &str, args: &InputArgs) -> Template {
    let (template_uri, known_as) = (args.template_uri.clone(), known_as(entry));
    Template {
        entry: join_path("", entry),
        parameters: parameters(&args.parameters),
        template_uri,
        known_as,
    }
}

impl Setup {
    pub fn new(mut request: Request, args: &InputArgs, git: Option<&Range>) -> Result<Self, Exit> {
        let text = |(name, value): (std::ffi::OsString, std::ffi::OsString)| {
            name.into_string().ok().zip(value.into_string().ok())
        };
        request.secrets.variables = std::env::vars_os().filter_map(text).collect();
        request.secrets.variables.extend(
            args.env_file
                .as_deref()
                .map(read_text)
                .transpose()?
                .iter()
                .flat_map(|text| parse_env(text)),
        );
        request.inputs.fill_placeholders |= args.env || args.env_file.is_some();
        request.consents.accept_placeholders |= args.accept_placeholders;
        let planned = Some(request.inputs.bicep_cache.clone().into())
            .filter(|_| !request.inputs.bicep_cache.is_empty());
        let cache = args
            .bicep_cache
            .clone()
            .map(Into::into)
            .or(planned)
            .or_else(|| Some(std::env::home_dir()?.join(".bicep")));
        request.inputs.bicep_cache = cache
            .and_then(|path| std::path::absolute(path).ok())
            .map(|path| join_path("", &path.to_string_lossy()))
            .unwrap_or_default();

        let downloads = Rc::<RefCell<MemoryFiles>>::default();
        let Workspace { new, old } =
            git.map_or_else(|| Workspace::new(Rc::new(Disk)), |range| range.workspace.clone());
        let with_downloads = |files| Rc::new(WithDownloads { files, downloads: downloads.clone() });
        let workspace = Workspace { new: with_downloads(new), old: with_downloads(old) };
        let setup = Self {
            workspace,
            request,
            may_fetch: args.fetch,
            downloads,
            tried: RefCell::default(),
        };
        let inputs =
            setup.request.inputs.jobs.iter().flat_map(|job| job.template.iter().chain(&job.from));
        let named = inputs.flat_map(|input| {
            input.parameters.iter().filter_map(Parameter::path).chain([input.entry.as_str()])
        });
        for url in named.filter(|path| path.contains("://")) {
            setup
                .download(url, url)
                .map_err(|why| format!("cannot download {}: {why}", without_query(url)))?;
        }
        Ok(setup)
    }

    /// `planned` is a plan file's request, which the flags then only add to.
    pub fn from_flags(what: &What, planned: Option<Request>, destroy: bool) -> Result<Self, Exit> {
        let range = what
            .evidence
            .git
            .as_ref()
            .or(planned.as_ref().and_then(|request| request.inputs.git.as_ref()));
        let range = range.map(|range| Range::open(range)).transpose()?;
        let is_planned = planned.is_some();
        let mut request = planned.unwrap_or_default();
        request.inputs.destroy |= destroy;
        let flags = job(what);
        if is_planned {
            request
                .inputs
                .jobs
                .iter_mut()
                .filter(|job| !job.bystander)
                .for_each(|job| overlay(job, &flags, &what.input));
        } else {
            request.inputs.jobs.extend(range.is_none().then(|| flags.clone()));
        }
        add_decisions(&mut request, &what.decisions);
        let mut setup = Self::new(request, &what.input, range.as_ref())?;
        if let Some(range) = range.filter(|_| !is_planned) {
            setup.add_commits(&range, flags, &what.input)?;
        }
        setup.add_decision_files(what.decisions.decisions.as_deref())?;
        Ok(setup)
    }

    /// Every file counts, since overlooking a `protect` cannot be undone: the one named, the one in
    /// this folder (for a git change, at the repository's root), and the one beside each
    /// template.
    fn add_decision_files(&mut self, named: Option<&str>) -> Result<(), Exit> {
        let Workspace { new, old } = &self.workspace;
        let mut texts = Vec::from_iter(
            named.map(|path| read_text(path).map(|text| (path.to_owned(), text))).transpose()?,
        );
        let inputs = self.request.inputs.jobs.iter().filter_map(|job| {
            Some((job.template.as_ref().or(job.from.as_ref())?, job.template.is_none()))
        });
        let places: BTreeSet<(String, bool)> = inputs
            .map(|(input, removed)| (join_path(&input.entry, DECISIONS_FILE), removed))
            .collect();
        for (path, removed) in places.into_iter().chain([(DECISIONS_FILE.into(), false)]) {
            match new
                .read(&path)
                .or_else(|error| if removed { old.read(&path) } else { Err(error) })
            {
                Ok(bytes) => texts.push((
                    path.clone(),
                    armplan_planner::read_text(&bytes).map_err(|why| format!("{path}: {why}"))?,
                )),
                Err(ReadError::Missing) => {}
                Err(ReadError::Unreadable(why)) => return Err(format!("{path}: {why}").into()),
            }
        }
        for (path, text) in texts {
            self.request.consents.decisions.merge(
                Decisions::from_json(&text)
                    .map_err(|error| format!("{path}: {error}"))?
                    .read_from(&path),
            );
        }
        Ok(())
    }

    fn add_commits(&mut self, range: &Range, mut flags: Job, args: &InputArgs) -> Result<(), Exit> {
        let in_repository = |parameter: Parameter| {
            parameter.path().map_or(parameter.clone(), |path| Parameter::File(range.path(path)))
        };
        let mut extra: Vec<Parameter> =
            parameters(&args.parameters).into_iter().map(in_repository).collect();
        if let Some(input) = &mut flags.template {
            *input = Template {
                entry: range.path(&input.entry),
                parameters: std::mem::take(&mut extra),
                known_as: None,
                ..input.clone()
            };
        }
        self.request.inputs.git = Some(range.pinned.clone());
        Ok(plan_commits(&self.workspace, &range.commits, &flags, &extra, &mut self.request)?)
    }

    fn download(&self, path: &str, url: &str) -> Result<(), String> {
        net::download(url).map(|bytes| self.downloads.borrow_mut().insert(path, bytes))
    }

    /// Downloads what is missing, if the user allows. Returns whether there is reason to evaluate
    /// again.
    pub fn fetch(&self, missing: &[Missing]) -> bool {
        let is_new = |path: &String| {
            self.tried.borrow().len() < MAX_DOWNLOADS
                && self.tried.borrow_mut().insert(path.clone())
        };
        let wanted = missing.iter().filter(|missing| self.may_fetch && is_new(&missing.path));
        let fetch = |Missing { path, url, .. }: &Missing| {
            let failed = |why: &String| {
                terminal::say(
                    Tone::Caution,
                    &format!("warning: cannot download {}: {why}", without_query(path)),
                )
            };
            url.as_ref().is_some_and(|url| self.download(path, url).inspect_err(failed).is_ok())
        };
        wanted.fold(false, |any, missing| fetch(missing) | any)
    }

    pub fn tell_of(&self, missing: &[Missing]) {
        for Missing { path, url, message } in missing {
            let offer =
                if url.is_some() && !self.may_fetch { "; --fetch downloads it" } else { "" };
            terminal::say(
                Tone::Caution,
                &format!("missing: {} ({message}){offer}", without_query(path)),
            );
        }
    }
}

fn job(what: &What) -> Job {
    let evidence = &what.evidence;
    let old = |entry: &String| {
        let own = Some(parameters(&evidence.from_parameters)).filter(|own| !own.is_empty());
        let input = input(entry, &what.input);
        Template { parameters: own.unwrap_or(input.parameters), ..input }
    };
    let deployments = evidence.deployment.iter().cloned().map(Evidence::Deployment);
    let series = evidence.series.iter().cloned().map(Evidence::Series);
    Job {
        template: what.template.as_ref().map(|entry| input(entry, &what.input)),
        from: evidence.from.as_ref().map(old),
        from_name: evidence.from_name.clone(),
        target: what.target.target(),
        workload: what.target.workload.clone(),
        evidence: deployments
            .chain(series)
            .chain(evidence.stack.clone().map(Evidence::Stack))
            .collect(),
        ..Job::default()
    }
}

/// Whatever this changes about a planned job is held against the plan afterwards.
fn overlay(planned: &mut Job, flags: &Job, args: &InputArgs) {
    for (own, given) in [(&mut planned.template, &flags.template), (&mut planned.from, &flags.from)]
    {
        if let Some(given) = given {
            let parameters = own
                .take()
                .filter(|_| given.parameters.is_empty())
                .map_or(given.parameters.clone(), |own| own.parameters);
            *own = Some(Template { parameters, ..given.clone() });
        }
    }
    if let Some(template) = planned.template.as_mut().filter(|_| flags.template.is_none()) {
        template.parameters.extend(parameters(&args.parameters));
    }
    planned.target = flags.target.clone().or(&planned.target);
    planned.workload = flags.workload.clone().or(planned.workload.take());
}

fn add_decisions(request: &mut Request, args: &DecisionArgs) {
    let lists = [
        (Decision::Delete, &args.delete),
        (Decision::Detach, &args.detach),
        (Decision::Protect, &args.protect),
        (Decision::Unprotect, &args.unprotect),
        (Decision::Include, &args.include),
        (Decision::DeleteFirst, &args.delete_first),
        (Decision::Purge, &args.purge),
        (Decision::Absent, &args.absent),
    ];
    for (decision, ids) in lists {
        ids.iter().for_each(|id| request.consents.decisions.add(decision, id.clone()));
    }
    let absent = args
        .absent_template
        .iter()
        .map(|entry| Template { entry: entry.clone(), ..Template::default() });
    request.consents.decisions.absent_templates.extend(absent);
    request.consents.no_delete |= args.no_delete;
    request.consents.deploy_anyway |= args.deploy_anyway;
    request.consents.accept_other_file |= args.accept_other_file;
    request.consents.take_over = args.take_over;
    request.consents.abandoned_runs = runs::abandoned();
}
