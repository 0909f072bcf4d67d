//! Stages and projects that come through one entry file, at one path.

use crate::git_holds::storage;
use crate::{Folder, Ran, Simulator, address};

const MAIN: &str = "param names array\n\
                    resource ip 'Microsoft.Network/publicIPAddresses@2023-05-01' = \
                    [for name in names: { name: name, location: 'westeurope' }]";

/// `apply` is given `prod`, which has the addresses `a` and `b`, and then `dev`, which has `a`.
fn keeps_prod(files: &[(&str, &str)], apply: impl Fn(&Folder, &str, &str) -> Ran) -> bool {
    let (folder, azure) = (Folder::new(), Simulator::start());
    folder.write("main.bicep", MAIN);
    for (path, text) in files {
        folder.write(path, text);
    }
    let flags = format!("--yes --endpoint {}", azure.url);
    apply(&folder, "prod", &flags).exits(0);
    let second = apply(&folder, "dev", &flags);
    let is_kept = azure.names() == ["a", "b"];
    // A run that fails for any other cause would keep it too.
    assert_eq!(second.out.contains("--accept-other-file"), is_kept, "{}", second.out);
    is_kept
}

#[test]
fn a_variable_that_picks_the_values_tells_stages_apart() {
    let values = "using 'main.bicep'\nvar all = { prod: ['a', 'b'], dev: ['a'] }\n\
                  param names = all[readEnvironmentVariable('ENVIRONMENT')]";
    assert!(keeps_prod(&[("main.bicepparam", values)], |folder, stage, flags| {
        let mut command = folder.command(&format!("apply main.bicepparam {flags}"));
        Ran::of(command.env("ENVIRONMENT", stage))
    }));
}

#[test]
fn a_count_that_falls_back_for_want_of_its_variable_is_held() {
    let main =
        MAIN.replace("param names array", "param count int\nvar names = take(['a', 'b'], count)");
    let values = "using 'main.bicep'\nparam count = int(readEnvironmentVariable('COUNT', '1'))";
    for (next, is_held) in [(None, true), (Some("1"), false)] {
        let files = [("main.bicep", &*main), ("main.bicepparam", values)];
        let is_kept = keeps_prod(&files, |folder, stage, flags| {
            let count = if stage == "prod" { Some("2") } else { next };
            let mut command = folder.command(&format!("apply main.bicepparam {flags}"));
            Ran::of(command.envs(count.map(|count| ("COUNT", count))))
        });
        assert_eq!(is_kept, is_held);
    }
}

const BOTH: &str = r#"{"parameters": {"names": {"value": ["a", "b"]}}}"#;
const ONE: &str = r#"{"parameters": {"names": {"value": ["a"]}}}"#;

#[test]
fn a_parameter_file_is_known_by_its_folder_wherever_the_command_runs() {
    let pairs = [("envs/prod", "envs/dev"), (".", "examples"), ("eu/in/use", "us/in/use")];
    for ((first, second), verb) in pairs.into_iter().zip(["destroy", "apply", "apply"]) {
        let paths = [format!("{first}/p.json"), format!("{second}/p.json")];
        let is_kept = keeps_prod(&[(&paths[0], BOTH), (&paths[1], ONE)], |folder, stage, flags| {
            let (within, verb) = if stage == "prod" { (first, "apply") } else { (second, verb) };
            let mut command = folder.command(&format!("{verb} --parameters=p.json {flags}"));
            let root = folder.0.path();
            Ran::of(command.arg(root.join("main.bicep")).current_dir(root.join(within)))
        });
        assert!(is_kept, "{second}");
    }
}

