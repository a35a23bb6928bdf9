//! Screenshots and PDFs.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::cdp::protocol::page::{
    CaptureScreenshot, Clip, Encoded, GetLayoutMetrics, ImageFormat, VisualViewport,
};
use crate::error::{Code, Error, Result};
use crate::model::script::target::Target;
use crate::model::script::traits::Action;
use crate::page::calls::{ControlAreas, DrawMarks, NotReady, Painted, PixelRatio, Pose, PosedArea, ViewSize};
use crate::page::locate::obstacle::Obstacle;
use crate::page::locate::ready::{ElementCall, Located};
use crate::page::world::Document;
use crate::page::{Page, Point};

pub(crate) use crate::cdp::protocol::page::PrintToPdf;
pub(crate) use crate::page::calls::Mark;
pub(crate) use crate::page::geometry::Area;

/// The longest side, in CSS pixels, that browsers draw reliably.
const LONGEST_SIDE: f64 = 16_384.0;
/// In the picture's own pixels. Anthropic refuses more once a conversation has over 20 pictures.
const LONGEST_FOR_MODEL: f64 = 2000.0;
/// Text that is drawn smaller than this cannot be read.
const SMALLEST_SCALE: f64 = 0.5;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "Format")]
pub(crate) enum Format {
    Png,
    #[serde(alias = "jpg")]
    Jpeg,
}

impl Format {
    pub fn mime_type(self) -> &'static str {
        match self {
            Self::Png => "image/png",
            Self::Jpeg => "image/jpeg",
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Shot<'a> {
    pub target: Option<&'a Target>,
    pub full_page: bool,
    /// Within the viewport, or with `full_page` the page.
    pub clip: Option<Area>,
    pub format: Format,
    pub quality: u8,
    pub refs: bool,
    pub is_for_model: bool,
}

pub(crate) struct Picture {
    pub bytes: Vec<u8>,
    pub width: u32,
    pub height: u32,
    pub marks: Vec<Mark>,
    /// What was asked for is longer than a picture can be.
    pub is_cut: bool,
    /// The part of the page that it shows, in CSS pixels.
    pub area: Area,
}

impl Page {
    pub fn screenshot(&mut self, shot: &Shot) -> Result<Picture> {
        let element = shot.target.map(|target| self.pose(target)).transpose()?;
        self.reading(|page| {
            let document = page.tab.main_document(page.deadline())?;
            let metrics = page.tab.call(GetLayoutMetrics {}, page.deadline())?;
            let (content, VisualViewport { page_x: x, page_y: y }) =
                (metrics.css_content_size, metrics.css_visual_viewport);
            let (width, height) = document.call(ViewSize {}, page.deadline())?;
            let view = Area { x, y, width, height };
            let whole = Area {
                width: content.width.max(width),
                height: content.height.max(height),
                x: content.x,
                y: content.y,
            };
            let frame = if shot.full_page { whole } else { view };
            let wanted = match (element, shot.clip) {
                (Some(element), _) => element.moved(x, y).overlap(whole),
                (_, Some(clip)) => clip.moved(frame.x, frame.y).overlap(frame),
                _ => Some(frame),
            };
            let wanted = wanted.map(Area::rounded).ok_or_else(|| {
                let Area { width, height, .. } = frame;
                Error::bad_input(format!(
                    "that lies outside the picture, which is {width} by {height} pixels."
                ))
            })?;
            let most = if shot.is_for_model { LONGEST_FOR_MODEL / SMALLEST_SCALE } else { LONGEST_SIDE };
            let area = Area { width: wanted.width.min(most), height: wanted.height.min(most), ..wanted };
            let mut scale = 1.0_f64;
            if shot.is_for_model {
                let side = area.width.max(area.height) * document.call(PixelRatio {}, page.deadline())?;
                scale = scale.min(LONGEST_FOR_MODEL / side);
            }
            let mut picture = page.capture(&document, shot, area, view, scale)?;
            picture.is_cut = !area.holds(wanted);
            Ok(picture)
        })
    }

    /// A small JPEG of the view, if the page can give one.
    pub fn thumbnail(&self) -> Option<Vec<u8>> {
        decode(&self.tab.call(CaptureScreenshot::of_view(), self.deadline()).ok()?.data).ok()
    }

    /// A place in a frame as a place in the tab's viewport, with that viewport's size.
    pub(in crate::page) fn area_in_tab(&self, document: &Document, area: Area) -> Option<(Area, (f64, f64))> {
        let view = self.tab.main_document(self.deadline()).ok()?.call(ViewSize {}, self.deadline()).ok()?;
        Some((self.placement(document).ok()??(area), view))
    }

