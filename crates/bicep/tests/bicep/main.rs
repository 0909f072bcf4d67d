//! The compiler, through what it emits and what that expands to.

mod errors;
mod extensions;
mod files;
mod language;
mod resources;

use std::rc::Rc;

use armplan_bicep::{Compiled, Options, compile};
use armplan_resource::Target;
use armplan_syntax::{MemoryFiles, Sources};
use armplan_template::{Expansion, Observed, Parameters, Request, Secrets, expand};
use serde_json::Value;

struct Built {
    sources: Sources,
    compiled: Compiled,
}

/// The first file is the entry.
fn build(files: &[(&str, &str)]) -> Built {
    build_from(MemoryFiles::from_iter(files.iter().copied()), files[0].0)
}

fn build_from(files: MemoryFiles, entry: &str) -> Built {
    let sources = Sources::new(Rc::new(files));
    let options = Options {
        cache: "cache".into(),
        environment: [("STAGE".into(), "test".into())].into(),
        always_symbolic: false,
    };
    Built { compiled: compile(&sources, sources.load(entry).unwrap(), &options), sources }
}

fn main_file(text: &str) -> Built {
    build(&[("main.bicep", text)])
}

impl Built {
    /// Each as "file:line:column code".
    fn problems(&self) -> Vec<String> {
        let reports =
            self.compiled.diagnostics.iter().map(|diagnostic| diagnostic.report(&self.sources));
        reports.map(|report| format!("{} {}", report.location.unwrap(), report.code)).collect()
    }

    fn json(&self) -> Value {
        let template =
            self.compiled.template.unwrap_or_else(|| panic!("{:?}", self.compiled.diagnostics));
        serde_json::from_str(&self.sources.get(template).text).unwrap()
    }

    fn expansion(&self) -> Expansion {
        let template =
            self.compiled.template.unwrap_or_else(|| panic!("{:?}", self.compiled.diagnostics));
        let mut parameters = Parameters::default();
        if let Some(file) = self.compiled.parameters {
            assert_eq!(parameters.add_file(&self.sources, file), []);
        }
        let target = &Target {
            subscription: Some("s".into()),
            resource_group: Some("g".into()),
            name: Some("d".into()),
            ..Target::default()
        };
        let (parameters, observed) = (&parameters, &Observed::default());
        expand(
            &self.sources,
            &Request { template, parameters, target, scope: None, template_uri: None, observed },
        )
    }

    fn output(&self) -> Value {
        let expansion = self.expansion();
        assert!(!expansion.has_errors(), "{:?}", expansion.diagnostics);
        expansion.outputs[0].1.to_json(Secrets::Show)
    }
}
