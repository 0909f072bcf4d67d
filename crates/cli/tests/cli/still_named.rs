//! What a template no longer declares, and still names.

use crate::git_holds::{Pipeline, storage};

/// The account `stone` with a container, both under a switch, and an address with this tag.
fn template(is_new: bool, tag: &str, more: &str) -> String {
    let account = storage("stone").replace("= {", &format!("= if ({is_new}) {{"));
    format!(
        "{account}resource box \
         'Microsoft.Storage/storageAccounts/blobServices/containers@2023-01-01' = if ({is_new}) {{ \
         name: 'stone/default/box', dependsOn: [stone] }}\n\
         resource ip 'Microsoft.Network/publicIPAddresses@2023-05-01' = {{ name: 'ip', location: \
         'westeurope', tags: {{ logs: '{tag}' }} }}\n{more}"
    )
}

#[test]
fn an_account_that_a_host_or_an_output_still_names_is_held_with_what_it_holds() {
    let host = "https://stone.blob.${environment().suffixes.storage}/box";
    let output = "output id string = resourceId('Microsoft.Storage/storageAccounts', 'stone')";
    let setting = "resource app 'Microsoft.Web/sites@2023-12-01' = { name: 'app', location: \
                   'westeurope', properties: { siteConfig: { appSettings: [{ name: 'ACCOUNT', \
                   value: 'stone' }] } } }";
    let connection = setting.replace("'stone'", "'Protocol=https;AccountName=stone;Suffix=x'");
    for (tag, more, said) in [
        ("none", &*connection, "app still has the name of it"),
        (host, "", "ip still has the address of it"),
        ("none", output, "the output `id` still names it"),
        ("none", "output account string = 'stone'", "the output `account` still names it"),
        ("none", setting, "app still has the name of it"),
    ] {
        let pipeline = Pipeline::new(&[("main.bicep", &template(true, tag, more))]);
        let before = pipeline.azure.names();
        assert!(before.contains(&"box".into()));
        let out = pipeline.push(&[("main.bicep", &template(false, tag, more))]).exits(1).out;
        assert!(out.contains(said), "{out}");
        assert_eq!(pipeline.azure.names(), before);

        pipeline.push(&[("main.bicep", &template(false, "none", ""))]).exits(0);
        assert_eq!(pipeline.azure.names(), ["ip"]);
    }
}

#[test]
fn the_host_of_a_namesake_or_of_a_longer_name_holds_nothing() {
    let tag = "stone.vault.azure.net keystone.blob.core.windows.net stone";
    let pipeline = Pipeline::new(&[("main.bicep", &template(true, tag, ""))]);
    pipeline.push(&[("main.bicep", &template(false, tag, ""))]).exits(0);
    assert_eq!(pipeline.azure.names(), ["ip"]);
}

#[test]
fn a_reference_in_another_workload_is_shown_where_it_stands() {
    let user = storage("user")
        + "resource old 'Microsoft.Storage/storageAccounts@2023-01-01' existing = { name: 'old' }\n\
           output place string = old.properties.primaryLocation";
    let data = storage("old") + &storage("other");
    let pipeline = Pipeline::new(&[("data.bicep", &data), ("user.bicep", &user)]);
    let out = pipeline.push(&[("data.bicep", &storage("other"))]).exits(0).out;
    assert!(out.contains("kept: another template references it, at user.bicep:"), "{out}");
}

#[test]
fn a_container_is_held_while_an_address_at_its_account_names_it() {
    for (path, stays) in [("box/logs.txt", true), ("boxes", false)] {
        let with_box = template(true, &format!("https://stone.blob.core.windows.net/{path}"), "");
        let pipeline = Pipeline::new(&[("main.bicep", &with_box)]);
        let without = with_box
            .replace("containers@2023-01-01' = if (true", "containers@2023-01-01' = if (false");
        pipeline.push(&[("main.bicep", &without)]).exits(i32::from(stays));
        assert_eq!(pipeline.azure.names().contains(&"box".into()), stays);
    }
}
