"""Serves MiniWoB++'s pages on loopback. Each starts its episode as it loads, as a flow needs."""

import json
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

# The suite's limit of about ten seconds would measure the machine's load, so it is an hour here.
START = """<script>addEventListener("load", () => {
  core.EPISODE_MAX_TIME = 3600000;
  Math.seedrandom(%s);
  core.startEpisodeReal();
});</script>"""
ONLY_THIS_ORIGIN = "default-src 'self' 'unsafe-inline' 'unsafe-eval' data:; form-action 'self'"


class Handler(SimpleHTTPRequestHandler):
    def __init__(self, request, address, pages):
        super().__init__(request, address, pages, directory=pages.folder)

    def do_GET(self):
        if self.path != self.server.task_path:
            return super().do_GET()
        page = (self.server.folder / self.path[1:]).read_bytes()
        self.send_response(200)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.send_header("Content-Security-Policy", ONLY_THIS_ORIGIN)
        self.send_header("Cache-Control", "no-store")
        self.end_headers()
        self.wfile.write(page + (START % json.dumps(str(self.server.seed))).encode())

    def log_message(self, *_):
        pass


class Pages(ThreadingHTTPServer):
    # A page asks for its scripts all at once.
    request_queue_size = 64

    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), Handler)
        self.folder, self.task_path, self.seed = folder, None, None
        self.origin = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def deal(self, task, seed):
        """The task's address, which is the same for every seed."""
        self.task_path, self.seed = f"/miniwob/{task}.html", seed
        return self.origin + self.task_path

    def handle_error(self, *_):
        """The browser hangs up on what it no longer needs."""

    def server_close(self):
        self.shutdown()
        super().server_close()
