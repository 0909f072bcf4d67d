//! A template that `armplan.json` lists, in a plan that does not read that file.

use std::path::Path;

use armplan_format::Job;
use armplan_format::config::{CONFIG_FILE, Config, ListedWorkload};
use armplan_planner::default_name;
use armplan_report::Tone;
use armplan_syntax::join_path;

use crate::remedies::quoted;
use crate::repository::root_of;
use crate::{disk, terminal};

/// Only a git plan takes its workloads from the list. Any other would begin a second workload with
/// the same resources, unless it is given the name of a listed one.
pub fn warn_of_other_workload(job: &Job) {
    let Some(template) = &job.template else { return };
    let (Some(root), Some(path)) = (root_of(&template.entry), &template.known_as) else { return };
    let Ok(text) = disk::read_text(&root.join(CONFIG_FILE).to_string_lossy()) else { return };
    let Ok(Config { mut workloads, .. }) = Config::from_json(&text) else { return };
    workloads.retain(|listed| join_path("", &listed.template) == *path);

    let by_default = default_name(&template.entry);
    let own = job.workload.as_deref().or(job.target.name.as_deref()).unwrap_or(by_default);
    let is_own = |listed| name_of(listed).unwrap_or(by_default).eq_ignore_ascii_case(own);
    if workloads.iter().any(is_own) {
        return;
    }
    for listed in &workloads {
        let name = name_of(listed).unwrap_or(by_default);
        let message = format!(
            "warning: {CONFIG_FILE} lists {path} as the workload `{name}`, but only --git reads \
             that. This plans the workload `{own}`."
        );
        terminal::say(Tone::Caution, &message);
        terminal::say(Tone::Caution, &format!("    for `{name}`: {}", flags(listed, name, &root)));
    }
}

fn name_of(listed: &ListedWorkload) -> Option<&str> {
    listed.workload.as_deref().or(listed.target.name.as_deref())
}

/// Those that say what the list says, from the folder that the command runs in.
fn flags(listed: &ListedWorkload, name: &str, root: &Path) -> String {
    let target = &listed.target;
    let parts = [
        ("--workload", Some(name)),
        ("--name", target.name.as_deref().or(Some(name))),
        ("--tenant", target.tenant.as_deref()),
        ("--management-group", target.management_group.as_deref()),
        ("--subscription", target.subscription.as_deref()),
        ("--resource-group", target.resource_group.as_deref()),
        ("--location", target.location.as_deref()),
    ];
    let given = parts.into_iter().filter_map(|(flag, value)| Some((flag, value?)));
    let mut flags: Vec<_> =
        given.map(|(flag, value)| format!("{flag} {}", quoted(value))).collect();
    let here = Path::new(".").canonicalize().unwrap_or_default();
    for file in &listed.parameters {
        let path = root.join(file);
        let typed = path.strip_prefix(&here).unwrap_or(&path).to_string_lossy();
        flags.push(format!("--parameters {}", quoted(&typed)));
    }
    flags.join(" ")
}
