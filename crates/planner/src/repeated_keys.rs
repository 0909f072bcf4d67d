//! Keys that a JSON, YAML or `.env` file repeats.
//!
//! The last one counts, so what the first lists looks removed. Many published templates repeat a
//! key and deploy all the same, so only a file that repeats more than it did is a sign of a slip.

use std::collections::BTreeMap;

use armplan_syntax::{Location, without_query};

use crate::evaluated::Evaluated;
use crate::paths::file_name;
use crate::planned::PlannedWorkload;

impl Evaluated {
    /// How many keys each of its files repeats. The keys themselves may be secrets.
    pub fn repeats_by_file(&self) -> BTreeMap<String, usize> {
        let mut counts = BTreeMap::new();
        for place in self.loaded.repeated_keys() {
            *counts.entry(self.file_of(&place).to_owned()).or_default() += 1;
        }
        counts
    }

    /// The file's name. That of the entry file is empty, since its older version has another.
    fn file_of<'a>(&self, place: &'a Location) -> &'a str {
        let name = file_name(without_query(&place.file));
        if name == file_name(without_query(self.entry())) { "" } else { name }
    }
}

impl PlannedWorkload<'_> {
    /// The repeated keys of the files that have more of them than the record notes or, where that
    /// notes no input, than the older template's files have.
    pub fn newly_repeated_keys(&self) -> Vec<Location> {
        let Some(template) = self.wanted() else { return Vec::new() };
        let mut grown = template.repeats_by_file();
        if grown.is_empty() {
            return Vec::new();
        }
        let noted = self.earlier_inputs().into_iter().filter(|input| input.values.is_some());
        let noted: Vec<_> = noted.map(|input| &input.repeated_keys).collect();
        let older = self.older.as_ref().map(Evaluated::repeats_by_file);
        let earlier = if noted.is_empty() { older.iter().collect() } else { noted };
        grown.retain(|file, now| {
            let then = earlier.iter().map(|counts| counts.get(file).copied().unwrap_or(0)).min();
            *now > then.unwrap_or(0)
        });
        let mut places = template.loaded.repeated_keys();
        places.retain(|place| grown.contains_key(template.file_of(place)));
        places
    }
}
