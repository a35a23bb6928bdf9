"""Serves a model and a page on loopback, runs one goal, and checks the form of its result."""

import json
import os
import socket
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

FORM = {"ok": bool, "answer": str, "goal": str, "plan": list, "observations": list}
FORM |= {"finalUrl": str, "steps": list, "stopReason": str, "modelCalls": int, "tokens": dict}


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def await_health(server: subprocess.Popen[bytes], origin: str) -> None:
    while server.poll() is None:
        with suppress(OSError), build_opener(ProxyHandler({})).open(f"{origin}/health"):
            return
        time.sleep(0.2)
    sys.exit("the model's server ended before it was ready.")


def browse(command: str, origin: str, folder: str) -> None:
    Path(folder, "index.html").write_text("<title>Shop</title><p>A kettle costs 20 euros.")
    site = ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)
    )
    threading.Thread(target=site.serve_forever, daemon=True).start()
    env = {key: it for key, it in os.environ.items() if not key.startswith(("OPENAI", "TYPESAFE"))}
    env |= {"OPENAI_BASE_URL": f"{origin}/v1", "OPENAI_MODEL": "smollm2", "WELLWORN_HOME": folder}
    url = f"http://127.0.0.1:{site.server_port}/"
    # Whatever the model asks for, the browser stays on this page's origin.
    limits = ["--allow-origin", url[:-1], "--max-steps", "4", "--max-reply-tokens", "64"]
    goal = ["--prompt", "What does a kettle cost?", "--url", url]
    ran = subprocess.run(
        [command, "browse", "--json", *goal, *limits], env=env, cwd=folder, stdout=subprocess.PIPE
    )
    result = json.loads(ran.stdout)
    print(json.dumps(result, indent=2))
    assert all(isinstance(result.get(key), kind) for key, kind in FORM.items())
    assert ran.returncode == (0 if result["ok"] else 1) and result["stopReason"] != "model_error"
    assert result["modelCalls"] > 0 and result["tokens"]["output"] > 0


def main(server: str, model: str, command: str) -> None:
    port = free_port()
    flags = ["--host", "127.0.0.1", "--port", str(port), "--ctx-size", "4096", "--parallel", "1"]
    quiet = ["--threads", "1", "--log-verbosity", "1"]
    with subprocess.Popen([server, "--model", model, *flags, *quiet]) as process:
        try:
            await_health(process, f"http://127.0.0.1:{port}")
            with tempfile.TemporaryDirectory() as folder:
                browse(os.path.abspath(command), f"http://127.0.0.1:{port}", folder)
        finally:
            process.terminate()


if __name__ == "__main__":
    main(*sys.argv[1:])
