//! The command line, as clap reads it.

use std::collections::BTreeSet;
use std::path::PathBuf;

use armplan_resource::{Cloud, ResourceId, Target};
use armplan_sim::Habit;
use clap::builder::NonEmptyStringValueParser as Text;
use clap::{Args, Parser, Subcommand, ValueEnum};

const EXAMPLES: &str = "\
Examples:
  armplan plan main.bicep --from old/main.bicep
      What changes between two versions, offline
  armplan plan --git origin/main..HEAD --output markdown
      A comment for a pull request
  armplan apply main.bicepparam --subscription ID --resource-group rg-shop --workload shop
      Plan against Azure, confirm, deploy, and delete what the template no longer has
  armplan destroy --subscription ID --resource-group rg-shop --workload shop
      Delete what the workload made

The token comes from ARMPLAN_TOKEN, else from the Azure CLI.
Exit codes: 0 success, 1 bad input or something left undone, 2 a wrong call, 5 --fail-on matched.";

/// Plan, apply and destroy for Azure ARM and Bicep templates
#[derive(Parser)]
#[command(name = "armplan", version, after_help = EXAMPLES)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// List a template's resources and outputs, offline
    #[command(after_help = "Example:\n  armplan expand main.json --parameters prod.json \
                            --parameters size=3 --output json")]
    Expand(Expand),
    /// Find what Azure will refuse or ignore. Exits 1 if any finding is an error
    #[command(after_help = "Example:\n  armplan check main.bicepparam --types \
                            bicep-types-az/generated")]
    Check(Check),
    /// Show what would be created, changed and deleted
    #[command(after_help = "Examples:\n  armplan plan main.json --from old.json\n  armplan plan \
                            main.bicep --live --subscription ID --resource-group rg --out \
                            plan.json")]
    Plan(Plan),
    /// Deploy a template, then delete what it no longer has
    #[command(after_help = "Examples:\n  armplan apply main.bicep --subscription ID \
                            --resource-group rg\n  armplan apply --plan plan.json --yes")]
    Apply(Apply),
    /// Delete what a workload, a template or a past deployment made
    #[command(after_help = "Examples:\n  armplan destroy --name shop --subscription ID \
                            --resource-group rg\n  armplan destroy --stack shop --subscription \
                            ID --resource-group rg")]
    Destroy(Destroy),
    /// List what a scope holds, whose each resource is, and what seems left behind
    #[command(after_help = "Example:\n  armplan inventory --subscription ID --output json")]
    Inventory(Inventory),
    /// Show what has changed in Azure since each workload was last applied
    #[command(after_help = "Example:\n  armplan drift --subscription ID --output markdown \
                            --detailed-exit-code")]
    Drift(Drift),
    /// Print the ARM template that a Bicep file compiles to
    Build(Build),
    /// Export or import a workload's ownership record
    #[command(subcommand)]
    Record(RecordCommand),
    /// Save the Azure policies of a target, to plan against them with no credentials
    #[command(subcommand)]
    Policy(PolicyCommand),
    /// Serve the ARM simulator on loopback, and print its URL
    Sim {
        /// 0 picks a free port
        #[arg(long, default_value_t = 8642)]
        port: u16,
        /// Be as awkward as Azure can be: `all`, or names with commas between them
        #[arg(long, value_name = "NAMES", value_parser = Habit::parse_list)]
        habits: Option<BTreeSet<Habit>>,
    },
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
}

#[derive(Subcommand)]
pub enum RecordCommand {
    /// Print the record of the workload named
    Export(TargetArgs),
    /// Store an exported record, merged towards not deleting with any that is there
    Import {
        file: String,
        #[command(flatten)]
        target: TargetArgs,
    },
}

#[derive(Subcommand)]
pub enum PolicyCommand {
    /// Print the assignments that apply to a target, with their definitions, exemptions and aliases
    #[command(after_help = "Example:\n  armplan policy export --subscription ID --resource-group \
                            rg --out policy/prod.json")]
    Export {
        /// Write this file instead
        #[arg(long, value_name = "FILE")]
        out: Option<PathBuf>,
        #[command(flatten)]
        target: TargetArgs,
    },
}

