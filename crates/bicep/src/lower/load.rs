//! The functions that put a file's content into the template.

use armplan_syntax::{Diagnostic, Document, LoadError, Location, Span};
use base64::prelude::{BASE64_STANDARD, Engine};

use super::{Env, Failed, Lowered, Lowerer, all};
use crate::arm::{Arm, Node, SymbolKind, call, object, string};
use crate::locate::{Located, local};
use crate::syntax::{Expr, Name};
use crate::{json_path, yaml};

pub const LOADERS: [&str; 4] =
    ["loadTextContent", "loadFileAsBase64", "loadJsonContent", "loadYamlContent"];
/// Bicep's own limits.
const MAX_TEXT: usize = 131_072;
const MAX_BINARY: usize = 96 << 10;
const MAX_DATA: usize = 1 << 20;

impl<'a> Lowerer<'a, '_> {
    pub(super) fn load(
        &mut self,
        function: &str,
        arguments: &'a [Expr],
        span: Span,
        env: &Env<'a>,
    ) -> Lowered {
        let (most, limit) = match function {
            "loadFileAsBase64" => (1, MAX_BINARY),
            "loadTextContent" => (2, MAX_TEXT),
            _ => (3, MAX_DATA),
        };
        if !(1..=most).contains(&arguments.len()) {
            return self.fail(
                "bicep-arguments",
                span,
                format!("`{function}` takes a path, and at most {most} in all"),
            );
        }
        let texts = all(arguments.iter().map(|argument| self.constant_text(argument, env)))?;
        let reference = Name { text: texts[0].clone(), span: arguments[0].span };
        let from = self.compiler.sources.get(self.file);
        let path = local(&from.path, &reference.text)
            .or_else(|reason| self.fail("bicep-path", reference.span, reason))?;
        let bytes = self
            .compiler
            .sources
            .bytes(&path)
            .map_err(|error| self.unreadable(&path, &reference, &error))?;
        self.compiler.result.has_loaded_blank |= bytes.trim_ascii().is_empty();
        let too_large = || format!("`{path}` is larger than the {limit} that `{function}` allows");
        // No encoding takes more than four bytes for a character.
        if bytes.len() > 4 * limit {
            return self.fail("bicep-limit", span, too_large());
        }
        let (text, size) = if function == "loadFileAsBase64" {
            (Ok(BASE64_STANDARD.encode(&bytes)), bytes.len())
        } else {
            let text = decode(&bytes, texts.get(most - 1).map_or("utf-8", String::as_str));
            let characters = text.as_ref().map_or(0, |text| text.chars().count());
            (text, characters)
        };
        if size > limit {
            return self.fail("bicep-limit", span, too_large());
        }
        self.compiler.fuel = self.compiler.fuel.saturating_sub(size / 16);
        let value = text.and_then(|text| match function {
            "loadJsonContent" => self.json(&path, &text, span),
            "loadYamlContent" => self.yaml(&path, &text, span),
            // It is likely on its way to `json()`.
            "loadTextContent" if path.to_ascii_lowercase().ends_with(".json") => {
                self.parse_json(&path, &text);
                Ok(string(text, span))
            }
            _ => Ok(string(text, span)),
        });
        // Only JSON and YAML take a JSONPath, between the file and the encoding.
        let selector = if most == 3 { texts.get(1) } else { None };
        let selected = value.and_then(|value| match selector {
            Some(path) => json_path::select(&value, path).map_err(String::from),
            None => Ok(value),
        });
        match selected {
            Ok(value) => Ok(self.hoist(value.placed(span), env)),
            Err(reason) => self.fail("bicep-load", span, format!("cannot load `{path}`: {reason}")),
        }
    }

    fn unreadable(&mut self, path: &str, reference: &Name, error: &LoadError) -> Failed {
        if *error == LoadError::Missing {
            let diagnostic = Diagnostic::error("bicep-missing-file", reference.span, "");
            self.compiler.note_missing(
                &Located { path: path.into(), ..Located::default() },
                reference,
                diagnostic,
            );
        } else {
            self.compiler.error(
                "bicep-load",
                reference.span,
                format!("cannot load `{path}`: {error}"),
            );
        }
        Failed
    }

    fn yaml(&mut self, path: &str, text: &str, span: Span) -> Result<Arm, String> {
        let (value, repeated) = yaml::parse(text, span)?;
        if let Some((line, _)) = repeated.first() {
            let message = format!(
                "`{path}` repeats a key or starts another document in line {line}, and only one \
                 of the two counts"
            );
            self.compiler.report(Diagnostic::warning("repeated-key", span, message));
        }
        let version = self.compiler.sources.version();
        self.compiler.result.repeated_keys.extend(repeated.into_iter().map(|(line, column)| {
            Location {
                file: path.into(),
                line,
                column,
                end_line: line,
                end_column: column,
                version,
            }
        }));
        Ok(value)
    }

    /// Also notes the keys that it repeats.
    fn parse_json(&mut self, path: &str, text: &str) -> (Document, Option<Diagnostic>) {
        let sources = self.compiler.sources;
        let (document, error) = Document::parse(sources.add(path, text, Vec::new()), text.into());
        let repeated = document.overruling_keys().into_iter().map(|key| sources.locate(key));
        self.compiler.result.repeated_keys.extend(repeated);
        (document, error)
    }

    fn json(&mut self, path: &str, text: &str, span: Span) -> Result<Arm, String> {
        match self.parse_json(path, text) {
            (document, None) => {
                Ok(Arm::of_json(document.root(), &mut |json| string(json.name(), json.span())))
            }
            (_, Some(error)) => {
                let place = self.compiler.sources.locate(error.span.unwrap_or(span));
                Err(format!("{} (line {}, column {})", error.message, place.line, place.column))
            }
        }
    }

    /// Puts a value in a variable of its own, since ARM limits the length of an expression.
    pub(super) fn hoist(&mut self, value: Arm, env: &Env) -> Arm {
        if env.keeps_content || value.size() < 1024 {
            return value;
        }
        let span = value.span;
        let is_same =
            |known: &&_| self.compiler.definitions.get(*known).is_some_and(|it| it.span == span);
        let symbol = match self.hoisted.iter().find(is_same) {
            Some(known) => known.clone(),
            None => {
                let name = format!("$fxv#{}", self.hoisted.len());
                let symbol = self.symbol(SymbolKind::Variable, &name);
                self.hoisted.push(symbol.clone());
                symbol
            }
        };
        self.compiler.definitions.insert(symbol.clone(), object([("value", value)], span));
        call("variables", [Node::Symbol(symbol).at(span)], span)
    }
}

/// A byte order mark overrules the encoding that is named, as it does in Bicep.
fn decode(bytes: &[u8], encoding: &str) -> Result<String, String> {
    let marks: [&[u8]; 3] = [b"\xef\xbb\xbf", b"\xff\xfe", b"\xfe\xff"];
    if marks.iter().any(|mark| bytes.starts_with(mark)) {
        return armplan_syntax::decode(bytes).map_err(|error| error.to_string());
    }
    let mark = match encoding {
        "utf-8" => marks[0],
        "utf-16" => marks[1],
        "utf-16BE" => marks[2],
        "iso-8859-1" => return Ok(bytes.iter().copied().map(char::from).collect()),
        "us-ascii" => {
            return Ok(bytes
                .iter()
                .map(|&byte| if byte.is_ascii() { byte.into() } else { '?' })
                .collect());
        }
        _ => {
            return Err("the encodings are utf-8, utf-16, utf-16BE, iso-8859-1 and us-ascii".into());
        }
    };
    armplan_syntax::decode(&[mark, bytes].concat()).map_err(|error| error.to_string())
}
