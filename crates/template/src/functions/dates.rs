//! Dates, read and written as .NET does in the invariant culture.
//!
//! Only the calendar's two conversions could come from a date library, and one would add 30 kB to
//! the page.

use std::fmt::Write;

use super::format::symbols;
use crate::Value;
use crate::failure::{Failure, Outcome};

/// Time is counted in .NET's ticks, from the start of the year 1.
const SECOND: i64 = 10_000_000;
const MINUTE: i64 = 60 * SECOND;
const HOUR: i64 = 60 * MINUTE;
const DAY: i64 = 24 * HOUR;
const EPOCH: i64 = day_number(1970, 1, 1) * DAY;
const END: i64 = day_number(10_000, 1, 1) * DAY;
const DEFAULT_FORMAT: &str = "yyyy-MM-ddTHH:mm:ssZ";
const DAYS: [&str; 7] =
    ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];
#[rustfmt::skip]
const MONTHS: [&str; 12] = [
    "January", "February", "March", "April", "May", "June",
    "July", "August", "September", "October", "November", "December",
];

#[derive(Clone, Copy)]
struct Moment {
    local: i64,
    offset_minutes: i64,
}

pub fn add(arguments: &[Value]) -> Outcome {
    let duration = duration(arguments[1].text()?);
    let duration = duration
        .ok_or_else(|| Failure::expected("an ISO 8601 duration such as 'P1DT2H'", &arguments[1]))?;
    let format = arguments
        .get(2)
        .map_or(Ok(DEFAULT_FORMAT), |format| format.text().map(|text| text.as_str()))?;
    Moment::of(&arguments[0])?.plus(duration)?.write(format)
}

pub fn to_epoch(arguments: &[Value]) -> Outcome {
    let moment = Moment::of(&arguments[0])?;
    Ok(Value::Int(moment.local / SECOND - EPOCH / SECOND - moment.offset_minutes * 60))
}

pub fn from_epoch(arguments: &[Value]) -> Outcome {
    write_epoch(super::numbers::int(arguments)?.int()?, DEFAULT_FORMAT)
}

pub fn write_epoch(seconds: i64, format: &str) -> Outcome {
    Moment { local: EPOCH, offset_minutes: 0 }.plus(seconds.saturating_mul(SECOND))?.write(format)
}

/// ARM counts a year as 365 days and any further month as 30, and takes no weeks.
fn duration(text: &str) -> Option<i64> {
    let text = text.trim();
    let body = text
        .strip_prefix('-')
        .unwrap_or(text)
        .strip_prefix('P')
        .filter(|body| !body.is_empty() && !body.ends_with('T'))?;
    let (mut days, time) = body.split_once('T').unwrap_or((body, ""));
    let mut time = time;
    let count = |rest: &mut &str, unit: char| match rest.split_once(unit) {
        Some((digits, after)) => {
            *rest = after;
            digits.parse::<u32>().ok().map(i64::from)
        }
        None => Some(0),
    };
    let (years, months) = (count(&mut days, 'Y')?, count(&mut days, 'M')?);
    let whole_days = (years + months / 12) * 365 + months % 12 * 30 + count(&mut days, 'D')?;
    let minutes = (whole_days * 24 + count(&mut time, 'H')?) * 60 + count(&mut time, 'M')?;
    let (seconds, fraction) = match time.strip_suffix('S') {
        Some(seconds) => seconds.split_once('.').unwrap_or((seconds, "")),
        None => time.is_empty().then_some(("0", ""))?,
    };
    let total = (minutes * 60 + i64::from(seconds.parse::<u32>().ok()?))
        .checked_mul(SECOND)?
        .checked_add(ticks(fraction)?)?;
    days.is_empty().then_some(if text.starts_with('-') { -total } else { total })
}

/// Of the digits after a decimal point.
fn ticks(fraction: &str) -> Option<i64> {
    fraction
        .bytes()
        .all(|byte| byte.is_ascii_digit())
        .then(|| format!("{fraction:0<7.7}").parse().ok())?
}

impl Moment {
    fn of(value: &Value) -> Outcome<Self> {
        Self::parse(value.text()?.trim())
            .ok_or_else(|| Failure::expected("a date such as '2024-01-31T08:00:00Z'", value))
    }

