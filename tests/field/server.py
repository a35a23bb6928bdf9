"""Starts an app's server on fresh data, and reads that data."""

import os
import signal
import socket
import sqlite3
import subprocess
import time
import urllib.request
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from client import SECRETS

CACHE = Path(os.environ.get("FIELD_CACHE") or Path.home() / ".cache/wellworn-field").resolve()
START_LIMIT = 1800  # seconds; the first start also installs the app
LACKS = "lacks: "  # as common.sh writes it


@dataclass
class Site:
    url: str
    data: Path
    uploads: Path

    @property
    def port(self) -> int:
        return int(self.url.rpartition(":")[2])

    def get(self, path: str) -> str:
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(self.url + path, timeout=30) as response:
            body: bytes = response.read()
        return body.decode()

    def sql(self, database: str, query: str) -> list[tuple[Any, ...]]:
        with closing(sqlite3.connect(self.data / database, timeout=30)) as connection:
            return connection.execute(query).fetchall()

    def upload_named(self, path: Path) -> str:
        """The name of the file on offer that has the same bytes as `path`."""
        held = path.read_bytes()
        return next((it.name for it in self.uploads.iterdir() if it.read_bytes() == held), "?")


@contextmanager
def started(folder: Path, scratch: Path, port: int = 0) -> Iterator[Site]:
    """Runs the app's `start`, and ends its process group afterwards."""
    with socket.create_server(("127.0.0.1", port)) as probe:
        port = probe.getsockname()[1]
    site = Site(f"http://127.0.0.1:{port}", scratch / "data", scratch / "uploads")
    log = scratch / "app.log"
    with log.open("w") as output:
        app = subprocess.Popen(
            ["bash", folder / "start", CACHE / folder.name, site.data, str(port)],
            env={**os.environ, "PASSWORD": SECRETS["pass"]},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    try:
        deadline = time.monotonic() + START_LIMIT
        while not (site.data / "ready").exists():
            if app.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(why_not(log))
            time.sleep(0.2)
        yield site
    finally:
        end_group(app)


def why_not(log: Path) -> str:
    lines = log.read_text(errors="replace").splitlines()
    if lines and lines[-1].startswith(LACKS):
        return f"it needs {lines[-1].removeprefix(LACKS)}"
    return "\n  ".join(["it did not start, and its log ends:", *lines[-15:]])


def end_group(leader: "subprocess.Popen[bytes]") -> None:
    with suppress(ProcessLookupError):
        os.killpg(leader.pid, signal.SIGTERM)
        for _ in range(100):
            leader.poll()  # until it is reaped, its group still exists
            os.killpg(leader.pid, 0)
            time.sleep(0.1)
        os.killpg(leader.pid, signal.SIGKILL)
