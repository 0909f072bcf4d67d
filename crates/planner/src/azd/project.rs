//! `azure.yaml`, and the environments in the `.azure` folder beside it.

use std::collections::BTreeMap;

use armplan_azure::deployment_name_like;
use armplan_format::{Azd, Job, Parameter, Template};
use armplan_reason::AzdFault;
use armplan_report::words;
use armplan_resource::Target;
use armplan_syntax::{Document, FileId, Files, ReadError, join_path};
use yaml_rust2::{Yaml, YamlLoader};

use super::{ENVIRONMENT, GROUP, LOCATION, SUBSCRIPTION, TENANT};
use crate::paths::file_name;
use crate::read_text;

/// What `azure.yaml` says of a project's infrastructure.
pub struct AzdProject {
    path: String,
    name: String,
    template: Template,
    hooks: Vec<String>,
}

/// Whether this is the path of an azd project's file.
pub fn is_azd_file(path: &str) -> bool {
    matches!(file_name(path), "azure.yaml" | "azure.yml")
}

impl AzdProject {
    /// The error is a sentence that names the file.
    pub fn read(files: &dyn Files, path: &str) -> Result<Self, String> {
        Self::parse(files, path).map_err(|fault| words::azd_fault(path, &fault))
    }

    fn parse(files: &dyn Files, path: &str) -> Result<Self, AzdFault> {
        let text =
            text_of(files, path)?.ok_or(AzdFault::Unreadable("there is no such file".into()))?;
        let documents =
            YamlLoader::load_from_str(&text).map_err(|it| AzdFault::Unreadable(it.to_string()))?;
        let root = documents.first().unwrap_or(&Yaml::Null);
        let infra = &root["infra"];
        if let Some(other) = setting(infra, "infra.provider")?.filter(|it| it != "bicep") {
            return Err(AzdFault::Provider(other));
        }
        if infra["layers"].as_vec().is_some_and(|layers| !layers.is_empty()) {
            return Err(AzdFault::Layers);
        }
        let folder = setting(infra, "infra.path")?.unwrap_or("infra".into());
        let module = setting(infra, "infra.module")?.unwrap_or("main".into());
        Ok(Self {
            path: path.into(),
            name: setting(root, "name")?.ok_or(AzdFault::NoName)?,
            template: template(files, &join_path(path, &format!("{folder}/{module}")))?,
            hooks: hooks(root),
        })
    }

    /// The environment that azd would work in: the one that is `asked` for, else that of the
    /// variables, else the project's default. A project with no environments at all, as in a
    /// pipeline, takes any name.
    pub fn choose(
        &self,
        files: &dyn Files,
        asked: Option<&str>,
        variables: &BTreeMap<String, String>,
    ) -> Result<Template, String> {
        let choose = || {
            let config = text_of(files, &join_path(&self.path, ".azure/config.json"))?;
            let of_variables = variables.get(ENVIRONMENT).filter(|it| !it.is_empty()).cloned();
            let default = || default_environment(config.as_deref()?);
            let name = asked.map(str::to_owned).or(of_variables).or_else(default);
            let fault = if config.is_some() { AzdFault::NoEnvironment } else { AzdFault::NotSetUp };
            let name = name.ok_or(fault)?;
            if name.starts_with('.') || deployment_name_like(&name) != name {
                return Err(AzdFault::EnvironmentName(name));
            }
            let template = self.template_in(&name);
            let env_file = template.azd.as_deref().map(Azd::env_file).unwrap_or_default();
            if config.is_some() && files.read(&env_file).is_err() {
                let known = self.listed_environments(files);
                return Err(AzdFault::UnknownEnvironment { name, env_file, known });
            }
            Ok(template)
        };
        choose().map_err(|fault| words::azd_fault(&self.path, &fault))
    }

    /// The environments that the `.azure` folder has, in order.
    fn listed_environments(&self, files: &dyn Files) -> Vec<String> {
        let folder = join_path(&self.path, ".azure") + "/";
        let mut names = files.list(&folder).unwrap_or_default();
        names.retain(|name| {
            name.ends_with('/') && files.read(&format!("{folder}{name}.env")).is_ok()
        });
        names.sort();
        names.iter().map(|name| name.trim_end_matches('/').to_owned()).collect()
    }