#[derive(Args)]
pub struct Expand {
    /// An ARM template, a .bicep or a .bicepparam file, a URL, or an azd project's azure.yaml
    pub template: String,
    #[command(flatten)]
    pub input: InputArgs,
    #[command(flatten)]
    pub target: TargetArgs,
    /// Print secrets in clear
    #[arg(long)]
    pub show_secrets: bool,
    #[arg(long, value_enum, default_value_t)]
    pub output: Format,
}

#[derive(Args)]
pub struct Check {
    /// An ARM template, a .bicep or a .bicepparam file, a URL, or an azd project's azure.yaml
    pub template: String,
    /// Also ask Azure: about api-versions, locations, names and ids
    #[arg(long)]
    pub live: bool,
    #[command(flatten)]
    pub checks: CheckArgs,
    /// A file of decisions, which may silence findings. One beside the template counts too
    #[arg(long, value_name = "FILE")]
    pub decisions: Option<String>,
    #[arg(long, value_enum, default_value_t)]
    pub output: CheckFormat,
    #[command(flatten)]
    pub input: InputArgs,
    #[command(flatten)]
    pub target: TargetArgs,
}

#[derive(Args)]
pub struct CheckArgs {
    /// Check against the exact types in this folder, the `generated` of Azure/bicep-types-az
    #[arg(long, value_name = "DIR", env = "ARMPLAN_TYPES", value_parser = Text::new())]
    pub types: Option<String>,
    /// Also check against the Azure policies in this JSON file, or in this folder of them
    #[arg(long, value_name = "PATH", value_parser = Text::new())]
    pub policy: Vec<String>,
}

#[derive(Args)]
pub struct Inventory {
    #[arg(long, value_enum, default_value_t)]
    pub output: Format,
    #[command(flatten)]
    pub target: TargetArgs,
}

#[derive(Args)]
pub struct Drift {
    #[arg(long, value_enum, default_value_t)]
    pub output: DriftFormat,
    /// Exit 3 if anything has drifted
    #[arg(long)]
    pub detailed_exit_code: bool,
    /// Ignore the paths in this file too, beside those of each workload's last apply and of an
    /// armplan.decisions.json here
    #[arg(long, value_name = "FILE")]
    pub decisions: Option<String>,
    #[command(flatten)]
    pub target: TargetArgs,
}

#[derive(Args)]
pub struct Build {
    pub template: String,
    #[command(flatten)]
    pub input: InputArgs,
}

#[derive(Args)]
pub struct Plan {
    #[command(flatten)]
    pub what: What,
    /// Read Azure, instead of planning offline
    #[arg(long)]
    pub live: bool,
    /// Also run ARM's own checks of policy and providers
    #[arg(long, requires = "live")]
    pub validate: bool,
    /// Also ask ARM's what-if and validate, and warn of each resource on which they disagree
    #[arg(long, requires = "live", conflicts_with = "destroy")]
    pub cross_check: bool,
    /// Plan the removal of everything
    #[arg(long)]
    pub destroy: bool,
    /// Write the plan file too
    #[arg(long, value_name = "PLAN")]
    pub out: Option<PathBuf>,
    #[arg(long, value_enum, default_value_t)]
    pub output: PlanFormat,
    /// Write the findings, risks and warnings to this file too, as SARIF
    #[arg(long, value_name = "FILE")]
    pub sarif: Option<PathBuf>,
    /// Exit 5 if the plan has one of these, or is too incomplete to tell
    #[arg(long, value_enum, value_name = "KIND,…", value_delimiter = ',')]
    pub fail_on: Vec<FailOn>,
    /// Where the page is hosted. Markdown has a link only with this [default for `--output link`:
    /// http://127.0.0.1:8080/]
    #[arg(long, value_name = "URL", env = "ARMPLAN_PAGE_URL")]
    pub page_url: Option<String>,
    /// Put the files in the link, without their secrets
    #[arg(long)]
    pub link_sources: bool,
    /// Hide subscription and tenant ids in the link
    #[arg(long)]
    pub mask_ids: bool,
    /// Exit 3 if the plan has changes, and 4 if it has deletes
    #[arg(long)]
    pub detailed_exit_code: bool,
}

