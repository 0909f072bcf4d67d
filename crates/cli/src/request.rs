//! From flags to the parts of a request.

use armplan_format::{Consents, Decision, Evidence, Job, Template};
use armplan_syntax::join_path;

use crate::args::{DecisionArgs, InputArgs, What};
use crate::parameter_flags::parameters;
use crate::repository::{folder, known_as, project};
use crate::{Exit, runs};

/// With no template, parameters would be passed over. Whoever gives dev's to a destroy by name
/// means dev, and the name may be prod's.
pub fn check_parameters_have_a_template(what: &What) -> Result<(), Exit> {
    let has_template = what.template.is_some() || what.evidence.from.is_some();
    let input = &what.input;
    let has_values =
        !input.parameters.is_empty() || input.env_file.is_some() || input.environment.is_some();
    if has_values && !has_template {
        return Err(Exit::Failed(
            "--parameters, --env-file and --environment choose nothing without a template: the \
             whole workload would go, whatever it was made from. Give the template too, or \
             leave them out"
                .into(),
        ));
    }
    Ok(())
}

/// A destroy of commits takes every workload that they change, and the flags only fill in what the
/// repository leaves open. Whoever names a place or a workload means no other.
pub fn check_destroy_is_as_named(jobs: &[Job], flags: &Job) -> Result<(), Exit> {
    let differs = |named: &Option<String>, own: &Option<String>| {
        named.as_ref().zip(own.as_ref()).is_some_and(|(a, b)| !a.eq_ignore_ascii_case(b))
    };
    let is_other = |job: &&Job| {
        differs(&flags.workload, &job.workload)
            || differs(&flags.target.resource_group, &job.target.resource_group)
            || differs(&flags.target.subscription, &job.target.subscription)
    };
    let Some(other) = jobs.iter().filter(|job| !job.bystander).find(is_other) else {
        return Ok(());
    };
    Err(Exit::Failed(format!(
        "a destroy with --git takes every workload that the commits change, and `{}` has another \
         name or place than the flags give. To destroy one workload, give its template too",
        other.workload.as_deref().unwrap_or_default()
    )))
}

pub fn template(entry: &str, args: &InputArgs) -> Result<Template, Exit> {
    Ok(Template {
        entry: join_path("", entry),
        parameters: parameters(&args.parameters)?,
        template_uri: args.template_uri.clone(),
        known_as: known_as(entry),
        project: project(entry),
        folder: folder(entry),
        azd: None,
    })
}

pub fn job(what: &What) -> Result<Job, Exit> {
    let args = &what.evidence;
    let mut from = args.from.as_ref().map(|entry| template(entry, &what.input)).transpose()?;
    if let (Some(from), false) = (&mut from, args.from_parameters.is_empty()) {
        from.parameters = parameters(&args.from_parameters)?;
    }
    let mut evidence = Vec::new();
    evidence.extend(args.deployment.iter().cloned().map(Evidence::Deployment));
    evidence.extend(args.series.iter().cloned().map(Evidence::Series));
    evidence.extend(args.stack.clone().map(Evidence::Stack));
    Ok(Job {
        template: what.template.as_ref().map(|entry| template(entry, &what.input)).transpose()?,
        from,
        from_name: args.from_name.clone(),
        target: what.target.target(),
        workload: what.target.workload.clone(),
        evidence,
        ..Job::default()
    })
}

/// Lays the flags over a plan file's job. Whatever this changes is held against the plan
/// afterwards.
pub fn overlay(planned: &mut Job, what: &What) -> Result<(), Exit> {
    let flags = job(what)?;
    if let (Some(template), None) = (&mut planned.template, &flags.template) {
        template.parameters.extend(parameters(&what.input.parameters)?);
    }
    replace(&mut planned.template, flags.template);
    replace(&mut planned.from, flags.from);
    planned.target = flags.target.or(&planned.target);
    planned.workload = flags.workload.or(planned.workload.take());
    Ok(())
}

/// A template that is given anew keeps the planned parameters, unless it has its own.
fn replace(planned: &mut Option<Template>, given: Option<Template>) {
    let Some(mut given) = given else { return };
    if let (Some(planned), true) = (planned.take(), given.parameters.is_empty()) {
        given.parameters = planned.parameters;
    }
    *planned = Some(given);
}

pub fn add_consents(consents: &mut Consents, args: &DecisionArgs) {
    for (decision, ids) in [
        (Decision::Delete, &args.delete),
        (Decision::Detach, &args.detach),
        (Decision::Protect, &args.protect),
        (Decision::Unprotect, &args.unprotect),
        (Decision::Include, &args.include),
        (Decision::DeleteFirst, &args.delete_first),
        (Decision::Purge, &args.purge),
        (Decision::Absent, &args.absent),
    ] {
        for id in ids {
            consents.decisions.add(decision, id.clone());
        }
    }
    consents.decisions.include_contents.extend(args.include_contents.iter().cloned());
    consents.decisions.absent_templates.extend(args.absent_template.iter().map(Template::at));
    consents.no_delete |= args.no_delete;
    consents.deploy_anyway |= args.deploy_anyway;
    consents.accept_other_file |= args.accept_other_file;
    consents.take_over = args.take_over;
    consents.abandoned_runs = runs::abandoned();
}
