//! Reads `armplan.json`, in which a repository lists its workloads.

use armplan_format::config::{CONFIG_FILE, Config};
use armplan_format::{FormatError, Job, Parameter, Template};
use armplan_reason::InputError;
use armplan_resource::Target;
use armplan_syntax::{Files, ReadError, join_path};

use super::pairing::same_place;
use super::tree::Deployable;
use crate::read_text;

/// The listed workloads, or `None` if the repository has no list.
pub(super) fn listed(files: &dyn Files) -> Result<Option<Vec<Deployable>>, InputError> {
    let unusable = |cause: String| InputError::File { path: CONFIG_FILE.into(), cause };
    let text = match files.read(CONFIG_FILE) {
        Ok(bytes) => read_text(&bytes).map_err(unusable)?,
        Err(ReadError::Missing) => return Ok(None),
        Err(ReadError::Unreadable(cause)) => return Err(unusable(cause)),
    };
    let config = Config::from_json(&text).map_err(|error| match error {
        FormatError::Newer { version, .. } => InputError::NewerConfig(version),
        FormatError::Invalid { cause, .. } => unusable(cause),
    })?;
    let mut deployables = Vec::new();
    for listed in config.workloads {
        let parameters = listed.parameters.iter().map(|path| Parameter::File(join_path("", path)));
        let entry = join_path("", &listed.template);
        let template = Template { parameters: parameters.collect(), ..Template::at(entry) };
        deployables.push(Deployable { template, target: listed.target, workload: listed.workload });
    }
    Ok(Some(deployables))
}

/// What a template that the user names stands for: its listed workloads that the flags do not
/// contradict, or else itself. A list with an error counts as none.
pub(super) fn named(files: &dyn Files, template: &Template, flags: &Job) -> Vec<Deployable> {
    let (given_files, typed): (Vec<_>, Vec<_>) =
        template.parameters.iter().cloned().partition(|it| it.path().is_some());
    let fits = |listed: &Deployable| {
        let name = listed.target.name.as_ref().or(listed.workload.as_ref());
        let (as_listed, as_flagged) =
            (listed.target.clone().or(&flags.target), flags.target.clone().or(&listed.target));
        listed.template.entry == template.entry
            && (given_files.is_empty() || given_files == listed.template.parameters)
            && (flags.workload.is_none() || flags.workload == listed.workload)
            && flags.target.name.as_ref().is_none_or(|flagged| Some(flagged) == name)
            && same_place(&as_listed, &as_flagged)
    };
    let mut own = listed(files).ok().flatten().unwrap_or_default();
    own.retain(|listed| template.azd.is_none() && fits(listed));
    if own.is_empty() {
        let template = template.clone();
        return vec![Deployable { template, target: Target::default(), workload: None }];
    }
    for listed in &mut own {
        let parameters = [&listed.template.parameters[..], &typed].concat();
        listed.template = Template { parameters, ..template.clone() };
    }
    own
}
