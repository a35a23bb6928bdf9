"""Fills a store with the installed `wellworn` package, and keeps it with what it answered.

Run it once for each release that brings a new schema or format. It replaces no fixture.
"""

import json
import os
import shutil
import signal
import sqlite3
import tempfile
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import wellworn

HERE = Path(__file__).parent
PAGES = {
    "/": "<form method=post action=/order><label>Item <input name=item></label>"
    "<button>Order</button></form><script>fetch('/beat', {method: 'POST', body: '1'})</script>",
    "/order": "<h1>Thanks</h1>",
    "/login": "<form method=post action=/desk><label>User <input name=user></label>"
    "<label>Password <input name=pass type=password></label><button>Log in</button></form>",
    "/desk": "<h1>Desk</h1><a href=/>Shop</a>",
}
SECRETS = {"pass": "open sesame", "code": "otpauth://totp/desk?secret=JBSWY3DPEHPK3PXP"}
# Higher than any process's, so that a run which was cut off is never taken to be going.
NO_PROCESS = 2**31 - 1


class Shop(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        self.send_response(200)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.end_headers()
        self.wfile.write(f"<!doctype html>{PAGES.get(self.path, '')}".encode())

    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"]))
        self.do_GET()

    def log_message(self, *_: object) -> None:
        pass


def step(tool: str, **params: object) -> dict[str, object]:
    return {"tool": tool, "params": params}


def ordering(origin: str, item: str) -> list[dict[str, object]]:
    return [
        step("navigate", url=origin),
        step("type", target={"label": "Item"}, text=item),
        step("click", target={"role": "button", "name": "Order"}),
        step("get_text", selector="h1"),
    ]


def die_ordering(home: Path) -> None:
    def die(progress: Any) -> None:
        if progress.tool == "click":
            os.kill(os.getpid(), signal.SIGKILL)

    session = wellworn.Session(home=home, on_step=die)
    session.run_flow("order", args={"item": "mop"}, idempotency_key="cut off")


def fill(home: Path, origin: str) -> None:
    signing_in = [
        step("navigate", url=f"{origin}/login"),
        step("type", target={"label": "User"}, text="ann"),
        step("type", target={"label": "Password"}, text="${SECRET:pass}"),
        step("click", target={"role": "button", "name": "Log in"}),
        step("click", target={"role": "link", "name": "Shop"}),
    ]
    with wellworn.Session(home=home, secrets=SECRETS) as session:
        for intent, steps in [("order", ordering(origin, "écrou")), ("sign in", signing_in)]:
            session.call_host("record_script", {"intent": intent, "script": {"steps": steps}})
        session.compile_flows()
        session.approve_flow("order")
        session.run_flow("order", args={"item": "007"}, idempotency_key="done")
        (home / "rows.csv").write_text("item\nbolt\n")
        session.run_rows("order", home / "rows.csv")
        session.init_registry(str(home / "shared"))
        session.push_flows(["order"])

        flow = json.loads(session.export_flow("order"))
        session.import_flow({**flow, "steps": flow["steps"][:-1]})
        session.import_flow({**flow, "name": "unwanted", "steps": flow["steps"][:2]})
        session.reject_flow("unwanted")
        about = {"description": "Presses it", "origin": origin, "sideEffects": "mutating"}
        code = "async (page) => page.click('button')"
        session.call_host("add_macro", {"definition": {"name": "press", "code": code, **about}})
        session.approve_macro("press", session.show_macro("press").fingerprint)
        session.call("note_quirk", {"description": "Closed on Sundays", "url": origin})
        session.call("batch", {"steps": [step("click", selector="#none", timeoutMs=1000)]})
        session.run_script({"steps": [step("click", selector="#none", timeoutMs=1000)]})
        coded = step("type", target={"label": "Item"}, text="${SECRET:code}")
        session.call("batch", {"steps": [step("navigate", url=origin), coded]})
        uncompiled = {"steps": [signing_in[0], step("get_text", selector="button")]}
        session.call_host("record_script", {"intent": "read the button", "script": uncompiled})
    with wellworn.Session(home=home, secrets=SECRETS, browser={"profile": "desk"}) as session:
        session.run_flow("sign-in", args={"user": "ann"})
    with wellworn.Session(home=home, secrets=SECRETS) as session:
        session.start_task("order at the desk", f"{origin}/login")
        session.call("batch", {"steps": [*signing_in[1:], *ordering(origin, "nut")[1:]]})
        session.finish_task(success=True)
    host = get_context("spawn").Process(target=die_ordering, args=[home])
    host.start()
    host.join()
    with closing(sqlite3.connect(home / "wellworn.db", isolation_level=None)) as db:
        db.execute("UPDATE runs SET head = json_set(head, '$.process', ?)", [NO_PROCESS])
        db.execute("VACUUM")


def answers(session: wellworn.Session, origin: str) -> list[dict[str, object]]:
    """What the host's methods and the tools say of the store."""
    host: list[tuple[str, dict[str, str]]] = [
        *((method, {}) for method in ["list_flows", "list_runs", "list_sites", "stats"]),
        *(("show_flow", {"name": name}) for name in ["order", "sign-in", "unwanted"]),
        *(("show_run", {"runId": run.run_id}) for run in session.list_runs().runs),
    ]
    tools: list[tuple[str, dict[str, object]]] = [
        ("find_flows", {"intent": "ordering"}),
        ("show_macro", {"name": "press"}),
        ("site_affordances", {"url": origin}),
    ]
    return [
        *({"host": it, "params": p, "result": session.call_host(it, p)} for it, p in host),
        *({"tool": it, "params": p, "result": session.call(it, p)} for it, p in tools),
    ]


def main() -> None:
    with (
        tempfile.TemporaryDirectory() as scratch,
        ThreadingHTTPServer(("127.0.0.1", 0), Shop) as shop,
    ):
        threading.Thread(target=shop.serve_forever, daemon=True).start()
        home, origin = Path(scratch), f"http://127.0.0.1:{shop.server_port}"
        fill(home, origin)
        with closing(sqlite3.connect(home / "wellworn.db")) as db:
            [schema] = db.execute("PRAGMA user_version").fetchone()
        with wellworn.Session(home=home) as session:
            flow, said = session.export_flow("order"), answers(session, origin)
            key = session.registry_keys().key

        if not (kept := HERE / f"schema-{schema}").exists():
            kept.mkdir()
            shutil.copy(home / "wellworn.db", kept)
            lines = (json.dumps(it, ensure_ascii=False) + "\n" for it in said)
            (kept / "answers.jsonl").write_text("".join(lines))
        if not (kept := HERE / f"format-{json.loads(flow)['version']}").exists():
            shutil.copytree(home / "shared", kept / "registry")
            (kept / "flow.json").write_text(flow)
            (kept / "signer.txt").write_text(f"{key}\n")


if __name__ == "__main__":
    main()
