use std::rc::Rc;

use armplan_resource::Target;
use armplan_syntax::{MemoryFiles, Report, Sources};
use armplan_template::{Expansion, Observed, Parameters, Request, Secrets, expand};
use serde_json::{Value, json};

pub const GROUP: &str = "/subscriptions/s/resourceGroups/g";

/// A template named `main.json`, and all else that a request takes.
pub struct Case {
    pub files: MemoryFiles,
    pub parameters: Parameters,
    pub observed: Observed,
    pub target: Target,
    pub uri: Option<&'static str>,
}

pub struct Outcome {
    pub expansion: Expansion,
    pub reports: Vec<Report>,
}

impl Case {
    pub fn new(template: impl ToString) -> Self {
        let given = |text: &str| Some(text.to_owned());
        let target = Target {
            subscription: given("s"),
            resource_group: given("g"),
            location: given("here"),
            name: given("main"),
            ..Target::default()
        };
        let files = MemoryFiles::from_iter([("main.json", template.to_string())]);
        Self {
            files,
            parameters: Parameters::default(),
            observed: Observed::default(),
            target,
            uri: None,
        }
    }

    /// One named `parameters.json` is given as parameters.
    pub fn file(mut self, path: &str, content: impl ToString) -> Self {
        self.files.insert(path, content.to_string());
        self
    }

    pub fn with_request<T>(&self, then: impl FnOnce(&Sources, &Request, Vec<Report>) -> T) -> T {
        let (sources, mut parameters) =
            (Sources::new(Rc::new(self.files.clone())), self.parameters.clone());
        let diagnostics = sources
            .load("parameters.json")
            .map_or(Vec::new(), |file| parameters.add_file(&sources, file));
        let request = Request {
            template: sources.load("main.json").unwrap(),
            parameters: &parameters,
            target: &self.target,
            scope: None,
            template_uri: self.uri,
            observed: &self.observed,
        };
        then(
            &sources,
            &request,
            diagnostics.iter().map(|diagnostic| diagnostic.report(&sources)).collect(),
        )
    }

    pub fn run(&self) -> Outcome {
        self.with_request(|sources, request, mut reports| {
            let expansion = expand(sources, request);
            reports
                .extend(expansion.diagnostics.iter().map(|diagnostic| diagnostic.report(sources)));
            Outcome { expansion, reports }
        })
    }
}

impl Outcome {
    #[track_caller]
    pub fn clean(self) -> Self {
        assert_eq!(self.reports, []);
        self
    }

    pub fn codes(&self) -> Vec<&str> {
        self.reports.iter().map(|report| report.code.as_str()).collect()
    }

    pub fn messages(&self) -> String {
        self.reports.iter().map(Report::to_string).collect::<Vec<_>>().join("\n")
    }

    /// Without the target group's prefix, and with `…` for what is unknown.
    pub fn ids(&self) -> Vec<String> {
        let ids = self
            .expansion
            .resources
            .iter()
            .map(|it| it.id.as_ref().map_or(it.pattern.join("…"), |id| id.to_string()));
        ids.map(|id| id.replace(&format!("{GROUP}/providers/"), "")).collect()
    }

    pub fn properties(&self, resource: usize) -> Value {
        self.expansion.resources[resource].body.to_json(Secrets::Hide)["properties"].take()
    }

    pub fn output(&self, secrets: Secrets) -> Value {
        self.expansion.outputs.first().map_or(Value::Null, |(_, value)| value.to_json(secrets))
    }
}

pub fn run(template: Value) -> Outcome {
    Case::new(template).run()
}

/// A template whose one output is this expression.
pub fn giving(expression: &str) -> Value {
    json!({ "resources": [], "outputs": { "result": { "value": format!("[{expression}]") } } })
}

pub fn with(mut base: Value, more: Value) -> Value {
    base.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    base
}

pub fn resource(name: &str, more: Value) -> Value {
    with(json!({ "type": "A.b/c", "apiVersion": "1", "name": name }), more)
}

pub fn deployment(name: &str, properties: Value) -> Value {
    resource(name, json!({ "type": "Microsoft.Resources/deployments", "properties": properties }))
}

/// A nested deployment of inner scope.
pub fn module(name: &str, parameters: Value, template: Value) -> Value {
    let options = json!({ "scope": "inner" });
    deployment(
        name,
        json!({
            "expressionEvaluationOptions": options,
            "parameters": parameters,
            "template": template,
        }),
    )
}
