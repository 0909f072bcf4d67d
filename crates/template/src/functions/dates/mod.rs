//! The date functions. jiff has the calendar; the texts are those of .NET's invariant culture.

mod read;
mod write;

use jiff::SignedDuration;
use jiff::civil::DateTime;

use crate::Value;
use crate::failure::{Failure, Outcome};

const DEFAULT_FORMAT: &str = "yyyy-MM-ddTHH:mm:ssZ";
const EPOCH: DateTime = DateTime::constant(1970, 1, 1, 0, 0, 0, 0);
/// .NET counts time in ticks of 100 nanoseconds.
const TICK_NANOSECONDS: i32 = 100;
const DAYS: [&str; 7] =
    ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];
#[rustfmt::skip]
const MONTHS: [&str; 12] = [
    "January", "February", "March", "April", "May", "June",
    "July", "August", "September", "October", "November", "December",
];

/// A time on a local clock in the years 1 to 9999, and that clock's offset from UTC.
#[derive(Clone, Copy)]
struct Moment {
    local: DateTime,
    offset_minutes: i64,
}

/// `dateTimeAdd(base, duration, format?)`
pub fn add(arguments: &[Value]) -> Outcome {
    let Some(duration) = read::duration(arguments[1].text()?) else {
        return Err(Failure::expected("an ISO 8601 duration such as 'P1DT2H'", &arguments[1]));
    };
    let format = match arguments.get(2) {
        Some(format) => format.text()?.as_str(),
        None => DEFAULT_FORMAT,
    };
    Moment::of(&arguments[0])?.plus(duration)?.write(format)
}

/// `dateTimeToEpoch(date)`
pub fn to_epoch(arguments: &[Value]) -> Outcome {
    let moment = Moment::of(&arguments[0])?;
    let since = moment.local.duration_since(EPOCH);
    // The fraction of a second is dropped from the clock time, which rounds down before 1970 too.
    let seconds = since.as_secs() - i64::from(since.subsec_nanos() < 0);
    Ok(Value::Int(seconds - moment.offset_minutes * 60))
}

/// `dateTimeFromEpoch(seconds)`
pub fn from_epoch(arguments: &[Value]) -> Outcome {
    write_epoch(super::numbers::int(arguments)?.int()?, DEFAULT_FORMAT)
}

/// Writes a Unix time, in UTC, with a .NET format string.
pub fn write_epoch(seconds: i64, format: &str) -> Outcome {
    let epoch = Moment { local: EPOCH, offset_minutes: 0 };
    epoch.plus(SignedDuration::from_secs(seconds))?.write(format)
}

impl Moment {
    fn of(value: &Value) -> Outcome<Self> {
        read::moment(value.text()?.trim())
            .ok_or_else(|| Failure::expected("a date such as '2024-01-31T08:00:00Z'", value))
    }

    fn plus(self, duration: SignedDuration) -> Outcome<Self> {
        match self.local.checked_add(duration) {
            Ok(local) if local.year() >= 1 => Ok(Self { local, ..self }),
            _ => Err(Failure::argument("gives a date outside the years 1 to 9999")),
        }
    }
}
