//! Replays traffic that was recorded against real Azure, and checks what the client makes of it.

use std::cell::RefCell;
use std::path::Path;
use std::rc::Rc;

use armplan_azure::{ArmError, Call, Client, Deleted, ErrorKind, Submission};
use armplan_format::Action;
use armplan_plan::{Answer, Live, Query, Question, Record, Workload, decide};
use armplan_resource::ResourceId;
use armplan_tests::{ENDPOINT, World};
use armplan_transport::{Clock, Headers, LocalBoxFuture, Method, NoReply, Response, Transport};
use serde_json::{Value, json};

const RECORDED_ORIGIN: &str = "https://management.azure.com";

/// Answers each request with the first exchange not yet played that has its method and path, or
/// else with the last that was. A read that was not recorded finds nothing, as it would after a
/// delete.
struct Player(RefCell<Vec<(Value, bool)>>);

struct Recording {
    exchanges: Vec<Value>,
    world: World,
    client: Client,
}

/// Clients differ in case, in doubled and escaped slashes, and in api-version.
fn path_of(url: &str) -> String {
    let path = url
        .trim_start_matches(RECORDED_ORIGIN)
        .trim_start_matches(ENDPOINT)
        .split('?')
        .next()
        .unwrap()
        .replace("%2F", "/");
    path.split('/')
        .filter(|segment| !segment.is_empty())
        .map(|segment| format!("/{segment}"))
        .collect()
}

impl Transport for Player {
    fn send(
        &self,
        request: armplan_transport::Request,
    ) -> LocalBoxFuture<'_, Result<Response, NoReply>> {
        let mut exchanges = self.0.borrow_mut();
        let fits = |(exchange, _): &(Value, bool)| {
            exchange["request"]["method"] == request.method.as_str()
                && path_of(exchange["request"]["url"].as_str().unwrap())
                    .eq_ignore_ascii_case(&path_of(&request.url))
        };
        let found = exchanges
            .iter()
            .position(|entry| fits(entry) && !entry.1)
            .or(exchanges.iter().rposition(fits));
        assert!(
            found.is_some() || request.method == Method::Get,
            "{} {} was not recorded",
            request.method.as_str(),
            request.url
        );
        let error = json!({"code": "ResourceNotFound", "message": "Not recorded."});
        let absent = json!({"status": 404, "headers": {}, "body": {"error": error}});
        let reply = found.map_or(absent, |index| {
            exchanges[index].1 = true;
            exchanges[index].0["response"].clone()
        });
        let local = |text: &str| text.replace(RECORDED_ORIGIN, ENDPOINT);
        let headers = reply["headers"]
            .as_object()
            .unwrap()
            .iter()
            .map(|(name, value)| (name.clone(), local(value.as_str().unwrap())));
        let body =
            if reply["body"].is_null() { String::new() } else { local(&reply["body"].to_string()) };
        let response = Response {
            status: reply["status"].as_u64().unwrap() as u16,
            headers: Headers(headers.collect()),
            body,
        };
        Box::pin(async move { Ok(response) })
    }
}

impl Recording {
    /// Only the exchanges listed are played; all of them if none is.
    fn open(folder: &Path, number: u32, played: &[usize]) -> Self {
        let files = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap());
        let file = files
            .into_iter()
            .find(|file| file.file_name().to_string_lossy().starts_with(&format!("{number:02}-")))
            .unwrap();
        let recording: Value = std::fs::read_to_string(file.path()).unwrap().parse().unwrap();
        let exchanges = recording["exchanges"].as_array().unwrap().clone();
        let chosen = exchanges
            .iter()
            .enumerate()
            .filter(|(index, _)| played.is_empty() || played.contains(index));
        let world = World::default();
        let client = world.client_on(
            Rc::new(Player(RefCell::new(
                chosen.map(|(_, exchange)| (exchange.clone(), false)).collect(),
            ))),
            "any",
        );
        Self { exchanges, world, client }
    }

    /// The resource that an exchange's URL names, without the last `dropped` segments.
    fn above(&self, index: usize, dropped: usize) -> ResourceId {
        let path = path_of(self.exchanges[index]["request"]["url"].as_str().unwrap());
        path.rsplitn(dropped + 1, '/').last().unwrap().parse().unwrap()
    }

    fn id(&self, index: usize) -> ResourceId {
        self.above(index, 0)
    }

    fn run<T>(&self, work: impl AsyncFnOnce(&Client) -> T) -> T {
        self.world.clock.run(work(&self.client))
    }

    fn delete(&self, index: usize) -> Result<Deleted, ArmError> {
        self.run(async |client| client.delete(&self.id(index), Some("2020-06-01"), &[]).await)
    }

    fn read(&self, index: usize) -> Result<Option<Value>, ArmError> {
        self.run(async |client| client.read(&self.id(index), Some("2020-06-01")).await)
    }

    /// Sends the recorded request, and follows it to its end.
    fn complete(&self, index: usize) -> Result<Option<Value>, ArmError> {
        let request = &self.exchanges[index]["request"];
        let (method, path) = (
            Method::parse(request["method"].as_str().unwrap()).unwrap(),
            path_of(request["url"].as_str().unwrap()),
        );
        self.run(async |client| {
            client.complete(&Call::new(method, &ResourceId::tenant(), &path, "2020-06-01")).await
        })
    }
}

