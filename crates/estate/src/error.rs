//! Why reading Azure, or a run, cannot go on.

use std::fmt;

use armplan_azure::ArmError;
use armplan_reason::RunError;
use armplan_report::words;

/// An error from Azure, or one that armplan finds in what Azure has said.
#[derive(Clone, Debug, PartialEq)]
pub enum Error {
    Azure(ArmError),
    Own(Box<RunError>),
}

impl Error {
    /// Whether nothing else can work either, as when there is no connection or no token.
    pub fn ends_session(&self) -> bool {
        matches!(self, Self::Azure(error) if error.ends_session())
    }

    /// Whether a run must leave Azure alone from now on, its own record included.
    pub fn ends_run(&self) -> bool {
        self.ends_session() || matches!(self, Self::Own(error) if error.is_taken_over())
    }
}

impl From<ArmError> for Error {
    fn from(error: ArmError) -> Self {
        Self::Azure(error)
    }
}

impl From<RunError> for Error {
    fn from(error: RunError) -> Self {
        Self::Own(Box::new(error))
    }
}

/// The code and the message.
impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Azure(error) => error.fmt(f),
            Self::Own(error) => {
                write!(f, "{}: {}", <&str>::from(&**error), words::run_error(error))
            }
        }
    }
}

impl std::error::Error for Error {}
