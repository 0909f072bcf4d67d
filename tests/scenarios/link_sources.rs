//! A link's sources are both versions, exact but for their secrets, and plan to the same changes.
//! Otherwise it has none, and says why. Every secret here has `LEAK` in it, unless it is a word.

use armplan_format::link::{Editable, decode};
use armplan_format::{Action, Parameter, Version};
use armplan_planner::{ShareOptions, plan_offline, share};
use armplan_tests::*;
use serde_json::json;

const MARK: &str = "(secret removed)";
const IDENTITY: &str =
    "resource id 'Microsoft.ManagedIdentity/userAssignedIdentities@2023-01-31' = {
  name: 'id-new'
  location: 'westeurope'
  tags: { owner: 'platform', costCentre: '12345', environment: 'production' }
}
";

fn server(login: &str, password: &str) -> String {
    format!(
        "resource db 'Microsoft.Sql/servers@2021-11-01' = {{
  name: 'sql1'
  location: 'westeurope'
  properties: {{ administratorLogin: {login}, administratorLoginPassword: {password} }}
}}
"
    )
}

/// A template with the secure parameter `pw`.
fn asking() -> String {
    format!("@secure()\nparam pw string\n{}", server("'ada'", "pw"))
}

fn bicep(old: &str, new: &str) -> Editable {
    let old = if old.is_empty() { Texts::new() } else { texts(&[("main.bicep", old)]) };
    versions("main.bicep", old, texts(&[("main.bicep", new)]))
}

/// The entry is the first file.
fn project(files: &[(&str, &str)]) -> Editable {
    versions(files[0].0, Texts::new(), texts(files))
}

/// What the recipient gets.
#[track_caller]
fn received(files: &Editable) -> Editable {
    let link = link_with_sources(files);
    assert_eq!(link.sources_left_out, None, "{files:#?}");
    let shared = decode(&link.fragment).unwrap();
    assert!(!format!("{shared:?}").contains("LEAK"), "{shared:#?}");
    let copy = shared.editable().unwrap();
    assert_eq!(outline_of(&plan_again(&copy)), outline_of(&plan_again(files)));
    assert!(copy.new.keys().eq(files.new.keys()) && copy.old.keys().eq(files.old.keys()));
    copy
}

/// The code and the message with which the sender is told that the link has no sources.
#[track_caller]
fn refusal(files: &Editable) -> String {
    let link = link_with_sources(files);
    let shared = decode(&link.fragment).unwrap();
    assert!(!format!("{shared:?}").contains("LEAK"), "{shared:#?}");
    assert!(!shared.has_sources() && !shared.summary_only);
    let left_out = link.sources_left_out.unwrap();
    assert!(left_out.files.iter().eq(files.new.keys()));
    format!("{}: {}", left_out.code, left_out.message)
}

#[test]
fn each_version_of_a_path_is_blanked_at_its_own_places() {
    let (short, long) = ("'LEAK1!x'", "'Xk29-LEAK-correct-horse-battery-LEAK'");
    let quoted = format!("'{MARK}'");
    let blanked = |text: &str| text.replace(short, &quoted).replace(long, &quoted);
    for (old, new) in [
        (server("'admin1'", short), server("'admin'", long)),
        (server("'admin'", long), server("'admin'", short)),
        (server("'a'", short), format!("{IDENTITY}{}", server("'a'", short))),
        (format!("{IDENTITY}{}", server("'a'", short)), IDENTITY.into()),
    ] {
        let copy = received(&bicep(&old, &new));
        assert_eq!(copy.new["main.bicep"], blanked(&new));
        assert_eq!(copy.old["main.bicep"].replace(" earlier", ""), blanked(&old));
    }
}

#[test]
fn the_recipient_can_edit_against_the_older_version() {
    let mut copy = received(&bicep(&format!("{IDENTITY}{}", server("'a'", "'LEAK'")), IDENTITY));
    copy.new.insert("main.bicep".into(), IDENTITY.replace("id-new", "id-renamed"));
    let plan = plan_again(&copy);
    assert_eq!(with_action(&plan, Action::Create), ["id-renamed"]);
    assert_eq!(change(&plan, "id-new").action, Action::Delete);
}

#[test]
fn a_parameter_file_is_blanked_however_it_gives_the_secret() {
    for (lines, expected) in [
        (r"param pw = 'LE\'AK\\LEAK'", "param pw = '…'"),
        ("param pw = 'LEAK' // rotate monthly", "param pw = '…' // rotate monthly"),
        ("var p = 'LEAK'\nparam pw = p", "var p = '…'\nparam pw = p"),
        ("var p = 'LEAK'\nparam pw = 'LEAK${p}'", "var p = '…'\nparam pw = '…${p}'"),
        ("param pw = base64('LEAK')", "param pw = base64('…')"),
        ("param pw = '''\nLEAK\n'''", "param pw = '…'"),
        (
            "param pw = readEnvironmentVariable('PW', 'LEAK')",
            "param pw = readEnvironmentVariable('PW', '…')",
        ),
    ] {
        let file = format!("using 'main.bicep'\n{lines}\n");
        let copy = received(&project(&[("main.bicepparam", &file), ("main.bicep", &asking())]));
        let expected = format!("using 'main.bicep'\n{}\n", expected.replace('…', MARK));
        assert_eq!(copy.new["main.bicepparam"], expected);
    }
}