#[derive(Args)]
pub struct Apply {
    #[command(flatten)]
    pub what: What,
    /// Carry out this plan file, or refuse if it is stale. Give secrets again with --parameters
    #[arg(long, value_name = "PLAN")]
    pub plan: Option<String>,
    #[command(flatten)]
    pub run: RunArgs,
}

#[derive(Args)]
pub struct Destroy {
    #[command(flatten)]
    pub what: What,
    #[command(flatten)]
    pub run: RunArgs,
}

#[derive(Args)]
pub struct RunArgs {
    /// Do not ask for confirmation. It is never consent to a held or blocked delete
    #[arg(long)]
    pub yes: bool,
    /// `json` prints the receipt
    #[arg(long, value_enum, default_value_t)]
    pub output: Format,
}

/// What plan, apply and destroy have in common.
#[derive(Args)]
pub struct What {
    /// An ARM template, a .bicep or a .bicepparam file, a URL, or an azd project's azure.yaml
    pub template: Option<String>,
    /// Show what is unchanged, and differences of form
    #[arg(long)]
    pub verbose: bool,
    #[command(flatten)]
    pub checks: CheckArgs,
    #[command(flatten)]
    pub input: InputArgs,
    #[command(flatten)]
    pub target: TargetArgs,
    #[command(flatten)]
    pub evidence: EvidenceArgs,
    #[command(flatten)]
    pub decisions: DecisionArgs,
}

#[derive(Args)]
#[command(next_help_heading = "Input")]
pub struct InputArgs {
    /// A parameter file, values, or their JSON, as the Azure CLI takes them. Later ones win
    #[arg(long, short, value_name = "FILE|NAME=VALUE")]
    pub parameters: Vec<String>,
    /// Bicep's module cache [default: ~/.bicep]
    #[arg(long, value_name = "DIR")]
    pub bicep_cache: Option<String>,
    /// Where the template is published, for links that it makes from its own address
    #[arg(long, value_name = "URL")]
    pub template_uri: Option<String>,
    /// Download linked templates, and restore registry modules into Bicep's cache
    #[arg(long)]
    pub fetch: bool,
    /// Fill ${VAR} placeholders from the environment
    #[arg(long)]
    pub env: bool,
    /// Fill ${VAR} placeholders from this file, and then from the environment
    #[arg(long, value_name = "FILE")]
    pub env_file: Option<String>,
    /// The environment of an azd project [default: AZURE_ENV_NAME, else the project's default]
    #[arg(long, short, value_name = "NAME", value_parser = Text::new())]
    pub environment: Option<String>,
    /// Go on although a parameter still holds a placeholder
    #[arg(long)]
    pub accept_placeholders: bool,
}

#[derive(Args)]
#[command(next_help_heading = "Target")]
pub struct TargetArgs {
    #[arg(long, value_name = "ID", value_parser = Text::new())]
    tenant: Option<String>,
    #[arg(long, value_name = "ID", value_parser = Text::new())]
    subscription: Option<String>,
    #[arg(long, short = 'g', value_name = "NAME", value_parser = Text::new())]
    resource_group: Option<String>,
    #[arg(long, value_name = "ID", value_parser = Text::new())]
    management_group: Option<String>,
    /// The deployment's location or, offline, the group's
    #[arg(long, short, value_parser = Text::new())]
    pub location: Option<String>,
    /// The deployment's name [default: the template's file name]
    #[arg(long, short, value_parser = Text::new())]
    name: Option<String>,
    /// The stable name that ownership is recorded under [default: --name]
    #[arg(long, value_name = "NAME", value_parser = Text::new())]
    pub workload: Option<String>,
    /// ARM's address, which also picks the cloud. Plain HTTP only on loopback [default: the public
    /// cloud's]
    #[arg(long, value_name = "URL")]
    pub endpoint: Option<String>,
}

