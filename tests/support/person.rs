//! Someone at a tab, who finds things by their names and works them with a real pointer and real keys.

use serde_json::{Value, json};

use crate::{Devtools, eventually};

pub struct Person(pub Devtools);

type Point = (f64, f64);

impl Person {
    /// At the tab whose address ends so.
    #[track_caller]
    pub fn at(browser: &str, ending: &str) -> Self {
        Self::in_tab(Devtools::target(browser, ending))
    }

    /// At whichever tab shows this origin.
    #[track_caller]
    pub fn on(browser: &str, origin: &str) -> Self {
        Self::in_tab(Devtools::first_that(browser, |url| url.starts_with(origin)))
    }

    fn in_tab(mut tab: Devtools) -> Self {
        tab.ok("Page.enable", json!({}));
        tab.ok("Emulation.setFocusEmulationEnabled", json!({"enabled": true}));
        Self(tab)
    }

    /// The browser's id for what has this name: a control if there is one, or else the words.
    fn find(&mut self, name: &str) -> Option<Value> {
        let tree = self.0.call("Accessibility.getFullAXTree", json!({})).ok()?;
        let named = tree["nodes"].as_array()?.iter().filter(|node| {
            node["name"]["value"].as_str().map(str::trim) == Some(name) && node["backendDOMNodeId"].is_u64()
        });
        let is_words = |node: &&Value| {
            ["StaticText", "cell", "RootWebArea"].iter().any(|it| node["role"]["value"] == *it)
        };
        named.min_by_key(is_words).map(|node| node["backendDOMNodeId"].clone())
    }

    pub fn sees_now(&mut self, name: &str) -> bool {
        self.find(name).is_some()
    }

    /// Waits for it, and gives its middle.
    #[track_caller]
    pub fn sees(&mut self, name: &str) -> Point {
        eventually(name, || {
            let node = json!({"backendNodeId": self.find(name)?});
            self.0.call("DOM.scrollIntoViewIfNeeded", node.clone()).ok()?;
            let quads = self.0.call("DOM.getContentQuads", node).ok()?;
            let middle =
                |n: usize| Some((quads["quads"][0][n].as_f64()? + quads["quads"][0][n + 4].as_f64()?) / 2.0);
            middle(0).zip(middle(1))
        })
    }

    fn mouse(kind: &str, (x, y): Point, buttons: u8, count: u8) -> Value {
        let button = if kind == "mouseMoved" && buttons == 0 { "none" } else { "left" };
        json!({"type": kind, "x": x, "y": y, "button": button, "buttons": buttons, "clickCount": count})
    }

    /// The tab may close at any input.
    fn input(&mut self, method: &str, params: Value) -> &mut Self {
        let _ = self.0.call(&format!("Input.{method}"), params);
        self
    }

    pub fn move_to(&mut self, point: Point) -> &mut Self {
        self.input("dispatchMouseEvent", Self::mouse("mouseMoved", point, 0, 0))
    }

    #[track_caller]
    pub fn point_at(&mut self, name: &str) -> &mut Self {
        let point = self.sees(name);
        self.move_to(point)
    }

    pub fn click_at(&mut self, point: Point, times: u8) -> &mut Self {
        self.move_to(point);
        for count in 1..=times {
            self.input("dispatchMouseEvent", Self::mouse("mousePressed", point, 1, count));
            self.input("dispatchMouseEvent", Self::mouse("mouseReleased", point, 0, count));
        }
        self
    }

    #[track_caller]
    pub fn click(&mut self, name: &str) -> &mut Self {
        let point = self.sees(name);
        self.click_at(point, 1)
    }

    /// Clicks what opens a dialog, and answers that.
    #[track_caller]
    pub fn click_and_answer(&mut self, name: &str, accept: bool, text: &str) -> &mut Self {
        let point = self.sees(name);
        self.move_to(point).input("dispatchMouseEvent", Self::mouse("mousePressed", point, 1, 1));
        self.0.send("Input.dispatchMouseEvent", Self::mouse("mouseReleased", point, 0, 1));
        self.0.event("Page.javascriptDialogOpening");
        self.0.ok("Page.handleJavaScriptDialog", json!({"accept": accept, "promptText": text}));
        self
    }

    #[track_caller]
    pub fn drag(&mut self, from: &str, to: &str) -> &mut Self {
        let (from, to) = (self.sees(from), self.sees(to));
        self.move_to(from).input("dispatchMouseEvent", Self::mouse("mousePressed", from, 1, 1));
        for part in [0.1, 0.5, 0.9, 1.0, 1.0] {
            let point = (from.0 + (to.0 - from.0) * part, from.1 + (to.1 - from.1) * part);
            self.input("dispatchMouseEvent", Self::mouse("mouseMoved", point, 1, 0));
        }
        self.input("dispatchMouseEvent", Self::mouse("mouseReleased", to, 0, 1))
    }

    /// Key by key. `⌫` is Backspace, `↓` the arrow, and a line break is Enter.
    pub fn types(&mut self, text: &str) -> &mut Self {
        for character in text.chars() {
            let own = character.to_string();
            let (key, code, text) = match character {
                '⌫' => ("Backspace", 8, ""),
                '↓' => ("ArrowDown", 40, ""),
                '\t' => ("Tab", 9, ""),
                '\n' => ("Enter", 13, "\r"),
                ' ' => (" ", 32, " "),
                _ if character.is_ascii_alphanumeric() => {
                    (&*own, character.to_ascii_uppercase() as u32, &*own)
                }
                _ => (&*own, 0, &*own),
            };
            self.key(key, code, text, 0);
        }
        self
    }

    /// Presses a letter with Control held.
    pub fn control(&mut self, letter: char) -> &mut Self {
        self.key(&letter.to_string(), letter.to_ascii_uppercase() as u32, "", 2)
    }

    fn key(&mut self, key: &str, code: u32, text: &str, modifiers: u8) -> &mut Self {
        let event = |kind| json!({"type": kind, "key": key, "windowsVirtualKeyCode": code, "text": text, "modifiers": modifiers});
        self.input("dispatchKeyEvent", event("keyDown")).input("dispatchKeyEvent", event("keyUp"))
    }

    /// Clicks what opens a file chooser, and picks the file there.
    #[track_caller]
    pub fn choose_file(&mut self, name: &str, file: &std::path::Path) -> &mut Self {
        self.0.ok("Page.setInterceptFileChooserDialog", json!({"enabled": true}));
        let input = self.click(name).0.event("Page.fileChooserOpened")["backendNodeId"].take();
        self.0.ok("DOM.setFileInputFiles", json!({"backendNodeId": input, "files": [file]}));
        self
    }
}
