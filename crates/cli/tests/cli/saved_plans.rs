//! What a plan file cannot vouch for by the time that it is applied.

use super::*;

const TEMPLATE: &str = "param size string
@secure()
param password string = newGuid()
resource server 'Microsoft.Sql/servers@2021-11-01' = {
  name: 'sql-bakery'
  location: 'westeurope'
  tags: { size: size }
  properties: { administratorLogin: 'baker', administratorLoginPassword: password }
}
";

#[test]
fn a_secret_that_is_not_given_again_and_a_value_changed_since_are_refused() {
    let (folder, azure) = (Folder::new(), Simulator::start());
    folder.write("main.bicep", TEMPLATE);
    let run = |line: &str| folder.run(&format!("{line} --endpoint {}", azure.url));
    let secret = "-p password=Rye-and-spelt-1";
    run(&format!("apply main.bicep --yes {secret} size=1")).exits(0);
    run(&format!("plan main.bicep --live --out saved.json {secret} size=2")).exits(0);
    assert!(run("apply --plan saved.json --yes").exits(1).err.contains("value for `password`"));

    run(&format!("apply main.bicep --yes {secret} size=3")).exits(0);
    let refused = run(&format!("apply --plan saved.json --yes {secret}")).exits(1).err;
    assert!(refused.contains("`tags.size` has been changed in Azure since"), "{refused}");
}

#[test]
fn a_plan_that_fails_does_not_leave_an_earlier_destroy_in_its_place() {
    let (folder, azure) = (Folder::new(), Simulator::start());
    folder.write("main.bicep", address("a", "a"));
    let run = |line: &str| folder.run(&format!("{line} --endpoint {}", azure.url));
    run("apply main.bicep --yes").exits(0);
    run("plan --destroy --live --name main --out saved.json").exits(0);
    assert!(run("plan mian.bicep --live --out saved.json").exits(1).err.contains("saved.json.old"));
    run("apply --plan saved.json --yes").exits(1);
    assert!(run("apply --plan saved.json.old --yes -p env=dev").exits(1).err.contains("whole"));
    assert_eq!(azure.names(), ["a"]);
    run("apply --plan saved.json.old --yes").exits(0);
    assert!(azure.names().is_empty());
}

#[test]
fn nor_does_a_wrong_call_or_another_destroys_plan_that_fails() {
    let (folder, azure) = (Folder::new(), Simulator::start());
    folder.write("main.bicep", address("a", "a"));
    let run = |line: &str| folder.run(&format!("{line} --endpoint {}", azure.url));
    run("apply main.bicep --yes").exits(0);
    for (failing, code) in [
        ("plan main.bicep --fail-on deletes --out saved.json", 2),
        ("plan main.bicep --out=saved.json --workload=", 2),
        ("plan mian.bicep --destroy --live --out saved.json", 1),
    ] {
        run("plan main.bicep --destroy --live --out saved.json").exits(0);
        run("plan --help --out saved.json").exits(0);
        assert!(run(failing).exits(code).err.contains("saved.json.old"), "{failing}");
        run("apply --plan saved.json --yes").exits(1);
    }
    assert_eq!(azure.names(), ["a"]);
}

#[test]
fn a_destroys_plan_that_has_just_been_written_stays_although_a_later_step_fails() {
    let folder = Folder::new();
    folder.write("main.bicep", address("a", "a"));
    folder.run("plan main.bicep --destroy --out saved.json --sarif nowhere/plan.sarif").exits(1);
    assert!(folder.0.path().join("saved.json").exists());
}
