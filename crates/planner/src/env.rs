//! `.env` files.
//!
//! No library reads what azd writes. Its Go library escapes `!`, `$` and the backtick as a shell
//! would, and line breaks as JSON would. The `.env` crates follow Node's or Ruby's dialect, and
//! keep or refuse some of those backslashes; a lexer of shell words keeps those of `\!` and `\n`.
//! Either would change a password. So the lines are cut here, and `serde_json` undoes the escapes.

use std::collections::BTreeMap;

use armplan_reason::{EnvFault, InputError};
use armplan_report::words;

/// `NAME=VALUE` lines as azd and shells write them. Nothing in a value is expanded.
///
/// A line that is not understood is an error: passing over it would let a default take the
/// variable's place. The message names the line, and quotes nothing of it.
pub fn parse_env(path: &str, text: &str) -> Result<BTreeMap<String, String>, String> {
    let text = text.replace("\r\n", "\n");
    let mut variables = BTreeMap::new();
    let mut rest = text.as_str();
    while !rest.is_empty() {
        rest = statement(rest, &mut variables).map_err(|fault| {
            let line = text[..text.len() - rest.len()].matches('\n').count() + 1;
            words::input_error(&InputError::EnvLine { path: path.into(), line, fault }).message
        })?;
    }
    Ok(variables)
}

/// Each variable that a line gives another value than an earlier one did, with that line's number.
pub(crate) fn overruled_variables(text: &str) -> Vec<(String, u32)> {
    let text = text.replace("\r\n", "\n");
    let (mut variables, mut overruled) = (BTreeMap::new(), Vec::new());
    let (mut rest, mut line) = (text.as_str(), 1);
    while !rest.is_empty() {
        let mut assigned = BTreeMap::new();
        let Ok(after) = statement(rest, &mut assigned) else { break };
        for (name, value) in assigned {
            if variables.insert(name.clone(), value.clone()).is_some_and(|it| it != value) {
                overruled.push((name, line));
            }
        }
        line += rest[..rest.len() - after.len()].matches('\n').count() as u32;
        rest = after;
    }
    overruled
}

/// Takes in the assignment, comment or empty line that `text` starts with. Returns what follows it.
fn statement<'a>(
    text: &'a str,
    variables: &mut BTreeMap<String, String>,
) -> Result<&'a str, EnvFault> {
    let (line, next_lines) = first_line(text);
    if is_comment_or_empty(line) {
        return Ok(next_lines);
    }
    let (name, bare) = line.split_once('=').unwrap_or((line, ""));
    let value_text = text.get(name.len() + 1..).unwrap_or("").trim_start_matches([' ', '\t']);
    let name = name.trim();
    let name = name.strip_prefix("export ").unwrap_or(name).trim();
    if name.is_empty() || name.contains(|c: char| c.is_whitespace() || c == ':') {
        return Err(EnvFault::NoAssignment);
    }
    // A name alone stands for the environment's own value.
    if !line.contains('=') {
        return Ok(next_lines);
    }
    let (value, rest) = match value_text.chars().next() {
        Some(quote @ ('"' | '\'')) => quoted(value_text, quote)?,
        _ => {
            let (value, _comment) = bare.trim_start().split_once(" #").unwrap_or((bare, ""));
            (value.trim().to_owned(), next_lines)
        }
    };
    variables.insert(name.to_owned(), value);
    Ok(rest)
}

/// The value in the quotes that `text` starts with, which may span lines, and the lines after it.
fn quoted(text: &str, quote: char) -> Result<(String, &str), EnvFault> {
    let (value, after) = match quote {
        '"' => unescaped(&text[1..]),
        _ => text[1..].split_once(quote).map(|(inside, after)| (inside.to_owned(), after)),
    }
    .ok_or(EnvFault::Quotes)?;
    let (end_of_line, next_lines) = first_line(after);
    if !is_comment_or_empty(end_of_line) {
        return Err(EnvFault::Quotes);
    }
    Ok((value, next_lines))
}

/// The text up to the closing double quote, and what follows that.
///
/// The escapes are JSON's, and the three more that azd writes. A text with any other, such as a
/// Windows path, has no escapes and is taken as it stands.
fn unescaped(text: &str) -> Option<(String, &str)> {
    let (mut json, mut characters) = (String::from('"'), text.chars());
    while let Some(character) = characters.next() {
        match character {
            '\\' => match characters.next().unwrap_or_default() {
                plain @ ('!' | '$' | '`') => json.push(plain),
                other => json.extend(['\\', other]),
            },
            '"' => match serde_json::from_str(&(json + "\"")) {
                Ok(value) => return Some((value, characters.as_str())),
                Err(_) => break,
            },
            control if control.is_control() => json += &format!("\\u{:04x}", u32::from(control)),
            other => json.push(other),
        }
    }
    text.split_once('"').map(|(inside, after)| (inside.to_owned(), after))
}

fn first_line(text: &str) -> (&str, &str) {
    text.split_once('\n').unwrap_or((text, ""))
}

fn is_comment_or_empty(text: &str) -> bool {
    text.trim().is_empty() || text.trim_start().starts_with('#')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_read_as_shells_and_azd_write_them() {
        let text = "# c\r\nexport A=\"a\\n\" # why\r\nB = b c # why\nC='1\n2'\nD\nE=\nF=\"C:\\d\"";
        let expected = [("A", "a\n"), ("B", "b c"), ("C", "1\n2"), ("E", ""), ("F", "C:\\d")];
        let expected = expected.map(|(name, value)| (name.to_owned(), value.to_owned()));
        assert_eq!(parse_env(".env", text), Ok(expected.into()));
    }

    #[test]
    fn the_escapes_that_azd_writes_are_undone() {
        let text = r#"A="P@ss\!w0rd\$1\`"
B="{\"a\":\"\$b\\!\"}"
C="line\"1
line2\r\n"
D="C:\dir\""#;
        let expected = [
            ("A", "P@ss!w0rd$1`"),
            ("B", r#"{"a":"$b\!"}"#),
            ("C", "line\"1\nline2\r\n"),
            ("D", r"C:\dir\"),
        ];
        let expected = expected.map(|(name, value)| (name.to_owned(), value.to_owned()));
        assert_eq!(parse_env(".env", text), Ok(expected.into()));
    }

    #[test]
    fn a_slip_is_an_error_that_names_its_line_and_quotes_nothing() {
        for slip in ["B SECRET", "B: SECRET", "B:SECRET", "=SECRET", "B=\"SECRET", "B='S'ECRET'"] {
            let error = parse_env(".env", &format!("A=1\n{slip}\nC=\"x\"\n")).unwrap_err();
            assert!(error.starts_with("line 2 of `.env`") && !error.contains("ECRET"), "{error}");
        }
    }
}
