//! What ten times the input costs the command line, for inputs that invite quadratic work.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use super::{Result, Row, Setup, milliseconds, output};
use crate::case::median;

const TURNS: usize = 5;
const TARGET: [&str; 6] = [
    "--subscription",
    "22222222-2222-2222-2222-222222222222",
    "--resource-group",
    "rg-test",
    "--location",
    "westeurope",
];

struct Input {
    name: &'static str,
    small: usize,
    /// Writes files of this size into a folder, and gives the arguments that plan them.
    write: fn(&Path, usize) -> Result<&'static [&'static str]>,
}

const INPUTS: [Input; 5] = [
    Input { name: "entries that a commit renames", small: 200, write: renamed_entries },
    Input { name: "entries whose folder a commit renames", small: 200, write: moved_entries },
    Input { name: "items of one array, all changed", small: 2000, write: long_array },
    Input { name: "resources in one line of JSON", small: 1000, write: minified },
    Input { name: "copies of a loop that depends on a loop", small: 800, write: loop_on_loop },
];

pub fn measure(setup: &Setup) -> Result<Vec<Row>> {
    let armplan = setup.armplan()?;
    INPUTS.iter().map(|input| row(&armplan, input)).collect()
}

fn row(armplan: &Path, input: &Input) -> Result<Row> {
    let (small, large) = (tempfile::tempdir()?, tempfile::tempdir()?);
    let arguments = (input.write)(small.path(), input.small)?;
    (input.write)(large.path(), 10 * input.small)?;
    let time = |folder: &Path| -> Result<f64> {
        let mut plan = Command::new(armplan);
        plan.current_dir(folder).arg("plan").args(arguments).args(TARGET).stdout(Stdio::null());
        let (time, ended) = milliseconds(|| plan.output());
        let ended = ended?;
        // 2 says that there are changes.
        if !matches!(ended.status.code(), Some(0 | 2)) {
            return Err(format!("{plan:?}: {}", String::from_utf8_lossy(&ended.stderr)).into());
        }
        Ok(time)
    };
    // In turns, so that a busy spell of the machine does not fall on one size alone.
    let turns = (0..TURNS).map(|_| Ok((time(small.path())?, time(large.path())?)));
    let (small, large): (Vec<f64>, Vec<f64>) = turns.collect::<Result<_>>()?;
    let (small, large) = (median(small), median(large));
    Ok(Row {
        measure: format!("Plan {} and {} {}", input.small, 10 * input.small, input.name),
        result: format!("{small:.0} ms and {large:.0} ms: {:.1} times as long", large / small),
        target: "at most 12 times",
        holds: large / small <= 12.0,
    })
}

fn renamed_entries(folder: &Path, count: usize) -> Result<&'static [&'static str]> {
    rename(folder, count, |number| (format!("old{number}.json"), format!("new{number}.json")))
}

fn moved_entries(folder: &Path, count: usize) -> Result<&'static [&'static str]> {
    rename(folder, count, |number| {
        (format!("old/app{number}/main.json"), format!("new/app{number}/main.json"))
    })
}

/// A repository whose last commit gives each entry the second of its paths.
fn rename(
    folder: &Path,
    count: usize,
    paths: fn(usize) -> (String, String),
) -> Result<&'static [&'static str]> {
    let git = |arguments: &[&str]| {
        let author = ["-c", "user.name=armplan", "-c", "user.email=armplan@example.com"];
        output(Command::new("git").current_dir(folder).args(author).args(arguments))
    };
    let place = |path: &str| -> Result<_> {
        let path = folder.join(path);
        fs::create_dir_all(path.parent().ok_or("a file has no folder")?)?;
        Ok(path)
    };
    git(&["init"])?;
    for number in 0..count {
        let entry = template(vec![address(&format!("ip{number}"))]);
        fs::write(place(&paths(number).0)?, format!("{entry:#}"))?;
    }
    git(&["add", "--all"])?;
    git(&["commit", "--message", "Add"])?;
    for (old, new) in (0..count).map(paths) {
        fs::rename(folder.join(old), place(&new)?)?;
    }
    git(&["add", "--all"])?;
    git(&["commit", "--message", "Rename"])?;
    Ok(&["--git", "HEAD~1..HEAD"])
}

fn long_array(folder: &Path, count: usize) -> Result<&'static [&'static str]> {
    for (file, hop) in [("old.json", "Internet"), ("new.json", "None")] {
        let route = |number: usize| {
            let prefix = format!("10.{}.{}.0/24", number / 256, number % 256);
            let properties = json!({ "addressPrefix": prefix, "nextHopType": hop });
            json!({ "name": format!("r{number}"), "properties": properties })
        };
        let mut table = resource("routeTables", "table");
        table["properties"] = json!({ "routes": (0..count).map(route).collect::<Vec<_>>() });
        fs::write(folder.join(file), format!("{:#}", template(vec![table])))?;
    }
    Ok(&["new.json", "--from", "old.json"])
}

fn minified(folder: &Path, count: usize) -> Result<&'static [&'static str]> {
    let addresses = (0..count).map(|number| address(&format!("ip{number}"))).collect();
    fs::write(folder.join("main.json"), template(addresses).to_string())?;
    Ok(&["main.json"])
}

fn loop_on_loop(folder: &Path, count: usize) -> Result<&'static [&'static str]> {
    let copies = |name: &str, depends_on: &[&str]| {
        let mut copies = address(&format!("[format('{name}{{0}}', copyIndex())]"));
        copies["copy"] = json!({ "name": name, "count": count });
        copies["dependsOn"] = json!(depends_on);
        copies
    };
    let loops = template(vec![copies("first", &[]), copies("second", &["first"])]);
    fs::write(folder.join("main.json"), format!("{loops:#}"))?;
    Ok(&["main.json"])
}

fn address(name: &str) -> Value {
    resource("publicIPAddresses", name)
}

fn resource(kind: &str, name: &str) -> Value {
    json!({
        "type": format!("Microsoft.Network/{kind}"),
        "apiVersion": "2023-09-01",
        "name": name,
        "location": "westeurope",
    })
}

fn template(resources: Vec<Value>) -> Value {
    let schema = "https://schema.management.azure.com/schemas/2019-04-01/deploymentTemplate.json#";
    json!({ "$schema": schema, "contentVersion": "1.0.0.0", "resources": resources })
}