    fn parse(text: &str) -> Option<Self> {
        if text.len() == 16
            && text.is_ascii()
            && &text[8..9] == "T"
            && text.ends_with('Z')
            && !text.contains(['-', ':'])
        {
            let part = |start, end| &text[start..end];
            let day = [part(0, 4), part(4, 6), part(6, 8)].join("-");
            return Self::parse(&format!(
                "{day} {}",
                [part(9, 11), part(11, 13), part(13, 15)].join(":")
            ));
        }
        let time_start = text.find(':').map(|colon| {
            text[..colon].trim_end_matches(|digit: char| digit.is_ascii_digit()).len()
        });
        let (day, time) = text.split_at(time_start.unwrap_or(text.len()));
        let day = read_day(day.trim_end_matches(['T', 'Z']))?;
        let time = time.to_ascii_uppercase();
        let time = time.trim_end_matches("GMT").trim_end_matches('Z');
        let (time, offset) = time.split_at(time.find(['+', '-']).unwrap_or(time.len()));
        let half = ["AM", "PM"].iter().position(|half| time.trim_end().ends_with(half));
        let time = time.trim_end().trim_end_matches(['A', 'P', 'M', ' ']);
        let (time, fraction) = time.split_once('.').unwrap_or((time, ""));
        let mut fields = time
            .splitn(3, ':')
            .filter(|_| !time.is_empty())
            .map(|field| field.parse::<u32>().ok().map(i64::from));
        let [hour, minute, second] = std::array::from_fn(|_| fields.next().unwrap_or(Some(0)));
        let hour = half.map_or(hour, |half| Some(hour? % 12 + 12 * half as i64));
        let within = |field: Option<i64>, bound| field.filter(|field| *field < bound);
        let time =
            within(hour, 24)? * HOUR + within(minute, 60)? * MINUTE + within(second, 60)? * SECOND;
        let local = day * DAY + time + ticks(fraction)?;
        Some(Self { local, offset_minutes: offset_minutes(offset)? })
    }

    fn plus(self, duration: i64) -> Outcome<Self> {
        let local = self.local.checked_add(duration).filter(|local| (0..END).contains(local));
        Ok(Self {
            local: local
                .ok_or_else(|| Failure::argument("gives a date outside the years 1 to 9999"))?,
            ..self
        })
    }

    fn write(self, format: &str) -> Outcome {
        let picture = match format {
            "" => "MM/dd/yyyy HH:mm:ss zzz",
            "d" => "MM/dd/yyyy",
            "D" => "dddd, dd MMMM yyyy",
            "f" => "dddd, dd MMMM yyyy HH:mm",
            "F" => "dddd, dd MMMM yyyy HH:mm:ss",
            "g" => "MM/dd/yyyy HH:mm",
            "G" => "MM/dd/yyyy HH:mm:ss",
            "m" | "M" => "MMMM dd",
            "o" | "O" => "yyyy-MM-ddTHH:mm:ss.fffffffzzz",
            "r" | "R" => "ddd, dd MMM yyyy HH:mm:ss 'GMT'",
            "s" => "yyyy-MM-ddTHH:mm:ss",
            "t" => "HH:mm",
            "T" => "HH:mm:ss",
            "u" => "yyyy-MM-dd HH:mm:ssZ",
            "y" | "Y" => "yyyy MMMM",
            _ if format.len() == 1 => {
                return Err(Failure::expected("a date format", &format.into()));
            }
            _ => format,
        };
        let in_utc = matches!(format, "r" | "R" | "u");
        let moment = if in_utc { self.plus(-self.offset_minutes * MINUTE)? } else { self };
        let mut out = String::new();
        for run in symbols(picture).chunk_by(|left, right| left == right && left.1 && left.0 != 'K')
        {
            match run[0] {
                (letter, true) => moment.write_field(letter, run.len(), &mut out),
                (letter, false) => out.push(letter),
            }
        }
        Ok(out.into())
    }

