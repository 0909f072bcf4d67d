//! A secret that an unset variable would replace with nothing, or with its parameter's default.

use std::collections::BTreeSet;

use armplan_format::Request;
use armplan_format::marks::is_secret;
use armplan_reason::Stop;

use crate::planned::PlannedWorkload;

impl PlannedWorkload<'_> {
    /// The stop for secure parameters that had a value in the last apply and have none now, while a
    /// variable that was set then is unset or empty. Whoever types an empty value means it.
    pub fn lost_secrets(&self, request: &Request) -> Option<Stop> {
        let (template, now) = (self.wanted()?, self.made_from.as_ref()?.values.as_ref()?);
        let loaded = &template.loaded;
        let entries = template.outline.named().filter_map(|(id, _)| self.record.entries.get(id));
        let earlier: Vec<_> = entries.flat_map(|entry| &entry.made_from).collect();

        let is_lost = |name: &&String| {
            request.secrets.variables.get(*name).is_none_or(String::is_empty)
                && earlier.iter().any(|then| then.given.contains(&format!("${name}")))
        };
        let variables: BTreeSet<_> = loaded.variables.iter().filter(is_lost).cloned().collect();
        if variables.is_empty() {
            return None;
        }
        let is_blanked = |name: &String| {
            let key = name.to_lowercase();
            let mut before = earlier.iter().filter_map(|then| then.values.as_ref()?.get(&key));
            now.get(&key).is_some_and(|value| value == "")
                && before.any(is_secret)
                && !loaded.is_typed(name)
        };
        let secure = loaded.declared_parameters().into_iter().filter(|it| it.secure);
        let parameters: Vec<String> = secure.map(|it| it.name).filter(is_blanked).collect();
        let variables = variables.into_iter().collect();
        (!parameters.is_empty()).then_some(Stop::LostSecrets { parameters, variables })
    }
}
