//! What tools leave in parameter files: azd's `${NAME}` and `${NAME=default}`, and pipelines'
//! `$(NAME)` and `#{NAME}#`.

use std::ops::Range;

/// One such place in a text.
pub struct Placeholder {
    pub name: String,
    /// It is azd's kind, which the environment can fill.
    pub fillable: bool,
    pub default: Option<String>,
    pub range: Range<usize>,
}

/// Whether a shell or a pipeline should have replaced the text, or a part of it. Beyond what `find`
/// gives, that takes in `$TIER`, `%TIER%`, `__TIER__`, `@TIER@`, `<tier>`, `${{ vars.TIER }}`,
/// `REPLACE_ME` and what sops has not decrypted. Passwords and other tools' templates look like
/// those too, so they are a sign only in a value that used to have none.
pub fn looks_unexpanded(text: &str) -> bool {
    const AROUND: [(&str, &str); 4] = [("%", "%"), ("__", "__"), ("@", "@"), ("ENC[", "]")];
    const WORDS: [&str; 3] = ["replaceme", "changeme", "placeholder"];
    text.starts_with('$')
        || text.contains("{{")
        || AROUND.iter().any(|(start, end)| text.starts_with(start) && text.ends_with(end))
        // XML has an end tag.
        || (text.starts_with('<') && text.ends_with('>') && !text.contains('/'))
        || WORDS.contains(&text.replace(['_', '-'], "").to_lowercase().as_str())
        || !find(text).is_empty()
}

/// The placeholders that are sure to be ones, in their order.
pub fn find(text: &str) -> Vec<Placeholder> {
    let (mut found, mut from) = (Vec::new(), 0);
    for (start, _) in text.match_indices(['$', '#']) {
        if start >= from
            && let Some(placeholder) = read(text, start)
        {
            from = placeholder.range.end;
            found.push(placeholder);
        }
    }
    found
}

fn read(text: &str, start: usize) -> Option<Placeholder> {
    const LONGEST_DEFAULT: usize = 4096;
    let (opener, rest) = text[start..].split_at_checked(2)?;
    let (closer, fillable) = match opener {
        "${" => ("}", true),
        "$(" => (")", false),
        "#{" => ("}#", false),
        _ => return None,
    };
    let is_part = |letter: char| {
        letter.is_ascii_alphanumeric() || letter == '_' || (!fillable && ".-".contains(letter))
    };
    let (name, rest) =
        rest.split_at(rest.find(|letter| !is_part(letter)).filter(|length| *length > 0)?);
    let after_sign = ["=", ":=", ":-"].iter().find_map(|sign| rest.strip_prefix(sign));
    let (default, rest) = match after_sign {
        Some(rest) if fillable => {
            // A default may be JSON, or another placeholder.
            let mut open = 0;
            let length = rest.bytes().take(LONGEST_DEFAULT).position(|byte| {
                open += i32::from(byte == b'{') - i32::from(byte == b'}');
                open < 0
            })?;
            (Some(rest[..length].to_owned()), &rest[length..])
        }
        _ => (None, rest),
    };
    let end = text.len() - rest.strip_prefix(closer)?.len();
    Some(Placeholder { name: name.into(), fillable, default, range: start..end })
}
