//! What the user is looking at. All of it stands in the address, so its names are a promise.

use armplan_resource::ResourceId;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Screen {
    Resources,
    LeftBehind,
    Workloads,
    History,
}

/// The part of a screen that is on show. Its fields are the query of the address.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Sight {
    /// Without one, it is all that the token reaches.
    pub scope: Option<ResourceId>,
    /// Words that a row must all have.
    pub q: Option<String>,
    #[serde(rename = "type")]
    pub kind: Option<String>,
    pub location: Option<String>,
    pub owner: Option<String>,
    pub reason: Option<String>,
    pub state: Option<String>,
    /// Without one, the screen's own order holds.
    pub sort: Option<Column>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub reversed: bool,
    /// It counts from 1.
    pub page: Option<usize>,
    /// What the pane shows: a resource, a deployment, a stack, or the scope of `workload`.
    pub open: Option<ResourceId>,
    pub workload: Option<String>,
}

/// What rows can be filtered by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Facet {
    Type,
    Location,
    Owner,
    Reason,
    State,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Column {
    Name,
    Type,
    Scope,
    Location,
    Owner,
    Reason,
    Resources,
    Started,
    Duration,
    LastRun,
    State,
    Drift,
}

impl Screen {
    pub const ALL: [Self; 4] = [Self::Resources, Self::LeftBehind, Self::Workloads, Self::History];

    pub fn path(self) -> &'static str {
        match self {
            Self::Resources => "/resources",
            Self::LeftBehind => "/left-behind",
            Self::Workloads => "/workloads",
            Self::History => "/history",
        }
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Resources => "Resources",
            Self::LeftBehind => "Left behind",
            Self::Workloads => "Workloads",
            Self::History => "History",
        }
    }

    /// The first and the last are the ones that a narrow window keeps.
    pub fn columns(self) -> &'static [Column] {
        use Column::*;
        match self {
            Self::Resources => &[Name, Type, Scope, Location, Owner],
            Self::LeftBehind => &[Name, Type, Scope, Owner, Reason],
            Self::Workloads => &[Name, Scope, Resources, LastRun, State, Drift],
            Self::History => &[Name, Type, Scope, Started, Duration, State],
        }
    }

    pub fn facets(self) -> &'static [Facet] {
        match self {
            Self::Resources => &[Facet::Type, Facet::Location, Facet::Owner],
            Self::LeftBehind => &[Facet::Type, Facet::Reason],
            Self::Workloads => &[Facet::State],
            Self::History => &[Facet::Type, Facet::State],
        }
    }

    /// Whether its rows are resources.
    pub fn lists_resources(self) -> bool {
        matches!(self, Self::Resources | Self::LeftBehind)
    }
}

impl Sight {
    /// All of a scope, with no filter.
    pub fn of(scope: Option<ResourceId>) -> Self {
        Self { scope: scope.filter(|scope| !scope.is_tenant()), ..Self::default() }
    }

    /// There is none for a query that this page has not written, such as one with a broken id.
    pub fn parse(query: &str) -> Option<Self> {
        let sight: Self = serde_urlencoded::from_str(query).ok()?;
        sight.scope.as_ref().is_none_or(|scope| scope.scope_kind().is_some()).then_some(sight)
    }

    /// With its `?`, unless it is empty.
    pub fn query(&self) -> String {
        // A fragment may hold slashes, and ids are far easier to read with them.
        let query = serde_urlencoded::to_string(self).unwrap_or_default().replace("%2F", "/");
        if query.is_empty() { query } else { format!("?{query}") }
    }

    pub fn scope_or_tenant(&self) -> ResourceId {
        self.scope.clone().unwrap_or_else(ResourceId::tenant)
    }

    pub fn filter(&self, facet: Facet) -> Option<&str> {
        match facet {
            Facet::Type => self.kind.as_deref(),
            Facet::Location => self.location.as_deref(),
            Facet::Owner => self.owner.as_deref(),
            Facet::Reason => self.reason.as_deref(),
            Facet::State => self.state.as_deref(),
        }
    }

    /// An empty value lifts the filter.
    pub fn filtered(&self, facet: Facet, value: String) -> Self {
        let mut sight = self.at_page(1);
        let filter = match facet {
            Facet::Type => &mut sight.kind,
            Facet::Location => &mut sight.location,
            Facet::Owner => &mut sight.owner,
            Facet::Reason => &mut sight.reason,
            Facet::State => &mut sight.state,
        };
        *filter = Some(value).filter(|value| !value.is_empty());
        sight
    }

    pub fn searching(&self, words: String) -> Self {
        Self { q: Some(words).filter(|words| !words.is_empty()), ..self.at_page(1) }
    }

    /// The column that the rows go by, and whether they go backwards.
    pub fn order(&self, screen: Screen) -> (Column, bool) {
        match (self.sort.filter(|column| screen.columns().contains(column)), screen) {
            (Some(column), _) => (column, self.reversed),
            (None, Screen::History) => (Column::Started, true),
            (None, _) => (Column::Name, false),
        }
    }

    /// By this column or, if it is sorted so already, the other way round.
    pub fn sorted(&self, screen: Screen, column: Column) -> Self {
        let reversed = self.order(screen) == (column, false);
        Self { sort: Some(column), reversed, ..self.at_page(1) }
    }

    pub fn at_page(&self, page: usize) -> Self {
        Self { page: Some(page).filter(|page| *page > 1), ..self.clone() }
    }

    /// The same search and filters in another scope.
    pub fn within(&self, scope: &ResourceId) -> Self {
        Self { scope: Some(scope.clone()).filter(|it| !it.is_tenant()), ..self.closed().at_page(1) }
    }

    pub fn opening(&self, id: &ResourceId, workload: Option<&str>) -> Self {
        Self { open: Some(id.clone()), workload: workload.map(str::to_owned), ..self.clone() }
    }

    pub fn closed(&self) -> Self {
        Self { open: None, workload: None, ..self.clone() }
    }
}

impl Facet {
    pub fn label(self) -> &'static str {
        match self {
            Self::Type => "Type",
            Self::Location => "Location",
            Self::Owner => "Owner",
            Self::Reason => "Reason",
            Self::State => "State",
        }
    }
}

impl Column {
    pub fn label(self) -> &'static str {
        match self {
            Self::Name => "Name",
            Self::Type => "Type",
            Self::Scope => "In",
            Self::Location => "Location",
            Self::Owner => "Owner",
            Self::Reason => "Reason",
            Self::Resources => "Resources",
            Self::Started => "Started",
            Self::Duration => "Duration",
            Self::LastRun => "Last run",
            Self::State => "State",
            Self::Drift => "Drift",
        }
    }
}
