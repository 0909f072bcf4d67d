//! Runs the rows that the command line names, or all, and prints them as a Markdown table.

mod azure;
mod bicep;
mod browser;
mod checks;
mod corpus;
mod growth;
mod inventory;
mod limits;
mod policy;
mod requests;
mod scale;
mod waits;

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

/// As in the command line.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;
type Measure = fn(&Setup) -> Result<Vec<Row>>;

const ROWS: &[(&str, Measure)] = &[
    ("native", corpus::measure),
    ("wasm", browser::measure),
    ("bicep", bicep::measure),
    ("scale", scale::measure),
    ("growth", growth::measure),
    ("limits", limits::measure),
    ("checks", checks::measure),
    ("policy", policy::measure),
    ("azure", azure::measure),
    ("requests", requests::measure),
    ("inventory", inventory::measure),
    ("waits", waits::measure),
];

/// For a figure that is only reported.
pub const NO_TARGET: &str = "none";

pub struct Row {
    pub measure: String,
    pub result: String,
    pub target: &'static str,
    pub holds: bool,
}

pub struct Setup {
    pub project: PathBuf,
    /// Where Cargo builds.
    pub target: PathBuf,
    /// Holds the corpus and the reference engine.
    pub shared: PathBuf,
    corpus: OnceCell<corpus::Corpus>,
}

pub fn run() -> Result<()> {
    let wanted: Vec<String> = std::env::args().skip(1).collect();
    match &wanted[..] {
        [flag, resources] if flag == scale::CHILD_FLAG => {
            scale::run_child(resources.parse()?);
            return Ok(());
        }
        [flag, path] if flag == limits::CHILD_FLAG => return limits::run_child(path),
        _ => {}
    }
    let names: Vec<&str> = ROWS.iter().map(|(name, _)| *name).collect();
    if let Some(unknown) = wanted.iter().find(|name| !names.contains(&name.as_str())) {
        return Err(
            format!("there is no row `{unknown}`; the rows are {}", names.join(", ")).into()
        );
    }
    let project = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").canonicalize()?;
    let target = std::env::var_os("CARGO_TARGET_DIR")
        .map_or(project.join("target"), |folder| project.join(folder));
    let setup =
        Setup { shared: project.join("../shared"), project, target, corpus: OnceCell::new() };
    let mut rows = Vec::new();
    for (name, measure) in ROWS
        .iter()
        .filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|wanted| wanted == name))
    {
        eprintln!("Measuring `{name}`");
        rows.extend(measure(&setup)?);
    }
    println!("| Measure | Result | Target | Holds |\n| --- | --- | --- | --- |");
    for Row { measure, result, target, holds } in rows {
        let verdict = match (target, holds) {
            (NO_TARGET, _) => "",
            (_, true) => "yes",
            (_, false) => "no",
        };
        println!("| {measure} | {result} | {target} | {verdict} |");
    }
    Ok(())
}

impl Setup {
    /// Microsoft's engine and compiler.
    pub fn engine(&self) -> Command {
        Command::new(self.shared.join("reference/engine"))
    }

    /// The command line, built for release unless `ARMPLAN` names one.
    pub fn armplan(&self) -> Result<PathBuf> {
        if let Some(built) = std::env::var_os("ARMPLAN") {
            return Ok(std::path::absolute(built)?);
        }
        self.build(&["--release", "--workspace", "--bin", "armplan"])?;
        Ok(self.target.join("release/armplan"))
    }

    pub fn build(&self, arguments: &[&str]) -> Result<()> {
        output(
            Command::new("cargo")
                .current_dir(&self.project)
                .arg("build")
                .args(arguments)
                .stderr(Stdio::inherit()),
        )
        .map(drop)
    }
}

/// What a command prints. It must succeed.
pub fn output(command: &mut Command) -> Result<String> {
    let output = command.output().map_err(|error| format!("cannot run {command:?}: {error}"))?;
    if !output.status.success() {
        return Err(
            format!("{command:?} failed: {}", String::from_utf8_lossy(&output.stderr)).into()
        );
    }
    Ok(String::from_utf8(output.stdout)?)
}

pub fn milliseconds<T>(work: impl FnOnce() -> T) -> (f64, T) {
    let start = Instant::now();
    let result = work();
    (start.elapsed().as_secs_f64() * 1000.0, result)
}

/// Of this process. `None` but on Linux.
pub fn peak_megabytes() -> Option<f64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    Some(status.split_once("VmHWM:")?.1.split_whitespace().next()?.parse::<f64>().ok()? / 1024.0)
}
