//! Watches the steps of each call in a task for what the guide has to know.

use super::guide::Guide;
use crate::error::Code;
use crate::model::changes::{Effect, Wall};
use crate::model::requests::Refusal;
use crate::model::script::step::Step;
use crate::steps::{Performed, Watcher, Workspace};

/// What the steps of one call have come to.
#[derive(Default)]
pub(super) struct CallLog {
    pub has_run: bool,
    /// The writes that the site did not turn down in so many words.
    pub writes: Vec<String>,
    pub last_failed: Option<Step>,
    pub login_screens: u32,
    pub login_failed: bool,
    pub browser_losses: u32,
}

pub(super) struct TaskWatcher;

impl Watcher for TaskWatcher {
    fn after(&self, workspace: &mut Workspace, _: usize, step: &Step, performed: &Performed) {
        if performed.mode.is_aside {
            return;
        }
        let Some(task) = &mut workspace.state::<Guide>().task else { return };
        let Performed { result, changes, effect, refusal, .. } = performed;
        let (seen, code) = (&mut task.log, result.as_ref().err().map(|error| error.code()));
        let is_turned_down = refusal.as_ref().is_some_and(Refusal::is_explained);
        seen.has_run = true;
        if result.is_err() {
            seen.last_failed = Some(step.clone());
        }
        if *effect == Effect::Write && !(is_turned_down && result.is_ok()) {
            let requests =
                changes.requests.iter().filter(|request| request.is_write()).map(|it| format!(", {it}"));
            seen.writes.push(format!(
                "may have written: {}{}",
                step.tool,
                requests.take(3).collect::<String>()
            ));
        }
        seen.login_screens += u32::from(changes.wall == Some(Wall::Login));
        seen.login_failed |= code == Some(Code::LoginFailed) || performed.is_refused_sign_in();
        // One loss can fail a step, and then be told again by the next.
        let is_lost = code == Some(Code::BrowserLost);
        seen.browser_losses += u32::from((is_lost || performed.follows_loss) && !task.is_browser_lost);
        task.is_browser_lost = is_lost || (task.is_browser_lost && result.is_err());
    }
}
