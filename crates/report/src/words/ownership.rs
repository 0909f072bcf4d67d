//! What a record says about how sure it is. These clauses are stored in it beside their codes.

use armplan_reason::{Disowned, Doubt, Grounds, Hold};

/// Why a delete needs consent.
pub fn doubt(doubt: &Doubt) -> &str {
    match doubt {
        Doubt::UnreadBeforeWrite => "it could not be read before the workload first wrote it",
        Doubt::FailedWriteUnread => "its write failed, and it could not be read afterwards",
        Doubt::InterruptedRun => "an interrupted run may or may not have made it",
        Doubt::OnlyInFork => {
            "two runs wrote the record at once, and only one of them knew this resource"
        }
        Doubt::ForksDifferInFile => "two versions of the record have it from different files",
        Doubt::DetachedInFork => "another version of the record has it as detached",
        Doubt::OnlyInImport => "only an imported copy of the record has it",
        Doubt::ConditionUnknown => "its condition in that template is not known",
        Doubt::OnlyInTemplate => {
            "a template declares it, but no record shows that the workload wrote it"
        }
        Doubt::NeverDeployed => {
            "a removed file declares it, but no record and no deployment shows that it came from \
             that file"
        }
        Doubt::OnlyRetired => {
            "a template in `absentTemplates` has its name, but no deployment of that template \
             wrote it here"
        }
        Doubt::OtherToolSameName => {
            "the record does not have it; another tool deployed it under the same name"
        }
        Doubt::AlsoByOtherTool => {
            "another tool has written it too, with another template under the same deployment name"
        }
        Doubt::OfOtherTemplate => {
            "the deployment of this name wrote it, but seems to be another template's or stage's. \
             If it is yours, name it as the evidence"
        }
        Doubt::OfOtherStage => {
            "the older template, deployment or stack that has it seems to be another stage's"
        }
        Doubt::Unrelated => {
            "the older template, deployment or stack that has it shares no resource with this \
             template, so it may be another project's"
        }
        Doubt::OfLongerNumber => {
            "its deployment has a longer number than the series, so it may be another one's"
        }
        Doubt::OnlyByAzd => {
            "the template does not declare it, and another azd project may have an environment of \
             the same name"
        }
        Doubt::RecordLost => {
            "armplan deployed it, but this workload has no record that would show who created it"
        }
        Doubt::StackUpdateFailed => {
            "the stack's last update failed, and nothing shows that the stack wrote it"
        }
        Doubt::MayBePruned => {
            "no record has it, and the history is so long that ARM may have pruned one that kept it"
        }
        Doubt::Recorded(clause) => clause,
    }
}

/// Why a delete that an earlier run has held still needs consent.
pub fn hold(hold: Hold) -> &'static str {
    match hold {
        Hold::Unprotected => "the run that lifted its protection did not go on to delete it",
        Hold::Accepted => {
            "it may be another project's or stage's, and the run that was allowed to delete it \
             did not do so"
        }
        Hold::OtherInput => "an earlier run held it as another project's or stage's",
        Hold::LostInMerge => "an earlier run held it because a merge may have lost it",
        Hold::BlankTemplate => "an earlier run held it because a file that it came from was empty",
        Hold::MayHaveMoved => {
            "an earlier run held it because it may have moved to a file that no workload used"
        }
        Hold::DeclaredTwice => {
            "an earlier run held it because another was declared twice, perhaps in its place"
        }
        Hold::MayBeMeant => "an earlier run held it because a reference may have meant it",
        Hold::NotFound => "an earlier run held it because an optional resource was not found",
        Hold::RepeatedKey => "an earlier run held it because a file repeated a key",
        Hold::Mistyped => "an earlier run held it because a word or a key looked mistyped",
        Hold::Shifted => "an earlier run held it because a neighbour in its loop got its settings",
        Hold::InDoubtedAdopted => {
            "an earlier run held it because what it lies in may not have been meant to leave"
        }
        Hold::InHandedOver => "an earlier run held it because what it lies in was handed over",
        Hold::OnlyUsed => {
            "the template went on using it after it had stopped declaring it, \
             so it may have been handed over"
        }
        Hold::SecondName => {
            "an earlier run held it because this workload looked like a second name for another"
        }
        Hold::UsedByKept => "an earlier run held it because a resource that was kept uses it",
        Hold::InDetached => "an earlier run held it because it detached the group that it lies in",
        Hold::Unknown => "an earlier run held it",
        Hold::Replaced => "an earlier run held it because another resource had replaced it",
    }
}

/// Why a resource is no longer the workload's to delete.
pub fn disowned(why: &Disowned) -> &str {
    match why {
        Disowned::Referenced => "the template came to reference it as an existing resource",
        Disowned::Detached => "an earlier run was to detach it",
        Disowned::Remade => {
            "someone has deleted it and made it again since the workload last wrote it"
        }
        Disowned::AddedToStack => "the stack lists it, but the workload did not write it",
        Disowned::SideEffect => "it holds data, and is deleted only on request",
        Disowned::Recorded(clause) => clause,
    }
}

/// The evidence that an entry rests on.
pub fn grounds(grounds: &Grounds) -> String {
    match grounds {
        Grounds::Template(path) => format!("the template {path} declares it"),
        Grounds::OlderTemplate(path) => format!("the older template {path} declares it"),
        Grounds::Deployment(name) => format!("a `Create` operation of the deployment `{name}`"),
        Grounds::Stack(name) => format!("the list of the stack `{name}`"),
        Grounds::Recorded(clause) => clause.clone(),
    }
}