fn submission() -> Submission {
    Submission {
        location: None,
        tags: Default::default(),
        template: json!({}),
        parameters: json!({}),
    }
}

fn codes(error: &ArmError) -> Vec<&str> {
    error.causes.iter().map(|cause| cause.code.as_str()).collect()
}

pub fn check(folder: &Path) {
    let open = |number, played: &[usize]| Recording::open(folder, number, played);
    deployments(&open);
    what_if(&open);
    stacks(&open);
    deletes(&open);
    errors_and_lists(&open);
    // (recording, PUT, GET)
    let pairs = [
        (23, 0, 1),
        (24, 1, 2),
        (24, 3, 4),
        (26, 0, 2),
        (27, 0, 2),
        (27, 3, 4),
        (27, 5, 7),
        (28, 0, 1),
    ];
    // Where no GET was recorded, the PUT's own reply stands in.
    for (number, put, get) in pairs.into_iter().chain([(24, 0, 0), (26, 3, 3)]) {
        let recording = open(number, &[]);
        assert_unchanged(
            &recording.id(put),
            &recording.exchanges[put]["request"]["body"],
            &recording.exchanges[get]["response"]["body"],
        );
    }
    println!(
        "recordings: the client agrees with each that it has a call for, and every PUT plans as \
         unchanged"
    );
}

type Open<'a> = &'a dyn Fn(u32, &[usize]) -> Recording;

fn what_if(open: Open) {
    let ask = |played: &[usize]| {
        let recording = open(9, played);
        let id = recording.above(played[0], 1);
        let answer = recording.run(async |client| client.what_if(&id, &submission()).await);
        let changes = answer.unwrap().changes;
        Value::from_iter(changes.iter().map(|change| change["changeType"].clone()))
    };
    assert_eq!(ask(&[0, 1]), json!(["Create", "Create"]));
    assert_eq!(ask(&[2, 3]), json!(["Modify", "NoChange"]));
    assert_eq!(ask(&[4, 5, 6]), json!(["Modify", "Modify", "Modify"]));
}

