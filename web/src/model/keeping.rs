//! Which files are kept across a reload: only what a plan can use, since a dropped folder can hold
//! keys too.

use armplan_format::{Parameter, Request};

use crate::model::decision_files::is_decisions_file;
use crate::model::project::FileSet;

const CREDENTIALS: [&str; 6] = [".env", ".pfx", ".p12", ".pem", ".key", ".publishsettings"];

/// The paths among `files` that may be stored.
pub fn worth_keeping(files: &FileSet, request: &Request) -> Vec<String> {
    let text = |path: &str| files[path].text.as_deref().unwrap_or_default();
    let bicep: Vec<&str> =
        files.keys().filter(|path| path.ends_with(".bicep")).map(|path| text(path)).collect();
    let templates =
        || request.inputs.jobs.iter().flat_map(|job| job.template.iter().chain(&job.from));
    let is_worth = |path: &&String| {
        let name = path.rsplit('/').next().unwrap_or(path);
        let lower = name.to_lowercase();
        let chosen = templates().any(|template| {
            template.entry == **path
                || template.parameters.contains(&Parameter::File(path.to_string()))
        });
        let is_source = lower.ends_with(".bicep")
            || lower.ends_with(".bicepparam")
            || lower == "bicepconfig.json"
            || is_decisions_file(path);
        let is_arm =
            || ["\"resources\"", "\"contentVersion\""].iter().any(|mark| text(path).contains(mark));
        let is_loaded = || bicep.iter().any(|source| source.contains(&format!("{name}'")));
        // The query of a URL is usually a signature.
        let is_secret =
            path.contains('?') || CREDENTIALS.iter().any(|ending| lower.ends_with(ending));
        !is_secret && (chosen || is_source || is_arm() || is_loaded())
    };
    files.keys().filter(is_worth).cloned().collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::project::Content;

    #[test]
    fn only_what_a_plan_can_use_is_kept() {
        let files = [
            (
                "a/main.bicep",
                "var s = loadTextContent('../setup.sh')\nvar c = loadFileAsBase64('tls.pfx')",
            ),
            ("a/main.bicepparam", "param password = loadTextContent('password.txt')"),
            ("a/prod/armplan.decisions.json", "{}"),
            ("a/password.txt", "x"),
            ("a/tls.pfx", "x"),
            ("https://h.example/t.json?sig=x", "{\"resources\": []}"),
            ("linked.json", "{\"resources\": []}"),
            ("local.settings.json", "{\"Values\": {}}"),
            ("setup.sh", "echo"),
        ];
        let files = files
            .into_iter()
            .map(|(path, text)| (path.to_owned(), Content::from_text(text)))
            .collect();
        assert_eq!(
            worth_keeping(&files, &Request::default()),
            [
                "a/main.bicep",
                "a/main.bicepparam",
                "a/prod/armplan.decisions.json",
                "linked.json",
                "setup.sh"
            ]
        );
    }
}
