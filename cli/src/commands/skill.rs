//! `wellworn skill`.

use std::path::PathBuf;

use clap::Subcommand;
use serde_json::json;
use wellworn::Code;

use super::write;
use crate::{CommandResult, Failure, Status};

const SKILL: &str = include_str!("../../skill/SKILL.md");
/// A skill's folder must be called as the skill is.
const NAME: &str = "wellworn-shell";

#[derive(Subcommand)]
pub enum Skill {
    /// Print the skill
    Show,
    /// Put the skill where coding agents look for one
    Install {
        /// A folder of skills [default: ~/.agents/skills, and ~/.claude/skills if ~/.claude is there]
        #[arg(long)]
        dir: Option<PathBuf>,
    },
}

impl Skill {
    pub(super) fn run(&self) -> CommandResult {
        let Self::Install { dir } = self else { return Ok((SKILL.trim_end().into(), Status::Done)) };
        let mut paths = Vec::new();
        for skills in dir.clone().map_or_else(usual_folders, |dir| Ok(vec![dir]))? {
            let (folder, file) = (skills.join(NAME), skills.join(NAME).join("SKILL.md"));
            // If this fails, so does the write, which names the cause.
            let _ = std::fs::create_dir_all(folder);
            write(&file, SKILL)?;
            paths.push(file.display().to_string());
        }
        Ok((json!({"text": format!("wrote {}", paths.join(" and ")), "paths": paths}), Status::Done))
    }
}

fn usual_folders() -> Result<Vec<PathBuf>, Failure> {
    let home = dirs::home_dir()
        .ok_or_else(|| Failure::new(Code::Storage, "there is no user's folder. Give --dir."))?;
    let claude = Some(home.join(".claude")).filter(|folder| folder.is_dir());
    Ok([home.join(".agents")].into_iter().chain(claude).map(|folder| folder.join("skills")).collect())
}
