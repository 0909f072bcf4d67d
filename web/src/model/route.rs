//! The page's addresses. They live in the fragment, so any static host serves them and no server
//! sees them.

use std::rc::Rc;

use percent_encoding::percent_decode_str;

use super::project::ProjectId;
use crate::explore::{Screen, Sight};

/// A page, and the project that it is about. Without one, that is the tab's own or, in a new tab,
/// the one that was opened last.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Address {
    pub project: Option<ProjectId>,
    pub route: Route,
}

impl Address {
    /// The address in this fragment, given with or without its `#`.
    pub fn parse(hash: &str) -> Self {
        let Some(rest) = hash.trim_start_matches('#').strip_prefix("/p/") else {
            return Route::parse(hash).into();
        };
        let (id, page) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
        let route = if page.len() > 1 { Route::parse(page) } else { Route::Plan };
        let is_id = !id.is_empty() && id.chars().all(|c| c.is_ascii_alphanumeric());
        if !is_id || !route.depends_on_project() {
            return Route::NotFound.into();
        }
        Self { project: Some(ProjectId(id.into())), route }
    }

    /// The fragment to link to.
    pub fn href(&self) -> String {
        match &self.project {
            Some(id) => format!("#/p/{id}{}", &self.route.href()[1..]),
            None => self.route.href(),
        }
    }
}

impl From<Route> for Address {
    fn from(route: Route) -> Self {
        Self { project: None, route }
    }
}

/// A page. Its address is a promise: people bookmark it and link to it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Route {
    #[default]
    Home,
    Files,
    Parameters,
    Plan,
    Graph,
    Decisions,
    Run,
    Connection,
    Deployments,
    Demo,
    /// What is in Azure already.
    Explore(Screen, Rc<Sight>),
    /// A shared plan, with its whole fragment.
    Shared(String),
    /// A plan file that was opened in this tab.
    PlanFile,
    /// An offer to open the template at this URL.
    Uri(String),
    NotFound,
}

/// The pages that take no argument, each with its address and its title.
const FIXED: [(Route, &str, &str); 11] = [
    (Route::Home, "/", "Home"),
    (Route::Files, "/files", "Files"),
    (Route::Parameters, "/parameters", "Parameters"),
    (Route::Plan, "/plan", "Plan"),
    (Route::Graph, "/graph", "Graph"),
    (Route::Decisions, "/decisions", "Decisions"),
    (Route::Run, "/run", "Run"),
    (Route::Connection, "/connection", "Connection"),
    (Route::Deployments, "/deployments", "Deployments"),
    (Route::Demo, "/demo", "Demo subscription"),
    (Route::PlanFile, "/plan-file", "Plan file"),
];

impl Route {
    /// The page at this fragment, given with or without its `#`.
    pub fn parse(hash: &str) -> Self {
        let fragment = hash.strip_prefix('#').unwrap_or(hash);
        if fragment.starts_with("/shared/") {
            return Self::Shared(fragment.into());
        }
        if let Some(url) = template_uri(fragment) {
            return Self::Uri(url);
        }
        let (path, query) = fragment.split_once('?').unwrap_or((fragment, ""));
        let is_at = |screen: &Screen| screen.path() == path.trim_end_matches('/');
        if let Some(screen) = Screen::ALL.into_iter().find(is_at) {
            return Sight::parse(query).map_or(Self::NotFound, |it| Self::explore(screen, it));
        }
        let path = fragment.trim_end_matches('/');
        let found = FIXED.into_iter().find(|(_, fixed, _)| fixed.trim_end_matches('/') == path);
        found.map_or(Self::NotFound, |(route, ..)| route)
    }

    pub fn explore(screen: Screen, sight: Sight) -> Self {
        Self::Explore(screen, Rc::new(sight))
    }

    /// The address to link to. What someone else has sent has none, and gives that of Home.
    pub fn href(&self) -> String {
        match self {
            Self::Explore(screen, sight) => format!("#{}{}", screen.path(), sight.query()),
            _ => format!("#{}", self.fixed().map_or("/", |(path, _)| path)),
        }
    }

    /// Its name in the navigation and the breadcrumb.
    pub fn title(&self) -> &'static str {
        match self {
            Self::Shared(_) => "Shared plan",
            Self::Uri(_) => "Open a template",
            Self::Explore(screen, _) => screen.title(),
            _ => self.fixed().map_or("Not found", |(_, title)| title),
        }
    }

    /// The title of the browser's tab.
    pub fn tab_title(&self) -> String {
        if *self == Self::Home { "armplan".into() } else { format!("{} · armplan", self.title()) }
    }

    /// Whether the page is about the project that is open.
    pub fn is_in_project(&self) -> bool {
        use Route::{Decisions, Files, Graph, Parameters, Plan, Run};
        matches!(self, Files | Parameters | Plan | Graph | Decisions | Run)
    }

    /// Whether the page shows anything of the project, if only its target.
    pub fn depends_on_project(&self) -> bool {
        self.is_in_project() || matches!(self, Self::Connection | Self::Deployments | Self::Demo)
    }

    /// Whether the page shows the project's plan, as a list or a graph.
    pub fn shows_own_plan(&self) -> bool {
        matches!(self, Self::Plan | Self::Graph)
    }

    /// Whether the page shows what someone else has sent.
    pub fn is_from_someone_else(&self) -> bool {
        matches!(self, Self::Shared(_) | Self::PlanFile | Self::Uri(_))
    }

    fn fixed(&self) -> Option<(&'static str, &'static str)> {
        FIXED.into_iter().find(|(route, ..)| route == self).map(|(_, path, title)| (path, title))
    }
}

