//! What a hold says of another project's or stage's input.

use armplan_format::record::MadeFrom;
use armplan_reason::OtherInput;

use super::changed_values::{Changed, changed_values, unset_variables};
use super::comparison::names_other_project;
use super::stages::{has_other_stages_deployment, stage_of};

/// Its parameter files, with their folders where the record has those of all.
fn fullest_paths(made_from: &MadeFrom) -> &[String] {
    let MadeFrom { parameter_files, parameter_paths, .. } = made_from;
    if parameter_paths.len() >= parameter_files.len() { parameter_paths } else { parameter_files }
}

/// How `then` differs from `now`, if there is an input now.
pub(super) fn describe(then: &MadeFrom, now: Option<&MadeFrom>) -> OtherInput {
    let changes = now.map(|now| changed_values(then, now)).unwrap_or_default();
    let mut values: Vec<_> = changes.iter().filter(|it| !it.then.is_null()).collect();
    // What looks like a build number is named only where no other value differs.
    if !values.iter().all(|it| it.is_build_number()) {
        values.retain(|it| !it.is_build_number());
    }
    let omitted = values.iter().filter(|it| it.is_omitted).map(|it| it.name.to_owned()).collect();
    let mut values: Vec<_> =
        values.iter().map(|it| (it.name.to_owned(), it.then.clone())).collect();
    if let (Some(now), Some(surroundings)) = (now, &then.surroundings)
        && has_other_stages_deployment(then, now)
    {
        values.push(("deployment().name".into(), surroundings.deployment.as_str().into()));
    }
    if now.is_none() {
        // There is nothing to compare with, so what names its stage must do.
        let texts =
            then.values.iter().flatten().filter_map(|(name, it)| Some((&**name, it.as_str()?)));
        values.extend(stage_of(texts).values.into_iter().flatten());
    }
    OtherInput {
        file: then.file.clone(),
        template: then
            .template
            .clone()
            .filter(|_| now.is_some_and(|it| it.template != then.template)),
        is_of_other_project: now.is_some_and(|now| names_other_project(then, now)),
        differs_only_in_ids: false,
        is_one_of_several: false,
        parameter_files: fullest_paths(then).to_vec(),
        values,
        omitted,
        unset_variables: now.map(|now| unset_variables(then, now)).unwrap_or_default(),
        suggestion: now.and_then(|now| own_name(then, now, &changes)),
    }
}

/// What tells the present input from the earlier one, as part of a workload name for it.
fn own_name(then: &MadeFrom, now: &MadeFrom, changes: &[Changed]) -> Option<String> {
    if let Some(stage) = changes.iter().find(|change| change.names_a_stage()) {
        let is_word = |text: &&str| !text.is_empty() && !text.contains(char::is_whitespace);
        return stage.now.as_str().map(str::trim).filter(is_word).map(str::to_owned);
    }
    let parts = |made_from: &MadeFrom| -> Vec<String> {
        let paths = fullest_paths(made_from).iter().chain([&made_from.file]);
        paths.flat_map(|path| path.split(['/', '.'])).map(str::to_owned).collect()
    };
    let mut earlier = parts(then);
    earlier.extend(["parameters", "json", "bicep", "bicepparam"].map(str::to_owned));
    parts(now).into_iter().find(|part| !part.is_empty() && !earlier.contains(part))
}
