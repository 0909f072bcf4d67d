//! Whether what leaves a template may have moved to Terraform, which armplan cannot read.

use armplan_reason::RepositoryNote;

use super::Commits;
use super::pairing::Pair;
use super::tree::Tree;
use crate::index::text_of;
use crate::paths::has_ending;

/// How the blocks begin by which Terraform manages a resource in Azure.
const BLOCKS: [&str; 3] = ["resource \"azurerm_", "resource \"azapi_", "import {"];

/// The sign is one change that takes a resource out of a template, and gives Terraform one.
pub(super) fn doubt(
    commits: &Commits,
    (base, head): (&Tree, &Tree),
    affected: &[Pair],
) -> Option<RepositoryNote> {
    let changed = commits.changed.iter().filter(|path| has_ending(path, "tf"));
    let gains: Vec<(&String, isize)> =
        changed.map(|path| (path, blocks_in(head, path) - blocks_in(base, path))).collect();
    if gains.iter().map(|(_, gain)| gain).sum::<isize>() <= 0 {
        return None;
    }
    let (to, _) = gains.into_iter().find(|(_, gain)| *gain > 0)?;
    let loses_something = |pair: &&Pair| match (&pair.old, &pair.new) {
        (Some(old), Some(new)) => !base.ids_of(old).is_subset(&head.ids_of(new)),
        (old, _) => old.is_some(),
    };
    let from = &affected.iter().find(loses_something)?.old.as_ref()?.template.entry;
    Some(RepositoryNote::MayBeTerraforms { from: from.clone(), to: to.clone() })
}

fn blocks_in(tree: &Tree, path: &str) -> isize {
    let text = text_of(&**tree.files, path).unwrap_or_default();
    let is_block = |line: &&str| BLOCKS.iter().any(|start| line.starts_with(start));
    text.lines().filter(is_block).count().cast_signed()
}
