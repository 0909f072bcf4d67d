//! Between the planner's model of a record and its stored form.

use std::collections::BTreeSet;
use std::rc::Rc;
use std::str::FromStr;

use armplan_format::record::{self as stored, MadeFrom, RECORD_VERSION};
use armplan_plan::{Entry, Ownership, Pending, Record, SharedWait};
use armplan_reason::{Disowned, Doubt, Grounds, Hold};
use armplan_report::words;
use armplan_resource::SecretNames;

/// The code of a doubt that only stands for a hold, so that earlier releases keep to that too.
const HELD: &str = "held";

/// The model of a stored record.
pub fn open(record: stored::Record) -> Record {
    let inputs: Vec<Rc<MadeFrom>> = record.inputs.into_iter().map(Rc::new).collect();
    let open_entry = |entry| open_entry(entry, &inputs);
    let pending = record.pending.map(|pending| Pending {
        deployment: pending.deployment,
        mark: pending.run,
        made_from: made_from(pending.file, pending.input, &inputs),
        unnamed: pending.unnamed.into_iter().map(|(it, entry)| (it, open_entry(entry))).collect(),
    });
    Record {
        workload: record.workload,
        scope: record.scope,
        run: record.run,
        entries: record.entries.into_iter().map(|(id, entry)| (id, open_entry(entry))).collect(),
        modules: record.modules,
        protected: record.protected,
        released: record.released,
        relied_on: record.relied_on,
        let_go: record.let_go,
        referenced: record.referenced,
        to_detach: record.to_detach,
        ignored: record.ignored,
        consented: record.consented,
        pending,
        stack: record.stack,
        correlation_ids: record.correlation_ids,
        secret_names: SecretNames::default(),
    }
}

/// A record of an early release has only the file.
fn made_from(
    file: Option<String>,
    input: Option<usize>,
    inputs: &[Rc<MadeFrom>],
) -> Option<Rc<MadeFrom>> {
    match input.and_then(|index| inputs.get(index)) {
        Some(input) => Some(input.clone()),
        None => Some(Rc::new(MadeFrom { file: file?, ..MadeFrom::default() })),
    }
}

fn open_entry(entry: stored::Entry, inputs: &[Rc<MadeFrom>]) -> Entry {
    let is_only_held = entry.held.is_some() && entry.doubt_code.as_deref() == Some(HELD);
    let clause = entry.doubt.filter(|_| !is_only_held);
    let doubt = clause.map(|clause| coded(entry.doubt_code).unwrap_or(Doubt::Recorded(clause)));
    let mut ownership = if entry.intended {
        Ownership::Intended(doubt)
    } else if entry.confirmed {
        Ownership::Written(doubt)
    } else {
        Ownership::Inferred(doubt)
    };
    if let Some(clause) = entry.disowned {
        ownership =
            ownership.disown(coded(entry.disowned_code).unwrap_or(Disowned::Recorded(clause)));
    }
    Entry {
        ownership,
        origin: entry.origin,
        grounds: entry.evidence.map(Grounds::Recorded),
        made_from: made_from(entry.file, entry.input, inputs),
        is_shared: entry.shared,
        shared_with: made_from(None, entry.shared_with, inputs),
        detaches_later: entry.detaches_later,
        held: entry.held.map(|code| code.parse().unwrap_or(Hold::Unknown)),
        commit: entry.commit,
        last_commit: entry.last_commit,
        outside_git: entry.outside_git,
        skeleton: entry.skeleton,
        adopted_children: entry.adopted_children,
        api_version: entry.api_version,
        declaration: entry.declaration,
        beside_blank_file: entry.beside_blank_file,
        is_serial: entry.serial,
        module: entry.module,
        depends_on: entry.depends_on,
        body: entry.body,
        next_body: entry.next_body,
        read_back: entry.echo,
        since: entry.since,
        written_at: entry.written_at,
    }
}

/// The variant with this code, if there is a code and this release knows it.
fn coded<T: FromStr>(code: Option<String>) -> Option<T> {
    code?.parse().ok()
}

/// What is stored of a record: no secret name, nothing that is only supposed, no module that no
/// entry lies in, and no shared wait that nothing waits for.
pub fn stored(record: &Record) -> stored::Record {
    if record.secret_names.is_empty() { as_it_is(record) } else { as_it_is(&record.sealed()) }
}

