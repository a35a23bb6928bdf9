"""The Ray example, with a worker killed just as the shop has taken its order."""

import ipaddress
import json
import os
import subprocess
import sys
import tempfile
import threading
import unittest
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs

import psutil
import wellworn

EXAMPLE = Path(__file__).parents[3] / "examples/python/cluster.py"
FORM = "<form method=post><label>Product <input name=product></label><button>Order</button></form>"
PARTS = ["axle", "bolt", "fatal", "007", "bolt", "écrou"]


def sockets():
    """Each socket of each process that the test has started."""
    for process in psutil.Process().children(recursive=True):
        try:
            yield from ((process, socket) for socket in process.net_connections())
        except (psutil.NoSuchProcess, psutil.AccessDenied):
            continue


def is_loopback(address):
    ip = ipaddress.ip_address(address.ip)
    return (getattr(ip, "ipv4_mapped", None) or ip).is_loopback


def unroutable():
    """How often anything in this network namespace has tried an IPv4 address with no route."""
    names, counts = map(str.split, Path("/proc/net/snmp").read_text().splitlines()[:2])
    return int(counts[names.index("OutNoRoutes")])


class Shop(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.end_headers()
        self.wfile.write(FORM.encode())

    def do_POST(self):
        [part] = parse_qs(self.rfile.read(int(self.headers["Content-Length"])).decode())["product"]
        self.server.orders.append(part)
        if part not in PARTS:
            return self.do_GET()
        seen = list(sockets())
        browser = next(
            process
            for process, it in seen
            if it.raddr and (it.laddr.port, it.raddr.port) == self.ports()
        )
        worker = next(it for it in browser.parents() if it.cmdline()[0].startswith("ray::"))
        self.server.workers.add(worker.pid)
        self.server.listening.update(it.laddr for _, it in seen if it.status == psutil.CONN_LISTEN)
        if part == "fatal" and self.server.orders.count(part) == 1:
            return worker.kill()
        self.do_GET()

    def ports(self):
        return self.client_address[1], self.server.server_port

    def log_message(self, *_):
        pass


class Cluster(unittest.TestCase):
    def spread(self, *flags):
        """Runs the example, checks what holds in every case, and says why a row is in doubt."""
        shop = self.enterContext(ThreadingHTTPServer(("127.0.0.1", 0), Shop))
        shop.orders, shop.workers, shop.listening = [], set(), set()
        threading.Thread(target=shop.serve_forever).start()
        self.addCleanup(shop.shutdown)
        # Short, because Ray puts sockets in it.
        folder = Path(self.enterContext(tempfile.TemporaryDirectory("", "", "/tmp", True)))
        with wellworn.Session(home=folder / "home") as session:
            session.start_task("order", f"http://127.0.0.1:{shop.server_port}")
            session.type({"label": "Product"}, "recorded")
            session.click({"text": "Order"})
            session.finish_task(success=True)
            session.approve_flow("order")
        (folder / "rows.csv").write_text("\n".join(["product", *PARTS]), encoding="utf-8-sig")

        ran = subprocess.run(
            [sys.executable, EXAMPLE, "order", "rows.csv", "--home=home", "--round=1", *flags],
            cwd=folder,
            env={**os.environ, "TMPDIR": str(folder)},
            capture_output=True,
            text=True,
            timeout=400,
        )
        rows = [json.loads(line) for line in ran.stdout.splitlines()]
        self.assertCountEqual(shop.orders, ["recorded", *PARTS], ran.stdout + ran.stderr)
        self.assertCountEqual(
            [(it["row"]["product"], it["status"]) for it in rows],
            [(part, "in_doubt" if part == "fatal" else "done") for part in PARTS],
            ran.stdout + ran.stderr,
        )
        self.assertEqual((ran.returncode, "Traceback" in ran.stderr), (1, False), ran.stderr)
        self.assertGreaterEqual(len(shop.workers), 2)
        self.assertGreaterEqual(len(shop.listening), 3)
        self.assertEqual([it for it in shop.listening if not is_loopback(it)], [])
        if "ISOLATED" in os.environ:
            self.assertEqual(unroutable(), 0)
        return next(it["problem"] for it in rows if it["status"] == "in_doubt")

    def test_with_one_store_rays_retry_finds_the_key(self):
        self.assertIn("has no recorded end", self.spread())

    def test_with_their_own_stores_ray_does_not_retry(self):
        self.assertEqual(self.spread("--own-stores"), "its worker was lost")
