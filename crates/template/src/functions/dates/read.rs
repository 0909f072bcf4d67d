//! Reads dates and durations. .NET takes many more spellings of a date than ISO 8601 has.

use jiff::SignedDuration;
use jiff::civil::{Date, DateTime, Time};

use super::{DAYS, MONTHS, Moment, TICK_NANOSECONDS};

const TICKS_PER_SECOND: i64 = 10_000_000;

/// An ISO 8601 duration. ARM counts a year as 365 days and any further month as 30, and takes no
/// weeks.
pub fn duration(text: &str) -> Option<SignedDuration> {
    let text = text.trim();
    let body = text.strip_prefix('-').unwrap_or(text).strip_prefix('P')?;
    if body.is_empty() || body.ends_with('T') {
        return None;
    }
    let (mut date, mut time) = body.split_once('T').unwrap_or((body, ""));
    let years = take_count(&mut date, 'Y')?;
    let months = take_count(&mut date, 'M')?;
    let days = (years + months / 12) * 365 + months % 12 * 30 + take_count(&mut date, 'D')?;
    if !date.is_empty() {
        return None;
    }
    let hours = days * 24 + take_count(&mut time, 'H')?;
    let minutes = hours * 60 + take_count(&mut time, 'M')?;
    let seconds = if time.is_empty() { "0" } else { time.strip_suffix('S')? };
    let (seconds, fraction) = seconds.split_once('.').unwrap_or((seconds, ""));
    let seconds = minutes * 60 + i64::from(seconds.parse::<u32>().ok()?);
    let ticks = ticks(fraction)?;
    // .NET has no duration of more ticks than fit 64 bits.
    seconds.checked_mul(TICKS_PER_SECOND)?.checked_add(ticks.into())?;
    let duration = SignedDuration::new(seconds, ticks * TICK_NANOSECONDS);
    Some(if text.starts_with('-') { -duration } else { duration })
}

/// Takes a number and its `unit` off the start of `rest`. A unit that is not there counts as 0.
fn take_count(rest: &mut &str, unit: char) -> Option<i64> {
    let Some((digits, after)) = rest.split_once(unit) else { return Some(0) };
    *rest = after;
    digits.parse::<u32>().ok().map(i64::from)
}

/// The whole ticks in the digits after a second's decimal point.
fn ticks(fraction: &str) -> Option<i32> {
    if !fraction.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    format!("{fraction:0<7.7}").parse().ok()
}

/// A date, perhaps with a time, and that perhaps with an offset. Without one it is in UTC.
pub fn moment(text: &str) -> Option<Moment> {
    if let Some(spelt_out) = spell_out_compact(text) {
        return moment(&spelt_out);
    }
    let time_start = match text.find(':') {
        Some(colon) => text[..colon].trim_end_matches(|digit: char| digit.is_ascii_digit()).len(),
        None => text.len(),
    };
    let (day, rest) = text.split_at(time_start);
    let day = date(day.trim_end_matches(['T', 'Z']))?;
    let rest = rest.to_ascii_uppercase();
    let rest = rest.trim_end_matches("GMT").trim_end_matches('Z');
    let (clock, offset) = rest.split_at(rest.find(['+', '-']).unwrap_or(rest.len()));
    let local = DateTime::from_parts(day, time(clock.trim_end())?);
    Some(Moment { local, offset_minutes: offset_minutes(offset)? })
}

/// Turns `20240131T080000Z`, which `utcNow()` gives, into `2024-01-31 08:00:00`.
fn spell_out_compact(text: &str) -> Option<String> {
    let is_compact = text.len() == 16
        && text.is_ascii()
        && &text[8..9] == "T"
        && text.ends_with('Z')
        && !text.contains(['-', ':']);
    if !is_compact {
        return None;
    }
    let day = [&text[0..4], &text[4..6], &text[6..8]].join("-");
    let time = [&text[9..11], &text[11..13], &text[13..15]].join(":");
    Some(format!("{day} {time}"))
}

/// Year first, or month first, or with the month's name. A weekday's name is ignored.
fn date(text: &str) -> Option<Date> {
    let mut words: Vec<&str> = text
        .split([' ', ',', '-', '/', '.'])
        .filter(|word| !word.is_empty() && position_of_name(&DAYS, word).is_none())
        .collect();
    // A month and a year alone mean the first of that month.
    if let [_, last] = words[..] {
        words.insert(if last.len() == 4 { 1 } else { 2 }, "1");
    }
    let is_month_name = |word| position_of_name(&MONTHS, word).is_some();
    let (year, month, day) = match words[..] {
        [year, month, day] if year.len() == 4 && !is_month_name(year) => (year, month, day),
        [day, month, year] if is_month_name(month) => (year, month, day),
        [month, day, year] => (year, month, day),
        _ => return None,
    };
    let month = match position_of_name(&MONTHS, month) {
        Some(position) => position as i8 + 1,
        None => month.parse().ok()?,
    };
    Date::new(full_year(year)?, month, day.parse().ok()?).ok()
}

/// A name may be cut to its first three letters.
fn position_of_name(names: &[&str], word: &str) -> Option<usize> {
    names
        .iter()
        .position(|name| word.eq_ignore_ascii_case(name) || word.eq_ignore_ascii_case(&name[..3]))
}

/// A year of two digits is one from 1950 to 2049.
fn full_year(text: &str) -> Option<i16> {
    let year: i16 = text.parse().ok()?;
    if text.len() > 2 {
        return (year >= 1).then_some(year);
    }
    Some(if year < 50 { 2000 + year } else { 1900 + year })
}

/// `H:m:s.fraction`, perhaps with `AM` or `PM`. Fields that are missing at the end are 0.
fn time(text: &str) -> Option<Time> {
    let digits = text.trim_end_matches(['A', 'P', 'M', ' ']);
    let (digits, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let mut fields = [0_u32; 3];
    if !digits.is_empty() {
        for (field, written) in fields.iter_mut().zip(digits.splitn(3, ':')) {
            *field = written.parse().ok()?;
        }
    }
    if text.ends_with("AM") {
        fields[0] %= 12;
    } else if text.ends_with("PM") {
        fields[0] = fields[0] % 12 + 12;
    }
    let [hour, minute, second] = fields.map(|field| i8::try_from(field).ok());
    Time::new(hour?, minute?, second?, ticks(fraction)? * TICK_NANOSECONDS).ok()
}

/// `+H`, `+H:m` or `+HHmm`, or the same with `-`, of at most 14 hours. An empty text is UTC.
fn offset_minutes(text: &str) -> Option<i64> {
    let Some((sign, digits)) = text.split_at_checked(1) else { return Some(0) };
    let (hours, minutes) = match digits.split_once(':') {
        Some(fields) => fields,
        None if digits.len() == 4 => digits.split_at_checked(2)?,
        None => (digits, "0"),
    };
    let total = i64::from(hours.parse::<u8>().ok()?) * 60 + i64::from(minutes.parse::<u8>().ok()?);
    if total > 14 * 60 {
        return None;
    }
    Some(if sign == "-" { -total } else { total })
}
