//! `extension` statements, and which resources belong to which.

use armplan_syntax::{Diagnostic, LoadError, join_path};

use super::{Env, Failed, Lowered, Lowerer};
use crate::arm::{object, string};
use crate::locate::{beside_config, relative, setting};
use crate::package::{Package, TYPES_FILE};
use crate::syntax::{Declared, Expr, Name};

const KUBERNETES: &str = "Kubernetes";
const GRAPH: &str = "MicrosoftGraph";
const GRAPH_BETA: &str = "MicrosoftGraphBeta";

/// One that is not Azure's own.
pub(super) struct Extension {
    declaration: usize,
    /// What the file's types and the template call it.
    pub alias: String,
    provider: Provider,
}

enum Provider {
    /// Its name and version. Its types are known by their form, so it needs no package.
    Known(&'static str, String),
    Packaged(Package),
}

impl Provider {
    fn name_and_version(&self) -> (&str, &str) {
        match self {
            Self::Known(name, version) => (name, version),
            Self::Packaged(package) => (&package.name, &package.version),
        }
    }

    fn has(&self, resource_type: &str, version: &str) -> bool {
        let is_graph = resource_type.contains("Microsoft.Graph/");
        match self {
            Self::Packaged(package) => package.has(resource_type),
            Self::Known(..) if !version.starts_with(char::is_alphabetic) => false,
            Self::Known(KUBERNETES, _) => !is_graph,
            Self::Known(name, _) => is_graph && (*name == GRAPH_BETA) == (version == "beta"),
        }
    }
}

impl<'a> Lowerer<'a, '_> {
    /// Comes before any resource is lowered.
    pub(super) fn open_extensions(&mut self) -> Lowered<()> {
        for (index, declaration) in self.declarations.iter().enumerate() {
            let Declared::Extension { source, .. } = &declaration.kind else { continue };
            if source.text == "az" {
                continue;
            }
            let provider = self.provider(source)?;
            let alias = match declaration.name.text.as_str() {
                "" if source.text.contains([':', '.']) => provider.name_and_version().0,
                "" => &source.text,
                own => own,
            };
            self.extensions.push(Extension { declaration: index, alias: alias.into(), provider });
        }
        // Kubernetes would take any type whose version is no date.
        self.extensions.sort_by_key(|it| matches!(it.provider, Provider::Known(..)));
        Ok(())
    }

    fn provider(&mut self, source: &Name) -> Lowered<Provider> {
        let sources = self.compiler.sources;
        let configured =
            setting(sources, &sources.get(self.file).path, &["extensions", &source.text]);
        let full = configured.as_deref().unwrap_or(&source.text);
        match full.rsplit_once(':') {
            _ if source.text == "kubernetes" => Ok(Provider::Known(KUBERNETES, "1.0.0".into())),
            Some((path, version)) if path.contains("microsoftgraph") => {
                let name = if path.to_lowercase().contains("beta") { GRAPH_BETA } else { GRAPH };
                Ok(Provider::Known(name, version.into()))
            }
            Some(_) if full.starts_with("br") => self.package(full, source),
            None if full.contains('.') && configured.is_none() => self.package(full, source),
            // A path in the configuration starts from there.
            None if configured.is_some() => {
                let from = &sources.get(self.file).path;
                let path = beside_config(sources, from, full).ok_or(Failed)?;
                self.package(&relative(from, &path), source)
            }
            _ => {
                let message = "an extension is `az`, `kubernetes`, a `br:` reference, a file, or \
                               a name that `bicepconfig.json` gives to one of those two";
                self.fail("bicep-unsupported", source.span, message)
            }
        }
    }

    fn package(&mut self, reference: &str, source: &Name) -> Lowered<Provider> {
        let reference = Name { text: reference.into(), span: source.span };
        let mut located = self.compiler.locate(&reference).ok_or(Failed)?;
        if located.is_cached {
            located.path = join_path(&located.path, TYPES_FILE);
        }
        let cause = match self.compiler.sources.bytes(&located.path) {
            Ok(bytes) => match Package::read(&bytes) {
                Some(package) => return Ok(Provider::Packaged(package)),
                None => "it is no extension's package".into(),
            },
            // Without it, its resources would be taken for Azure's.
            Err(LoadError::Missing) => {
                let error = Diagnostic::error("bicep-missing-file", source.span, "");
                self.compiler.note_missing(&located, &reference, error);
                return Err(Failed);
            }
            Err(error) => error.to_string(),
        };
        self.fail("bicep-path", source.span, format!("cannot read `{}`: {cause}", located.path))
    }

    /// The extension that a resource belongs to, unless it is Azure's.
    pub(super) fn extension_of(&self, index: usize) -> Option<&Extension> {
        let holders =
            std::iter::successors(self.as_resource(index), |it| self.as_resource(it.holder?));
        let written = &holders.last().filter(|root| !root.is_module)?.source.text;
        let (name, version) = written.split_once('@').unwrap_or((written, ""));
        self.extensions.iter().find(|extension| match name.split_once(':') {
            Some((alias, _)) => extension.alias == alias,
            None => extension.provider.has(name, version),
        })
    }

    pub(super) fn extension_at(&self, declaration: usize) -> Option<&Extension> {
        self.extensions.iter().find(|extension| extension.declaration == declaration)
    }

    /// Its entry among the template's `imports`.
    pub(super) fn emit_extension(&mut self, index: usize, config: Option<&'a Expr>) -> Lowered {
        let config = config.map(|config| self.value(config, &Env::default())).transpose()?;
        let (name, version) = self.extension_at(index).ok_or(Failed)?.provider.name_and_version();
        let span = self.declarations[index].span;
        let members = [("provider", string(name, span)), ("version", string(version, span))];
        Ok(object(members, span).with("config", config))
    }
}
