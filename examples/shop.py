"""The shop that the examples order from. It prints its address, and lists its orders at /orders."""

import html
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs

FORM = """<!doctype html><title>Parts</title>
<form method=post><label>Product <input name=product required></label> <button>Order</button></form>
"""
orders: list[str] = []


class Shop(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        self.answer("\n".join(map(html.escape, orders)) if self.path == "/orders" else FORM)

    def do_POST(self) -> None:
        form = parse_qs(self.rfile.read(int(self.headers["Content-Length"])).decode())
        orders.append(form["product"][0])
        self.answer(f"{FORM}<p role=status>Ordered {html.escape(orders[-1])}</p>")

    def answer(self, page: str) -> None:
        self.send_response(200)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.end_headers()
        self.wfile.write(page.encode())

    def log_message(self, *_: object) -> None:
        pass


port = int(sys.argv[1]) if sys.argv[1:] else 8000
with ThreadingHTTPServer(("127.0.0.1", port), Shop) as server:
    print(f"http://127.0.0.1:{server.server_port}", flush=True)
    server.serve_forever()
