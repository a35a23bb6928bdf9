//! Gives files to a file input, to the chooser that a button opens, or to a drop zone.

use std::path::Path;
use std::time::Duration;

use crate::cdp::Channel;
use crate::cdp::protocol::dom::SetFileInputFiles;
use crate::cdp::protocol::input::{DispatchDragEvent, DragAction, DragData};
use crate::cdp::protocol::page::{FileChooserOpened, SetInterceptFileChooserDialog};
use crate::error::{Code, Error, Result};
use crate::model::script::target::{Ref, Target};
use crate::model::script::traits::{Action, Field};
use crate::page::act::input::InputEvent;
use crate::page::calls::{DropPoint, DropZone, FileField, FileInput, TookDragEvent};
use crate::page::locate::ready::{ElementCall, Located};
use crate::page::{Click, Page, Point};

/// A chooser that has not opened by now may still do so, but the element is first tried as a drop zone.
const SLOW_CHOOSER: Duration = Duration::from_millis(300);

impl Page {
    /// `files` are the whole paths, which the host's policy has passed, of those that the caller `named`.
    pub fn upload(&mut self, target: &Target, named: &[String], files: &[String]) -> Result<()> {
        let call =
            ElementCall::new(FileField { count: files.len() }, Some(Action::Fill(Field::File)), "uploaded");
        let button = self.act(target, &call, |page, Located { document, brief }, FileInput { input }| {
            let name = |path| Path::new(path).file_name().unwrap_or_default().to_string_lossy().into_owned();
            page.respell(named, files.iter().map(name).collect());
            let Some(input) = input else { return Ok(Ok(Some(page.ref_to(document, brief.node)))) };
            let object_id = Some(document.object_of(input, page.deadline())?);
            let set = SetFileInputFiles { files: files.to_vec(), object_id, backend_node_id: None };
            page.set_files(&document.channel, set)?;
            page.settle(Some(document))?;
            Ok(Ok(None))
        })?;
        let Some(button) = button else { return Ok(()) };

        let channels: Vec<Channel> = self.tab.state().frames.all().map(|it| it.channel.clone()).collect();
        let intercept = |enabled: bool| {
            let send = |to: &Channel| to.send(SetInterceptFileChooserDialog { enabled });
            channels.iter().map(send).collect::<Vec<_>>()
        };
        // Input takes another way to the page, and could overtake these.
        let soon = self.deadline().within(self.options.patience);
        intercept(true).into_iter().for_each(|asked| _ = asked.wait(soon));
        let chosen = self.choose_files(button, files);
        // A person may use this window next.
        intercept(false);
        chosen
    }

    fn choose_files(&mut self, button: Ref, files: &[String]) -> Result<()> {
        let choosers = self.tab.state().inboxes.subscribe();
        self.click_for(None, &Target::Ref(button), &Click::default())?;
        let wait = |page: &Self, time| page.tab.wait_for(page.deadline().within(time), || choosers.take());
        let mut opened = wait(self, SLOW_CHOOSER)?;
        if opened.is_none() {
            if self.drop_files(button, files)? {
                return Ok(());
            }
            opened = wait(self, self.options.patience)?;
        }
        let Some((channel, FileChooserOpened { mode, backend_node_id: backend_node_id @ Some(_), .. })) =
            opened
        else {
            let message = "it is not a file input or a drop zone, and clicking it opened no file chooser. \
                Nothing was uploaded. Name the input itself, such as {\"css\": \"input[type=file]\"}.";
            return Err(Error::new(Code::NotFound, message));
        };
        if files.len() > 1 && mode != "selectMultiple" {
            let message =
                format!("its chooser takes one file, and {} were given. Nothing was uploaded.", files.len());
            return Err(Error::new(Code::ValueRejected, message));
        }
        let document = self.resolve(button).ok().map(|(document, _)| document);
        self.set_files(
            &channel,
            SetFileInputFiles { files: files.to_vec(), object_id: None, backend_node_id },
        )?;
        self.settle(document.as_ref()).map(drop)
    }

    /// Says whether the element took them.
    fn drop_files(&mut self, zone: Ref, files: &[String]) -> Result<bool> {
        let call = ElementCall::new(DropZone {}, None, "uploaded");
        let (document, DropPoint { point }) = self.inspect(&Target::Ref(zone), &call)?;
        let point = point.map(|point| self.through_frames(&document, point, true)).transpose()?;
        let Some(Ok(Point { x, y })) = point else { return Ok(false) };
        let drag = |kind| {
            let data = DragData { items: [], files: files.to_vec(), drag_operations_mask: 1 };
            [InputEvent::Drag(DispatchDragEvent { kind, x, y, data })]
        };
        let took = |page: &Self, kind| document.call(TookDragEvent { kind }, page.deadline());
        // The first move gives only `dragenter`.
        [DragAction::DragEnter, DragAction::DragOver, DragAction::DragOver]
            .into_iter()
            .try_for_each(|kind| self.dispatch(drag(kind)))?;
        // A file that is dropped where no script wants it takes the tab away.
        let is_wanted = took(self, "dragover")?;
        self.dispatch(drag(if is_wanted { DragAction::Drop } else { DragAction::DragCancel }))?;
        self.settle(Some(&document))?;
        Ok(is_wanted && took(self, "drop").unwrap_or(true))
    }

    fn set_files(&mut self, channel: &Channel, set: SetFileInputFiles) -> Result<()> {
        self.note_input();
        match self.tab.answer(&channel.send(set), self.deadline()) {
            // The page may answer the files with a question.
            Err(error) if error.code() == Code::DialogOpen => Ok(()),
            answer => Ok(answer?.map(drop)?),
        }
    }
}
