//! How each remedy is taken on the command line.

use armplan_format::{Decision, Remedy, TargetPart};

/// The flags to add to the command, ready to be pasted.
pub fn flags(remedy: &Remedy) -> Option<String> {
    let text = match remedy {
        Remedy::Decide { decision, ids } => {
            let flag = decision_flag(*decision);
            each(ids.iter().map(|id| format!("{flag} {}", quoted(id.as_str()))))
        }
        Remedy::IncludeContents { id, shown } => {
            format!("--include-contents {}", quoted(&format!("{id}={shown}")))
        }
        Remedy::AcceptOtherFile => "--accept-other-file".into(),
        Remedy::NameWorkload { suggestion: Some(name) } => format!("--workload {}", quoted(name)),
        Remedy::NameWorkload { suggestion: None } => "--workload NAME".into(),
        Remedy::AllowDeletes => "leave out --no-delete".into(),
        Remedy::DeployAnyway => "--deploy-anyway".into(),
        Remedy::TakeOver => "--take-over".into(),
        Remedy::FillPlaceholders => "--env, or --env-file FILE".into(),
        Remedy::AcceptPlaceholders => "--accept-placeholders".into(),
        Remedy::GiveParameters { names } => each(
            names.iter().map(|name| format!("--parameters {}", quoted(&format!("{name}=VALUE")))),
        ),
        Remedy::SetTarget { part } => target_flag(*part).into(),
        Remedy::GiveTemplateUri => "--template-uri URL".into(),
        Remedy::Unknown => return None,
    };
    Some(text)
}

fn decision_flag(decision: Decision) -> &'static str {
    match decision {
        Decision::Delete => "--delete",
        Decision::Detach => "--detach",
        Decision::Protect => "--protect",
        Decision::Unprotect => "--unprotect",
        Decision::Include => "--include",
        Decision::DeleteFirst => "--delete-first",
        Decision::Purge => "--purge",
        Decision::Absent => "--absent",
    }
}

fn target_flag(part: TargetPart) -> &'static str {
    match part {
        TargetPart::Subscription => "--subscription ID",
        TargetPart::ResourceGroup => "--resource-group NAME",
        TargetPart::ManagementGroup => "--management-group ID",
        TargetPart::Location => "--location NAME",
    }
}

fn each(flags: impl Iterator<Item = String>) -> String {
    flags.collect::<Vec<_>>().join(" ")
}

/// As one word of a POSIX shell.
pub fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}
