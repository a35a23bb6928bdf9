//! A site or a browser behind a self-signed certificate that is made afresh.

use std::path::PathBuf;
use std::process::Command;

use tempfile::TempDir;

use crate::{Daemon, Site, UsersBrowser, root};

pub struct Tls {
    _server: Daemon,
    pub origin: String,
    pub port: u16,
    folder: TempDir,
}

impl Tls {
    /// The certificate is for this name too, which only a test's own proxy can find.
    pub const NAME: &str = "service.test";

    pub fn before(site: &Site) -> Self {
        Self::start("tls.js", &site.port().to_string())
    }

    /// See `gateway.js` for what it demands.
    pub fn before_browser(browser: &UsersBrowser) -> Self {
        Self::start("gateway.js", browser.address.rsplit(':').next().expect("a port"))
    }

    fn start(program: &str, inner_port: &str) -> Self {
        let folder = TempDir::new().expect("a temporary folder");
        let request = format!(
            "req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=127.0.0.1 -addext basicConstraints=CA:FALSE \
             -addext subjectAltName=IP:127.0.0.1,DNS:{} -keyout key.pem -out cert.pem",
            Self::NAME
        );
        let made = Command::new("openssl").args(request.split_whitespace()).current_dir(&folder).output();
        assert!(made.expect("openssl on PATH").status.success());
        let mut command = Command::new("node");
        command.arg(root().join("tests/support").join(program)).args(["key.pem", "cert.pem", inner_port]);
        let (server, port) = Daemon::start(command.current_dir(&folder));
        let port = port.parse().expect("a port");
        Self { _server: server, origin: format!("https://127.0.0.1:{port}"), port, folder }
    }

    pub fn certificate(&self) -> PathBuf {
        self.folder.path().join("cert.pem")
    }
}
