//! What an earlier release stored still opens, whole. The fixtures are frozen: a new format gets a
//! new one.

use armplan_format::record::Record;
use armplan_format::{Decision, Decisions, FormatError, Journal, Plan, link};
use armplan_planner::{export_record, import_record};
use armplan_tests::*;
use serde_json::Value;

const PLAN: &str = include_str!("../fixtures/plan-v1.json");
const JOURNAL: &str = include_str!("../fixtures/journal-v1.json");
const RECORD: &str = include_str!("../fixtures/record-v1.json");
/// These two are of version 1 too, with the optional fields that it has gained.
const LATER_PLAN: &str = include_str!("../fixtures/plan-v1-later.json");
const LATER_RECORD: &str = include_str!("../fixtures/record-v1-later.json");
const PACKED_RECORD: &str = include_str!("../fixtures/record-v1.packed.txt");
const DECISIONS: &str = include_str!("../fixtures/decisions-v1.json");
const LINK: &str = include_str!("../fixtures/link-v1.txt");
const LINK_OF_TWO_VERSIONS: &str = include_str!("../fixtures/link-v2.txt");

/// Whether all that `stored` says is in `written`, which may say more.
fn keeps(stored: &Value, written: &Value) -> bool {
    match (stored, written) {
        (Value::Object(fields), _) => {
            fields.iter().all(|(key, field)| key == "version" || keeps(field, &written[key]))
        }
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| keeps(a, b))
        }
        _ => stored == written,
    }
}

type Rewrite = fn(&str) -> Result<String, FormatError>;

const FORMATS: [(&str, Rewrite); 6] = [
    (LATER_PLAN, |text| Plan::from_json(text).map(|plan| plan.to_json())),
    (LATER_RECORD, |text| Record::from_json(text).map(|record| record.to_json())),
    (PLAN, |text| Plan::from_json(text).map(|plan| plan.to_json())),
    (JOURNAL, |text| Journal::from_json(text).map(|journal| journal.to_json())),
    (RECORD, |text| Record::from_json(text).map(|record| record.to_json())),
    (DECISIONS, |text| Decisions::from_json(text).map(|decisions| decisions.to_json())),
];

#[test]
fn version_1_files_open_with_nothing_lost() {
    for (stored, rewrite) in FORMATS {
        let written = rewrite(stored).unwrap();
        assert!(keeps(&stored.parse().unwrap(), &written.parse().unwrap()), "{written}");
    }
    assert!(
        Decisions::from_json(DECISIONS)
            .unwrap()
            .has(Decision::Protect, &id("KeyVault/vaults/keys"))
    );
}

#[test]
fn a_newer_or_a_cut_file_is_named_as_such() {
    for (stored, rewrite) in FORMATS {
        assert!(matches!(
            rewrite(&stored.replacen("\"version\": 1", "\"version\": 99", 1)),
            Err(FormatError::Newer { .. })
        ));
        assert!(matches!(rewrite(&stored[..stored.len() / 2]), Err(FormatError::Invalid { .. })));
    }
}

#[test]
fn a_version_1_record_in_azure_is_found_and_read() {
    assert_eq!(Record::unpack(PACKED_RECORD.trim()), Record::from_json(RECORD));
    let (world, record) = (World::default(), Record::from_json(RECORD).unwrap());
    let stored = template(serde_json::json!([])).and(
        "parameters",
        serde_json::json!({"record": {"type": "array", "defaultValue": [PACKED_RECORD.trim()]}}),
    );
    assert!(
        world.deploy_by_other_tool(
            &format!("armplan-record-66fa465bce52-{}", record.run.id),
            stored
        )
    );
    assert_eq!(
        change(&world.plan(&destroy()), "hub").removal.as_ref().unwrap().origin,
        armplan_format::Origin::Created
    );
}

#[test]
fn a_record_keeps_its_commits_inputs_and_holds_on_its_way_through_azure() {
    let world = World::default();
    world.clock.run(import_record(&world.client(), LATER_RECORD, None)).unwrap();
    let written = world.clock.run(export_record(&world.client(), &group(), "main")).unwrap();
    let mut stored: Value = LATER_RECORD.parse().unwrap();
    // An import is a run of its own.
    stored.as_object_mut().unwrap().remove("run");
    assert!(keeps(&stored, &written.parse().unwrap()), "{written}");
}

#[test]
fn a_version_1_link_opens_with_its_plan_and_sources() {
    let (shared, plan) = (link::decode(LINK).unwrap(), Plan::from_json(PLAN).unwrap());
    assert_eq!(
        (shared.counts, shared.plan.counts(), &shared.plan.request),
        (plan.counts(), plan.counts(), &plan.request)
    );
    assert!(shared.sources["main.json"].contains("publicIPAddresses"));
}

#[test]
fn a_version_1_link_says_when_it_lacks_the_older_version() {
    let with_older = |entry: &str| {
        let mut shared = link::decode(LINK).unwrap();
        shared.sources.insert("old.json".into(), template(serde_json::json!([])).to_string());
        shared.plan.request =
            shared.plan.request.map(|it| it.job(|job| job.from = Some(input(entry))));
        let (fragment, _) = link::encode(&shared);
        assert!(fragment.starts_with("/shared/1."));
        link::decode(&fragment).unwrap().editable().unwrap()
    };
    let beside = with_older("old.json");
    assert!(!beside.has_lost_older && beside.old.contains_key("old.json"));
    let overwritten = with_older("main.json");
    assert!(overwritten.has_lost_older && overwritten.request.inputs.jobs[0].from.is_none());
}

#[test]
fn a_version_2_link_opens_with_both_versions() {
    let shared = link::decode(LINK_OF_TWO_VERSIONS).unwrap();
    let copy = shared.editable().unwrap();
    assert_eq!(copy.old["main.bicepparam"], copy.new["main.bicepparam"]);
    assert!(copy.old["main.bicep"].contains("id-old") && copy.new["main.bicep"].contains("id-new"));
    let plan = plan_again(&copy);
    assert_eq!((plan.counts(), plan.counts().delete), (shared.counts, 1));
    let source = change(&shared.plan, "id-old").source.as_ref().unwrap();
    assert_eq!(source.version, armplan_format::Version::Old);
}
