use std::time::Duration;

use armplan_sim::{Effect, Fault, Options};
use armplan_transport::{Clock, Method};
use futures::FutureExt;
use serde_json::{Value, json};

use crate::{Azure, group, id, with};

#[test]
fn lists_have_empty_pages_that_are_not_the_end() {
    let azure = Azure::with(Options { page_size: 2, ..Options::default() });
    for name in ["a", "b", "c"] {
        azure.sim.put(&id(&format!("Example/things/{name}/parts/p")), json!({}));
    }
    let path = format!("{}/resources?$expand=createdTime", group());
    let second = azure.get(azure.get(&path).body["nextLink"].as_str().unwrap()).body;
    assert_eq!(second["value"], json!([]));
    assert_eq!(azure.names(&path), ["a", "b", "c"]);
    assert!(azure.list(&path).iter().all(|item| item["createdTime"].is_string()));
    assert_eq!(azure.names(&id("Example/things/a/parts")), ["p"]);
    assert!(azure.list(&id("Example/things/a/providers/Microsoft.Example/extras")).is_empty());
}

#[test]
fn tokens_expire_and_writes_can_need_mfa() {
    let mut azure = Azure::new();
    azure.sim.require_mfa(true);
    assert_eq!(azure.get(&group()).status, 200);
    let challenge = azure.put(&id("Example/things/a"), json!({}));
    assert!(challenge.headers.get("www-authenticate").unwrap().contains("insufficient_claims"));
    azure.sim.expire_token("token");
    assert_eq!(azure.get(&group()).outcome(), (401, "ExpiredAuthenticationToken"));
    azure.token = "with-mfa";
    assert_eq!(azure.put(&id("Example/things/a"), json!({})).status, 201);
    azure.token = "reader";
    azure.sim.require_mfa(false);
    assert_eq!(azure.delete(&id("Example/things/a")).outcome(), (403, "AuthorizationFailed"));
    let permissions = azure.list(&id("Authorization/permissions"));
    assert_eq!(permissions[0]["actions"], json!(["*/read"]));
}

#[test]
fn the_read_bucket_empties_and_refills() {
    let azure = Azure::with(Options { throttle: true, ..Options::default() });
    assert_eq!((0..260).filter(|_| azure.get(&group()).status == 429).count(), 10);
    azure.wait(1);
    assert_eq!((0..30).filter(|_| azure.get(&group()).status == 200).count(), 25);
}

#[test]
fn a_delete_can_be_followed_without_headers() {
    let azure = Azure::with(Options { hide_headers: true, ..Options::default() });
    let vnet = id("Network/virtualNetworks/v");
    azure.sim.put(&vnet, json!({}));
    let accepted = azure.send(Method::Delete, &vnet, Value::Null);
    assert_eq!((accepted.status, accepted.headers.get("location")), (202, None));
    assert_eq!(azure.get(&vnet).body["properties"]["provisioningState"], "Deleting");
    azure.wait(1);
    assert_eq!(azure.get(&vnet).status, 404);
}

#[test]
fn injected_faults_strike_before_or_after_the_effect() {
    let azure = Azure::new();
    let thing = id("Example/things/a");
    azure.sim.put(&thing, json!({}));
    for effect in [Effect::DropBefore, Effect::async_error(409, "Stuck", "No."), Effect::DropAfter]
    {
        azure.sim.inject(Fault::once(Method::Delete, "things/a$", effect));
    }
    assert!(azure.try_send(Method::Delete, &thing, Value::Null).is_err());
    assert_eq!(azure.delete(&thing).outcome(), (409, "Stuck"));
    assert!(azure.sim.get(&thing).is_some());
    assert!(azure.try_send(Method::Delete, &thing, Value::Null).is_err());
    assert_eq!(azure.sim.removed(), [thing.parse().unwrap()]);
}

#[test]
fn random_faults_follow_the_seed() {
    let statuses = |seed| {
        let azure = Azure::with(Options { seed, fault_rate: 0.5, ..Options::default() });
        for _ in 0..50 {
            let _ = azure.try_send(Method::Get, &group(), Value::Null);
        }
        azure.sim.log().iter().map(|logged| logged.status).collect::<Vec<_>>()
    };
    assert_eq!(statuses(1), statuses(1));
    assert_ne!(statuses(1), statuses(2));
}

#[test]
fn a_version_error_names_the_versions_and_listings_omit_children() {
    let pinned = [(
        "Microsoft.Web/sites/config".to_owned(),
        vec!["2022-09-01".to_owned(), "2019-08-01".to_owned()],
    )];
    let azure = Azure::with(Options { api_versions: pinned.into(), ..Options::default() });
    let refusal = azure.get(&id("Web/sites/s/config/web"));
    assert_eq!(refusal.outcome(), (400, "NoRegisteredProviderFound"));
    assert!(refusal.body.to_string().contains("'2022-09-01, 2019-08-01'"));
    let listing = azure.get("/subscriptions/s/providers/Microsoft.Web").body.to_string();
    assert!(listing.contains("\"sites\"") && !listing.contains("sites/config"));
    assert_eq!(
        azure.get(&format!("{}?api-version=new", group())).code(),
        "InvalidApiVersionParameter"
    );
}

#[test]
fn a_dropped_sleep_does_not_move_the_clock() {
    let azure = Azure::new();
    let start = azure.clock.now();
    assert_eq!(azure.clock.sleep(Duration::from_secs(5)).now_or_never(), None);
    let [a, b, c] = [3, 1, 2].map(|seconds| azure.clock.sleep(Duration::from_secs(seconds)));
    azure.clock.run(futures::future::join3(a, b, c));
    assert_eq!(azure.clock.now() - start, Duration::from_secs(3));
}

#[test]
fn the_controls_work_over_the_wire() {
    let azure = Azure::new();
    let thing = id("Example/things/a");
    assert_eq!(
        azure
            .send(Method::Post, "/_sim/put", json!({ "id": thing, "body": with(json!({})) }))
            .status,
        204
    );
    let fault = json!({
        "method": "GET",
        "pathContains": "things",
        "times": 1,
        "effect": { "markup": { "status": 502 } },
    });
    assert_eq!(azure.send(Method::Post, "/_sim/fault", fault).status, 204);
    assert!(azure.get(&thing).body.as_str().unwrap().starts_with('<'));
    assert_eq!(azure.get("/_sim/log").body[0]["status"], 502);
    assert_eq!(azure.send(Method::Post, "/_sim/options", json!({ "pagesize": 1 })).status, 400);
    assert_eq!(azure.get("/_sim/state").body["resources"][&thing]["name"], "a");
    azure.post("/_sim/reset");
    assert_eq!(azure.get(&thing).status, 404);
}