#[derive(Args)]
#[command(next_help_heading = "Evidence of what was deployed")]
pub struct EvidenceArgs {
    /// An older version of the template
    #[arg(long, value_name = "OLD")]
    pub from: Option<String>,
    /// The parameters that it was deployed with [default: --parameters]
    #[arg(long, value_name = "FILE|NAME=VALUE", requires = "from")]
    pub from_parameters: Vec<String>,
    /// The name that it was deployed under [default: --name]
    #[arg(long, value_name = "NAME", requires = "from")]
    pub from_name: Option<String>,
    /// The change between two commits of the repository here
    #[arg(long, value_name = "BASE..HEAD")]
    #[arg(conflicts_with_all = ["from", "deployment", "series", "stack"])]
    pub git: Option<String>,
    /// A past deployment's operations
    #[arg(long, value_name = "NAME")]
    pub deployment: Vec<String>,
    /// The operations of every deployment whose name starts with this
    #[arg(long, value_name = "PREFIX", value_parser = Text::new())]
    pub series: Vec<String>,
    /// A deployment stack's list
    #[arg(long, value_name = "NAME")]
    pub stack: Option<String>,
}

#[derive(Args)]
#[command(next_help_heading = "Decisions")]
pub struct DecisionArgs {
    /// A file of decisions. An armplan.decisions.json beside the template, or here, counts too
    #[arg(long, value_name = "FILE")]
    pub decisions: Option<String>,
    /// Consent to a delete that is held, or that would be a detach
    #[arg(long, value_name = "ID")]
    pub delete: Vec<ResourceId>,
    /// Leave it in Azure, and forget it
    #[arg(long, value_name = "ID")]
    pub detach: Vec<ResourceId>,
    /// Never delete it. An apply stores that for later runs, and a plan does not
    #[arg(long, value_name = "ID")]
    pub protect: Vec<ResourceId>,
    /// Lift a protection
    #[arg(long, value_name = "ID")]
    pub unprotect: Vec<ResourceId>,
    /// Let what someone else made or owns go along
    #[arg(long, value_name = "ID")]
    pub include: Vec<ResourceId>,
    /// Let all that a plan showed inside it go along, and nothing that comes later. The plan gives
    /// the fingerprint
    #[arg(long, value_name = "ID=FINGERPRINT", value_parser = shown_contents)]
    pub include_contents: Vec<(ResourceId, String)>,
    /// Delete it before the deployment
    #[arg(long, value_name = "ID")]
    pub delete_first: Vec<ResourceId>,
    /// Purge what a soft delete leaves, or has left
    #[arg(long, value_name = "ID")]
    pub purge: Vec<ResourceId>,
    /// Delete it if it is there
    #[arg(long, value_name = "ID")]
    pub absent: Vec<ResourceId>,
    /// Delete what this template declares, if it is there
    #[arg(long, value_name = "TEMPLATE")]
    pub absent_template: Vec<String>,
    /// Skip all deletes
    #[arg(long)]
    pub no_delete: bool,
    /// Deploy even if no difference can be seen, as when only a secret has changed
    #[arg(long)]
    pub deploy_anyway: bool,
    /// Go on although another run of the workload is unfinished
    #[arg(long)]
    pub take_over: bool,
    /// The template replaces the file that the record names
    #[arg(long)]
    pub accept_other_file: bool,
}

fn shown_contents(text: &str) -> Result<(ResourceId, String), String> {
    let (id, shown) = text.rsplit_once('=').ok_or("copy it whole from the plan, with its `=`")?;
    Ok((ResourceId::parse(id).map_err(|error| error.to_string())?, shown.into()))
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum CheckFormat {
    #[default]
    Text,
    Json,
    Sarif,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum DriftFormat {
    #[default]
    Text,
    Json,
    Markdown,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum PlanFormat {
    #[default]
    Text,
    Json,
    Markdown,
    Link,
    Sarif,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum FailOn {
    Delete,
    DataLoss,
    Privilege,
    Exposure,
    Weakening,
    WillFail,
}

impl TargetArgs {
    pub fn target(&self) -> Target {
        let is_endpoint = |cloud: &Cloud| {
            self.endpoint.as_ref().is_some_and(|url| {
                url.trim_end_matches('/').eq_ignore_ascii_case(cloud.arm_endpoint())
            })
        };
        Target {
            cloud: Cloud::ALL.into_iter().find(is_endpoint).unwrap_or_default(),
            tenant: self.tenant.clone(),
            subscription: self.subscription.clone(),
            resource_group: self.resource_group.clone(),
            management_group: self.management_group.clone(),
            location: self.location.clone(),
            name: self.name.clone(),
        }
    }
}
