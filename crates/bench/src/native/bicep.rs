//! The corpus's Bicep samples, each as a whole process: `armplan expand` against `bicep build`.

use std::process::Command;

use super::corpus::read_answer;
use super::{Result, Row, Setup, milliseconds, output};
use crate::case::{PARAMETERS, median, target};

pub fn measure(setup: &Setup) -> Result<Vec<Row>> {
    let armplan = setup.armplan()?;
    let mut folders = setup.folders("bicep")?;
    folders.retain(|folder| {
        folder.file_name().is_some_and(|name| name.to_string_lossy().starts_with("sample-"))
    });
    // The first call may install the compiler.
    output(setup.engine().args(["bicep", "--version"]))?;
    let (mut ours, mut theirs) = (0.0, 0.0);
    for folder in &folders {
        let entry =
            folder.join(read_answer(folder)?["entry"].as_str().ok_or("a case has no entry")?);
        let mut expand = Command::new(&armplan);
        expand
            .arg("expand")
            .arg(&entry)
            .arg("--parameters")
            .arg(folder.join(PARAMETERS))
            .args(["--output", "json"]);
        let target = target();
        let flags = [
            ("--subscription", target.subscription),
            ("--resource-group", target.resource_group),
            ("--location", target.location),
            ("--name", target.name),
        ];
        expand.args(
            flags
                .into_iter()
                .flat_map(|(flag, value)| [flag.to_owned(), value.unwrap_or_default()]),
        );
        ours += median((0..3).map(|_| time(&mut expand)).collect::<Result<_>>()?);
        theirs +=
            time(setup.engine().args(["bicep", "build", "--no-restore", "--stdout"]).arg(&entry))?;
    }
    Ok(vec![Row {
        measure: format!(
            "{} Bicep samples as whole processes, `armplan expand` against `bicep build`",
            folders.len()
        ),
        result: format!(
            "{ours:.0} ms against {:.1} s: {:.0} times faster",
            theirs / 1000.0,
            theirs / ours
        ),
        target: "100 times faster",
        holds: theirs / ours >= 100.0,
    }])
}

fn time(command: &mut Command) -> Result<f64> {
    let (time, printed) = milliseconds(|| output(command));
    printed.map(|_| time)
}
