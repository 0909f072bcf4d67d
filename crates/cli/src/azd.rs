//! An azd project in a template's place.

use std::collections::BTreeMap;
use std::path::Path;

use armplan_format::config::CONFIG_FILE;
use armplan_format::{Job, Parameter, Template};
use armplan_planner::{AzdProject, adopt_azd_environment, is_azd_file, parse_env};
use armplan_report::Tone;

use crate::args::InputArgs;
use crate::disk::{self, Disk};
use crate::git::Range;
use crate::{Exit, repository, terminal};

/// Replaces `azure.yaml`, or its folder, by the project's template. Adds the environment's
/// variables, and takes the target from them. Returns the path of their file, if there is one.
pub fn open(
    job: &mut Job,
    args: &InputArgs,
    variables: &mut BTreeMap<String, String>,
) -> Result<Option<String>, Exit> {
    let mut environment = args.environment.clone();
    for template in job.template.iter_mut().chain(&mut job.from) {
        resolve(template, environment.as_deref(), variables)?;
        environment = environment.or(template.azd.as_ref().map(|it| it.environment.clone()));
    }
    let Some(azd) = job.template.as_ref().and_then(|template| template.azd.as_ref()) else {
        return match args.environment {
            Some(_) => {
                Err(Exit::WrongCall("--environment is for an azd project's azure.yaml".into()))
            }
            None => Ok(None),
        };
    };
    let env_file = Some(azd.env_file()).filter(|path| Path::new(path).exists());
    if let Some(path) = &env_file {
        variables.extend(parse_env(path, &disk::read_text(path)?)?);
    }
    adopt_azd_environment(job, variables);
    Ok(env_file)
}

/// Whether a script has passed on a variable that it lacks. azd then takes its default environment.
pub fn has_empty_environment(args: &InputArgs, variables: &BTreeMap<String, String>) -> bool {
    args.environment.is_none() && variables.get("AZURE_ENV_NAME").is_some_and(String::is_empty)
}

/// For a git plan that names no template: the repository's one azd project, in its environment.
/// `defaults` has what the flags give.
///
/// Whoever fills variables in by a flag, or from a `.bicepparam` file, may have applied it as plain
/// Bicep, and its record has that name. There it takes `--environment` to make it azd's.
pub fn find_in(
    range: &Range,
    defaults: &Job,
    args: &InputArgs,
    variables: &mut BTreeMap<String, String>,
) -> Result<Option<Job>, Exit> {
    let paths = &range.commits.head_paths;
    let projects: Vec<&String> = paths.iter().filter(|path| is_azd_file(path)).collect();
    let ([path], false) = (&projects[..], paths.iter().any(|path| path == CONFIG_FILE)) else {
        return Ok(None);
    };
    let mut job = Job { template: Some(Template::at(range.typed(path))), ..defaults.clone() };
    let mut with_its_own = variables.clone();
    let opened = open(&mut job, args, &mut with_its_own);
    let Some(template) = &mut job.template else { return Ok(None) };
    if args.environment.is_none() {
        if args.env || args.env_file.is_some() || template.entry.ends_with(".bicepparam") {
            return Ok(None);
        }
        if let Err(Exit::Failed(why)) = &opened {
            let message = format!("warning: its templates are planned as plain Bicep: {why}");
            terminal::say(Tone::Caution, &message);
            return Ok(None);
        }
    }
    opened?;
    let from_root = |path: &str| Parameter::File(range.path(path));
    *template = Template {
        parameters: template.parameters.iter().filter_map(Parameter::path).map(from_root).collect(),
        azd: template.azd.take(),
        ..Template::at(range.path(&template.entry))
    };
    *variables = with_its_own;
    Ok(Some(job))
}

fn resolve(
    template: &mut Template,
    environment: Option<&str>,
    variables: &BTreeMap<String, String>,
) -> Result<(), Exit> {
    let folder = if template.entry.is_empty() { "." } else { &template.entry };
    let in_folder = ["azure.yaml", "azure.yml"].map(|name| format!("{folder}/{name}"));
    let in_folder = in_folder.into_iter().find(|path| Path::new(path).is_file());
    let itself = Some(template.entry.clone()).filter(|path| is_azd_file(path));
    let Some(path) = itself.or(in_folder) else {
        if Path::new(folder).is_dir() {
            return Err(Exit::Failed(format!(
                "`{folder}` is a folder with no azure.yaml. Give a template's file, or the folder \
                 of an azd project"
            )));
        }
        return Ok(());
    };

    let mut chosen = AzdProject::read(&Disk, &path)?.choose(&Disk, environment, variables)?;
    chosen.parameters.append(&mut template.parameters);
    *template = Template {
        known_as: repository::known_as(&chosen.entry),
        project: repository::project(&chosen.entry),
        folder: repository::folder(&chosen.entry),
        template_uri: template.template_uri.take(),
        ..chosen
    };
    Ok(())
}