    /// What plans the project in one of its environments.
    pub(crate) fn template_in(&self, environment: &str) -> Template {
        let azd = Azd {
            project: self.name.clone(),
            environment: environment.into(),
            folder: join_path(&self.path, &format!(".azure/{environment}")),
            hooks: self.hooks.clone(),
            group: None,
        };
        Template { azd: Some(azd.into()), ..self.template.clone() }
    }

    /// The environments that these paths show, the default one first.
    pub(crate) fn environments<'a>(
        &self,
        files: &dyn Files,
        paths: impl Iterator<Item = &'a str>,
    ) -> Vec<&'a str> {
        let prefix = join_path(&self.path, ".azure") + "/";
        let names = paths.filter_map(|path| path.strip_prefix(&prefix)?.strip_suffix("/.env"));
        let mut names: Vec<&str> = names.filter(|name| !name.contains('/')).collect();
        let config = text_of(files, &format!("{prefix}config.json")).ok().flatten();
        let default = config.as_deref().and_then(default_environment);
        names.sort_by_key(|name| Some(*name) != default.as_deref());
        names
    }
}

/// Gives a job of an azd project the workload and the target that its environment has. What the
/// job says already stays.
pub fn adopt_azd_environment(job: &mut Job, variables: &BTreeMap<String, String>) {
    let Some(azd) = job.template.as_mut().and_then(|template| template.azd.as_mut()) else {
        return;
    };
    // Many projects have an environment named `dev`.
    let workload =
        job.workload.get_or_insert_with(|| format!("{}-{}", azd.project, azd.environment));
    let variable = |name| variables.get(name).filter(|value| !value.is_empty()).cloned();
    let of_environment = Target {
        tenant: variable(TENANT),
        subscription: variable(SUBSCRIPTION),
        resource_group: variable(GROUP),
        location: variable(LOCATION),
        name: Some(deployment_name_like(workload)),
        ..Target::default()
    };
    if job.target.resource_group.is_none() {
        azd.group = of_environment.resource_group.clone();
    }
    job.target = job.target.clone().or(&of_environment);
}

/// As in azd, a `.bicepparam` file comes before the template with its JSON parameters.
fn template(files: &dyn Files, stem: &str) -> Result<Template, AzdFault> {
    let existing = |ending| Some(format!("{stem}{ending}")).filter(|it| files.read(it).is_ok());
    if let Some(entry) = existing(".bicepparam") {
        return Ok(Template::at(entry));
    }
    let entry = existing(".bicep").ok_or_else(|| AzdFault::NoTemplate(format!("{stem}.bicep")))?;
    let parameters = existing(".parameters.json").map(Parameter::File).into_iter().collect();
    Ok(Template { parameters, ..Template::at(entry) })
}

/// `path` ends in the key to look up in `holder`.
fn setting(holder: &Yaml, path: &'static str) -> Result<Option<String>, AzdFault> {
    let key = path.rsplit('.').next().unwrap_or(path);
    if !matches!(holder, Yaml::Hash(_) | Yaml::Null | Yaml::BadValue) {
        return Err(AzdFault::NoText(path));
    }
    match &holder[key] {
        Yaml::Null | Yaml::BadValue => Ok(None),
        Yaml::String(text) => Ok(Some(text.clone()).filter(|text| !text.is_empty())),
        Yaml::Integer(number) => Ok(Some(number.to_string())),
        _ => Err(AzdFault::NoText(path)),
    }
}

/// The names of the project's hooks and of its services'.
fn hooks(root: &Yaml) -> Vec<String> {
    let services = root["services"].as_hash().into_iter().flat_map(|all| all.values());
    let tables = [root].into_iter().chain(services).filter_map(|holder| holder["hooks"].as_hash());
    let names = tables.flat_map(|hooks| hooks.keys()).filter_map(Yaml::as_str);
    let mut names: Vec<String> = names.map(str::to_owned).collect();
    names.sort();
    names.dedup();
    names
}

fn default_environment(config: &str) -> Option<String> {
    let (document, _) = Document::parse(FileId::default(), config.into());
    let name = document.root().get("defaultEnvironment")?.as_str()?;
    Some(name.to_owned()).filter(|name| !name.is_empty())
}

/// There is none if the file is missing.
pub(super) fn text_of(files: &dyn Files, path: &str) -> Result<Option<String>, AzdFault> {
    match files.read(path) {
        Ok(bytes) => read_text(&bytes).map(Some).map_err(AzdFault::Unreadable),
        Err(ReadError::Missing) => Ok(None),
        Err(ReadError::Unreadable(cause)) => Err(AzdFault::Unreadable(cause)),
    }
}
