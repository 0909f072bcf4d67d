//! Folders on disk and in commits, and odd characters in what is named.

use crate::{Folder, Simulator, address, changes};

/// An address for each JSON file in `stages`.
const LISTING: &str = "\
resource each 'Microsoft.Network/publicIPAddresses@2023-05-01' = [
  for file in loadDirectoryFileInfo('stages', '*.json'): {
    name: replace(file.baseName, file.extension, '')
    location: 'westeurope'
  }
]
";

#[test]
fn a_listed_folder_is_read_from_disk_and_from_each_commit() {
    let folder = Folder::new();
    folder.git("init -q");
    folder.write("main.bicep", LISTING);
    folder.write("stages/test.json", "{}");
    folder.write("stages/old.json/notes.txt", "");
    folder.commit();
    assert_eq!(changes(&folder.run("plan main.bicep --output json").json()), ["create test"]);

    folder.write("stages/prod.json", "{}");
    folder.commit();
    folder.git("rm -rq stages");
    let plan = folder.run("plan --git HEAD~1..HEAD --output json").json();
    assert_eq!(changes(&plan), ["create prod", "unchanged test"]);
}

#[test]
fn a_question_mark_in_a_folder_name_is_a_part_of_the_path() {
    let folder = Folder::new();
    folder.write("what?/main.bicep", address("a", "one"));
    assert_eq!(changes(&folder.run("plan what?/main.bicep --output json").json()), ["create one"]);
}

#[test]
fn a_json_template_in_such_a_folder_keeps_the_name_that_the_first_release_gave_it() {
    let (folder, simulator) = (Folder::new(), Simulator::start());
    folder.write("what?/main.bicep", address("a", "one"));
    folder.write("what?/main.json", folder.azd("build what?/main.bicep").exits(0).out);
    let name = |entry: &str| {
        folder.run(&format!("plan {entry} --output json")).json()["workloads"][0]["name"].clone()
    };
    assert_eq!([name("what?/main.json"), name("what?/main.bicep")], ["what", "main"]);

    let flags = format!("--yes --endpoint {}", simulator.url);
    folder.run(&format!("apply what?/main.json --name what {flags}")).exits(0);
    folder.write("what?/main.bicep", address("a", "two"));
    folder.write("what?/main.json", folder.azd("build what?/main.bicep").exits(0).out);
    folder.run(&format!("apply what?/main.json {flags}")).exits(0);
    assert_eq!(simulator.names(), ["two"]);
}

#[test]
fn a_record_that_is_imported_prints_no_control_character() {
    let (folder, simulator) = (Folder::new(), Simulator::start());
    let flags = format!("--endpoint {} --workload w\x1b[2J", simulator.url);
    folder.write("main.bicep", address("a", "one"));
    folder.run(&format!("apply main.bicep --yes {flags}")).exits(0);
    folder.write("record.json", folder.run(&format!("record export {flags}")).exits(0).out);
    let said = folder.run(&format!("record import record.json {flags}")).exits(0).out;
    assert!(said.contains(r"w\u{1b}[2J"), "{said:?}");
}

#[test]
fn outside_git_a_namesake_nearby_is_another_input_while_it_is_there() {
    let (one, two) = (address("one", "one"), address("two", "two"));
    let pairs = [
        ("main.bicep", "old/main.bicep", true),
        ("prod/infra/main.bicep", "dev/infra/main.bicep", true),
        ("build41/infra/main.bicep", "build42/infra/main.bicep", false),
    ];
    for (first, second, is_held) in pairs {
        let (folder, azure) = (Folder::new(), Simulator::start());
        let run = |line: &str| folder.run(&format!("{line} --yes --endpoint {}", azure.url));
        folder.write(first, one.clone() + &two);
        folder.write(second, &one);
        run(&format!("apply {first}")).exits(0);
        run(&format!("apply {second}")).exits(i32::from(is_held));
        run(&format!("destroy {second}")).exits(i32::from(is_held));
        assert_eq!(azure.names().len(), if is_held { 2 } else { 0 }, "{second}");
    }
}
