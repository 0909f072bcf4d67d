//! What a template declares or names as a secret.

use armplan_syntax::{Expression, Json, Quoted, Term};

use super::{Finder, Path};
use crate::caseless::{Caseless, same};
use crate::eval::Parsed;
use crate::functions::{self, Callee};
use crate::secrets::{self, Secrecy};
use crate::template::SlotKind;

impl<'a> Finder<'a> {
    pub(super) fn scan_template(&mut self, place: usize) {
        let (template, store) = (self.places[place].template, &self.evaluator.arenas.store);
        for (at, slot) in template.parameters().iter().enumerate() {
            if template.holds_secret(store, slot.node) {
                self.follow_slot(place, at, Path::new());
                self.waiting.extend(
                    slot.node.get("allowedValues").map(|allowed| (None, allowed, Path::new())),
                );
            }
        }
        for &(_, output) in
            template.outputs.iter().filter(|(_, output)| template.holds_secret(store, *output))
        {
            self.waiting.extend(output.get("value").map(|value| (Some(place), value, Path::new())));
        }
        // Objects in variables, defaults and parameter files may end up in a body.
        for slot in &template.slots {
            let value = if slot.kind == SlotKind::Parameter {
                slot.node.get("defaultValue")
            } else {
                Some(slot.node)
            };
            if let Some(value) = value {
                self.scan(Some(place), value, false);
            }
        }
        for (_, entries) in
            self.places[place].inputs.clone().into_iter().filter(|(caller, _)| caller.is_none())
        {
            for (name, entry) in entries.members() {
                if template.parameter_names.contains_key(&Caseless(name.name())) {
                    self.scan(None, entry, false);
                } else {
                    // It may be secure: its declaration may be past a syntax error, or misspelt.
                    self.waiting.push((None, entry.get("value").unwrap_or(entry), Path::new()));
                }
            }
        }
        for declaration in &template.declarations {
            let resource_type = declaration.fields.resource_type.map_or("", Json::name);
            let holds_value =
                secrets::type_holds_value(resource_type) || same(resource_type, "secrets");
            for (key, value) in &declaration.body {
                if holds_value && !value.is_object() {
                    self.waiting.push((Some(place), *value, vec!["value".into()]));
                }
                self.scan(Some(place), *value, holds_value && &**key == "properties");
            }
        }
    }

    /// Looks for well-known secret properties, as `secrets::mark_body` does in values.
    fn scan(&mut self, place: Option<usize>, node: Json<'a>, holds_value: bool) {
        if secrets::is_connection_string(node.name()) {
            self.waiting.push((place, node, Path::new()));
        } else if Quoted::of(node.name()) == Quoted::Expression
            && node.name().to_ascii_lowercase().contains("createobject")
            && let Ok(parsed) = Expression::parse(&node.text(), functions::resolve)
        {
            self.scan_expression(place, node, &parsed);
        }
        for item in node.items() {
            self.scan(place, item, holds_value);
        }
        let is_setting =
            || node.get("name").is_some_and(|name| secrets::is_secret_setting(name.name()));
        for (key, value) in node.members() {
            // A nested template is a place of its own.
            if same(key.name(), "template") && value.get("resources").is_some() {
                continue;
            }
            let secrecy = secrets::of_name(key.name());
            let is_text = value.as_str().is_some();
            if secrecy.covers(key.name(), is_text, || holds_value || is_setting()) {
                self.waiting.push((place, value, Path::new()));
            } else {
                self.scan(place, value, secrecy.holds_value());
            }
        }
    }

    /// Looks for well-known secret properties in the calls of `createObject`.
    fn scan_expression(&mut self, place: Option<usize>, node: Json<'a>, expression: &Parsed) {
        let children = expression.children();
        if let Term::Call(Callee::BuiltIn(function), _) = &expression.term
            && function.name == "createObject"
        {
            for [key, value] in children.as_chunks::<2>().0 {
                if let Term::String(name) = &key.term
                    && let Secrecy::Whole | Secrecy::Text = secrets::of_name(name)
                {
                    self.taint_expression(place, node, value, &[]);
                }
            }
        }
        for child in children {
            self.scan_expression(place, node, child);
        }
    }
}
