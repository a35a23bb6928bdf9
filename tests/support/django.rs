//! The stock Django admin, as a real site whose database a test can read.

use std::io::{Read, Write};
use std::net::{Ipv4Addr, TcpStream};

use serde_json::Value;
use url::Url;

use crate::python::{PythonSite, python};

/// The admin at `/admin/`, over a fresh database of 250 users, until it is dropped.
pub struct Django(PythonSite);

impl Django {
    pub const USERNAME: &str = "admin";
    pub const PASSWORD: &str = "correct-horse-9";

    pub fn start() -> Self {
        Self(PythonSite::start(&mut python("django_site.py", false)))
    }

    /// The release before: [`Self::start`] gives 5.2.
    pub fn start_4_2() -> Self {
        Self(PythonSite::start(&mut python("django_site.py", true)))
    }

    pub fn origin(&self) -> String {
        self.url("")
    }

    pub fn url(&self, path: &str) -> String {
        self.0.url(path)
    }

    /// `{count, total}` from the database, with `{email, first_name, is_staff}` if the user exists.
    pub fn probe(&self, username: &str) -> Value {
        self.get(&["probe", "user", username])
    }

    /// Every user's name and email, oldest first.
    pub fn users(&self) -> Vec<(String, String)> {
        serde_json::from_value(self.get(&["probe", "users"])).expect("a list of pairs")
    }

    fn get(&self, segments: &[&str]) -> Value {
        let mut url = Url::parse(&self.origin()).expect("a valid origin");
        url.path_segments_mut().expect("an HTTP URL").extend(segments);
        let mut stream = TcpStream::connect((Ipv4Addr::LOCALHOST, self.0.port)).expect("Django is listening");
        let request = format!("GET {} HTTP/1.0\r\nHost: 127.0.0.1\r\n\r\n", url.path());
        let mut reply = String::new();
        stream.write_all(request.as_bytes()).expect("Django takes the request");
        stream.read_to_string(&mut reply).expect("Django replies");
        let json = reply.split_once("\r\n\r\n").and_then(|(_, body)| serde_json::from_str(body).ok());
        json.unwrap_or_else(|| panic!("{url} gave no JSON: {reply}"))
    }
}
