//! How Microsoft's compiler spells resource types.
//!
//! It writes a type as Azure's schema does, whatever the case in the source. Ids are hashed into
//! names by `guid()` and `uniqueString()`, so the case matters. `tests/corpus/bicep-spellings.mjs`
//! makes the table: on each line the newest spelling, and then the others, each with its
//! api-versions.

const TABLE: &str = include_str!("spellings.txt");

/// A type that the table lacks stays as it is written.
pub fn canonical<'a>(resource_type: &'a str, version: &str) -> &'a str {
    let mut lines = TABLE.lines().map(|line| line.split_once(' ').unwrap_or((line, "")));
    let Some((newest, others)) = lines.find(|(own, _)| own.eq_ignore_ascii_case(resource_type))
    else {
        return resource_type;
    };
    let mut others = others.split(' ').filter_map(|other| other.split_once('@'));
    let found = others
        .find(|(_, versions)| versions.split('@').any(|own| own.eq_ignore_ascii_case(version)));
    found.map_or(newest, |(spelling, _)| spelling)
}