    fn write_field(self, letter: char, count: usize, out: &mut String) {
        let (local, width) = (self.local, count.min(2));
        let (year, month, day) =
            if matches!(letter, 'y' | 'M' | 'd') { calendar_date(local / DAY) } else { (1, 1, 1) };
        let hour = local % DAY / HOUR;
        let name = |name: &'static str| if count == 3 { &name[..3] } else { name };
        let fraction = if matches!(letter, 'f' | 'F') {
            format!("{:07}", local % SECOND)
        } else {
            String::new()
        };
        let fraction = &fraction[..count.min(fraction.len())];
        let sign = if self.offset_minutes < 0 { '-' } else { '+' };
        let (hours, minutes) = (self.offset_minutes.abs() / 60, self.offset_minutes.abs() % 60);
        let _ = match letter {
            'y' if count <= 2 => write!(out, "{:0width$}", year % 100),
            'y' => write!(out, "{:0width$}", year, width = count.min(16)),
            'M' if count > 2 => out.write_str(name(MONTHS[month as usize - 1])),
            'M' => write!(out, "{:0width$}", month),
            'd' if count > 2 => out.write_str(name(DAYS[(local / DAY + 1) as usize % 7])),
            'd' => write!(out, "{:0width$}", day),
            'h' => write!(out, "{:0width$}", (hour + 11) % 12 + 1),
            'H' => write!(out, "{:0width$}", hour),
            'm' => write!(out, "{:0width$}", local % HOUR / MINUTE),
            's' => write!(out, "{:0width$}", local % MINUTE / SECOND),
            'f' => out.write_str(fraction),
            'F' if fraction.trim_end_matches('0').is_empty() && out.ends_with('.') => {
                out.pop();
                Ok(())
            }
            'F' => out.write_str(fraction.trim_end_matches('0')),
            't' => out.write_str(&if hour < 12 { "AM" } else { "PM" }[..width]),
            'z' if count <= 2 => write!(out, "{sign}{hours:0width$}"),
            'z' | 'K' => write!(out, "{sign}{hours:02}:{minutes:02}"),
            'g' => out.write_str("A.D."),
            '%' => Ok(()),
            _ => out.write_str(&letter.to_string().repeat(count)),
        };
    }
}

/// Year first, or month first, or with the month's name.
fn read_day(text: &str) -> Option<i64> {
    let named = |names: &[&str], word: &str| {
        names.iter().position(|name| {
            word.eq_ignore_ascii_case(name) || word.eq_ignore_ascii_case(&name[..3])
        })
    };
    let words = text
        .split([' ', ',', '-', '/', '.'])
        .filter(|word| !word.is_empty() && named(&DAYS, word).is_none());
    let mut words: Vec<&str> = words.collect();
    if words.len() == 2 {
        words.insert(usize::from(words[1].len() != 4) + 1, "1");
    }
    let (year, month, day) = match words[..] {
        [year, month, day] if year.len() == 4 && named(&MONTHS, year).is_none() => {
            (year, month, day)
        }
        [day, month, year] if named(&MONTHS, month).is_some() => (year, month, day),
        [month, day, year] => (year, month, day),
        _ => return None,
    };
    let month = named(&MONTHS, month).map(|index| index as i64 + 1).or(month.parse().ok())?;
    let century = |year: i64| if year < 50 { 2000 } else { 1900 };
    let year = year
        .parse()
        .ok()
        .map(|number| if year.len() <= 2 { number + century(number) } else { number })?;
    let day = day.parse().ok()?;
    let is_plausible =
        (1..10_000).contains(&year) && (1..=12).contains(&month) && (1..=31).contains(&day);
    is_plausible
        .then(|| day_number(year, month, day))
        .filter(|number| calendar_date(*number) == (year, month, day))
}

/// Days since the first of January of the year 1.
const fn day_number(year: i64, month: i64, day: i64) -> i64 {
    // Counted from March, a year has its leap day last, and its months follow a pattern of 153 days
    // in five.
    let (years, months) = if month > 2 { (year, month - 3) } else { (year - 1, month + 9) };
    years * 365 + years / 4 - years / 100 + years / 400 + (153 * months + 2) / 5 + day - 307
}

fn calendar_date(number: i64) -> (i64, i64, i64) {
    let year = (number / 366 + 1..).find(|year| day_number(year + 1, 1, 1) > number).unwrap_or(1);
    let month = (1..=12).rfind(|month| day_number(year, *month, 1) <= number).unwrap_or(1);
    (year, month, number - day_number(year, month, 1) + 1)
}

fn offset_minutes(text: &str) -> Option<i64> {
    let Some((sign, digits)) = text.split_at_checked(1) else { return Some(0) };
    let (hours, minutes) = digits
        .split_once(':')
        .or(digits.split_at_checked(2).filter(|_| digits.len() == 4))
        .unwrap_or((digits, "0"));
    let total = i64::from(hours.parse::<u8>().ok()?) * 60 + i64::from(minutes.parse::<u8>().ok()?);
    (total <= 14 * 60).then_some(if sign == "-" { -total } else { total })
}
