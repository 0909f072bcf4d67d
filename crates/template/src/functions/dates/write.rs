//! Writes a date with one of .NET's standard or custom format strings.

use std::fmt::Write;

use jiff::SignedDuration;

use super::{DAYS, MONTHS, Moment, TICK_NANOSECONDS};
use crate::failure::{Failure, Outcome};
use crate::functions::format::symbols;

impl Moment {
    pub fn write(self, format: &str) -> Outcome {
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
        let moment =
            if in_utc { self.plus(SignedDuration::from_mins(-self.offset_minutes))? } else { self };
        let mut out = String::new();
        // A run of the same unquoted letter is one field, except that each `K` is its own.
        let is_one_field =
            |left: &(char, bool), right: &(char, bool)| left == right && left.1 && left.0 != 'K';
        for run in symbols(picture).chunk_by(is_one_field) {
            match run[0] {
                (letter, true) => moment.write_field(letter, run.len(), &mut out),
                (letter, false) => out.push(letter),
            }
        }
        Ok(out.into())
    }

    /// Writes the field that `count` of `letter` stand for.
    fn write_field(self, letter: char, count: usize, out: &mut String) {
        let local = self.local;
        let width = count.min(2);
        let name = |name: &'static str| if count == 3 { &name[..3] } else { name };
        let sign = if self.offset_minutes < 0 { '-' } else { '+' };
        let (hours, minutes) = (self.offset_minutes.abs() / 60, self.offset_minutes.abs() % 60);
        // Writing to a string cannot fail.
        let _ = match letter {
            'y' if count <= 2 => write!(out, "{:0width$}", local.year() % 100),
            'y' => write!(out, "{:0width$}", local.year(), width = count.min(16)),
            'M' if count > 2 => out.write_str(name(MONTHS[local.month() as usize - 1])),
            'M' => write!(out, "{:0width$}", local.month()),
            'd' if count > 2 => {
                out.write_str(name(DAYS[local.weekday().to_sunday_zero_offset() as usize]))
            }
            'd' => write!(out, "{:0width$}", local.day()),
            'h' => write!(out, "{:0width$}", (local.hour() + 11) % 12 + 1),
            'H' => write!(out, "{:0width$}", local.hour()),
            'm' => write!(out, "{:0width$}", local.minute()),
            's' => write!(out, "{:0width$}", local.second()),
            'f' => out.write_str(&self.fraction(count)),
            'F' => {
                let fraction = self.fraction(count);
                let digits = fraction.trim_end_matches('0');
                if digits.is_empty() && out.ends_with('.') {
                    out.pop();
                }
                out.write_str(digits)
            }
            't' if local.hour() < 12 => out.write_str(&"AM"[..width]),
            't' => out.write_str(&"PM"[..width]),
            'z' if count <= 2 => write!(out, "{sign}{hours:0width$}"),
            'z' | 'K' => write!(out, "{sign}{hours:02}:{minutes:02}"),
            'g' => out.write_str("A.D."),
            '%' => Ok(()),
            _ => out.write_str(&letter.to_string().repeat(count)),
        };
    }

    /// The first `count` of the seven digits after the second's decimal point.
    fn fraction(self, count: usize) -> String {
        let mut digits = format!("{:07}", self.local.subsec_nanosecond() / TICK_NANOSECONDS);
        digits.truncate(count);
        digits
    }
}
