//! Whether the user's values are laid over another stage's file.
//!
//! With no template named, `--parameters` adds to each entry that the commits reach. Whoever gives
//! prod's values may not know that the only entry is dev's, whose edits would then reach prod.

use armplan_format::Parameter;
use armplan_plan::{could_name_a_stage, stages_in};
use armplan_reason::RepositoryNote;

use super::pairing::Pair;
use crate::paths::{file_name, files_of_values};

pub(super) fn doubt(affected: &[Pair], extra: &[Parameter]) -> Option<RepositoryNote> {
    let given = extra.iter().rev().find_map(stage_of)?;
    // Spellings of one stage begin alike, as `prd` and `production` do.
    let is_another = |stage: String| stage.chars().next() != given.chars().next();
    let versions = affected.iter().flat_map(|pair| pair.new.iter().chain(&pair.old));
    let mut paths = versions.flat_map(|version| files_of_values(&version.template));
    let path = paths.find(|path| stage_of_file(path).is_some_and(is_another))?;
    Some(RepositoryNote::OtherStagesFile { path: path.into(), given })
}

/// Only a whole part of its name counts, so `load-test.bicepparam` is no stage's file.
fn stage_of_file(path: &str) -> Option<String> {
    let mut parts = file_name(path).split('.');
    parts.find_map(|part| stages_in(part).find(|stage| stage.eq_ignore_ascii_case(part)))
}

fn stage_of(parameter: &Parameter) -> Option<String> {
    match parameter {
        Parameter::File(path) => stages_in(file_name(path)).next(),
        Parameter::Value { name, text } => {
            stages_in(text).next().filter(|_| could_name_a_stage(&name.to_lowercase(), text))
        }
    }
}
