//! What a model may do beyond the strict defaults, over MCP or in the shell.

use clap::Args;
use wellworn::Config;

#[derive(Args, Clone, Default, PartialEq)]
pub struct Grants {
    /// Let steps run JavaScript in pages
    #[arg(long, conflicts_with = "no_js")]
    allow_js: bool,
    /// Let steps read and change localStorage and sessionStorage
    #[arg(long)]
    allow_storage: bool,
    /// Let a password be typed as it is, and not as ${SECRET:name}
    #[arg(long)]
    allow_literal_passwords: bool,
    /// Let a secret that has no origins go to the first site where it is used
    #[arg(long)]
    allow_unbound_secrets: bool,
    /// Let tabs open file: and other URLs that are not web pages
    #[arg(long)]
    allow_local_urls: bool,
    /// Let the live view be opened, and its address be told
    #[arg(long)]
    allow_live_view: bool,
    /// Let flows run on this origin as well as their own; may be repeated
    #[arg(long, value_name = "ORIGIN")]
    flow_origin: Vec<String>,
    /// Give `browse` no model, whatever keys the environment or .env holds
    #[arg(long)]
    no_model: bool,
}

impl Grants {
    /// The caller is a model that reads pages, so it has only what a flag grants.
    pub fn restrict(&self, config: &mut Config) {
        config.goal.environment = !self.no_model;
        let policy = &mut config.policy;
        policy.run_js &= self.allow_js;
        policy.storage = self.allow_storage;
        policy.literal_passwords = self.allow_literal_passwords;
        policy.unbound_secrets = self.allow_unbound_secrets;
        policy.local_urls = self.allow_local_urls;
        policy.live_view = self.allow_live_view;
        policy.flow_origins.clone_from(&self.flow_origin);
    }
}
