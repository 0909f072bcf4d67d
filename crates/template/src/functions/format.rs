//! `format`: .NET's composite formatting in the invariant culture.

use super::{check_length, strings};
use crate::Value;
use crate::failure::{Failure, Outcome};
use crate::value::{Decimal, Rope, float_text};

const MAX_PRECISION: usize = 1000;

pub fn format(arguments: &[Value]) -> Outcome {
    let (mut rest, values) = (arguments[0].text()?.as_str(), &arguments[1..]);
    let mut rope = Rope::with_capacity(rest.len() + 64);
    let malformed = || {
        Failure::expected("a format such as '{0}-{1}'", &arguments[0])
            .with_hint("write a brace itself as `{{` or `}}`".to_owned())
    };
    while let Some(at) = rest.bytes().position(|byte| byte == b'{' || byte == b'}') {
        rope.push_str(&rest[..at]);
        let (brace, after) = rest[at..].split_at(1);
        if let Some(after) = after.strip_prefix(brace) {
            rope.push_str(brace);
            rest = after;
            continue;
        }
        if brace == "}" {
            return Err(malformed());
        }
        let (item, after) = after.split_once('}').ok_or_else(malformed)?;
        let item = Item::parse(item).ok_or_else(malformed)?;
        let value = values.get(item.index).ok_or_else(|| {
            Failure::argument(format!(
                "has no value for `{{{}}}`: it was given {}",
                item.index,
                values.len()
            ))
        })?;
        item.write(value, &mut rope)?;
        check_length(rope.size())?;
        rest = after;
    }
    rope.push_str(rest);
    Ok(rope.finish())
}

/// `{index,width:style}`
struct Item<'a> {
    index: usize,
    width: i32,
    style: &'a str,
}

impl<'a> Item<'a> {
    fn parse(text: &'a str) -> Option<Self> {
        if let [digit @ b'0'..=b'9'] = text.as_bytes() {
            return Some(Self { index: usize::from(digit - b'0'), width: 0, style: "" });
        }
        let (place, style) = text.split_once(':').unwrap_or((text, ""));
        let (index, width) = place.split_once(',').unwrap_or((place, "0"));
        if place.contains('+') || style.contains('{') || style.len() > MAX_PRECISION {
            return None;
        }
        let width = width
            .trim_matches(' ')
            .parse()
            .ok()
            .filter(|width: &i32| width.unsigned_abs() < 1_000_000)?;
        Some(Self { index: index.trim_end_matches(' ').parse().ok()?, width, style })
    }

    fn write(&self, value: &Value, rope: &mut Rope) -> Outcome<()> {
        let plain = self.width == 0 && self.style.is_empty();
        let text = match (value, value.first_unknown(u8::MAX)) {
            (Value::String(_) | Value::Int(_) | Value::Bool(_) | Value::Unknown(_), _) if plain => {
                rope.push(value);
                return Ok(());
            }
            (_, Some(unknown)) => {
                rope.push_gap(&unknown.cause.derive((self.width, self.style, value.fingerprint())));
                return Ok(());
            }
            (Value::Int(_) | Value::Float(_), _) => number(value, self.style).ok_or_else(|| {
                Failure::argument(format!("cannot write {} as `{}`", value.describe(), self.style))
            })?,
            (Value::Array(_) | Value::Object(_), _) => value.serialize().replace('"', "'"),
            _ => Rope::of([value]).text()?.to_string(),
        };
        let padding =
            " ".repeat((self.width.unsigned_abs() as usize).saturating_sub(strings::length(&text)));
        let (first, second) = if self.width < 0 { (&text, &padding) } else { (&padding, &text) };
        rope.push_str(first);
        rope.push_str(second);
        Ok(())
    }
}

