//! Gives files to a file input, or to the chooser that a button opens.

use std::path::Path;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};

use crate::cdp::Channel;
use crate::error::{Code, Error, Result};
use crate::model::target::{Ref, Target};
use crate::page::locate::{Located, Operation};
use crate::page::{Click, Page};

#[derive(Deserialize)]
struct Field {
    input: Option<u32>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Chooser {
    mode: String,
    backend_node_id: Option<i64>,
}

impl Page {
    /// `files` are the whole paths, which the host's policy has passed, of those that the caller `named`.
    pub fn upload(&mut self, target: &Target, named: &[String], files: &[String]) -> Result<()> {
        let request = json!({"count": files.len()});
        let operation = Operation { name: "fileField", request, tool: Some("upload"), undone: "uploaded" };
        let button = self.act(target, &operation, |page, Located { document, brief }, Field { input }| {
            let name = |path| Path::new(path).file_name().unwrap_or_default().to_string_lossy().into_owned();
            page.respell(named, files.iter().map(name).collect());
            let Some(input) = input else { return Ok(Ok(Some(page.ref_to(document, brief.node)))) };
            let object = document.object_of(input, page.deadline())?;
            page.set_files(&document.channel, json!({"objectId": object, "files": files}))?;
            page.settle(Some(document))?;
            Ok(Ok(None))
        })?;
        let Some(button) = button else { return Ok(()) };

        let channels: Vec<Channel> = self.tab.state().frames.all().map(|it| it.channel.clone()).collect();
        let intercept = |enabled: bool| {
            let send =
                |to: &Channel| to.send("Page.setInterceptFileChooserDialog", json!({"enabled": enabled}));
            channels.iter().map(send).collect::<Vec<_>>()
        };
        // Input takes another way to the page, and could overtake these.
        let soon = self.deadline().within(self.errand.patience);
        intercept(true).into_iter().for_each(|asked| _ = asked.wait::<IgnoredAny>(soon));
        let chosen = self.choose_files(button, files);
        // A person may use this window next.
        intercept(false);
        chosen
    }

    fn choose_files(&mut self, button: Ref, files: &[String]) -> Result<()> {
        let choosers = self.tab.subscribe("Page.fileChooserOpened");
        self.click_for(None, &Target::Ref(button), &Click::default())?;
        let opened = self.tab.wait_for(self.deadline().within(self.errand.patience), || choosers.take())?;
        let Some((channel, Chooser { mode, backend_node_id: Some(input) })) = opened else {
            let message = "it is not a file input, and clicking it opened no file chooser. \
                Nothing was uploaded. Name the input itself, such as {\"css\": \"input[type=file]\"}.";
            return Err(Error::new(Code::NotFound, message));
        };
        if files.len() > 1 && mode != "selectMultiple" {
            let message =
                format!("its chooser takes one file, and {} were given. Nothing was uploaded.", files.len());
            return Err(Error::new(Code::ValueRejected, message));
        }
        let document = self.resolve(button).ok().map(|(document, _)| document);
        self.set_files(&channel, json!({"backendNodeId": input, "files": files}))?;
        self.settle(document.as_ref()).map(drop)
    }

    fn set_files(&mut self, channel: &Channel, params: Value) -> Result<()> {
        self.note_input();
        match self.tab.answer::<IgnoredAny>(&channel.send("DOM.setFileInputFiles", params), self.deadline()) {
            // The page may answer the files with a question.
            Err(error) if error.code() == Code::DialogOpen => Ok(()),
            answer => Ok(answer?.map(drop)?),
        }
    }
}