fn deployments(open: Open) {
    let deploy = |recording: &Recording, index| {
        recording.run(async |client| {
            client.start_deployment(&recording.id(index), &submission()).await?;
            client.await_deployment(&recording.id(index), async || {}).await
        })
    };
    let operations = |recording: &Recording, index| {
        recording.run(async |client| client.operations(&recording.id(index), None).await).unwrap()
    };

    let recording = open(1, &[]);
    let validated =
        recording.run(async |client| client.validate(&recording.id(1), &submission()).await);
    assert_eq!(validated.unwrap().len(), 3);
    let deployment = deploy(&recording, 1).unwrap();
    assert!(
        deployment.succeeded()
            && deployment.output_resources().count() == 2
            && deployment.started_at() < deployment.changed_at()
    );
    assert!(
        deployment.started_at().is_some()
            && deployment
                .outputs()
                .any(|(name, _)| name.eq_ignore_ascii_case("AZURE_STORAGE_ACCOUNT_ID"))
    );

    let recording = open(2, &[0, 3, 4]);
    let deployment = deploy(&recording, 0).unwrap();
    assert!(
        !deployment.succeeded()
            && deployment.output_resources().count() == 0
            && deployment.error().unwrap().cause().code != "DeploymentFailed"
    );
    let (made, failed): (Vec<_>, Vec<_>) = operations(&recording, 0)
        .0
        .into_iter()
        .filter(|found| found.writes)
        .partition(|found| found.succeeded());
    assert!(
        made.len() == 5
            && failed[0].target.is_type("Microsoft.Compute/virtualMachines")
            && failed[0].error.is_some()
    );

    let recording = open(3, &[]);
    assert!(deploy(&recording, 1).unwrap().succeeded());
    assert_eq!(
        operations(&recording, 1)
            .0
            .iter()
            .filter(|found| found.writes && found.at.is_some())
            .count(),
        6
    );

    let recording = open(4, &[]);
    let innermost = operations(&recording, 0)
        .0
        .into_iter()
        .find(|found| !found.is_module() && found.error.is_some())
        .unwrap();
    assert_eq!(innermost.error.unwrap().kind, ErrorKind::ApiVersion);
    let deployment =
        recording.run(async |client| client.deployment(&recording.id(0)).await).unwrap().unwrap();
    assert!(codes(&deployment.error().unwrap()).contains(&"NoRegisteredProviderFound"));

    let recording = open(5, &[]);
    let (_, lost) = operations(&recording, 0);
    assert!(
        lost.len() == 1 && lost[0].scope() != recording.id(0).scope(),
        "the module in the other group was not recorded"
    );

    let recording = open(6, &[]);
    recording.run(async |client| client.cancel_deployment(&recording.id(0)).await).unwrap();
    assert_eq!(deploy(&recording, 0).unwrap().state(), "Canceled");

    let recording = open(7, &[]);
    assert_eq!(codes(&deploy(&recording, 0).unwrap_err()), ["InvalidTemplate"]);
    let preflight = recording
        .run(async |client| client.validate(&recording.above(1, 1), &submission()).await)
        .unwrap_err();
    assert!(
        !codes(&preflight).contains(&"InvalidTemplateDeployment")
            && !codes(&preflight).contains(&"PreflightValidationCheckFailed")
    );
    assert_eq!(deploy(&recording, 2).unwrap_err().kind, ErrorKind::Server);
    assert!(
        recording.run(async |client| client.deployment(&recording.id(3)).await).unwrap().is_none()
    );

    let recording = open(8, &[]);
    assert!(
        deploy(&recording, 0).unwrap().parameter("hostingPlanName").is_null()
            && operations(&recording, 0).0[0].writes
    );

    let recording = open(25, &[]);
    let deployment =
        recording.run(async |client| client.deployment(&recording.id(0)).await).unwrap().unwrap();
    let settings: Vec<_> =
        deployment.output_resources().filter(|id| id.name() == "appsettings").collect();
    assert!(
        !settings.is_empty()
            && settings.iter().all(|id| armplan_resource::types::of(id).can_delete == Some(false))
    );
}

fn stacks(open: Open) {
    for (number, put, members) in [(11, 2, 2), (12, 0, 1)] {
        let recording = open(number, &[]);
        let stack =
            recording.run(async |client| client.stack(&recording.id(put)).await).unwrap().unwrap();
        let updated = recording
            .run(async |client| {
                client.update_stack(&stack, &submission(), &|| Box::pin(async { true })).await
            })
            .unwrap();
        assert!(
            updated.error().is_none()
                && updated.resources().count() == members
                && updated.deployment().is_some()
                && updated.created_at().is_some()
        );
    }
    assert_eq!(open(11, &[5, 6]).delete(5), Ok(Deleted::Confirmed));
    let recording = open(13, &[]);
    let stacks = recording.run(async |client| client.stacks(&recording.above(0, 3)).await).unwrap();
    assert!(
        stacks.len() == 3
            && stacks
                .iter()
                .all(|stack| stack.error().is_some_and(|error| !error.cause().message.is_empty()))
    );
}

fn deletes(open: Open) {
    let recording = open(14, &[]);
    assert_eq!(
        [recording.delete(0), recording.delete(2)],
        [Ok(Deleted::Confirmed), Ok(Deleted::Confirmed)]
    );
    let began = recording.world.clock.now();
    assert_eq!(
        (recording.delete(5), (recording.world.clock.now() - began).as_secs()),
        (Ok(Deleted::Confirmed), 10 + 30)
    );

    let blocked = open(15, &[]).delete(0).unwrap_err();
    assert_eq!(
        (blocked.kind, codes(&blocked)),
        (ErrorKind::InUse, vec!["InUseSubnetCannotBeDeleted", "PublicIPAddressCannotBeDeleted"])
    );

    let recording = open(16, &[]);
    assert_eq!(
        [0, 2, 4].map(|index| recording.delete(index)),
        [Ok(Deleted::Confirmed), Ok(Deleted::Confirmed), Ok(Deleted::AlreadyGone)]
    );
    assert_eq!(open(22, &[1]).delete(1).unwrap_err().cause().code, "PreconditionFailed");
    assert_eq!(open(22, &[2]).delete(2), Ok(Deleted::Confirmed));

    let recording = open(23, &[]);
    let remains = armplan_resource::types::of(&recording.id(2))
        .rules
        .soft_delete
        .as_ref()
        .unwrap()
        .remains(&recording.id(2), "West US");
    assert_eq!((recording.delete(2), remains), (Ok(Deleted::Confirmed), Some(recording.id(3))));
    assert!(
        recording.read(3).unwrap().is_some()
            && recording.complete(4).unwrap().is_some()
            && recording.read(7).unwrap().is_none()
    );
    assert_eq!(open(24, &[5]).delete(5), Ok(Deleted::Confirmed));
    assert_eq!(open(26, &[]).complete(0).unwrap().unwrap()["kind"], "Storage");
    assert_eq!(open(27, &[]).complete(0).unwrap().unwrap()["status"], "Succeeded");
}