#[test]
fn an_object_that_is_secure_or_has_a_secure_field_keeps_only_its_keys() {
    let file = "using 'main.bicep'\nparam login = {\n  user: 'ada'\n  word: 'LEAK'\n}\n";
    let shared = |declaration: &str| {
        let template = format!("{declaration}\n{}", server("'root'", "login.word"));
        let mut copy = received(&project(&[("main.bicepparam", file), ("main.bicep", &template)]));
        copy.new.remove("main.bicepparam").unwrap()
    };
    let blanked = file.replace("LEAK", MARK).replace("ada", MARK);
    assert_eq!(shared("@secure()\nparam login object"), blanked);
    let typed = "type pair = {\n  user: string\n  @secure()\n  word: string\n}\nparam login pair";
    assert_eq!(shared(typed), blanked);
}

#[test]
fn a_secret_that_is_overridden_switched_off_or_loaded_goes_too() {
    let asking = asking();
    let extending = "using 'main.bicep'\nextends 'base.bicepparam'\nparam pw = 'LEAKover'\n";
    received(&project(&[
        ("main.bicepparam", extending),
        ("base.bicepparam", "using none\nparam pw = 'LEAKbase'\n"),
        ("main.bicep", &asking),
    ]));
    received(&project(&[
        ("main.bicepparam", "using 'main.bicep'\nparam pw = loadTextContent('pw.txt')\n"),
        ("pw.txt", "LEAK"),
        ("main.bicep", &asking),
    ]));
    let calling = |lead: &str, condition: &str, value: &str| {
        format!(
            "{lead}\nmodule m 'm.bicep' = {condition} {{\n  name: 'm'\n  \
             params: {{ pw: {value} }}\n}}\n"
        )
    };
    let stages = "var all = { dev: { word: 'LEAKdev' }, prod: { word: 'LEAKprod' } }";
    for main in [
        calling("param on bool = false", "if (on)", "'LEAK'"),
        calling("param prod bool = false", "", "prod ? 'LEAKprod' : 'LEAKdev'"),
        calling(&format!("param stage string = 'dev'\n{stages}"), "", "all[stage].word"),
    ] {
        received(&project(&[("main.bicep", &main), ("m.bicep", &asking)]));
    }
    received(&project(&[
        ("main.bicep", &calling("var all = loadJsonContent('all.json')", "", "all.dev.word")),
        ("all.json", r#"{"dev": {"word": "LEAKdev"}, "prod": {"word": "LEAKprod"}}"#),
        ("m.bicep", &asking),
    ]));
}

#[test]
fn what_has_only_now_become_secure_is_blanked_in_the_older_version_too() {
    let template = format!("param pw string\n{}", server("pw", "'other'"));
    let with = |template: &str, value: &str| {
        let file = format!("using 'main.bicep'\nparam pw = '{value}'\n");
        texts(&[("main.bicep", template), ("main.bicepparam", &file)])
    };
    let secure = format!("@secure()\n{template}");
    received(&versions("main.bicepparam", with(&template, "LEAKsame"), with(&secure, "LEAKsame")));

    let mut typed = bicep(&template, &secure);
    typed.request =
        typed.request.with("pw", "LEAKtyped").job(|job| job.from = job.template.clone());
    received(&typed);
}

#[test]
fn the_same_word_elsewhere_stays() {
    let template = asking().replace("'ada'", "'postgres'").replace("sql1", "postgres-shop");
    let file = "using 'main.bicep'\n// postgres 16\nparam pw = 'postgres'\n";
    let files = project(&[("main.bicepparam", file), ("main.bicep", &template)]);
    let copy = received(&files);
    assert_eq!(copy.new["main.bicep"], template);
    assert_eq!(copy.new["main.bicepparam"], file.replace("'postgres'", &format!("'{MARK}'")));
    let plan = link_with_sources(&files).shared.plan;
    let body = change(&plan, "postgres-shop").body.as_deref().unwrap();
    assert_eq!(body["properties"]["administratorLogin"], "postgres");
}

#[test]
fn a_typed_secret_is_left_out_and_a_value_inside_it_is_not() {
    let template = format!("param login string\n{}", asking().replace("'ada'", "login"));
    let mut files = bicep("", &template);
    files.request = files.request.with("login", "sqladmin").with("pw", "sqladmin@LEAK2025");
    let jobs = received(&files).request.inputs.jobs;
    let login = Parameter::Value { name: "login".into(), text: "sqladmin".into() };
    assert_eq!(jobs[0].template.as_ref().unwrap().parameters, [login]);
}

#[test]
fn a_secret_that_also_flows_into_the_open_is_hidden_there() {
    let template = format!("var word = 'wordLEAK'\n{}", server("'run ${word}'", "word"));
    let files = bicep("", &template);
    received(&files);
    let plain = ShareOptions::default();
    let link = share(&workspace_of(&files), &files.request, &plan_again(&files), plain);
    assert!(!format!("{:?}", link.shared).contains("LEAK"));
}

#[test]
fn sources_that_cannot_be_made_safe_are_left_out_with_the_cause() {
    let commented = format!("// was LEAK-w0rd\n{}", server("'ada'", "'LEAK-w0rd'"));
    let pasted_twice = server("'setup --with LEAK-w0rd'", "'LEAK-w0rd'");
    for (template, line) in [(commented, 1), (pasted_twice, 4)] {
        assert_eq!(
            refusal(&bicep("", &template)),
            format!("secret-repeated: the text of a secret also stands at `main.bicep:{line}`")
        );
    }

    let bounded = format!("@maxLength(8)\n{}", asking().replace("pw string", "pw string = 'LEAK'"));
    assert!(refusal(&bicep("", &bounded)).starts_with("no-plan: "));

    let as_name = format!("var word = 'shop-db'\n{}", server("'ada'", "word"));
    let said = refusal(&bicep("", &as_name.replace("'sql1'", "word")));
    assert!(said.contains("main.bicep:"), "{said}");
}

#[test]
fn sources_that_do_not_fit_give_way_before_the_details_do() {
    let mut random = fastrand::Rng::with_seed(1);
    let noise: String = (0..60_000).map(|_| random.alphanumeric()).collect();
    let files = bicep("", &format!("// {noise}\n{IDENTITY}"));
    assert_eq!(refusal(&files), "too-large: they do not fit in a link");
    let plan = link_with_sources(&files).shared.plan;
    assert_eq!(
        change(&plan, "id-new").body.as_deref().unwrap()["tags"]["owner"],
        json!("platform")
    );
}

#[test]
fn sources_that_need_the_true_ids_are_not_masked() {
    let condition = "= if (!endsWith(subscription().subscriptionId, '0001')) {";
    let mut files = bicep("", &IDENTITY.replacen("= {", condition, 1));
    let subscription = "5b1f0c7e-22aa-4c3d-9e10-7f6a5d4c3b2a";
    files.request = files.request.job(|job| job.target.subscription = Some(subscription.into()));
    let options = ShareOptions { sources: true, mask_ids: true };
    let link = share(&workspace_of(&files), &files.request, &plan_again(&files), options);
    assert!(link.shared.masked && !link.shared.has_sources());
    assert_eq!(link.sources_left_out.unwrap().code, "need-true-ids");
}

#[test]
fn an_error_and_a_missing_file_say_which_version_they_are_of() {
    let outcome = |old: &str| {
        let files = bicep(old, IDENTITY);
        plan_offline(&workspace_of(&files), &files.request, 0)
    };
    let broken = outcome(&IDENTITY.replace("'id-new'", "skux"));
    assert_eq!(broken.diagnostics[0].location.as_ref().unwrap().version, Version::Old);
    assert!(broken.diagnostics[0].to_string().contains("in the older version"));
    let lacking = outcome("module m 'm.bicep' = { name: 'm' }");
    assert_eq!((&*lacking.missing[0].path, lacking.missing[0].version), ("m.bicep", Version::Old));
}

#[test]
fn a_secret_is_not_shared_from_where_it_does_not_count() {
    let template = format!("@secure()\nparam pw string = ''\n{}", server("'ada'", "pw"));
    let beside = json!({"parameters": {}, "pw": {"value": "Xk29-LEAK-horse"}}).to_string();
    let overruled = json!({"pw": {"value": "Yz17-LEAK-staple"}}).to_string();
    let last = json!({"pw": {"value": "Qq55-LEAK-battery"}}).to_string();
    let template = format!("// It was Yz17-LEAK-staple.\n{template}");
    let mut files = project(&[
        ("main.bicep", &template),
        ("a.json", &beside),
        ("b.json", &overruled),
        ("c.json", &last),
    ]);
    let planned = files.request.inputs.jobs[0].template.as_mut().unwrap();
    planned.parameters = ["a.json", "b.json", "c.json"].map(|it| Parameter::File(it.into())).into();
    let shared = decode(&link_with_sources(&files).fragment).unwrap();
    assert!(!format!("{shared:?}").contains("LEAK"), "{shared:#?}");
}
