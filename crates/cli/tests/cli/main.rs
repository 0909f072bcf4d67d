//! The binary, as a pipeline calls it.

mod azd;
mod azd_environments;
mod branches;
mod checkouts;
mod checks;
mod exploring;
mod folders;
mod git;
mod git_decisions;
mod git_endings;
mod git_failures;
mod git_holds;
mod git_ignorance;
mod hints;
mod merges;
mod moves;
mod network;
mod offline;
mod old_decisions;
mod online;
mod passwords;
mod policy;
mod review;
mod saved_plans;
mod snapshots;
mod stages;
mod still_named;
mod uncommitted;

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

const TARGET: [&str; 4] =
    ["--subscription", armplan_sim::SUBSCRIPTION, "--resource-group", "rg-test"];

struct Folder(TempDir);

struct Ran {
    code: i32,
    out: String,
    err: String,
}

/// `armplan sim`, for as long as this lives.
struct Simulator {
    process: Child,
    url: String,
}

impl Folder {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn write(&self, path: &str, text: impl AsRef<[u8]>) {
        let path = self.0.path().join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }

    /// `line` is split at spaces. The target's flags are added.
    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_armplan"));
        command.args(line.split(' ')).args(TARGET).current_dir(&self.0).stdin(Stdio::null());
        command
            .env("ARMPLAN_TOKEN", "any")
            .env("XDG_STATE_HOME", self.0.path().join(".state"))
            .env_remove("CLICOLOR_FORCE");
        command
    }

    fn run(&self, line: &str) -> Ran {
        Ran::of(&mut self.command(line))
    }
}

impl Ran {
    fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            code: output.status.code().unwrap(),
            out: text(output.stdout),
            err: text(output.stderr),
        }
    }

    #[track_caller]
    fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "{}{}", self.out, self.err);
        self
    }

    #[track_caller]
    fn json(self) -> Value {
        serde_json::from_str(&self.exits(0).out).unwrap()
    }
}

impl Simulator {
    fn start() -> Self {
        Self::with(&[])
    }

    fn with(flags: &[&str]) -> Self {
        let mut process = Command::new(env!("CARGO_BIN_EXE_armplan"))
            .args(["sim", "--port", "0"])
            .args(flags)
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let url = BufReader::new(process.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { process, url }
    }

    fn agent() -> ureq::Agent {
        ureq::Agent::config_builder().proxy(None).build().into()
    }

    /// The last names of what is in the group, sorted.
    fn names(&self) -> Vec<String> {
        let state = Self::agent()
            .get(format!("{}/_sim/state", self.url))
            .call()
            .unwrap()
            .body_mut()
            .read_to_string()
            .unwrap();
        let state: Value = serde_json::from_str(&state).unwrap();
        let ids = state["ids"]
            .as_array()
            .unwrap()
            .iter()
            .filter_map(Value::as_str)
            .filter(|id| id.contains("/rg-test/"));
        let mut names: Vec<String> =
            ids.map(|id| id.rsplit('/').next().unwrap().to_owned()).collect();
        names.sort();
        names
    }
}

impl Drop for Simulator {
    fn drop(&mut self) {
        self.process.kill().and_then(|()| self.process.wait()).unwrap();
    }
}

/// Bicep for an address with this name, which may be an interpolation.
fn address(symbol: &str, name: &str) -> String {
    format!(
        "resource {symbol} 'Microsoft.Network/publicIPAddresses@2023-05-01' = {{\n  name: \
         '{name}'\n  location: 'westeurope'\n}}\n"
    )
}

/// Each change as `action name`, sorted.
fn changes(plan: &Value) -> Vec<String> {
    let line = |change: &Value| {
        format!(
            "{} {}",
            change["action"].as_str().unwrap(),
            change["id"].as_str().unwrap().rsplit('/').next().unwrap()
        )
    };
    let mut lines: Vec<String> = plan["changes"].as_array().unwrap().iter().map(line).collect();
    lines.sort();
    lines
}
