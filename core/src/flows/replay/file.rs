//! Runs a flow from its file, and writes its repairs back. Only the host can: its fingerprint stands for the approval.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::Value;

use super::repair::mends;
use super::{Request, Source};
use crate::error::{Error, Result};
use crate::flows::library::bundle::Bundle;
use crate::flows::library::exchange::{PARTS, read_bundle};
use crate::model::memory::flow::Flow;
use crate::model::run::report::Report;
use crate::model::script::assertion::Check;
use crate::model::script::step::{Step, step_at, walk};
use crate::model::text::address::without_query;
use crate::model::text::pattern::after_host;
use crate::model::text::plural;
use crate::model::to_json;
use crate::steps::{Catalogue, Drift, Mode, Workspace};
use crate::store::files::{self, with_json_file};

/// The repairs that the flows of the file under way have come to.
#[derive(Default)]
struct Repairs(Vec<Repair>);

struct Repair {
    origin: String,
    /// What the flow knows of the page that the element is on.
    page: Option<String>,
    old: Step,
    new: Step,
}

pub(crate) fn read(path: &Path, catalogue: &Catalogue) -> Result<Bundle> {
    with_json_file(path, |json| read_bundle(&json, catalogue))
}

/// The file's flow, if the file is as it was when it was approved.
pub(crate) fn open(path: &Path, approved: &str, catalogue: &Catalogue) -> Result<Source> {
    let bundle = read(path, catalogue)?;
    if bundle.fingerprint() != approved.trim() {
        let file = path.display();
        return Err(Error::not_allowed(format!(
            "{file} does not have the fingerprint that was approved, so nothing was run. Have a person read it: \
             wellworn flows show {file}"
        )));
    }
    Ok(Source::File(Box::new(bundle.flow), Arc::new(bundle.parts)))
}

pub(crate) fn run(
    workspace: &mut Workspace,
    path: &Path,
    approved: &str,
    request: Request,
    is_dry: bool,
    writes_back: bool,
) -> Result<Report> {
    let (source, catalogue) = (open(path, approved, workspace.catalogue)?, workspace.catalogue);
    let mode = Mode::default().unrecorded().dry_if(is_dry);
    let report = workspace.in_context(mode, None, None, |cx| source.run(request, cx));
    let Repairs(repairs) = std::mem::take(workspace.state());
    let mut report = report.map_err(|error| workspace.vault.lock().redact_error(error))?;
    for Repair { old, new, .. } in &repairs {
        let targets = old.target().zip(new.target());
        report.text.extend(targets.map(|(old, new)| format!("\nrepair: {new} in place of {old}")));
    }
    if !writes_back {
        report.text.extend(
            (!repairs.is_empty()).then_some("\nThe file is unchanged. To have it mended, pass --write-back."),
        );
        return Ok(report);
    }
    for file in neighbours(path).into_iter().filter(|_| !repairs.is_empty()) {
        // The work is done whatever becomes of the files, and the caller must hear so.
        match mend_file(&file, &repairs, catalogue) {
            Ok(None) => {}
            Ok(Some((count, fingerprint))) => {
                report.text += &format!(
                    "\nmended {} in {}, whose fingerprint is now {fingerprint}",
                    plural(count, "step"),
                    file.display()
                );
            }
            Err(error) => report.text += &format!("\nwarning: {error}"),
        }
    }
    Ok(report)
}

pub(super) fn note_repairs(flow: &Flow, drift: &Drift, report: &Report, workspace: &mut Workspace) {
    for mend in mends(flow, drift, report) {
        let Some(old) = step_at(&flow.steps, &mend.path) else { continue };
        let Repairs(repairs) = workspace.state();
        let repair = Repair {
            origin: flow.origin.clone(),
            page: page_of(old, flow),
            old: old.clone(),
            new: mend.step,
        };
        if !repairs.iter().any(|known| known.is_for(old, flow)) {
            repairs.push(repair);
        }
    }
}

/// The path of the page that the flow last opened or came to, before this one of its steps.
fn page_of(step: &Step, flow: &Flow) -> Option<String> {
    let page_after = |step: &Step| {
        let checked = step.expect.iter().find_map(|it| match &it.check {
            Check::Url(url) => url.path_equals.clone().or(url.path.clone()),
            _ => None,
        });
        checked.or_else(|| {
            Some(format!("/{}", after_host(without_query(step.text_param("url")?)).unwrap_or_default()))
        })
    };
    walk(&flow.steps).take_while(|other| !std::ptr::eq(*other, step)).filter_map(page_after).last()
}

impl Repair {
    /// Whether a step of a flow uses the very element that was repaired: found the same way, on the same page.
    fn is_for(&self, step: &Step, flow: &Flow) -> bool {
        let aim = |step: &Step| {
            (step.target(), step.recorded.as_ref().map(|it| (it.element.clone(), it.writes.clone())))
        };
        flow.origin == self.origin && aim(step) == aim(&self.old) && page_of(step, flow) == self.page
    }
}

/// The file, and the other JSON files in its folder.
fn neighbours(path: &Path) -> Vec<PathBuf> {
    let folder = path.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let names = std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.file_name());
    let others = names.filter(|name| Some(&**name) != path.file_name()).map(|name| path.with_file_name(name));
    let mut others: Vec<PathBuf> =
        others.filter(|it| it.extension().is_some_and(|it| it == "json") && it.is_file()).collect();
    others.sort();
    [path.to_owned()].into_iter().chain(others).collect()
}

/// Changes only the keys that say which element a step is for. Gives how many steps, and the new fingerprint.
fn mend_file(path: &Path, repairs: &[Repair], catalogue: &Catalogue) -> Result<Option<(usize, String)>> {
    // A folder of flows has other files too.
    let Ok((mut json, bundle)) =
        with_json_file(path, |json| read_bundle(&json, catalogue).map(|it| (json, it)))
    else {
        return Ok(None);
    };
    let mut count = mend_steps(&mut json["steps"], &bundle.flow.steps, &bundle.flow, repairs);
    for (n, part) in bundle.parts.iter().enumerate() {
        count += mend_steps(&mut json[PARTS][n]["steps"], &part.steps, part, repairs);
    }
    if count == 0 {
        return Ok(None);
    }
    let fingerprint = read_bundle(&json, catalogue)?.fingerprint();
    files::replace(path, &format!("{json:#}\n")).map(|()| Some((count, fingerprint)))
}

/// `written` is the JSON that `steps` were read from.
fn mend_steps(written: &mut Value, steps: &[Step], flow: &Flow, repairs: &[Repair]) -> usize {
    let mut count = 0;
    for (json, step) in written.as_array_mut().into_iter().flatten().zip(steps) {
        if step.is_loop() {
            count += mend_steps(&mut json["steps"], &step.steps, flow, repairs);
        } else if let Some((Repair { new, .. }, key)) =
            repairs.iter().find(|it| it.is_for(step, flow)).zip(step.target_key())
        {
            let mut mended = Step { fallbacks: new.fallbacks.clone(), ..step.clone() };
            mended.params[key] = to_json(new.target());
            mended.recorded.get_or_insert_default().element =
                new.recorded.clone().unwrap_or_default().element;
            (*json, count) = (to_json(mended), count + 1);
        }
    }
    count
}
