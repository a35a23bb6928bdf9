"""Drives the `wellworn` binary from outside: as a command, and as an MCP server."""

import json
import os
import pty
import shutil
import subprocess
import tempfile
import threading
from contextlib import suppress
from pathlib import Path
from subprocess import PIPE
from typing import Any

from steps import PASSWORD, Step

SECRETS = {"pass": "correct-horse-9"}
NODE_MODULES = Path(__file__).resolve().parents[1] / "node_modules"
CALL_LIMIT = 120  # seconds


class NoAnswer(RuntimeError):
    """The binary gave nothing that could be read."""


class Command:
    """The binary, with a store and secrets of its own in `scratch`."""

    def __init__(self, binary: Path, scratch: Path) -> None:
        self.binary, self.scratch, self.secrets = str(binary), scratch, scratch / "secrets.json"
        self.secrets.write_text(json.dumps(SECRETS))
        self.flags = ["--home", str(scratch / "home"), "--secrets", str(self.secrets)]

    def line(self, *args: str) -> list[str]:
        return [self.binary, *args, *self.flags]

    def run(self, *args: str) -> Any:
        line = self.line(*args, "--json")
        done = subprocess.run(line, capture_output=True, text=True, timeout=40)
        try:
            return json.loads(done.stdout)
        except ValueError:
            raise NoAnswer(f"{args[0]} exited {done.returncode}: {done.stderr[-150:]}") from None

    def export(self, flow: str, name: str, *flags: str) -> Path:
        """Gives a file in a new folder."""
        file = Path(tempfile.mkdtemp(prefix=f"{flow}-", dir=self.scratch)) / name
        done = subprocess.run(self.line("flows", "export", flow, *flags), capture_output=True)
        if done.returncode:
            raise NoAnswer(done.stderr.decode())
        file.write_bytes(done.stdout)
        return file

    def from_store(self, flow: str, args: list[str]) -> Any:
        return self.run("flows", "run", flow, *args)

    def from_file(self, flow: str, args: list[str]) -> Any:
        """Runs it in a clean home."""
        file = self.export(flow, "flow.json")
        clean = Command(Path(self.binary), file.parent)
        approved = clean.run("flows", "show", str(file))["fingerprint"]
        return clean.run("flows", "run", str(file), "--approved", approved, *args)

    def under_playwright(self, flow: str, args: list[str], folder: Path) -> str:
        """Gives its outputs."""
        script = self.export(flow, "flow.mjs", "--format", "playwright")
        (script.parent / "node_modules").symlink_to(NODE_MODULES)
        browser = shutil.which("chromium-headless-shell") or shutil.which("chromium") or ""
        env = {"WELLWORN_BROWSER": browser, **os.environ, "WELLWORN_SECRETS": str(self.secrets)}
        line = ["node", str(script), *args]
        done = subprocess.run(
            line, capture_output=True, text=True, cwd=folder, env=env, timeout=CALL_LIMIT
        )
        if done.returncode:
            raise NoAnswer(" ".join(done.stderr.partition("^")[2].split())[:300] or "Node failed")
        return done.stdout

    def with_person(self, record: list[str], play: list[str], steps: list[Step]) -> Any:
        """Runs `record` in the browser that `play` names first, while a person does the steps."""
        line = self.line(*record, "--cdp", play[0], "--json")
        recorder = subprocess.Popen(
            line, stdin=subprocess.DEVNULL, stdout=PIPE, stderr=PIPE, text=True
        )
        typed = json.dumps(steps).replace(PASSWORD, SECRETS["pass"])
        script = str(Path(__file__).with_name("person.mjs"))
        played = subprocess.run(["node", script, *play, typed], capture_output=True, text=True)
        if played.returncode:
            recorder.kill()
        out, err = recorder.communicate(timeout=CALL_LIMIT)
        if played.returncode or not out:
            raise NoAnswer(" ".join(played.stderr.partition("^")[2].split())[:300] or err)
        return json.loads(out)

    def flow_names(self) -> set[str]:
        listed = self.run("flows", "list")
        return {it["name"] for it in (listed["flows"] if isinstance(listed, dict) else listed)}

    def approve(self, flow: str, *flags: str) -> None:
        """Approves as a person does, on a terminal. A flow that only reads may refuse it."""
        ours, theirs = pty.openpty()
        try:
            os.write(ours, b"y\n")
            line = self.line("flows", "approve", flow, *flags)
            subprocess.run(line, stdin=theirs, stdout=theirs, stderr=theirs, timeout=10)
        finally:
            os.close(ours)
            os.close(theirs)


class Agent:
    """One MCP session."""

    def __init__(self, command: Command, *flags: str) -> None:
        self.process = subprocess.Popen(
            command.line("mcp", "--no-model", "--allow-unbound-secrets", *flags),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        assert self.process.stdin and self.process.stdout
        self.requests, self.answers = self.process.stdin, self.process.stdout
        self.asked = 0
        client = {"name": "field-trial", "version": "1"}
        self.ask("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
        self.send(method="notifications/initialized")

    def send(self, **message: object) -> None:
        print(json.dumps({"jsonrpc": "2.0", **message}), file=self.requests, flush=True)

    def ask(self, method: str, **params: object) -> Any:
        self.asked += 1
        watchdog = threading.Timer(CALL_LIMIT, self.process.terminate)
        watchdog.start()
        try:
            self.send(id=self.asked, method=method, params=params)
            messages = map(json.loads, self.answers)
            answer = next(
                it for it in messages if it.get("id") == self.asked and "method" not in it
            )
            return answer["result"]
        except (StopIteration, BrokenPipeError, KeyError):
            raise NoAnswer(f"no answer to {method}") from None
        finally:
            watchdog.cancel()

    def call(self, tool: str, params: dict[str, object]) -> tuple[str, bool]:
        """The text that a model would see, and whether the call failed."""
        result = self.ask("tools/call", name=tool, arguments=params)
        text = "\n".join(part.get("text", "") for part in result["content"])
        return text, bool(result.get("isError"))

    def close(self) -> None:
        with suppress(BrokenPipeError, subprocess.TimeoutExpired):
            self.requests.close()
            self.process.wait(20)
        self.process.kill()