fn errors_and_lists(open: Open) {
    let recording = open(17, &[]);
    assert!((0..5).all(|index| recording.read(index) == Ok(None)));
    assert_eq!(recording.read(5).unwrap_err().kind, ErrorKind::ApiVersion);

    use ErrorKind::{Forbidden, InUse, Refused, Server, Unregistered};
    let kinds =
        [0, 1, 2, 3, 4, 5, 6].map(|index| open(18, &[index]).complete(index).unwrap_err().kind);
    assert_eq!(kinds, [Server, InUse, Forbidden, Unregistered, Refused, Refused, Refused]);

    let recording = open(10, &[]);
    assert!(
        recording
            .run(async |client| client.deployments(&recording.above(0, 3)).await)
            .unwrap()
            .is_empty()
    );
    for (number, index, suffix) in [
        (19, 3, "/providers/Microsoft.Authorization/locks"),
        (20, 0, "/providers/Microsoft.Authorization/permissions"),
        (28, 2, "/resources"),
    ] {
        let recording = open(number, &[]);
        let call =
            Call::get(&recording.above(index, suffix.matches('/').count()), suffix, "2020-06-01");
        assert_eq!(
            Value::from(recording.run(async |client| client.list(&call).await).unwrap()),
            recording.exchanges[index]["response"]["body"]["value"]
        );
    }
    let recording = open(21, &[]);
    let listing = recording
        .run(async |client| client.provider(&recording.above(0, 2), "Microsoft.Web").await)
        .unwrap();
    assert_eq!(listing["resourceTypes"].as_array().unwrap().len(), 63);
}

/// With no record to help: only the template and what Azure returned.
fn assert_unchanged(id: &ResourceId, written: &Value, read: &Value) {
    use armplan_format::{ChangeId, Consents};
    use armplan_plan::{Declared, Module, Outline};
    let declared = Declared {
        id_is_secret: false,
        is_serial: false,
        id: ChangeId::Known(id.clone()),
        pattern: Default::default(),
        resource_type: id.resource_type(),
        api_version: "2020-06-01".into(),
        body: written.clone().into(),
        revealed: None,
        maybe: false,
        only_if_absent: false,
        managed: true,
        module: 0,
        declaration: String::new(),
        address: String::new(),
        depends_on: Vec::new(),
        source: serde_json::from_value(
            json!({"file": "", "line": 1, "column": 1, "endLine": 1, "endColumn": 1}),
        )
        .unwrap(),
    };
    let outline = Outline {
        resources: vec![declared],
        modules: vec![Module::default()],
        ..Outline::default()
    };
    let workload = Workload {
        ending: None,
        mistyped_in: Vec::new(),
        new_texts: Default::default(),
        if_found: None,
        leftovers: None,
        if_unchanged: Vec::new(),
        resting_on_azure: None,
        moved_to: Default::default(),
        has_blank_file: false,
        repeated_keys: Vec::new(),
        namesake_folders: Vec::new(),
        files_still_there: Vec::new(),
        revision: Default::default(),
        name: "main".into(),
        scope: id.scope(),
        deployment: "main".into(),
        wanted: Some(outline.into()),
        older: None,
        made_from: None,
        given_secrets: Default::default(),
        older_file: None,
        unrelated_evidence: None,
        record: Record::new("main", &id.scope()),
        must_deploy: false,
    };
    let mut live = Live::default();
    live.answer(Query::Resource(id.clone()), Answer::Found(read.clone()));
    let draft = decide(&Question {
        is_surveyed_later: false,
        is_write_only: &|_, _| false,
        policy: None,
        workloads: vec![workload.into()],
        destroy: false,
        asked: &Default::default(),
        consents: &Consents::default(),
        notes: Vec::new(),
        bystanders: &[],
        absent: Vec::new(),
        live: Some(&live),
    });
    assert_eq!(draft.changes[0].action, Action::Unchanged, "{id}: {:#?}", draft.changes[0].diff);
}
