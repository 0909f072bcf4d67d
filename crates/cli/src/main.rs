//! The `armplan` binary: a thin host around the planner.

mod args;
mod azd;
mod checkout;
mod commands;
mod diagnostics;
mod disk;
mod git;
mod listed;
mod net;
mod parameter_flags;
mod policy_files;
mod registry;
mod remedies;
mod repository;
mod request;
mod runs;
mod setup;
mod stale_destroy;
mod terminal;
mod token;
mod types;
mod uncommitted;

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;

use clap::error::{ContextKind, ContextValue, ErrorKind};
use clap::{CommandFactory, Parser};

use crate::args::{Cli, Command};

/// A large plan makes millions of small allocations, and the system's allocator slows down as they
/// add up.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Why a command ends early.
pub enum Exit {
    /// Bad input, or a run that could not start.
    Failed(String),
    /// The same, when the cause has been printed already.
    Reported,
    /// The flags make no sense together.
    WrongCall(String),
}

impl<E: std::fmt::Display> From<E> for Exit {
    fn from(error: E) -> Self {
        Self::Failed(error.to_string())
    }
}

/// A word that belongs to no flag may be a secret that a space has parted from its name. The
/// path of a file is none.
fn without_stray_word(mut error: clap::Error) -> clap::Error {
    let word = error.get(ContextKind::InvalidArg).map(ToString::to_string).unwrap_or_default();
    if error.kind() != ErrorKind::UnknownArgument || word.starts_with('-') {
        return error;
    }
    if Path::new(&word).is_file() {
        let tip = format!("a parameter file needs a flag of its own: --parameters {word}");
        error.insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![tip.into()]));
    } else {
        let hidden = ContextValue::String("(not shown, since it may be a secret)".into());
        error.insert(ContextKind::InvalidArg, hidden);
    }
    error
}

/// Ends a call that is wrong, or that only asks for help.
fn refuse(error: clap::Error, words: &[OsString]) -> ! {
    if error.use_stderr()
        && let Some(path) = stale_destroy::file_named_in(words)
        && let Err(message) = stale_destroy::set_aside(path)
    {
        terminal::error(&message);
    }
    without_stray_word(error).exit()
}

fn main() -> ExitCode {
    let words = parameter_flags::with_one_value_each(std::env::args_os());
    let cli = Cli::try_parse_from(&words).unwrap_or_else(|error| refuse(error, &words));
    let outcome = match cli.command {
        Command::Expand(args) => commands::expand(&args),
        Command::Build(args) => commands::build(&args),
        Command::Check(args) => commands::check(&args),
        Command::Plan(args) => commands::plan(&args),
        Command::Apply(args) => commands::apply(&args),
        Command::Destroy(args) => commands::destroy(&args),
        Command::Inventory(args) => commands::inventory(&args),
        Command::Drift(args) => commands::drift(&args),
        Command::Record(command) => commands::record(&command),
        Command::Policy(command) => commands::policy(&command),
        Command::Sim { port, habits } => commands::simulate(port, habits.unwrap_or_default()),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "armplan", &mut script);
            terminal::result(&String::from_utf8_lossy(&script)).map(|()| 0)
        }
    };
    match outcome {
        Ok(code) => code.into(),
        Err(Exit::Reported) => 1.into(),
        Err(Exit::Failed(message)) => {
            terminal::error(&message);
            1.into()
        }
        Err(Exit::WrongCall(message)) => {
            terminal::error(&message);
            2.into()
        }
    }
}