fn as_it_is(record: &Record) -> stored::Record {
    let lasting = || record.entries.iter().filter(|(_, entry)| !entry.ownership.is_supposed());
    let unnamed = || record.pending.iter().flat_map(|pending| &pending.unnamed);
    let all = || lasting().map(|(_, entry)| entry).chain(unnamed().map(|(_, entry)| entry));
    let mut modules_in_use = BTreeSet::new();
    for entry in all() {
        for depth in 1..=entry.module.len() {
            modules_in_use.insert(entry.module[..depth].join("/"));
        }
    }
    let mut modules = record.modules.clone();
    let of_modules = modules_in_use.iter().filter_map(|path| record.modules.get(path));
    let lists = all().map(|entry| &entry.depends_on).chain(of_modules);
    let waits_in_use: BTreeSet<&str> = lists.flatten().filter_map(SharedWait::named_by).collect();
    modules.retain(|path, dependencies| {
        !dependencies.is_empty()
            && (modules_in_use.contains(path) || waits_in_use.contains(path.as_str()))
    });
    let mut inputs = Vec::new();
    let entries = lasting().map(|(id, it)| (id.clone(), stored_entry(it, &mut inputs))).collect();
    let pending = record.pending.as_ref().map(|pending| stored_pending(pending, &mut inputs));
    stored::Record {
        version: RECORD_VERSION,
        workload: record.workload.clone(),
        scope: record.scope.clone(),
        run: record.run.clone(),
        entries,
        inputs,
        modules,
        protected: record.protected.clone(),
        released: record.released.clone(),
        relied_on: record.relied_on.clone(),
        let_go: record.let_go.clone(),
        referenced: record.referenced.clone(),
        to_detach: record.to_detach.clone(),
        ignored: record.ignored.clone(),
        consented: record.consented.clone(),
        pending,
        stack: record.stack.clone(),
        correlation_ids: record.correlation_ids.clone(),
    }
}

/// The index of an input among `inputs`, to which it is added if it has more than a file.
fn input_index(made_from: Option<&MadeFrom>, inputs: &mut Vec<MadeFrom>) -> Option<usize> {
    let made_from = made_from.filter(|it| it.values.is_some() || it.set_aside)?;
    if !inputs.contains(made_from) {
        inputs.push(made_from.clone());
    }
    inputs.iter().position(|known| known == made_from)
}

fn stored_pending(pending: &Pending, inputs: &mut Vec<MadeFrom>) -> stored::Pending {
    let unnamed = pending.unnamed.iter();
    stored::Pending {
        deployment: pending.deployment.clone(),
        run: pending.mark.clone(),
        file: pending.made_from.as_ref().map(|made_from| made_from.file.clone()),
        input: input_index(pending.made_from.as_deref(), inputs),
        unnamed: unnamed.map(|(it, entry)| (it.clone(), stored_entry(entry, inputs))).collect(),
    }
}

fn stored_entry(entry: &Entry, inputs: &mut Vec<MadeFrom>) -> stored::Entry {
    let (doubt, disowned) = (entry.ownership.doubt(), entry.ownership.disowned());
    let coded_doubt = doubt.filter(|it| !matches!(it, Doubt::Recorded(_)));
    let coded_disowned = disowned.filter(|it| !matches!(it, Disowned::Recorded(_)));
    let (doubt, doubt_code) = match (doubt, entry.held) {
        (None, Some(hold)) => (Some(words::hold(hold)), Some(HELD)),
        _ => (doubt.map(words::doubt), coded_doubt.map(<&str>::from)),
    };
    stored::Entry {
        origin: entry.origin,
        intended: entry.ownership.is_intended(),
        confirmed: entry.ownership.is_written(),
        evidence: entry.grounds.as_ref().map(words::grounds),
        doubt: doubt.map(str::to_owned),
        doubt_code: doubt_code.map(str::to_owned),
        detaches_later: entry.detaches_later,
        held: entry.held.map(|it| <&str>::from(it).into()),
        disowned: disowned.map(|it| words::disowned(it).into()),
        disowned_code: coded_disowned.map(|it| <&str>::from(it).into()),
        file: entry.file().map(str::to_owned),
        input: input_index(entry.made_from.as_deref(), inputs),
        shared: entry.is_shared,
        shared_with: input_index(entry.shared_with.as_deref(), inputs),
        commit: entry.commit.clone(),
        last_commit: entry.last_commit.clone(),
        outside_git: entry.outside_git.clone(),
        skeleton: entry.skeleton.clone(),
        adopted_children: entry.adopted_children.clone(),
        api_version: entry.api_version.clone(),
        declaration: entry.declaration.clone(),
        beside_blank_file: entry.beside_blank_file,
        serial: entry.is_serial,
        module: entry.module.clone(),
        depends_on: entry.depends_on.clone(),
        body: entry.body.clone(),
        next_body: entry.next_body.clone(),
        echo: entry.read_back.clone(),
        since: entry.since,
        written_at: entry.written_at,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn doubted(code: Option<&str>) -> stored::Entry {
        let (doubt, doubt_code) = (Some("some cause".into()), code.map(str::to_owned));
        stored::Entry { confirmed: true, doubt, doubt_code, ..stored::Entry::default() }
    }

    #[test]
    fn a_doubt_stays_one_whether_or_not_its_code_is_known() {
        let doubt = |code| open_entry(doubted(code), &[]).ownership.doubt().cloned();
        assert_eq!(doubt(Some("interrupted-run")), Some(Doubt::InterruptedRun));
        assert_eq!(doubt(Some("from-a-later-release")), Some(Doubt::Recorded("some cause".into())));
        assert_eq!(stored_entry(&open_entry(doubted(None), &[]), &mut Vec::new()), doubted(None));
    }
}
