//! `--parameters`, in every form that the Azure CLI takes.

use std::ffi::OsString;
use std::path::Path;

use armplan_format::Parameter;
use armplan_syntax::without_query;
use serde_json::Value;

use crate::Exit;
use crate::disk::read_text;

const FLAGS: [&str; 3] = ["--parameters", "-p", "--from-parameters"];

/// Gives each further value after one flag a flag of its own. A plain path is no such value, since
/// the template may follow the flag.
pub fn with_one_value_each(words: impl Iterator<Item = OsString>) -> Vec<OsString> {
    let (mut all, mut flag) = (Vec::<OsString>::new(), None);
    for word in words {
        let previous = all.last().and_then(|last| FLAGS.into_iter().find(|flag| last == flag));
        let text = word.to_str().unwrap_or_default();
        flag = flag.filter(|_| is_value(text));
        all.extend(flag.map(OsString::from));
        flag = flag.or(previous);
        all.push(word);
    }
    all
}

fn is_value(word: &str) -> bool {
    let is_name = |name: &str| name.chars().all(|c| c.is_alphanumeric() || "_-.".contains(c));
    let assigns = word.split_once('=').is_some_and(|(name, _)| is_name(name));
    !word.starts_with('-') && (assigns || word.starts_with(['@', '{'])) && !Path::new(word).exists()
}

/// The error does not quote a value: it may be a secret that has lost its name.
pub fn parameters(texts: &[String]) -> Result<Vec<Parameter>, Exit> {
    let mut all = Vec::new();
    for (index, text) in texts.iter().enumerate() {
        let refuse = |why: &str| {
            let number = index + 1;
            format!(
                "value {number} of --parameters {why}; it is not shown, since it may hold a secret"
            )
        };
        let is_file = text.starts_with('@') || Path::new(text).is_file();
        match text.split_once('=') {
            _ if !is_file && text.trim_start().starts_with('{') => {
                all.extend(inline(text).map_err(|why| refuse(&why))?);
            }
            Some((_, value)) if !is_file && names_missing_file(value) => {
                return Err(refuse("names a file after `@` that is not there").into());
            }
            Some((name, value)) if !is_file && !name.contains(['"', ':']) => {
                all.push(Parameter::Value { name: name.trim().into(), text: value_of(value)? });
            }
            _ if could_be_a_file(text.trim_start_matches('@')) => {
                all.push(Parameter::File(text.trim_start_matches('@').into()));
            }
            _ => return Err(refuse("is neither NAME=VALUE nor a file that exists").into()),
        }
    }
    Ok(all)
}

/// The files that values are taken from.
pub fn value_files(texts: &[String]) -> Vec<String> {
    let values = texts.iter().filter_map(|text| Some(text.split_once('=')?.1));
    values.filter_map(file_in).map(str::to_owned).collect()
}

/// `NAME=@FILE` gives the file's text, if there is such a file.
fn file_in(value: &str) -> Option<&str> {
    value.strip_prefix('@').filter(|path| Path::new(path).is_file())
}

fn value_of(text: &str) -> Result<String, Exit> {
    match file_in(text) {
        Some(path) => Ok(read_text(path)?.trim_end_matches(['\r', '\n']).into()),
        None => Ok(text.into()),
    }
}

/// A password or a vault's reference may begin with `@` too, so only what is plainly a path counts.
fn names_missing_file(value: &str) -> bool {
    const ENDINGS: [&str; 9] =
        [".txt", ".json", ".pem", ".pub", ".key", ".xml", ".yaml", ".yml", ".sh"];
    let Some(path) = value.strip_prefix('@') else { return false };
    let is_path = ["./", "../", "~/"].iter().any(|start| path.starts_with(start))
        || ENDINGS.iter().any(|ending| path.ends_with(ending));
    is_path && !Path::new(path).is_file()
}

fn could_be_a_file(path: &str) -> bool {
    let name = without_query(path).to_lowercase();
    let has_ending =
        [".json", ".jsonc", ".bicepparam", ".bicep"].iter().any(|it| name.ends_with(it));
    has_ending || path.contains("://") || Path::new(path).exists()
}

/// The text of a parameter file, with or without its `parameters` wrapper.
fn inline(text: &str) -> Result<Vec<Parameter>, String> {
    let root: Value = serde_json::from_str(text).map_err(|error| {
        format!("is no JSON at column {}; a shell may have taken its quotes", error.column())
    })?;
    let wrapped = root.get("parameters").filter(|inner| inner.get("value").is_none());
    let mut values = Vec::new();
    for (name, entry) in wrapped.unwrap_or(&root).as_object().into_iter().flatten() {
        let text = match entry.get("value") {
            Some(Value::Null) => continue,
            Some(Value::String(text)) => text.clone(),
            Some(other) => other.to_string(),
            None if entry.get("reference").is_some() => {
                return Err("has a vault's reference, which must stand in a file".into());
            }
            None => {
                let form = r#"{"NAME": {"value": VALUE}}"#;
                return Err(format!("has an entry with no `value`; write {form}, or NAME=VALUE"));
            }
        };
        values.push(Parameter::Value { name: name.clone(), text });
    }
    Ok(values)
}
