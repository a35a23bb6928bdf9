"""A person's own Chrome: the whole browser, with a profile that is new each time it starts."""

import os
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

from client import Command

FLAGS = [
    *["--headless", "--no-sandbox", "--disable-gpu", "--window-size=1280,940"],
    *["--no-first-run", "--password-store=basic", "--remote-debugging-port=0"],
    *["--disable-background-networking", "--disable-component-update"],
]


class Chrome:
    """With `extended`, the extension is installed for the command's home, and loaded."""

    def __init__(self, command: Command, extended: bool) -> None:
        self.command, self.extended = command, extended
        self.process: subprocess.Popen[str] | None = None
        self.address = ""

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