    /// `area` and `view` are places in the page.
    fn capture(
        &self,
        document: &Document,
        shot: &Shot,
        area: Area,
        view: Area,
        scale: f64,
    ) -> Result<Picture> {
        // Refs go on a lossless image, so that it is compressed only once.
        let is_jpeg = shot.format == Format::Jpeg && !shot.refs;
        let clip = Clip { x: area.x, y: area.y, width: area.width, height: area.height, scale };
        let capture = CaptureScreenshot {
            format: if is_jpeg { ImageFormat::Jpeg } else { ImageFormat::Png },
            quality: is_jpeg.then_some(shot.quality),
            clip: (scale < 1.0 || !(area.holds(view) && view.holds(area))).then_some(clip),
            capture_beyond_viewport: !view.holds(area),
        };
        let controls = if shot.refs { self.control_areas(!view.holds(area))? } else { Vec::new() };
        let Encoded { data } = self.tab.call(capture, self.deadline())?;
        let mut bytes = decode(&data)?;
        let (width, height) = size_of_image(&bytes).ok_or_else(unreadable)?;

        let scale = f64::from(width) / area.width;
        let mark = |(document, node, place): (Document, u32, Area)| {
            let place = place.moved(view.x, view.y).overlap(area)?.moved(-area.x, -area.y);
            let [x, y, width, height] =
                [place.x, place.y, place.width, place.height].map(|n| (n * scale).round());
            Some(Mark { handle: self.ref_to(&document, node), x, y, width, height })
        };
        let marks: Vec<Mark> = controls.into_iter().filter_map(mark).collect();
        if shot.refs {
            let quality = f64::from(shot.quality) / 100.0;
            let request =
                DrawMarks { data, mime_type: shot.format.mime_type(), quality, marks: marks.clone() };
            bytes = decode(&document.call(request, self.deadline())?)?;
        }
        Ok(Picture { bytes, width, height, marks, is_cut: false, area })
    }

    /// Scrolls the target into view, and gives its place in the tab's viewport.
    fn pose(&mut self, target: &Target) -> Result<Area> {
        let call = ElementCall::new(Pose {}, Some(Action::Read), "read");
        self.act(target, &call, |page, Located { document, brief }, _| {
            if !document.is_main() {
                // Frames of other sites pass a scroll outwards in their own time.
                document.call(Painted {}, page.deadline())?;
                page.tab.main_document(page.deadline())?.call(Painted {}, page.deadline())?;
            }
            let area = document.call(PosedArea { node: brief.node }, page.deadline())?;
            let placed = area.zip(page.placement(document)?).map(|(area, place)| place(area));
            Ok(placed.ok_or_else(|| Obstacle::NotReady(document.clone(), NotReady::Hidden)))
        })
    }

    /// The controls of every frame, with their places in the tab's viewport.
    fn control_areas(&self, beyond_view: bool) -> Result<Vec<(Document, u32, Area)>> {
        let ask = |document: &Document| ControlAreas { beyond_view: beyond_view && document.is_main() };
        let mut placed = Vec::new();
        for (document, controls) in self.ask_documents(self.documents()?, ask)? {
            if controls.is_empty() || !self.frame_facts(&document)?.reachable {
                continue;
            }
            let Some(place) = self.placement(&document)? else { continue };
            placed.extend(controls.into_iter().map(|it| (document.clone(), it.node, place(it.area))));
        }
        Ok(placed)
    }

    /// Turns a place in a frame's viewport into its bounds in the tab's, however the frame is transformed.
    fn placement(&self, document: &Document) -> Result<Option<impl Fn(Area) -> Area + use<>>> {
        let carry = |x, y| self.through_frames(document, Point { x, y }, false).map(Result::ok);
        let (Some(origin), Some(across), Some(down)) = (carry(0.0, 0.0)?, carry(1.0, 0.0)?, carry(0.0, 1.0)?)
        else {
            return Ok(None);
        };
        Ok(Some(move |Area { x, y, width, height }| {
            let extent = |origin: f64, across: f64, down: f64| {
                let (a, b) = (across - origin, down - origin);
                let start = origin + a * x + b * y + (a * width).min(0.0) + (b * height).min(0.0);
                (start, (a * width).abs() + (b * height).abs())
            };
            let ((x, width), (y, height)) =
                (extent(origin.x, across.x, down.x), extent(origin.y, across.y, down.y));
            Area { x, y, width, height }
        }))
    }

    /// The page as it prints.
    pub fn pdf(&mut self, options: PrintToPdf) -> Result<Vec<u8>> {
        self.await_pending_navigation()?;
        let asked = self.tab.channel.send(options);
        let Encoded { data } =
            self.tab.answer(&asked, self.deadline())?.map_err(|fault| match fault.to_string() {
                cause if cause.contains("range") => {
                    Error::bad_input(format!("{cause}. Give pages such as \"1-3, 5\"."))
                }
                _ => fault.into(),
            })?;
        decode(&data)
    }
}

fn decode(data: &str) -> Result<Vec<u8>> {
    BASE64_STANDARD.decode(data).map_err(|_| unreadable())
}

fn unreadable() -> Error {
    Error::new(Code::Protocol, "the browser gave an unreadable picture. Try a smaller part of the page.")
}

/// The width and height in a PNG's or a JPEG's header.
fn size_of_image(bytes: &[u8]) -> Option<(u32, u32)> {
    let number = |at: usize, length: usize| {
        Some(bytes.get(at..at + length)?.iter().fold(0, |number, byte| number << 8 | u32::from(*byte)))
    };
    if bytes.starts_with(b"\x89PNG") {
        return number(16, 4).zip(number(20, 4));
    }
    let mut at = 2;
    while !(0xffc0..=0xffc2).contains(&number(at, 2)?) {
        at += 2 + number(at + 2, 2)? as usize;
    }
    number(at + 7, 2).zip(number(at + 5, 2))
}
