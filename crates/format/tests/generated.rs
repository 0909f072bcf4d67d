//! The JSON Schema and the TypeScript types are made from the Rust types, and must not be stale.
//! `npm run schema` runs these tests with `ARMPLAN_GENERATE` set, which writes the files anew.

use std::collections::BTreeMap;
use std::path::Path;

use armplan_format::link::Link;
use armplan_format::{Checked, Drift, Ended, Event, Expanded, Inventory, Outcome, Plan};
use schemars::Schema;
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use serde_json::json;
use ts_rs::{Config, TS, TypeVisitor};

fn check(path: &str, generated: &str) {
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path);
    if std::env::var_os("ARMPLAN_GENERATE").is_some() {
        return std::fs::write(file, generated).unwrap();
    }
    let committed = std::fs::read_to_string(file).unwrap_or_default();
    assert!(committed.lines().eq(generated.lines()), "{path} is stale; run `npm run schema`");
}

#[test]
fn the_plans_schema_is_current() {
    // A reader of this schema must accept the kinds of remedy that later releases add.
    let open_remedies = |schema: &mut Schema| {
        if schema.pointer("/properties/kind/const") == Some(&json!("unknown")) {
            *schema = schemars::json_schema!({"type": "object", "required": ["kind"]});
        }
        if let Some(variants) = schema.remove("oneOf") {
            schema.insert("anyOf".into(), variants);
        }
        schema.remove("format");
    };
    let settings = SchemaSettings::draft07().with_transform(RecursiveTransform(open_remedies));
    let schema = settings.into_generator().into_root_schema_for::<Plan>();
    check("docs/plan.schema.json", &format!("{:#}\n", schema.as_value()));
}

/// The declaration of every type that the visited ones use, by name.
struct Declarations {
    config: Config,
    by_name: BTreeMap<String, String>,
}

impl TypeVisitor for Declarations {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        let is_declared = T::output_path().is_some();
        if !is_declared || self.by_name.contains_key(&T::ident(&self.config)) {
            return;
        }
        let text = format!("{}export {}\n", T::docs().unwrap_or_default(), T::decl(&self.config));
        self.by_name.insert(T::ident(&self.config), text);
        T::visit_dependencies(self);
    }
}

#[test]
fn the_packages_types_are_current() {
    let config = Config::new().with_large_int("number");
    let mut declarations = Declarations { config, by_name: BTreeMap::new() };
    declarations.visit::<Outcome>();
    declarations.visit::<Expanded>();
    declarations.visit::<Checked>();
    declarations.visit::<Ended>();
    declarations.visit::<Event>();
    declarations.visit::<Link>();
    declarations.visit::<Inventory>();
    declarations.visit::<Drift>();
    let mut text = "// Made from crates/format by `npm run schema`. Do not edit.\n".to_owned();
    for declaration in declarations.by_name.values() {
        text.push('\n');
        for line in declaration.lines() {
            text += line.trim_end();
            text.push('\n');
        }
    }
    check("crates/js/package/formats.ts", &text);
}
