//! Deployments and stacks.

mod calls;
mod ending;
mod evaluate;
mod history;
mod observe;
mod probe;
mod run;
mod stacks;

pub use history::Deployment;
pub use run::Run;

pub const DEPLOYMENTS: &str = "Microsoft.Resources/deployments";
pub const STACKS: &str = "Microsoft.Resources/deploymentStacks";
