//! A site behind a self-signed certificate that is made afresh.

use std::path::PathBuf;
use std::process::Command;

use tempfile::TempDir;

use crate::{Daemon, Site, root};

pub struct Tls {
    _server: Daemon,
    pub origin: String,
    folder: TempDir,
}

impl Tls {
    pub fn before(site: &Site) -> Self {
        let folder = TempDir::new().expect("a temporary folder");
        let request = "req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=127.0.0.1 \
                       -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out cert.pem";
        let made = Command::new("openssl").args(request.split_whitespace()).current_dir(&folder).output();
        assert!(made.expect("openssl on PATH").status.success());
        let mut command = Command::new("node");
        command.arg(root().join("tests/support/tls.js")).args([
            "key.pem",
            "cert.pem",
            &site.port().to_string(),
        ]);
        let (server, port) = Daemon::start(command.current_dir(&folder));
        Self { _server: server, origin: format!("https://127.0.0.1:{port}"), folder }
    }

    pub fn certificate(&self) -> PathBuf {
        self.folder.path().join("cert.pem")
    }
}
