//! Any text in brackets gives a tree or an error, with places inside the text, and then a
//! value or a diagnostic.
#![no_main]

use std::rc::Rc;

use armplan_syntax::{Expression, MemoryFiles, Sources};
use armplan_template::{Observed, Parameters, Request, expand};
use serde_json::json;

libfuzzer_sys::fuzz_target!(|inner: &str| {
    let text = format!("[{inner}]");
    match Expression::parse(&text.as_str().into(), str::len) {
        Ok(expression) => check_places(&expression, &text),
        Err(error) => return assert!(text.is_char_boundary(error.offset as usize)),
    }
    let template = json!({
        "parameters": {
            "p": { "type": "securestring", "defaultValue": "é" },
            "u": { "defaultValue": "[newGuid()]" },
        },
        "resources": [],
        "outputs": { "result": { "value": text } },
    });
    let sources = Sources::new(Rc::new(MemoryFiles::default()));
    let request = Request {
        template: sources.add("main.json", &template.to_string(), Vec::new()),
        parameters: &Parameters::default(),
        target: &Default::default(),
        scope: None,
        template_uri: None,
        observed: &Observed::default(),
    };
    for diagnostic in expand(&sources, &request).diagnostics {
        diagnostic.report(&sources);
    }
});

fn check_places(expression: &Expression<usize>, text: &str) {
    assert!(text.get(expression.start as usize..expression.end as usize).is_some());
    for child in expression.children() {
        check_places(child, text);
    }
}
