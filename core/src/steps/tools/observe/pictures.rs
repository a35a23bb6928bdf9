//! `screenshot` and `save_pdf`.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::model::config::Policy;
use crate::model::script::target::Target;
use crate::model::script::traits::{Action, Gives, Impact, Kind, Param, Parameters};
use crate::model::text::plural;
use crate::page::pictures::{Area, Format, Mark, Picture, PrintToPdf, Shot};
use crate::page::transfer::{Folder, Saved};
use crate::steps::tools::act::transfer::SavedFile;
use crate::steps::{Catalogue, Context, Tool};

pub(in crate::steps::tools) fn register(catalogue: &mut Catalogue) {
    catalogue.add::<Screenshot>().add::<SavePdf>();
}

fn ends_in(name: &str, extensions: &[&str]) -> bool {
    extensions.iter().any(|extension| name.to_lowercase().ends_with(extension))
}

/// Saves in the download folder, adding the first extension if the name has none of them.
fn save(cx: &Context, name: &str, extensions: &[&str], bytes: &[u8]) -> Result<Saved> {
    let extension = extensions.first().filter(|_| !ends_in(name, extensions)).unwrap_or(&"");
    Folder::of(&cx.workspace.tabs.settings).write(&format!("{name}{extension}"), bytes)
}

/// In bytes. A conversation sends all its pictures with each request, and Anthropic takes 32 MB in all.
const HEAVIEST_FOR_MODEL: usize = 400 << 10;

const JPEG: &[&str] = &[".jpg", ".jpeg"];

/// Take a picture of the viewport, the whole page, an element or a rectangle.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Screenshot {
    target: Option<Target>,
    #[serde(default)]
    full_page: bool,
    /// A part of the viewport, or with `fullPage` of the page.
    clip: Option<Area>,
    /// Default: png, unless there is a `quality` or the name ends in .jpg.
    format: Option<Format>,
    /// For jpeg: 0 to 100. Default: 80.
    quality: Option<u8>,
    /// Draw each control's ref on the picture.
    #[serde(default)]
    refs: bool,
    /// Save it under this name in the download folder, and give its path in place of its data.
    name: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Image {
    text: String,
    mime_type: &'static str,
    /// In base64.
    #[serde(skip_serializing_if = "Option::is_none")]
    data: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    path: Option<String>,
    width: u32,
    height: u32,
    /// The refs that are drawn, and where.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    marks: Vec<Mark>,
}

impl Tool for Screenshot {
    const NAME: &str = "screenshot";
    const KIND: Kind = Kind::Look;
    const ACTION: Action = Action::Read;
    const PARAMS: Parameters = &[("target", Param::Target), ("format", Param::Word)];
    const GIVES: Gives = Gives::Picture;
    const IMPACT: Impact = Impact::Harmless;
    type Output = Image;

    fn check(&self, _: &Policy) -> Result<()> {
        let fault = match self {
            Self { target: Some(_), .. } if self.full_page || self.clip.is_some() => {
                "a target has its own bounds: drop \"fullPage\" and \"clip\""
            }
            Self { clip: Some(clip), .. } if clip.width < 1.0 || clip.height < 1.0 => {
                "clip must be at least 1 pixel wide and high"
            }
            Self { quality: Some(101..), .. } => "quality is 0 to 100",
            Self { quality: Some(_), format: Some(Format::Png), .. } => "quality is only for the jpeg format",
            _ => return self.name.as_deref().map_or(Ok(()), Folder::check_name),
        };
        Err(Error::bad_input(fault))
    }

    fn run(self, cx: &mut Context) -> Result<Image> {
        let Self { target, full_page, clip, format, quality, refs, name } = self;
        let implies_jpeg = quality.is_some() || name.as_deref().is_some_and(|name| ends_in(name, JPEG));
        let format = format.unwrap_or(if implies_jpeg { Format::Jpeg } else { Format::Png });
        let (target, quality, is_for_model) =
            (target.as_ref(), quality.unwrap_or(80), cx.mode.is_for_model && name.is_none());
        let mut shot = Shot { target, full_page, clip, format, quality, refs, is_for_model };
        let mut picture = cx.page()?.screenshot(&shot)?;
        for quality in [60, 25] {
            if is_for_model && picture.bytes.len() > HEAVIEST_FOR_MODEL {
                shot = Shot { format: Format::Jpeg, quality, ..shot };
                picture = cx.page()?.screenshot(&shot)?;
            }
        }
        let (Picture { bytes, width, height, marks, is_cut, area }, format) = (picture, shot.format);

        let extensions = if format == Format::Jpeg { JPEG } else { &[".png"] };
        let saved = name.map(|name| save(cx, &name, extensions, &bytes)).transpose()?;
        let mut remarks = vec![format!("screenshot {width}x{height}")];
        if is_for_model && (f64::from(width) - area.width).abs() > 1.0 {
            remarks[0] += &format!(" of {}x{} pixels of the page", area.width, area.height);
        }
        remarks.extend(refs.then(|| format!("{} drawn", plural(marks.len(), "ref"))));
        remarks.extend(is_cut.then(|| "cut short: use fullPage with clip for the rest".to_owned()));
        remarks.extend(saved.as_ref().map(Saved::to_string));
        Ok(Image {
            text: remarks.join(", "),
            mime_type: format.mime_type(),
            data: saved.is_none().then(|| BASE64_STANDARD.encode(bytes)),
            path: saved.map(|saved| saved.path),
            width,
            height,
            marks,
        })
    }
}

/// Print the page to a PDF in the download folder.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct SavePdf {
    /// Default: page.pdf.
    name: Option<String>,
    /// Default: what the page asks for, or else letter.
    paper: Option<Paper>,
    #[serde(default)]
    landscape: bool,
    /// Such as "1-3, 5". Default: all.
    pages: Option<String>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "Paper")]
enum Paper {
    Letter,
    Legal,
    A3,
    A4,
    A5,
}

impl Tool for SavePdf {
    const NAME: &str = "save_pdf";
    const KIND: Kind = Kind::Compute;
    const PARAMS: Parameters = &[("paper", Param::Word)];
    const IMPACT: Impact = Impact::Harmless;
    type Output = SavedFile;

    fn check(&self, _: &Policy) -> Result<()> {
        self.name.as_deref().map_or(Ok(()), Folder::check_name)
    }

    fn run(self, cx: &mut Context) -> Result<SavedFile> {
        let inches = match self.paper.unwrap_or(Paper::Letter) {
            Paper::Letter => (8.5, 11.0),
            Paper::Legal => (8.5, 14.0),
            Paper::A3 => (11.69, 16.54),
            Paper::A4 => (8.27, 11.69),
            Paper::A5 => (5.83, 8.27),
        };
        let pdf = cx.page()?.pdf(PrintToPdf {
            paper_width: inches.0,
            paper_height: inches.1,
            prefer_css_page_size: self.paper.is_none(),
            landscape: self.landscape,
            page_ranges: self.pages.unwrap_or_default(),
            print_background: true,
        })?;
        save(cx, self.name.as_deref().unwrap_or("page"), &[".pdf"], &pdf).map(SavedFile::from)
    }
}
