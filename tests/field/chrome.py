"""A person's own Chrome: the whole browser, with a profile that is new each time it starts."""

import os
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path
from urllib.parse import urlsplit

from client import Command

FLAGS = [
    *["--headless", "--no-sandbox", "--disable-gpu", "--window-size=1280,940"],
    *["--no-first-run", "--password-store=basic", "--remote-debugging-port=0"],
    *["--disable-background-networking", "--disable-component-update"],
]
GATEWAY = Path(__file__).resolve().parents[1] / "support/gateway.js"
CERTIFY = (
    "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=127.0.0.1 -keyout key.pem -out cert.pem"
    " -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE"
)


class Chrome:
    """With `extended`, the extension is installed for the command's home, and loaded."""

    def __init__(self, command: Command, extended: bool) -> None:
        self.command, self.extended = command, extended
        self.process: subprocess.Popen[str] | None = None
        self.address = ""

    def flags(self) -> list[str]:
        """What has the command work in it."""
        return ["--extension"] if self.extended else ["--cdp", self.address]

    def restart(self) -> None:
        self.close()
        profile = Path(tempfile.mkdtemp(prefix="profile-", dir=self.command.scratch))
        line = [shutil.which("chromium") or "google-chrome", *FLAGS, f"--user-data-dir={profile}"]
        if self.extended:
            installed = self.command.run("extension", "install", "--user-data-dir", str(profile))
            line.append(f"--load-extension={installed['path']}")
        self.process = subprocess.Popen(
            [*line, "about:blank"], stderr=subprocess.PIPE, text=True, start_new_session=True
        )
        assert self.process.stderr
        self.address = next(it.split()[-1] for it in self.process.stderr if "ws://" in it)
        self.process.stderr.close()

    def close(self) -> None:
        process, self.process = self.process, None
        if process:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()


class Hosted(Chrome):
    """As a service has it: behind TLS, a path, a token and a header."""

    def __init__(self, command: Command) -> None:
        super().__init__(command, extended=False)
        self.gateway: subprocess.Popen[str] | None = None
        subprocess.run(CERTIFY.split(), cwd=command.scratch, capture_output=True, check=True)
        os.environ["SSL_CERT_FILE"] = str(command.scratch / "cert.pem")

    def flags(self) -> list[str]:
        return [*super().flags(), "--cdp-header", "X-Api-Key: key-of-the-header"]

    def restart(self) -> None:
        super().restart()
        inner = urlsplit(self.address)
        line = ["node", str(GATEWAY), "key.pem", "cert.pem", str(inner.port)]
        self.gateway = subprocess.Popen(
            line, cwd=self.command.scratch, stdout=subprocess.PIPE, text=True
        )
        assert self.gateway.stdout
        port = self.gateway.stdout.readline().strip()
        self.address = f"wss://127.0.0.1:{port}/browser{inner.path}?token=token-of-the-path"

    def close(self) -> None:
        super().close()
        gateway, self.gateway = self.gateway, None
        if gateway:
            gateway.kill()
            gateway.communicate()
