//! Searches, filters and sorts a catalogue, and cuts one page out of it.

use std::collections::BTreeMap;

use armplan_format::{InventoryItem, WorkloadDrift};
use armplan_planner::explore::{Catalogue, Links, Past, Place};
use armplan_report::inventory_csv;
use armplan_resource::ResourceId;
use serde::{Deserialize, Serialize};

use super::rows::{self, Entry};
use super::{Cell, Facet, Row, Screen, Sight};

pub const PAGE_ROWS: usize = 50;
/// Of what could not be read, this many are worded.
const MOST_GAPS: usize = 50;

/// All that a screen shows.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Table {
    /// What it was made for. The user may have moved on since.
    pub sight: Sight,
    /// From below the tenant down to the scope.
    pub path: Vec<Place>,
    /// The scopes that lie directly in it.
    pub inside: Vec<Place>,
    /// The scan had ended when this was made.
    pub is_whole: bool,
    /// It had, and the scope is not among what it found.
    pub lacks_scope: bool,
    pub rows: Vec<Row>,
    /// It counts from 1, and is the last one where the sight asks for more.
    pub page: usize,
    /// How many rows the search and the filters leave, of the scope's `total`.
    pub matching: usize,
    pub total: usize,
    /// For each of the screen's facets, the values that the scope's rows have.
    pub choices: Vec<Vec<FacetChoice>>,
    /// What could not be read, and how many such things there are in all.
    pub gaps: Vec<String>,
    pub gap_count: usize,
    pub opened: Option<Opened>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FacetChoice {
    pub value: String,
    pub label: String,
    pub rows: usize,
}

/// What the catalogue knows of the thing in the pane.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Opened {
    Resource { item: InventoryItem, links: Links },
    Workload { report: WorkloadDrift, is_compared: bool },
    Past(Past),
}

impl Table {
    pub fn pages(&self) -> usize {
        self.matching.div_ceil(PAGE_ROWS).max(1)
    }
}

/// It also tells the catalogue which scopes are on show, so that their owners are read first.
pub fn table(catalogue: &mut Catalogue, screen: Screen, sight: &Sight) -> Table {
    let scope = sight.scope_or_tenant();
    let entries = entries(catalogue, screen, &scope);
    let mut table = Table {
        sight: sight.clone(),
        path: catalogue.path_to(&scope),
        inside: catalogue.places_in(&scope),
        is_whole: catalogue.has_sought_unused(),
        lacks_scope: catalogue.lacks(&scope),
        total: entries.len(),
        choices: screen.facets().iter().map(|facet| choices(&entries, *facet)).collect(),
        gaps: catalogue.gaps().take(MOST_GAPS).map(|gap| gap.message.clone()).collect(),
        gap_count: catalogue.gaps().count(),
        opened: opened(catalogue, screen, sight),
        ..Table::default()
    };
    let rows = arrange(entries, screen, sight);
    table.matching = rows.len();
    table.page = sight.page.unwrap_or(1).clamp(1, table.pages());
    table.rows = rows.into_iter().skip((table.page - 1) * PAGE_ROWS).take(PAGE_ROWS).collect();

    let on_show = sight.open.iter().chain(table.rows.iter().map(|row| &row.id));
    catalogue.look_at(on_show.map(ResourceId::scope).chain(sight.scope.clone()).collect());
    table
}

/// Every resource that the search and the filters leave, in the order on show.
pub fn csv(catalogue: &Catalogue, screen: Screen, sight: &Sight) -> String {
    let rows = arrange(entries(catalogue, screen, &sight.scope_or_tenant()), screen, sight);
    inventory_csv(&Vec::from_iter(rows.iter().map(|row| catalogue.item(&row.id))))
}

fn entries(catalogue: &Catalogue, screen: Screen, scope: &ResourceId) -> Vec<Entry> {
    let of_resource = |item| rows::of_resource(catalogue, screen, item);
    match screen {
        Screen::Resources => catalogue.items(scope).map(of_resource).collect(),
        Screen::LeftBehind => catalogue.unused_items(scope).map(of_resource).collect(),
        Screen::Workloads => {
            catalogue.workloads(scope).map(|it| rows::of_workload(catalogue, it)).collect()
        }
        Screen::History => {
            catalogue.history(scope).into_iter().map(|it| rows::of_past(catalogue, it)).collect()
        }
    }
}

fn choices(entries: &[Entry], facet: Facet) -> Vec<FacetChoice> {
    let mut counted: BTreeMap<&str, (&str, usize)> = BTreeMap::new();
    for mark in entries.iter().flat_map(|entry| &entry.marks).filter(|mark| mark.facet == facet) {
        counted.entry(&mark.value).or_insert((&mark.label, 0)).1 += 1;
    }
    let choice = |(value, (label, rows)): (&str, (&str, usize))| FacetChoice {
        value: value.into(),
        label: label.into(),
        rows,
    };
    counted.into_iter().map(choice).collect()
}

fn arrange(entries: Vec<Entry>, screen: Screen, sight: &Sight) -> Vec<Row> {
    let search = sight.q.as_deref().unwrap_or_default().to_lowercase();
    let words: Vec<&str> = search.split_whitespace().collect();
    let is_left = |entry: &Entry| {
        screen.facets().iter().all(|facet| passes(entry, *facet, sight)) && has_all(entry, &words)
    };
    let mut rows: Vec<Row> = entries.into_iter().filter(is_left).map(|it| it.row).collect();

    let (column, is_reversed) = sight.order(screen);
    let at = screen.columns().iter().position(|own| *own == column).unwrap_or_default();
    rows.sort_by_cached_key(|row| (row.cells[at].sort_key(), row.name().to_lowercase()));
    if is_reversed {
        rows.reverse();
    }
    rows
}

fn passes(entry: &Entry, facet: Facet, sight: &Sight) -> bool {
    let mut values = entry.marks.iter().filter(|mark| mark.facet == facet);
    sight.filter(facet).is_none_or(|it| values.any(|mark| mark.value.eq_ignore_ascii_case(it)))
}

fn has_all(Entry { row, keywords, .. }: &Entry, words: &[&str]) -> bool {
    if words.is_empty() {
        return true;
    }
    let texts: Vec<&str> = row.cells.iter().map(Cell::text).chain([keywords.as_str()]).collect();
    let text = texts.join(" ").to_lowercase();
    // Every id has the same few words, so only what looks like a piece of one is sought there.
    let is_in_id = |word: &str| word.contains('/') && row.id.key().contains(word);
    words.iter().all(|word| text.contains(word) || is_in_id(word))
}

fn opened(catalogue: &Catalogue, screen: Screen, sight: &Sight) -> Option<Opened> {
    let id = sight.open.as_ref()?;
    match screen {
        Screen::Resources | Screen::LeftBehind => {
            Some(Opened::Resource { item: catalogue.item(id), links: catalogue.links(id) })
        }
        Screen::Workloads => {
            let name = sight.workload.as_deref()?;
            let mut there = catalogue.workloads(id).filter(|it| it.report.scope == *id);
            let found = there.find(|it| it.report.name.eq_ignore_ascii_case(name))?;
            Some(Opened::Workload { report: found.report.clone(), is_compared: found.is_compared })
        }
        Screen::History => {
            catalogue.history(&id.scope()).into_iter().find(|it| it.id == *id).map(Opened::Past)
        }
    }
}