/// The template that a "Deploy to Azure" button names, from the fragment of its address.
fn template_uri(fragment: &str) -> Option<String> {
    let fragment = fragment.trim_start_matches('/');
    let rest = fragment
        .strip_prefix("create/Microsoft.Template/")
        .unwrap_or(fragment)
        .strip_prefix("uri/")?;
    // The portal's other arguments follow the escaped URL.
    let escaped = if rest.contains("://") { rest } else { rest.split('/').next()? };
    Some(percent_decode_str(escaped).decode_utf8_lossy().into_owned())
}

/// The file to fetch for what the user gave: its own URL, its page on GitHub, or a "Deploy to
/// Azure" button's address.
pub fn file_url(given: &str) -> Result<String, &'static str> {
    let (address, fragment) = given.trim().split_once('#').unwrap_or((given.trim(), ""));
    let url = template_uri(fragment).unwrap_or_else(|| address.to_owned());
    let on_github =
        url.strip_prefix("https://github.com/").and_then(|rest| rest.split_once("/blob/"));
    if let Some((repository, path)) = on_github {
        return Ok(format!("https://raw.githubusercontent.com/{repository}/{path}"));
    }
    let host = url.split('/').nth(2).unwrap_or_default();
    let loopback = matches!(host.split(':').next(), Some("127.0.0.1" | "localhost"));
    let is_private = url.starts_with("https://") || (url.starts_with("http://") && loopback);
    if !is_private {
        return Err("The address must start with https://.");
    }
    if host.contains('@') {
        return Err("An address with a user name in it is not fetched.");
    }
    Ok(url)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fixed_addresses_go_both_ways() {
        for (route, ..) in FIXED {
            assert_eq!(Route::parse(&route.href()), route);
        }
        assert_eq!(Route::parse(""), Route::Home);
        assert_eq!(Route::parse("#/nowhere"), Route::NotFound);
    }

    #[test]
    fn a_projects_address_goes_both_ways() {
        let address = Address { project: Some(ProjectId("k3x1".into())), route: Route::Plan };
        assert_eq!(address.href(), "#/p/k3x1/plan");
        for hash in ["#/p/k3x1/plan", "#/p/k3x1", "#/p/k3x1/"] {
            assert_eq!(Address::parse(hash), address);
        }
        assert_eq!(Address::parse("#/files"), Route::Files.into());
        for hash in ["#/p/", "#/p/a%2Fb/plan", "#/p/a/shared/1.x"] {
            assert_eq!(Address::parse(hash), Route::NotFound.into());
        }
    }

    #[test]
    fn a_bookmark_of_a_list_goes_both_ways() {
        let hash = "#/left-behind?scope=/subscriptions/s/resourceGroups/rg&q=a%26b+%23c\
                    &type=microsoft.compute/disks&reason=unattached&sort=type&reversed=true&page=3";
        let Route::Explore(screen, sight) = Route::parse(hash) else { panic!("no list") };
        assert_eq!((screen, sight.q.as_deref()), (Screen::LeftBehind, Some("a&b #c")));
        assert_eq!(Route::Explore(screen, sight).href(), hash);
        assert_eq!(Route::parse("#/history/").href(), "#/history");
        for broken in ["scope=rg", "page=last", "scope=/subscriptions/s/providers/A.B/c/d"] {
            assert_eq!(Route::parse(&format!("#/resources?{broken}")), Route::NotFound);
        }
    }

    #[test]
    fn a_deploy_button_names_its_template() {
        let tail = "uri/https%3A%2F%2Fh.example%2Fa.json/createUIDefinitionUri/https%3A%2F%2Fh.\
                    example%2Fui.json";
        assert_eq!(
            Route::parse(&format!("#/{tail}")),
            Route::Uri("https://h.example/a.json".into())
        );
        let button = format!("https://portal.azure.com/#create/Microsoft.Template/{tail}");
        assert_eq!(file_url(&button).unwrap(), "https://h.example/a.json");
    }

    #[test]
    fn only_safe_addresses_are_fetched() {
        let raw = file_url("https://github.com/o/r/blob/main/a.bicep#L3").unwrap();
        assert_eq!(raw, "https://raw.githubusercontent.com/o/r/main/a.bicep");
        assert!(file_url("http://localhost:8/a.json").is_ok());
        for url in [
            "http://h.example/a",
            "javascript:alert(1)",
            "http://localhost:1@h.example/a",
            "a.json",
        ] {
            assert!(file_url(url).is_err(), "{url}");
        }
    }
}
