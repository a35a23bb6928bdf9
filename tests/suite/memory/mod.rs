//! What flows do over time: drift, healing, tiers, revisions, merging and finding.

mod drift;
mod finding;
mod merging;
mod real_sites;
mod records;
mod revisions;
mod signing_in;
mod tiers;
