//! A resource, a workload or a past deployment as a row.

use armplan_format::{InventoryItem, Owner, OwnerKind, RunState};
use armplan_planner::explore::{Catalogue, Past, PastKind, Place, Workload};
use armplan_report::words::run_state;
use armplan_resource::ResourceId;
use serde::{Deserialize, Serialize};

use super::{Facet, Screen};
use crate::model::present::words::{count, sentence, short_type};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Row {
    /// For a workload, its scope.
    pub id: ResourceId,
    pub workload: Option<String>,
    /// One for each of the screen's columns.
    pub cells: Vec<Cell>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Cell {
    Text(String),
    /// A sentence in which `this` is code.
    Prose(String),
    /// It stands in for what is not known.
    Faint(String),
    Badge(Mood, String),
    Owners {
        names: String,
        are_rivals: bool,
    },
    Place(Place),
    /// Seconds since the Unix epoch.
    Time(u64),
    Seconds(u64),
    Count(usize),
}

/// Rows that are sorted by a badge begin with the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Mood {
    Bad,
    Doubtful,
    Plain,
    Good,
}

/// A row, with what filters and a search go by.
pub(super) struct Entry {
    pub row: Row,
    pub marks: Vec<Mark>,
    /// What a search finds beside the cells and the id.
    pub keywords: String,
}

/// A value that a facet can be set to. It stands in addresses, and its label does not.
pub(super) struct Mark {
    pub facet: Facet,
    pub value: String,
    pub label: String,
}

fn mark(facet: Facet, value: &str, label: &str) -> Mark {
    Mark { facet, value: value.to_lowercase(), label: label.into() }
}

impl Row {
    /// What its first column says.
    pub fn name(&self) -> &str {
        self.cells.first().map_or("", Cell::text)
    }
}

impl Cell {
    /// Empty for a number.
    pub fn text(&self) -> &str {
        match self {
            Self::Text(text) | Self::Prose(text) | Self::Faint(text) | Self::Badge(_, text) => text,
            Self::Owners { names, .. } => names,
            Self::Place(place) => &place.label,
            Self::Time(_) | Self::Seconds(_) | Self::Count(_) => "",
        }
    }

    pub(super) fn sort_key(&self) -> (u64, String) {
        let number = match self {
            Self::Time(number) | Self::Seconds(number) => *number,
            Self::Count(number) => *number as u64,
            Self::Badge(mood, _) => *mood as u64,
            _ => 0,
        };
        (number, self.text().to_lowercase())
    }

    fn nothing() -> Self {
        Self::Faint(String::new())
    }

    pub fn of_run(state: RunState) -> Self {
        let mood = match state {
            RunState::Finished => Mood::Good,
            RunState::Failed => Mood::Bad,
            RunState::Stopped | RunState::Unfinished => Mood::Doubtful,
        };
        Self::Badge(mood, sentence(run_state(state)))
    }

    pub fn of_state(past: &Past) -> Self {
        let mood = match past.state.as_str() {
            "Succeeded" => Mood::Good,
            "Failed" => Mood::Bad,
            "Canceled" => Mood::Doubtful,
            _ => Mood::Plain,
        };
        Self::Badge(mood, past.state.clone())
    }

    pub fn of_kind(past: &Past) -> Self {
        Self::Text(match &past.kind {
            PastKind::Deployment => "Deployment".into(),
            PastKind::Module(root) => format!("Module of {}", root.name()),
            PastKind::OfWorkload(name) => format!("Run of workload {name}"),
            PastKind::OfStack(stack) => format!("Update of stack {}", stack.name()),
            PastKind::Stack => "Stack".into(),
        })
    }
}

/// A group lies in its subscription, and the tenant has no name of its own.
fn place(catalogue: &Catalogue, scope: &ResourceId) -> Cell {
    if scope.is_tenant() {
        Cell::Text("Tenant".into())
    } else {
        Cell::Place(catalogue.place(scope))
    }
}

pub(super) fn of_resource(catalogue: &Catalogue, screen: Screen, item: InventoryItem) -> Entry {
    let kind = short_type(&item.resource_type);
    let holder = item.id.parent().map_or_else(ResourceId::tenant, |parent| parent.scope());
    let mut cells =
        vec![Cell::Text(item.id.full_name()), Cell::Text(kind.into()), place(catalogue, &holder)];
    let mut marks = vec![mark(Facet::Type, &item.resource_type, kind)];
    if screen == Screen::LeftBehind {
        let why = sentence(item.unused.as_deref().unwrap_or_default());
        cells.extend([owners(&item), Cell::Prose(why)]);
        marks.extend(item.unused_code.as_deref().map(|it| mark(Facet::Reason, it, reason(it))));
    } else {
        cells.extend([item.location.clone().map_or_else(Cell::nothing, Cell::Text), owners(&item)]);
        marks.extend(item.location.as_deref().map(|it| mark(Facet::Location, it, it)));
        marks.extend(owner_marks(&item));
    }
    let keywords = item.tags.iter().map(|(key, value)| format!("{key}={value} ")).collect();
    Entry { row: Row { id: item.id, workload: None, cells }, marks, keywords }
}

