//! What an ownership record can say about how sure it is of a resource.
//!
//! A stored record has each of these as a sentence, which every release can show, and as a code.
//! `Recorded` is the sentence of a record whose code is missing or from a later release.

use strum::{EnumString, IntoStaticStr};

/// Why deleting a resource needs consent, whatever its type.
#[derive(Clone, Debug, PartialEq, EnumString, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Doubt {
    UnreadBeforeWrite,
    FailedWriteUnread,
    InterruptedRun,
    /// Only one of two runs that wrote the record at once knew it.
    OnlyInFork,
    ForksDifferInFile,
    DetachedInFork,
    OnlyInImport,
    /// An older template declares it under a condition that is not known.
    ConditionUnknown,
    /// A template declares it, and the record that should have it does not.
    OnlyInTemplate,
    /// A file that a commit has removed declares it, and may never have been deployed.
    NeverDeployed,
    /// A template that a decisions file retires declares it, and may never have been deployed here.
    OnlyRetired,
    /// Another tool deployed it under the workload's deployment name.
    OtherToolSameName,
    /// Another template's deployment of that name has written it too.
    AlsoByOtherTool,
    /// The deployment of the workload's name wrote it, and looks like another template's.
    OfOtherTemplate,
    /// The evidence has it, and is of another stage than the template.
    OfOtherStage,
    /// The evidence has it, and has nothing in common with the template.
    Unrelated,
    /// Its deployment is in the series only because a number is cut short, as `pr-12` is by `pr-1`.
    OfLongerNumber,
    /// azd deployed it to an environment of this name, and the template does not declare it.
    OnlyByAzd,
    /// armplan deployed it, and the record of that is gone.
    RecordLost,
    StackUpdateFailed,
    /// The scope's history is so long that ARM may have pruned a record.
    MayBePruned,
    #[strum(disabled)]
    Recorded(String),
}

/// Why a run has held a delete for consent. The sign of that may be gone with the next edit, and
/// the question is still open, so the record remembers it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, EnumString, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Hold {
    // Of several the greatest is remembered, so those that are easier to lift come first.
    /// A run lifted a protection that had kept it, and did not get as far as the delete.
    Unprotected,
    /// The same of a run that was told to accept other input.
    Accepted,
    OtherInput,
    LostInMerge,
    BlankTemplate,
    /// The same change brought a file that no workload uses.
    MayHaveMoved,
    DeclaredTwice,
    /// A reference that was mistyped, or not known yet, may have meant it.
    MayBeMeant,
    NotFound,
    RepeatedKey,
    /// A word or a key was one slip away from one that may have kept it.
    Mistyped,
    /// A neighbour in its loop got its settings.
    Shifted,
    /// It holds data, and the template went on using it after it had stopped declaring it.
    OnlyUsed,
    /// It holds data, and lies in what the template went on using as an existing resource.
    InHandedOver,
    /// It lies in an adopted resource that may not have been meant to leave.
    InDoubtedAdopted,
    /// It holds data, and its group was detached.
    InDetached,
    /// Its workload looked like a second name for another, until it let go of what it had adopted.
    SecondName,
    /// A resource that the user kept, and that has left the record since, names it by id.
    UsedByKept,
    /// For a cause that only a later release knows.
    Unknown,
    Replaced,
}

impl Hold {
    /// Whether accepting other input lifts it.
    pub fn is_acceptable(self) -> bool {
        matches!(self, Self::Accepted | Self::OtherInput | Self::LostInMerge)
    }

    /// Whether it doubts that the resource was meant to leave its template.
    pub fn is_about_leaving(self) -> bool {
        !matches!(self, Self::SecondName | Self::UsedByKept)
    }
}

/// Why a resource that the record has is no longer the workload's to delete.
#[derive(Clone, Debug, PartialEq, EnumString, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Disowned {
    /// The template came to reference it as an existing resource.
    Referenced,
    /// The user chose to detach it, in a run that did not get that far.
    Detached,
    /// Someone has deleted it and made it again.
    Remade,
    /// Another tool added it to the workload's stack.
    AddedToStack,
    /// A disk that Azure made on the side.
    SideEffect,
    #[strum(disabled)]
    Recorded(String),
}

/// What an entry rests on, where the workload did not first write it through armplan.
#[derive(Clone, Debug, PartialEq)]
pub enum Grounds {
    /// The template at this path, which is being destroyed.
    Template(String),
    /// The older template at this path.
    OlderTemplate(String),
    /// A `Create` operation of the deployment with this name.
    Deployment(String),
    /// The list of the stack with this name.
    Stack(String),
    Recorded(String),
}
