//! azd's rules for a parameter file: unset variables, undeclared parameters, types, saved answers.

use std::collections::BTreeMap;

use armplan_format::Azd;
use armplan_format::marks::secret;
use armplan_reason::PasswordFault;
use armplan_report::words;
use armplan_syntax::{Diagnostic, Document, FileId, Files};
use armplan_template::{ParameterDeclaration, Replacement, plain_json};
use serde_json::Value;

use super::passwords::Password;
use super::project::text_of;
use super::{LOCATION, PRINCIPAL, PRINCIPAL_TYPE};
use crate::load::Loaded;
use crate::paths::has_ending;

/// What following azd's rules has made of a template's parameters.
#[derive(Default)]
pub(crate) struct Resolution {
    /// By name in lower case. Null where the file's value is withdrawn.
    pub values: BTreeMap<String, Value>,
    /// Those that are to come from a vault, and have no value yet.
    pub passwords: Vec<Password>,
    /// The passwords that have been read or generated.
    pub secrets: Vec<String>,
    /// The names of those that wait to learn who deploys.
    pub of_caller: Vec<String>,
    /// The names that the file gives values for, and the template does not declare.
    pub undeclared: Vec<String>,
}

impl Loaded {
    /// Comes after the parameter files have been added. `files` are the host's own, since what azd
    /// has saved is no source of the template's.
    pub(crate) fn follow_azd(
        &mut self,
        azd: &Azd,
        files: &dyn Files,
        variables: &BTreeMap<String, String>,
    ) {
        // A `.bicepparam` file reads its variables itself.
        if has_ending(&self.given.entry, "bicepparam") {
            return;
        }
        let declared = self.declared_parameters();
        self.azd.undeclared = self
            .parameters
            .keep_only(|name| declared.iter().any(|it| it.name.eq_ignore_ascii_case(name)));
        let saved = saved_answers(azd, files);
        for parameter in &declared {
            self.substitute(parameter, variables);
            if !parameter.required || self.parameters.gives(&parameter.name) {
                continue;
            }
            // azd asks for what is missing, and saves the answer. That for a secret lies elsewhere.
            let location = variables.get(LOCATION).filter(|_| parameter.name == "location");
            let answer = saved.get(&parameter.name).filter(|_| !parameter.secure).cloned();
            if let Some(answer) = answer.or(location.map(|it| it.as_str().into())) {
                self.replace(parameter, answer);
            }
        }
    }

    fn substitute(
        &mut self,
        parameter: &ParameterDeclaration,
        variables: &BTreeMap<String, String>,
    ) {
        let name = &parameter.name;
        let mut unset = self.parameters.placeholders_of(name);
        unset.retain(|variable| !variables.contains_key(variable));
        let mut filled_from = variables.clone();
        filled_from.extend(unset.iter().map(|variable| (variable.clone(), String::new())));
        let Some(value) = self.parameters.filled(name, &filled_from) else { return };

        if unset.iter().any(|it| it == PRINCIPAL || it == PRINCIPAL_TYPE) {
            self.parameters.replace(name, Replacement::Unknown("who deploys it"));
            self.azd.values.insert(name.to_lowercase(), Value::Null);
            self.azd.of_caller.push(name.clone());
        } else if value == "" && !unset.is_empty() {
            self.replace(parameter, Value::Null);
        } else if Password::is_asked_for(&value) {
            self.ask_vault(parameter, &value);
        } else {
            self.replace(parameter, converted(value, parameter));
        }
    }

    /// A default in the caller's place would drop the roles that the template gives them.
    pub(super) fn miss_caller(&mut self) {
        for name in self.azd.of_caller.iter().filter(|it| self.parameters.is_unknown(it)) {
            let warning = Diagnostic::warning("azd-caller", None, words::caller_unknown(name));
            self.diagnostics.push(warning.with_hint(format!("set {PRINCIPAL}")));
        }
    }

    fn replace(&mut self, parameter: &ParameterDeclaration, value: Value) {
        self.parameters.replace(&parameter.name, Replacement::Value(&value));
        self.azd.values.insert(parameter.name.to_lowercase(), value);
    }

    fn ask_vault(&mut self, parameter: &ParameterDeclaration, value: &Value) {
        let has_variables = !self.parameters.variables_of(&parameter.name).is_empty();
        let password =
            value.as_str().and_then(|text| Password::parse(&parameter.name, text, has_variables));
        self.parameters.replace(&parameter.name, Replacement::Unknown("a secret in a vault"));
        self.azd.values.insert(parameter.name.to_lowercase(), secret());
        match password.filter(|_| parameter.secure) {
            Some(password) => self.azd.passwords.push(password),
            None => {
                let message = words::password_fault(&parameter.name, &PasswordFault::NotSecure);
                self.diagnostics.push(Diagnostic::error("azd-password", None, message));
            }
        }
    }
}

/// azd takes more words for a boolean than a template does.
fn converted(value: Value, parameter: &ParameterDeclaration) -> Value {
    match value.as_str().filter(|_| parameter.type_name == "bool") {
        Some("1" | "t" | "T") => true.into(),
        Some("0" | "f" | "F") => false.into(),
        _ => value,
    }
}

fn saved_answers(azd: &Azd, files: &dyn Files) -> Value {
    let text = text_of(files, &format!("{}/config.json", azd.folder)).ok().flatten();
    let (document, _) = Document::parse(FileId::default(), text.unwrap_or_default().into());
    plain_json(document.root())["infra"]["parameters"].clone()
}
