//! The names of deployments. ARM refuses one while another of its name runs in the same scope.

use std::collections::{HashMap, HashSet};

use armplan_plan::{Node, Outline};
use armplan_reason::Finding;
use armplan_resource::ResourceId;

use super::names;
use crate::{Found, Place, Subject};

const DEPLOYMENTS: &str = "Microsoft.Resources/deployments";
/// So many earlier deployments of a name are compared with each.
const MOST_COMPARED: usize = 20;

pub(super) fn check(subject: Subject, found: &mut Vec<Found>) {
    let mut earlier: HashMap<ResourceId, Vec<usize>> = HashMap::new();
    let root = subject.expansion.scope.resource(DEPLOYMENTS, subject.deployment).ok();
    for (index, deployment) in subject.expansion.deployments.iter().enumerate() {
        let (Some(name), place) = (&deployment.name, Place::ModuleName(index)) else { continue };
        // A published module has a leading tab, of which the evaluator warns.
        if let Some(finding) = names::judge(DEPLOYMENTS, name.trim_start_matches('\t')) {
            found.push(place.has(finding));
            continue;
        }
        let id = if deployment.parent.is_none() { &root } else { &deployment.id };
        let Some(id) = id.clone().filter(|_| !deployment.maybe) else { continue };
        let namesakes = earlier.entry(id).or_default();
        let mut compared = namesakes.iter().take(MOST_COMPARED);
        if let Some(is_inside) = compared.find_map(|&other| run_together(subject, other, index)) {
            found.push(place.has(Finding::ModuleNameInUse { name: name.clone(), is_inside }));
        }
        namesakes.push(index);
    }
}

/// If two deployments can run at once: whether the later lies inside the earlier.
fn run_together(subject: Subject, earlier: usize, later: usize) -> Option<bool> {
    let deployments = &subject.expansion.deployments;
    let lineage = |start: usize| {
        let mut path: Vec<_> =
            std::iter::successors(Some(start), |&at| deployments[at].parent).collect();
        path.reverse();
        path
    };
    let (first, second) = (lineage(earlier), lineage(later));
    // The two modules of one template that they lie in.
    let Some((&one, &other)) = first.iter().zip(&second).find(|(one, other)| one != other) else {
        return Some(true);
    };
    // The evaluator reports a template that declares one deployment twice.
    let are_siblings = (one, other) == (earlier, later);
    let take_turns = deployments[one].span == deployments[other].span && deployments[one].is_serial;
    let is_ordered =
        waits_for(subject.outline, one, other) || waits_for(subject.outline, other, one);
    (!are_siblings && !take_turns && !is_ordered).then_some(false)
}

fn waits_for(outline: &Outline, module: usize, other: usize) -> bool {
    let mut seen = HashSet::new();
    let mut waiting = vec![Node::Module(module)];
    while let Some(node) = waiting.pop() {
        if node == Node::Module(other) {
            return true;
        }
        waiting.extend(outline.awaited_by(node).iter().filter(|node| seen.insert(**node)));
    }
    false
}