#[test]
fn a_copy_of_a_parameter_file_inherits_nothing_by_having_the_same_values() {
    let histories: [&[&str]; 3] = [
        &["destroy main.bicep -p copy.json"],
        &["apply main.bicep -p copy.json", "apply main.bicep -p copy.json"],
        &[r#"apply main.bicep -p names=["a","b"]"#, "apply main.bicep -p copy.json"],
    ];
    for lines in histories {
        let files = [("own.json", BOTH), ("copy.json", BOTH)];
        let is_kept = keeps_prod(&files, |folder, stage, flags| {
            let lines = if stage == "prod" { &["apply main.bicep -p own.json"] } else { lines };
            let ran = folder.run(&format!("{} {flags}", lines[0]));
            let Some(later) = lines.get(1) else { return ran };
            folder.write("copy.json", ONE);
            folder.run(&format!("{later} {flags}")).exits(1)
        });
        assert!(is_kept, "{lines:?}");
    }
}

#[test]
fn a_parameter_file_that_moves_or_is_named_otherwise_is_the_same() {
    for moves in [true, false] {
        assert!(!keeps_prod(&[("in/p.json", BOTH)], |folder, stage, flags| {
            if stage == "prod" {
                return folder.run(&format!("apply main.bicep -p in/p.json {flags}"));
            }
            let within = if moves { "all/in" } else { "in" };
            std::fs::remove_file(folder.0.path().join("in/p.json")).unwrap();
            folder.write(&format!("{within}/p.json"), ONE);
            let mut command = folder.command(&format!("apply --parameters=p.json {flags}"));
            let root = folder.0.path();
            Ran::of(command.arg(root.join("main.bicep")).current_dir(root.join(within))).exits(0)
        }));
    }
}

#[test]
fn the_name_of_a_values_file_tells_stages_apart() {
    for (first, second) in [("prod.json", "dev.json"), ("contoso.json", "fabrikam.json")] {
        let files = [(first, r#"["a", "b"]"#), (second, r#"["a"]"#)];
        assert!(keeps_prod(&files, |folder, stage, flags| {
            let file = if stage == "prod" { first } else { second };
            folder.run(&format!("apply main.bicep -p names=@{file} {flags}"))
        }));
    }
}

#[test]
fn but_not_a_name_that_each_build_makes_anew() {
    let files = [("build-x.json", r#"["a", "b"]"#), ("build-y.json", r#"["a"]"#)];
    assert!(!keeps_prod(&files, |folder, stage, flags| {
        let build = if stage == "prod" { "x" } else { "y" };
        folder.run(&format!("apply main.bicep -p names=@build-{build}.json {flags}"))
    }));
}

#[test]
fn the_name_of_an_extended_file_tells_stages_apart() {
    let files = [
        ("prod.bicepparam", "using none\nparam names = ['a', 'b']"),
        ("dev.bicepparam", "using none\nparam names = ['a']"),
    ];
    assert!(keeps_prod(&files, |folder, stage, flags| {
        folder
            .write("main.bicepparam", format!("using 'main.bicep'\nextends '{stage}.bicepparam'"));
        folder.run(&format!("apply main.bicepparam {flags}"))
    }));
}

#[test]
fn a_project_that_lands_in_anothers_folder_and_keeps_nothing_deletes_nothing() {
    let (folder, azure) = (Folder::new(), Simulator::start());
    let apply = format!("apply main.bicep --yes --endpoint {}", azure.url);
    folder.write("main.bicep", address("shop", "shop") + &storage("orders"));
    folder.run(&apply).exits(0);
    folder.write("main.bicep", address("blog", "blog"));
    folder.run(&apply).exits(1);
    assert_eq!(azure.names(), ["blog", "orders", "shop"]);
}

#[test]
fn an_older_template_alone_ends_its_workload_only_if_that_is_meant() {
    let (folder, azure) = (Folder::new(), Simulator::start());
    let apply = |line: &str| folder.run(&format!("apply {line} --yes --endpoint {}", azure.url));
    folder.write("main.bicep", address("a", "a"));
    apply("main.bicep").exits(0);
    apply("--from main.bicep").exits(1);
    assert_eq!(azure.names(), ["a"]);
    apply("--from main.bicep --accept-other-file").exits(0);
    assert!(azure.names().is_empty());
}

#[test]
fn a_destroy_by_name_in_another_projects_checkout_is_held() {
    let (shop, blog, azure) = (Folder::new(), Folder::new(), Simulator::start());
    for (folder, name) in [(&shop, "shop"), (&blog, "blog")] {
        folder.git("init -q");
        folder.git(&format!("remote add origin https://example.test/acme/{name}.git"));
    }
    let flags = format!("--workload pr-12 --yes --endpoint {}", azure.url);
    shop.write("main.bicep", address("a", "a"));
    shop.run(&format!("apply main.bicep {flags}")).exits(0);
    assert!(blog.run(&format!("destroy {flags}")).exits(1).out.contains("of another project"));
    assert_eq!(azure.names(), ["a"]);
    shop.run(&format!("destroy {flags}")).exits(0);
    assert!(azure.names().is_empty());
}
