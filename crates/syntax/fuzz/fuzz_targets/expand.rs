//! No text makes any entry of the evaluator panic, as a template or as a parameter file.
#![no_main]

use std::rc::Rc;

use armplan_syntax::{MemoryFiles, Sources};
use armplan_template::{
    Observed, Parameters, Request, bundle, describe, expand, provenance, secret_spans,
};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let sources = Sources::new(Rc::new(MemoryFiles::from_iter([("main.json", text)])));
    let Ok(template) = sources.load("main.json") else { return };
    let mut parameters = Parameters::default();
    parameters.add_file(&sources, template);
    parameters.fill_placeholders(&Default::default());
    let (target, observed) = (&Default::default(), &Observed::default());
    let request = Request {
        template,
        parameters: &parameters,
        target,
        scope: None,
        template_uri: None,
        observed,
    };
    let expansion = expand(&sources, &request);
    for diagnostic in &expansion.diagnostics {
        diagnostic.report(&sources);
    }
    if let Some(resource) = expansion.resources.last() {
        provenance(&sources, &request, &resource.address, &["properties".into()]);
    }
    describe(&sources, template);
    let _ = bundle(&sources, &request, &expansion);
    for span in secret_spans(&sources, &request) {
        assert!(sources.get(span.file).text.get(span.range()).is_some());
    }
});
