//! How soon input past a limit is refused, and with how much memory.

use std::fs;
use std::process::Command;
use std::rc::Rc;

use armplan_format::{Job, Request, Template};
use armplan_planner::{Workspace, plan_offline};
use armplan_syntax::MemoryFiles;
use serde_json::json;

use super::{Result, Row, Setup, milliseconds, output, peak_megabytes};
use crate::case::target;

/// Each input is read by a process of its own, so that its peak memory is its own.
pub const CHILD_FLAG: &str = "--refuse";
/// Runs its arguments with 2 GB of address space.
const CAPPED: &str = r#"ulimit -v 2000000 && exec "$@""#;

pub fn measure(_: &Setup) -> Result<Vec<Row>> {
    let variables = (0..850_000).map(|number| format!("var v{number} = [1,2,3,4,5,6,7,8,9]\n"));
    let numbers = format!(r#"{{"variables":{{"v":[{}1]}}}}"#, "1,".repeat(14_500_000));
    let doubled = (1..64).map(|n| format!("var v{n} = concat(v{0}, v{0})\n", n - 1));
    let doubled = format!("var v0 = [1]\n{}output o array = v63", doubled.collect::<String>());
    let copies = "resource ip 'Microsoft.Network/publicIPAddresses@2023-09-01' = \
                  [for i in flatten(map(range(0, 9000), x => range(0, 9000))): { name: 'ip${i}' }]";
    let inputs = [
        ("29 MB of Bicep", "main.bicep", variables.collect()),
        ("29 MB of JSON, in 14.5 million values", "main.json", numbers),
        ("an array that is doubled 63 times", "main.bicep", doubled),
        ("a loop of 81 million copies", "main.bicep", copies.to_owned()),
    ];
    inputs.into_iter().map(|(name, file, text)| row(name, file, &text)).collect()
}

fn row(name: &str, file: &str, text: &str) -> Result<Row> {
    let folder = tempfile::tempdir()?;
    fs::write(folder.path().join(file), text)?;
    let mut child = Command::new("sh");
    child.current_dir(folder.path()).args(["-c", CAPPED, "sh"]);
    child.arg(std::env::current_exe()?).args([CHILD_FLAG, file]);
    let (time, answer) = milliseconds(|| output(&mut child));
    let (code, megabytes): (String, Option<f64>) = serde_json::from_str(&answer?)?;
    let megabytes = megabytes.ok_or("memory is measured only on Linux")?;
    Ok(Row {
        measure: format!("Refuse {name}"),
        result: format!("`{code}` after {time:.0} ms, with {megabytes:.0} MB"),
        target: "within a second and 256 MB",
        holds: time <= 1000.0 && megabytes <= 256.0,
    })
}

/// Prints the code of the refusal and the peak megabytes.
pub fn run_child(path: &str) -> Result<()> {
    let files = MemoryFiles::from_iter([(path.to_owned(), fs::read(path)?)]);
    let job = Job { template: Some(Template::at(path)), target: target(), ..Job::default() };
    let outcome = plan_offline(&Workspace::new(Rc::new(files)), &Request::of(vec![job]), 0);
    let refusal = outcome.diagnostics.iter().find(|it| it.code.contains("limit"));
    let refusal =
        refusal.ok_or_else(|| format!("no limit refuses it: {:?}", outcome.diagnostics))?;
    println!("{}", json!([refusal.code, peak_megabytes()]));
    Ok(())
}
