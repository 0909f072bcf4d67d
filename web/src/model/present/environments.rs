//! The environments to choose from, the workload name that a new one is offered, and the words for
//! what is compared with what.

use armplan_format::{Parameter, Template};
use armplan_planner::{Item, Listing, default_name};

use crate::model::State;
use crate::model::comparison::{Basis, OlderSide, found, template_file};
use crate::model::environment::{
    Environment, Typed, azd_environment, is_bicepparam, parameter_file,
};
use crate::model::files::{Version, file_name};

/// An entry in the control that switches environments.
#[derive(Clone, Debug, PartialEq)]
pub struct Switch {
    pub name: String,
    pub template: Template,
    pub is_chosen: bool,
}

/// One for each parameter file, and for each other way to plan that the user has been in.
pub fn switches(state: &State) -> Vec<Switch> {
    let project = &state.project;
    let found = state.offline.entries.environments.iter().map(|it| &it.template);
    let mut templates = Vec::from_iter(found);
    for environment in project.environments() {
        let is_listed = templates.iter().any(|template| environment.is_for(Some(template)));
        let is_usable = |template: &&Template| {
            *environment == project.environment || project.has_files_of(Version::New, template)
        };
        templates.extend(environment.template.as_ref().filter(|it| !is_listed && is_usable(it)));
    }
    let switch = |template: &Template| Switch {
        name: name_of(state, template).unwrap_or_else(|| format!("{} alone", template.entry)),
        template: template.clone(),
        is_chosen: project.environment.is_for(Some(template)),
    };
    let mut switches = Vec::from_iter(templates.into_iter().map(switch));
    switches.sort_by(|one, other| one.name.cmp(&other.name));
    switches
}

/// The chosen environment's name, if it has a parameter file.
pub fn chosen_name(state: &State) -> Option<String> {
    name_of(state, state.project.environment.template.as_ref()?)
}

fn name_of(state: &State, template: &Template) -> Option<String> {
    if let Some(name) = azd_environment(template) {
        return Some(name.into());
    }
    let path = parameter_file(template)?;
    Some(found(&state.offline.entries, path).map_or(file_name(path), |it| &it.name).into())
}

/// What plans this template of one version with this parameter file.
pub fn template_with(state: &State, version: Version, file: &str, path: Option<&str>) -> Template {
    let Some(path) = path else { return Template::at(file) };
    match found(state.offline.entries(version), path) {
        Some(it) if it.template_file == file || is_bicepparam(&it.template.entry) => {
            it.template.clone()
        }
        _ => Template { parameters: vec![Parameter::File(path.into())], ..Template::at(file) },
    }
}

/// What plans this template of one version, in the chosen environment if it has that.
pub fn template_for(state: &State, version: Version, file: &str) -> Template {
    let name = chosen_name(state);
    let all = &state.offline.entries(version).environments;
    let own = || all.iter().filter(|it| it.template_file == file);
    let same = own().find(|it| Some(&it.name) == name.as_ref());
    same.or(own().next()).map_or_else(|| Template::at(file), |it| it.template.clone())
}

/// Two environments under one workload name would take each other's resources for their own.
#[derive(Debug, PartialEq)]
pub enum WorkloadOffer {
    /// A name that no other environment has.
    Own { name: String, shared_with: String },
    /// The name under which Azure has a record of this environment's files.
    Recorded(String),
}

impl WorkloadOffer {
    /// The list that tells whether Azure has such a record, if there may be an offer.
    pub fn listing(state: &State) -> Option<Listing> {
        undecided(state)?;
        let template = state.project.environment.template.clone()?;
        Some(Listing::WorkloadsMadeFrom { scope: state.scope(state.scope_kind())?, template })
    }

    /// `recorded` is that list, or is empty where Azure cannot be asked.
    pub fn of(state: &State, recorded: &[Item]) -> Option<Self> {
        let environment = undecided(state)?;
        let present = environment.workload_name()?;
        if let Some(first) = recorded.first() {
            let is_present = recorded.iter().any(|it| it.name.eq_ignore_ascii_case(present));
            return (!is_present).then(|| Self::Recorded(first.name.clone()));
        }
        let has_same_name = |other: &Switch| {
            let known = state.project.environments().find(|it| it.is_for(Some(&other.template)));
            let name = known
                .and_then(Environment::workload_name)
                .unwrap_or(default_name(&other.template.entry));
            !other.is_chosen && parameter_file(&other.template).is_some() && name == present
        };
        let shared_with = switches(state).into_iter().find(has_same_name)?.name;
        let name = format!("{present}-{}", chosen_name(state)?.replace('/', "-"));
        Some(Self::Own { name, shared_with })
    }
}

/// The chosen environment, if it is one of several and nothing has settled its workload's name.
fn undecided(state: &State) -> Option<&Environment> {
    let environment = &state.project.environment;
    let is_open = environment.workload.is_none() && !environment.keeps_workload;
    (is_open && state.offline.entries.environments.len() > 1).then_some(environment)
}

/// The two sides of the plan, each as its files and its typed values.
#[derive(Debug, PartialEq)]
pub struct Sides {
    pub current: String,
    pub older: String,
    /// Whether they may be two different stages.
    pub is_mixed: bool,
}

impl Sides {
    /// `None` when nothing is compared.
    pub fn of(state: &State) -> Option<Self> {
        let environment = &state.project.environment;
        let OlderSide { template: older, basis } = OlderSide::of(state)?;
        let values = environment.older.values.as_ref().unwrap_or(&environment.values);
        let borrowed = environment.parameter_file().filter(|_| basis == Basis::Borrowed);
        let older_name =
            parameter_file(&older).and_then(|it| found(&state.offline.old_entries, it));
        Some(Self {
            current: match &environment.template {
                Some(template) => side(state, Version::New, template, None, &environment.values),
                None => "no template".into(),
            },
            older: side(state, Version::Old, &older, borrowed, values),
            is_mixed: basis == Basis::Chosen
                && older_name.zip(chosen_name(state)).is_some_and(|(older, own)| older.name != own),
        })
    }
}

fn side(
    state: &State,
    version: Version,
    template: &Template,
    borrowed: Option<&str>,
    values: &[Typed],
) -> String {
    let file = template_file(state.offline.entries(version), template);
    let mut with = Vec::from_iter(
        template.paths().filter(|path| *path != file).map(|path| format!("`{path}`")),
    );
    with.extend(borrowed.map(|path| format!("the values of the current `{path}`")));
    if !values.is_empty() {
        let names = Vec::from_iter(values.iter().map(|typed| typed.name.as_str())).join(", ");
        let is_own = version == Version::Old && state.project.environment.older.values.is_some();
        with.push(format!("{} {names}", if is_own { "its own" } else { "the form's" }));
    }
    if with.is_empty() {
        format!("`{file}`")
    } else {
        format!("`{file}` (with {})", with.join(" and "))
    }
}
