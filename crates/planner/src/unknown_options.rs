//! Options in a program's request that nothing reads, such as `nodelete`.
//!
//! Refusing them would break programs that work today. So each gets a warning and, since it may be
//! a protection that is misspelt or misplaced, no delete runs.

use armplan_format::{Consents, Inputs, Request, Secrets};
use armplan_reason::Warning;
use armplan_report::words;
use serde::de::DeserializeOwned;
use serde_json::Value;

/// The options that keep something, in lower case. Any other key beside a request is the caller's
/// own business.
const SAFEGUARDS: [&str; 4] = ["nodelete", "decisions", "protect", "detach"];

/// `written` is the request as the program gave it, and `beside` has the input's other keys. A
/// request that is no JSON has something in it that no option takes.
pub fn heed_unknown_options(request: &mut Request, written: Option<&Value>, beside: &[String]) {
    let in_request = written.map_or_else(|| vec!["request.*".into()], unknown_paths);
    let misplaced = beside.iter().filter(|key| SAFEGUARDS.contains(&key.to_lowercase().as_str()));
    for path in in_request.into_iter().chain(misplaced.map(|key| format!("input.{key}"))) {
        request.consents.no_delete = true;
        request.inputs.notes.push(words::warning(&Warning::UnknownOption(path)));
    }
}

fn unknown_paths(written: &Value) -> Vec<String> {
    // A request is its three parts in one object, so each passes over the other two's keys.
    let mut unknown = passed_over::<Inputs>(written);
    let others = [passed_over::<Consents>(written), passed_over::<Secrets>(written)];
    let is_at_top = |path: &String| written.get(path).is_some();
    unknown.retain(|path| !is_at_top(path) || others.iter().all(|it| it.contains(path)));
    unknown.iter().map(|path| format!("request.{}", path.replace(".?", ""))).collect()
}

/// The paths that `T` does not read. They have a `?` for each optional value on the way.
fn passed_over<T: DeserializeOwned>(written: &Value) -> Vec<String> {
    let mut paths = Vec::new();
    // The host has read the request already, and has reported any error in it.
    let _: Result<T, _> = serde_ignored::deserialize(written, |path| paths.push(path.to_string()));
    paths
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn unknown(written: &Value, beside: &[String]) -> Vec<String> {
        let mut request: Request = serde_json::from_value(written.clone()).unwrap();
        heed_unknown_options(&mut request, Some(written), beside);
        assert_eq!(request.consents.no_delete, !request.inputs.notes.is_empty());
        let path = |message: &str| message.split('`').nth(1).unwrap().to_owned();
        request.inputs.notes.iter().map(|note| path(&note.message)).collect()
    }

    #[test]
    fn every_part_of_a_request_is_known() {
        let job = json!({"template": {"entry": "main.bicep"}, "workload": "shop"});
        let written = json!({"jobs": [job], "takeOver": true, "decisions": {}, "variables": {}});
        assert!(unknown(&written, &["label".into()]).is_empty());
    }

    #[test]
    fn an_option_that_is_misspelt_or_misplaced_switches_deletes_off() {
        let job = json!({"noDelete": true, "template": {"entry": "main.bicep", "params": []}});
        let written = json!({"jobs": [job], "nodelete": true});
        let expected = [
            "request.jobs.0.noDelete",
            "request.jobs.0.template.params",
            "request.nodelete",
            "input.decisions",
        ];
        assert_eq!(unknown(&written, &["decisions".into()]), expected);
    }
}
