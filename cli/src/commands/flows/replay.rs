//! `wellworn flows run`.

use std::path::PathBuf;

use clap::Args;
use serde_json::{Value, json};
use wellworn::{Code, Engine, Session};

use super::is_file;
use super::rows::RowArgs;
use super::{judged, object, refuse_program, write};
use crate::args::{key_value, one_of};
use crate::{CommandResult, Failure};

#[derive(Args)]
pub struct Replay {
    /// The flow's name, or with --approved its file
    #[arg(value_name = "NAME_OR_FILE")]
    pub(super) name: String,
    /// An argument of the flow, with a list or an object as JSON; may be repeated
    #[arg(long = "arg", value_name = "KEY=VALUE", value_parser = key_value)]
    pub(super) args: Vec<(String, String)>,
    /// Run it on this origin instead of the one where it was recorded
    #[arg(long)]
    pub origin: Option<String>,
    /// Run this revision instead of the current one
    #[arg(long, value_name = "N", conflicts_with_all = ["rows", "approved"])]
    revision: Option<u32>,
    /// If a run had this key, print its report and repeat nothing; a loop that was cut off goes on
    #[arg(long, value_name = "KEY")]
    pub(super) idempotency_key: Option<String>,
    /// Go as far as the first commit, stop it, and show what would have been sent
    #[arg(long)]
    pub(super) dry_run: bool,
    /// What runs it: http by default once `flows approve --http` has allowed that, or else browser
    #[arg(long, value_parser = one_of::<Engine>)]
    pub(super) engine: Option<Engine>,
    /// Run the file only if it has this fingerprint, which `flows show FILE` gives
    #[arg(long, value_name = "FINGERPRINT")]
    pub(super) approved: Option<String>,
    /// Write repairs to the file, and to those beside it that use the same element
    #[arg(long, requires = "approved", conflicts_with_all = ["rows", "dry_run"])]
    write_back: bool,
    /// Also write the run's page, or the page of all the rows, to this file
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    #[command(flatten)]
    many: RowArgs,
}

impl Replay {
    pub(super) fn run(&self, session: &Session) -> CommandResult {
        let name = &self.name;
        if is_file(name) {
            refuse_program(name.as_ref())?;
            if self.approved.is_none() {
                // A file that is no flow has a more useful fault to tell.
                session.host().show_flow_file(name)?;
                let message = format!(
                    "a file runs only with --approved FINGERPRINT. Have a person read it first: wellworn flows show {name}"
                );
                return Err(Failure::new(Code::NotAllowed, message));
            }
        }
        if self.approved.is_some() && self.engine == Some(Engine::Http) {
            let message =
                "a flow's file holds no request plan. Leave --engine out to use the browser.".to_owned();
            return Err(Failure::new(Code::NotAllowed, message));
        }
        let (result, status) = if self.many.rows.is_some() {
            self.many.run(session, self)
        } else {
            judged(self.once(session)?)
        }?;
        let page = || match result["runId"].as_str() {
            Some(run) => session.run_page(run),
            None => session.host().rows_page(result.clone()),
        };
        // The work is done, and the caller must hear how, whatever becomes of the page.
        if let Some(Err(failure)) = self.html.as_ref().map(|file| write(file, &page()?)) {
            eprintln!("error: {}", failure.message);
            return Ok((result, failure.status));
        }
        Ok((result, status))
    }

    fn once(&self, session: &Session) -> Result<Value, Failure> {
        let Self { name, origin, idempotency_key, dry_run, .. } = self;
        let mut params = json!({"args": object(&self.args)?, "origin": origin, "idempotencyKey": idempotency_key, "dryRun": dry_run});
        Ok(match &self.approved {
            Some(approved) => {
                (params["file"], params["approved"], params["writeBack"]) =
                    (json!(name), json!(approved), self.write_back.into());
                session.host().call("run_flow_file", params)?
            }
            None => {
                (params["name"], params["version"]) = (json!(name), self.revision.into());
                params["engine"] = json!(self.engine);
                session.call("run_flow", params)?
            }
        })
    }
}
