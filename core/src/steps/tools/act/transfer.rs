//! `upload` and `download`.

use std::path::{Component, Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::model::config::Policy;
use crate::model::script::arguments::{ArgType, Args, Arguments};
use crate::model::script::target::Target;
use crate::model::script::traits::{Action, Field, Kind, Param, Parameters};
use crate::model::text::quote;
use crate::model::values::OneOrMany;
use crate::page::transfer::{Folder, Saved, Trigger};
use crate::steps::tools::acted::Acted;
use crate::steps::{Catalogue, Context, Tool};

pub(in crate::steps::tools) fn register(catalogue: &mut Catalogue) {
    catalogue.add::<Upload>().add::<Download>();
}

/// Give files to a file input, a button that opens a chooser, or a drop zone.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Upload {
    target: Target,
    /// Files in the folders that the host allows. A relative path is looked for in each.
    paths: OneOrMany<String>,
}

impl Tool for Upload {
    const NAME: &str = "upload";
    const KIND: Kind = Kind::Act;
    const ACTION: Action = Action::Fill(Field::File);
    const PARAMS: Parameters = &[("target", Param::Target), ("paths", Param::Value)];
    type Output = Acted;

    fn check(&self, policy: &Policy) -> Result<()> {
        if self.paths.as_slice().is_empty() {
            return Err(Error::bad_input("give at least one file in \"paths\""));
        }
        // An earlier step may yet make the file, so only its place is checked now.
        self.paths.as_slice().iter().try_for_each(|path| allowed_path(path, policy).map(drop))
    }

    fn run(self, cx: &mut Context) -> Result<Acted> {
        let readable = |given: &String| readable_path(given, cx.workspace.policy());
        let files = self.paths.as_slice().iter().map(readable).collect::<Result<Vec<_>>>()?;
        cx.act(|page| page.upload(&self.target, self.paths.as_slice(), &files))
    }
}

pub(crate) fn readable_path(given: &str, policy: &Policy) -> Result<String> {
    let path = allowed_path(given, policy)?;
    // On Windows a real path starts with `\\?\`, which the browser cannot open.
    let usable =
        dunce::simplified(&path).to_str().filter(|_| path.is_file() && std::fs::File::open(&path).is_ok());
    usable.map(str::to_owned).ok_or_else(|| {
        Error::bad_input(format!("{} is not a file that can be read. Check the path.", quote(given, 200)))
    })
}

/// Refuses an argument of the type `file` that could not be uploaded.
pub(crate) fn check_files(declared: &Arguments, args: &Args, policy: &Policy) -> Result<()> {
    let is_file = |name: &String| declared.get(name).is_some_and(|it| it.kind == Some(ArgType::File));
    args.iter().filter(|(name, _)| is_file(name)).try_for_each(|(name, path)| {
        readable_path(path, policy).map(drop).map_err(|error| error.within(format_args!("argument {name}")))
    })
}

/// Where `given` really leads, if that is in an upload folder. A refusal does not tell whether it exists.
fn allowed_path(given: &str, policy: &Policy) -> Result<PathBuf> {
    let folders: Vec<PathBuf> = policy.upload_dirs.iter().filter_map(|folder| resolved(folder)).collect();
    let places = folders.iter().filter_map(|folder| resolved(&folder.join(given)));
    let allowed = places.filter(|path| folders.iter().any(|folder| path.starts_with(folder)));
    allowed.min_by_key(|path| !path.exists()).ok_or_else(|| {
        let listed: Vec<String> = policy.upload_dirs.iter().map(|it| it.display().to_string()).collect();
        Error::not_allowed(match listed.is_empty() {
            true => "the host allows no uploads. Only it can name a folder for them.".to_owned(),
            false => format!(
                "{} is outside the folders that the host allows uploads from: {}.",
                quote(given, 200),
                listed.join(", ")
            ),
        })
    })
}

/// The path with its links followed, as far as it exists.
fn resolved(path: &Path) -> Option<PathBuf> {
    let path = std::path::absolute(path).ok()?;
    let existing = path.ancestors().find(|part| part.symlink_metadata().is_ok())?;
    let (real, missing) = (existing.canonicalize().ok()?, path.strip_prefix(existing).ok()?);
    let is_plain = missing.components().all(|part| matches!(part, Component::Normal(_)));
    is_plain.then(|| real.components().chain(missing.components()).collect())
}

/// Save a file: the one that clicking a target gives, the one at a URL, or with neither the one that an earlier
/// step started.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Download {
    target: Option<Target>,
    url: Option<String>,
    /// A file name, in place of the site's.
    name: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "SavedFile")]
pub(in crate::steps::tools) struct SavedFile {
    text: String,
    #[serde(flatten)]
    file: Saved,
}

impl From<Saved> for SavedFile {
    fn from(file: Saved) -> Self {
        Self { text: file.to_string(), file }
    }
}

impl Tool for Download {
    const NAME: &str = "download";
    // It acts, and its result is also a run's data.
    const KIND: Kind = Kind::Compute;
    const ACTION: Action = Action::Request;
    const PARAMS: Parameters = &[("target", Param::Target), ("url", Param::Url)];
    type Output = SavedFile;

    fn check(&self, policy: &Policy) -> Result<()> {
        if self.target.is_some() && self.url.is_some() {
            return Err(Error::bad_input("give \"target\" or \"url\", not both"));
        }
        self.url.as_deref().map(|url| policy.check_url(url)).transpose()?;
        self.name.as_deref().map_or(Ok(()), Folder::check_name)
    }

    fn run(self, cx: &mut Context) -> Result<SavedFile> {
        let source = match (&self.target, &self.url) {
            (Some(target), _) => Trigger::Click(target),
            (_, Some(url)) => Trigger::Url(url),
            _ => Trigger::Started,
        };
        let file = cx.page()?.download(source, self.name.as_deref())?;
        Ok(SavedFile { text: cx.act(|_| Ok(()))?.saying(file.to_string()).text, file })
    }
}
