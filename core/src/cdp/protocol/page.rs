//! The `Page` domain.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::{commands, params, received};

commands! {
    #[derive(Default)]
    Enable = "Page.enable" { enable_file_chooser_opened_event?: bool };
    BringToFront = "Page.bringToFront" {};
    SetLifecycleEventsEnabled = "Page.setLifecycleEventsEnabled" { enabled: bool };
    GetFrameTree = "Page.getFrameTree" {};
    AddScriptToEvaluateOnNewDocument = "Page.addScriptToEvaluateOnNewDocument" {
        source: Cow<'static, str>,
        world_name?: &'static str,
        run_immediately: bool,
    } -> AddedScript;
    RemoveScriptToEvaluateOnNewDocument = "Page.removeScriptToEvaluateOnNewDocument" { identifier: String };
    CreateIsolatedWorld = "Page.createIsolatedWorld" { frame_id: String, world_name: &'static str } -> CreatedWorld;

    Navigate = "Page.navigate" { url: String, referrer?: String } -> Navigated;
    GetNavigationHistory = "Page.getNavigationHistory" {} -> History;
    NavigateToHistoryEntry = "Page.navigateToHistoryEntry" { entry_id: i64 };
    Reload = "Page.reload" {};
    StopLoading = "Page.stopLoading" {};

    HandleJavaScriptDialog = "Page.handleJavaScriptDialog" { accept: bool, prompt_text: String };
    SetInterceptFileChooserDialog = "Page.setInterceptFileChooserDialog" { enabled: bool };

    GetLayoutMetrics = "Page.getLayoutMetrics" {} -> LayoutMetrics;
    CaptureScreenshot = "Page.captureScreenshot" {
        format: ImageFormat,
        quality?: u8,
        clip?: Clip,
        capture_beyond_viewport: bool,
    } -> Encoded;
    /// Lengths are in inches.
    PrintToPdf = "Page.printToPDF" {
        paper_width: f64,
        paper_height: f64,
        #[serde(rename = "preferCSSPageSize")]
        prefer_css_page_size: bool,
        landscape: bool,
        page_ranges: String,
        print_background: bool,
    } -> Encoded;
    StartScreencast = "Page.startScreencast" { format: ImageFormat, quality: u8 };
    ScreencastFrameAck = "Page.screencastFrameAck" { session_id: i64 };
    StopScreencast = "Page.stopScreencast" {};
}

params! { Clip { x: f64, y: f64, width: f64, height: f64, scale: f64 } }

received! {
    AddedScript { identifier: String }
    CreatedWorld { execution_context_id: i64 }
    Navigated { error_text: Option<String>, #[serde(default)] is_download: bool }
    History { current_index: usize, entries: Vec<HistoryEntry> }
    HistoryEntry { id: i64, url: String }
    LayoutMetrics { css_content_size: Rect, css_visual_viewport: VisualViewport }
    Rect { x: f64, y: f64, width: f64, height: f64 }
    VisualViewport { page_x: f64, page_y: f64 }
    Encoded {
        /// In base64.
        data: String,
    }
    JavascriptDialogOpening = "Page.javascriptDialogOpening" {
        #[serde(rename = "type")]
        kind: String,
        message: String,
        #[serde(default)]
        default_prompt: String,
    }
    JavascriptDialogClosed = "Page.javascriptDialogClosed" { result: bool, user_input: String }
    FrameStartedNavigating = "Page.frameStartedNavigating" { frame_id: String, url: String, navigation_type: String }
    FileChooserOpened = "Page.fileChooserOpened" { frame_id: String, mode: String, backend_node_id: Option<i64> }
    ScreencastFrame = "Page.screencastFrame" { session_id: i64, data: String, metadata: ScreencastMetadata }
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum ImageFormat {
    Png,
    Jpeg,
}

/// In the pixels that input is given in.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ScreencastMetadata {
    device_width: f64,
    device_height: f64,
}

impl Navigate {
    pub fn to(url: &str) -> Self {
        Self { url: url.to_owned(), referrer: None }
    }
}

impl Navigated {
    /// The browser's name for what went wrong, such as `net::ERR_ABORTED`.
    pub fn failure(&self) -> Option<&str> {
        self.error_text.as_deref().filter(|cause| !cause.is_empty())
    }
}

impl CaptureScreenshot {
    /// A small JPEG of what is in view.
    pub fn of_view() -> Self {
        Self { format: ImageFormat::Jpeg, quality: Some(50), clip: None, capture_beyond_viewport: false }
    }
}