fn number(value: &Value, style: &str) -> Option<String> {
    let (int, plain) = match value {
        Value::Float(float) => (None, float_text(*float)),
        other => (other.int().ok(), other.int().ok()?.to_string()),
    };
    let mut decimal = Decimal::parse(&plain)?;
    let Some(letter) = style.chars().next() else { return Some(plain) };
    let digits = &style[letter.len_utf8()..];
    if !letter.is_ascii_alphabetic() || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return Some(custom(decimal, style));
    }
    let precision = if digits.is_empty() {
        None
    } else {
        Some(digits.parse().ok().filter(|count| *count <= MAX_PRECISION)?)
    };
    let (width, places) = (precision.unwrap_or(0), precision.unwrap_or(2));
    let exponent_letter = if letter.is_ascii_lowercase() { 'e' } else { 'E' };
    let sign = if decimal.negative { "-" } else { "" };
    Some(match letter.to_ascii_uppercase() {
        'D' => format!("{sign}{:0width$}", int?.unsigned_abs()),
        'X' if letter == 'x' => format!("{:0width$x}", int?),
        'X' => format!("{:0width$X}", int?),
        'B' => format!("{:0width$b}", int?),
        'F' => format!("{sign}{}", decimal.fixed(places, false)),
        'N' => format!("{sign}{}", decimal.fixed(places, true)),
        'C' if decimal.negative => format!("(¤{})", decimal.fixed(places, true)),
        'C' => format!("¤{}", decimal.fixed(places, true)),
        'P' => format!("{sign}{} %", decimal.scaled(2).fixed(places, true)),
        'E' => {
            let (digits, exponent) = decimal.scientific(precision.unwrap_or(6));
            format!("{sign}{digits}{exponent_letter}{exponent:+04}")
        }
        'G' if width > 0 => {
            let (digits, exponent) = decimal.scientific(width - 1);
            if (-5..width as i32).contains(&exponent) {
                format!(
                    "{sign}{}",
                    without_trailing_zeros(
                        &decimal.fixed((width as i32 - 1 - exponent) as usize, false)
                    )
                )
            } else {
                format!("{sign}{}{exponent_letter}{exponent:+03}", without_trailing_zeros(&digits))
            }
        }
        'G' | 'R' => plain,
        _ => return None,
    })
}

fn without_trailing_zeros(digits: &str) -> &str {
    if digits.contains('.') { digits.trim_end_matches('0').trim_end_matches('.') } else { digits }
}

/// A picture such as `000` or `#,##0.00`, with sections for negative numbers and zero after `;`.
fn custom(mut decimal: Decimal, style: &str) -> String {
    let mut sections = style.split(';');
    let first = sections.next().unwrap_or("");
    let own = match (decimal.negative, decimal.is_zero()) {
        (true, _) => sections.next(),
        (_, true) => sections.nth(1),
        _ => None,
    };
    let own = own.filter(|section| !section.is_empty());
    let mut out = String::from(if decimal.negative && own.is_none() { "-" } else { "" });
    let picture = symbols(own.unwrap_or(first));
    let is =
        |wanted: &'static str| move |symbol: &&(char, bool)| symbol.1 && wanted.contains(symbol.0);
    let (before, after) = picture
        .split_at(picture.iter().position(|symbol| is(".")(&symbol)).unwrap_or(picture.len()));
    let (whole_places, fraction_places): (Vec<_>, Vec<_>) =
        (before.iter().filter(is("0#")).collect(), after.iter().filter(is("0#")).collect());
    let fixed = decimal
        .scaled(2 * picture.iter().filter(is("%")).count() as i32)
        .fixed(fraction_places.len(), false);
    let (whole, fraction) = fixed.split_once('.').unwrap_or((&fixed, ""));
    let least_whole = whole_places.iter().skip_while(|place| place.0 == '#').count();
    let whole = whole.trim_start_matches('0');
    let whole = "0".repeat(least_whole.saturating_sub(whole.len())) + whole;
    let least_fraction =
        fraction_places.iter().rposition(|place| place.0 == '0').map_or(0, |last| last + 1);
    let mut fraction =
        fraction[..fraction.trim_end_matches('0').len().max(least_fraction)].chars().peekable();
    let grouped = before.iter().any(|symbol| is(",")(&symbol));
    let (mut places_left, mut written) = (whole_places.len(), 0);
    let mut write_whole = |out: &mut String, places_left: usize| {
        while whole.len() - written > places_left {
            out.push_str(&whole[written..=written]);
            written += 1;
            let left = whole.len() - written;
            if grouped && left > 0 && left.is_multiple_of(3) {
                out.push(',');
            }
        }
    };
    for (index, &(letter, active)) in picture.iter().enumerate() {
        match letter {
            '0' | '#' if active && index < before.len() => {
                places_left -= 1;
                write_whole(&mut out, places_left);
            }
            '0' | '#' if active => out.extend(fraction.next()),
            '.' if active => {
                write_whole(&mut out, 0);
                if index == before.len() && fraction.peek().is_some() {
                    out.push('.');
                }
            }
            ',' if active => {}
            _ => out.push(letter),
        }
    }
    out
}

/// Each character of a picture, and whether it is outside quotes and escapes.
pub fn symbols(picture: &str) -> Vec<(char, bool)> {
    let (mut symbols, mut letters) = (Vec::new(), picture.chars());
    while let Some(letter) = letters.next() {
        match letter {
            '\\' => symbols.extend(letters.next().map(|escaped| (escaped, false))),
            '\'' | '"' => symbols.extend(
                letters.by_ref().take_while(|next| *next != letter).map(|next| (next, false)),
            ),
            _ => symbols.push((letter, true)),
        }
    }
    symbols
}
