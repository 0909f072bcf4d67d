//! An offline plan of a generated deployment, at two sizes: expand the old and the new template,
//! diff and order.

use std::process::Command;
use std::rc::Rc;

use armplan_format::{Action, Job, Request, Template};
use armplan_planner::{Workspace, plan_offline};
use armplan_syntax::MemoryFiles;
use serde_json::{Value, json};

use super::{Result, Row, Setup, milliseconds, output, peak_megabytes};
use crate::case::{median, medians, target};

/// Each size runs in a process of its own, so that its peak memory is its own.
pub const CHILD_FLAG: &str = "--plan-resources";
const PER_MODULE: usize = 10;
const TURNS: usize = 5;

pub fn measure(_: &Setup) -> Result<Vec<Row>> {
    let child = |resources: &str| -> Result<(f64, Option<f64>)> {
        Ok(serde_json::from_str(&output(
            Command::new(std::env::current_exe()?).args([CHILD_FLAG, resources]),
        )?)?)
    };
    // In turns, so that a busy spell of the machine does not fall on one size alone.
    let turns =
        (0..TURNS).map(|_| Ok((child("1000")?, child("10000")?))).collect::<Result<Vec<_>>>()?;
    let small = median(turns.iter().map(|((time, _), _)| *time).collect());
    let large = median(turns.iter().map(|(_, (time, _))| *time).collect());
    let memory = turns.iter().filter_map(|(_, (_, megabytes))| *megabytes).reduce(f64::max);
    Ok(vec![
        Row {
            measure: "Plan 1,000 and 10,000 resources in modules: expand both versions, diff and \
                      order"
                .into(),
            result: format!("{small:.1} ms and {large:.0} ms: {:.1} times as long", large / small),
            target: "at most 12 times",
            holds: large / small <= 12.0,
        },
        Row {
            measure: "Peak memory of the process at 10,000".into(),
            result: memory
                .map_or("measured only on Linux".into(), |megabytes| format!("{megabytes:.0} MB")),
            target: "at most 256 MB",
            holds: memory.is_some_and(|megabytes| megabytes <= 256.0),
        },
    ])
}

/// The two versions, and the request that compares them.
pub fn input(resources: usize) -> (Workspace, Request) {
    let modules = resources / PER_MODULE;
    // A tenth of the modules goes, a tenth comes, and the rest has a tag changed.
    let (old, new) = (deployment(0, modules, "old"), deployment(modules / 10, modules, "new"));
    let workspace = Workspace::new(Rc::new(MemoryFiles::from_iter([
        ("old.json", old.to_string()),
        ("new.json", new.to_string()),
    ])));
    let input = |entry: &str| Some(Template { entry: entry.into(), ..Template::default() });
    let job = Job {
        template: input("new.json"),
        from: input("old.json"),
        target: target(),
        ..Job::default()
    };
    (workspace, Request::of(vec![job]))
}

/// Prints the median milliseconds and the peak megabytes.
pub fn run_child(resources: usize) {
    let (workspace, request) = input(resources);
    let time = medians(1, |_| {
        let (time, outcome) = milliseconds(|| plan_offline(&workspace, &request, 0));
        let changes = outcome.plan.map_or(Vec::new(), |plan| plan.changes);
        let count = |action| changes.iter().filter(|change| change.action == action).count();
        assert_eq!(
            (count(Action::Create), count(Action::Delete)),
            (resources / 10, resources / 10),
            "{:?}",
            outcome.diagnostics
        );
        time
    });
    println!("{}", json!([time[0], peak_megabytes()]));
}

/// Modules of ten resources each, inside ten outer modules so that no template passes ARM's limits.
fn deployment(first: usize, modules: usize, version: &str) -> Value {
    let module = |name: &str, count: usize, parameters: Value, template: Value| {
        json!({
            "type": "Microsoft.Resources/deployments", "apiVersion": "2022-09-01", "name": name,
            "copy": { "name": "modules", "count": count },
            "properties": {
                "mode": "Incremental", "expressionEvaluationOptions": { "scope": "inner" },
                "parameters": parameters, "template": template,
            },
        })
    };
    let number = "add(parameters('first'), copyIndex())";
    let inner = module(
        &format!("[format('site-{{0}}', {number})]"),
        modules / 10,
        json!({ "site": { "value": format!("[{number}]") } }),
        site(version),
    );
    let batch = json!({ "parameters": { "first": { "type": "int" } }, "resources": [inner] });
    let offset = format!("[add({first}, mul(copyIndex(), {}))]", modules / 10);
    let start = json!({ "first": { "value": offset } });
    json!({ "resources": [module("[format('batch-{0}', copyIndex())]", 10, start, batch)] })
}

/// A security group, a network, four subnets, and an interface in each.
fn site(version: &str) -> Value {
    let resource = |kind: &str, name: &str, count: usize, depends_on: Value, properties: Value| {
        json!({
            "type": format!("Microsoft.Network/{kind}"), "apiVersion": "2023-09-01", "name": name,
            "copy": { "name": kind, "count": count }, "dependsOn": depends_on,
            "location": "[resourceGroup().location]",
            "tags": { "site": "[variables('name')]", "version": version },
            "properties": properties,
        })
    };
    let group = "[resourceId('Microsoft.Network/networkSecurityGroups', variables('name'))]";
    let subnet = "[resourceId('Microsoft.Network/virtualNetworks/subnets', variables('name'), \
                  format('s{0}', copyIndex()))]";
    let rule = json!({
        "name": "https",
        "properties": { "priority": 100, "access": "Allow", "destinationPortRange": "443" },
    });
    let name = "[variables('name')]";
    let security_group =
        resource("networkSecurityGroups", name, 1, json!([]), json!({ "securityRules": [rule] }));
    let space = json!({ "addressSpace": { "addressPrefixes": ["[variables('range')]"] } });
    let network = resource("virtualNetworks", name, 1, json!([]), space);
    let subnets = resource(
        "virtualNetworks/subnets",
        "[format('{0}/s{1}', variables('name'), copyIndex())]",
        4,
        json!([name]),
        json!({
            "addressPrefix": "[cidrSubnet(variables('range'), 24, copyIndex())]",
            "networkSecurityGroup": { "id": group },
        }),
    );
    let configuration = json!({ "name": "one", "properties": { "subnet": { "id": subnet } } });
    let interfaces = resource(
        "networkInterfaces",
        "[format('{0}-{1}', variables('name'), copyIndex())]",
        4,
        json!([subnet]),
        json!({ "ipConfigurations": [configuration] }),
    );
    json!({
        "parameters": { "site": { "type": "int" } },
        "variables": {
            "name": "[format('site-{0}', uniqueString(resourceGroup().id, \
                     string(parameters('site'))))]",
            "range": "[cidrSubnet('10.0.0.0/8', 22, parameters('site'))]",
        },
        "resources": [security_group, network, subnets, interfaces],
    })
}
