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
use crate::page::calls::{
    DropPoint, DropZone, FileField, FileInput, GiveFiles, NumberOf, NumberedInput, TookDragEvent,
};
use crate::page::locate::ready::{ElementCall, Located};
use crate::page::world::Document;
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
            page.set_files(document, input, files)?;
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
        let Some((_, FileChooserOpened { mode, backend_node_id: Some(input), frame_id })) = opened else {
            let message = "it is not a file input or a drop zone, and clicking it opened no file chooser. \
                Nothing was uploaded. Name the input itself, such as {\"css\": \"input[type=file]\"}.";
            return Err(Error::new(Code::NotFound, message));
        };
        if files.len() > 1 && mode != "selectMultiple" {
            let message =
                format!("its chooser takes one file, and {} were given. Nothing was uploaded.", files.len());
            return Err(Error::new(Code::ValueRejected, message));
        }
        let document = self.tab.document(&frame_id, self.deadline())?;
        let input = document.call_on_node(NumberOf {}, input, self.deadline())?;
        self.set_files(&document, input, files)?;
        self.settle(Some(&document)).map(drop)
    }

    /// Says whether the element took them.
    fn drop_files(&mut self, zone: Ref, files: &[String]) -> Result<bool> {
        let call = ElementCall::new(DropZone {}, None, "uploaded");
        let (document, DropPoint { point }) = self.inspect(&Target::Ref(zone), &call)?;
        let point = point.map(|point| self.through_frames(&document, point, true)).transpose()?;
        let Some(Ok(Point { x, y })) = point else { return Ok(false) };
        if !self.sees_files(&document, files)? {
            self.carry_files(&document, files)?;
            let (_, node) = self.resolve(zone)?;
            self.note_input();
            let was_taken = document.call(GiveFiles { node }, self.deadline())?;
            return self.settle(Some(&document)).map(|_| was_taken);
        }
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

    fn set_files(&mut self, document: &Document, input: u32, files: &[String]) -> Result<()> {
        let set = if self.sees_files(document, files)? {
            let object_id = document.object_from(NumberedInput { node: input }, self.deadline())?;
            self.note_input();
            let set = SetFileInputFiles { files: files.to_vec(), object_id };
            self.tab
                .answer(&document.channel.send(set), self.deadline())
                .and_then(|answer| Ok(answer.map(drop)?))
        } else {
            self.carry_files(document, files)?;
            self.note_input();
            let gone = || Error::new(Code::NotFound, "its file input has gone. Nothing was uploaded.");
            document
                .call(GiveFiles { node: input }, self.deadline())
                .and_then(|took| took.then_some(()).ok_or_else(gone))
        };
        // The page may answer the files with a question.
        set.or_else(|error| if error.code() == Code::DialogOpen { Ok(()) } else { Err(error) })
    }
}
