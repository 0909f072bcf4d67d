//! Any text gives either an error with a place, or JSON. NUL bytes part the input into several
//! files.

#![no_main]

use std::rc::Rc;

use armplan_bicep::{Options, compile, dependencies};
use armplan_syntax::{MemoryFiles, Sources};

const NAMES: [&str; 5] = ["main.bicep", "m.bicep", "m.json", "m.yaml", "main.bicepparam"];

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let sources = Sources::new(Rc::new(MemoryFiles::from_iter(
        NAMES.into_iter().zip(data.split(|byte| *byte == 0)),
    )));
    for entry in
        ["main.bicep", "main.bicepparam"].into_iter().filter_map(|name| sources.load(name).ok())
    {
        dependencies(&sources, entry, &Options::default());
        let compiled = compile(&sources, entry, &Options::default());
        let reports: Vec<_> =
            compiled.diagnostics.iter().map(|diagnostic| diagnostic.report(&sources)).collect();
        let generated = compiled.parameters.or(compiled.template);
        assert_eq!(generated.is_none(), reports.iter().any(|report| report.is_error()));
        if let Some(file) = generated {
            let parsed = serde_json::from_str::<serde::de::IgnoredAny>(&sources.get(file).text);
            assert!(parsed.is_ok(), "{parsed:?}");
        }
    }
});