fn reason(code: &str) -> &str {
    match code {
        "failed-deployment" => "Made by a failed deployment",
        "let-go-by-workload" => "Let go of by a workload",
        "let-go-by-stack" => "Let go of by a stack",
        "unattached" => "Unattached",
        "empty-plan" => "Empty plan",
        "empty-group" => "Empty group",
        "soft-deleted" => "Soft-deleted",
        other => other,
    }
}

fn owners(item: &InventoryItem) -> Cell {
    let name = |owner: &Owner| match owner.kind {
        OwnerKind::Azure => "Azure".into(),
        kind => format!("{} {}", sentence(kind.as_str()), owner.name),
    };
    match &item.owners[..] {
        [] if item.owners_unread => Cell::Faint("Not read".into()),
        [] => Cell::Faint("Nobody known".into()),
        all => Cell::Owners {
            names: Vec::from_iter(all.iter().map(name)).join(", "),
            are_rivals: item.has_two_owners(),
        },
    }
}

fn owner_marks(item: &InventoryItem) -> Vec<Mark> {
    let mut kinds = Vec::from_iter(item.owners.iter().map(|owner| owner.kind.as_str()));
    kinds.dedup();
    let mut marks = Vec::from_iter(kinds.iter().map(|it| mark(Facet::Owner, it, &sentence(it))));
    if item.has_two_owners() {
        marks.push(mark(Facet::Owner, "two", "Two owners"));
    }
    if item.owners_unread {
        marks.push(mark(Facet::Owner, "unread", "Not read"));
    } else if item.owners.is_empty() {
        marks.push(mark(Facet::Owner, "nobody", "Nobody known"));
    }
    marks
}

pub(super) fn of_workload(catalogue: &Catalogue, workload: &Workload) -> Entry {
    let report = &workload.report;
    let mut states = report.runs.iter().map(|run| run.state);
    // A run that has not finished matters more than a later one that has.
    let state = states.clone().find(|it| *it == RunState::Unfinished).or(states.next());
    let mut marks = Vec::new();
    if state != Some(RunState::Finished) {
        marks.push(mark(Facet::State, "not-finished", "Did not finish well"));
    }
    let drift = match (report.drifted.len(), report.uncompared.len()) {
        _ if !workload.is_compared => Cell::Faint("Not compared".into()),
        (0, 0) => Cell::Badge(Mood::Good, "No drift".into()),
        (0, some) => Cell::Badge(Mood::Plain, format!("None seen, {some} not compared")),
        (some, _) => {
            marks.push(mark(Facet::State, "drifted", "Drifted"));
            Cell::Badge(Mood::Doubtful, format!("{} drifted", count(some, "resource")))
        }
    };
    let cells = vec![
        Cell::Text(report.name.clone()),
        place(catalogue, &report.scope),
        Cell::Count(report.resources),
        report.runs.first().map_or_else(Cell::nothing, |run| Cell::Time(run.started_at)),
        state.map_or_else(Cell::nothing, Cell::of_run),
        drift,
    ];
    let row = Row { id: report.scope.clone(), workload: Some(report.name.clone()), cells };
    Entry { row, marks, keywords: String::new() }
}

pub(super) fn of_past(catalogue: &Catalogue, past: Past) -> Entry {
    let (kind, label) = match past.kind {
        PastKind::Deployment => ("deployment", "Deployment"),
        PastKind::Module(_) => ("module", "Module"),
        PastKind::OfWorkload(_) => ("workload", "Run of a workload"),
        PastKind::OfStack(_) | PastKind::Stack => ("stack", "Stack"),
    };
    let marks = vec![mark(Facet::Type, kind, label), mark(Facet::State, &past.state, &past.state)];
    let cells = vec![
        Cell::Text(past.id.name().into()),
        Cell::of_kind(&past),
        place(catalogue, &past.id.scope()),
        past.started_at.map_or_else(Cell::nothing, Cell::Time),
        past.seconds.map_or_else(Cell::nothing, Cell::Seconds),
        Cell::of_state(&past),
    ];
    Entry { row: Row { id: past.id, workload: None, cells }, marks, keywords: String::new() }
}
