"""The shop that the examples and the manual use. It prints its address.

/          an order form that anyone may use
/account   the same form behind a sign-in, as ada with the password "correct horse"
/parts     the stock, on two pages, and as a download at /parts.csv
/orders    the orders that it has taken, one on each line
"""

import html
import secrets
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs

FORM = """<!doctype html><title>Parts</title>
<form method=post><label>Product <input name=product required></label> <button>Order</button></form>
"""
LOGIN = """<!doctype html><title>Sign in</title>
<form method=post><label>User <input name=user></label>
<label>Password <input name=password type=password></label> <button>Sign in</button></form>
"""
ACCOUNT = f"{FORM}<p>Signed in as ada</p>"
STOCK = [("Brass hinge", 40), ("Steel latch", 3), ("Oak handle", 7), ("Iron bolt", 250)]
DISCONTINUED = "Glass knob"
COOKIE = f"session={secrets.token_hex()}"
orders: list[str] = []


def stock_page(parts: list[tuple[str, int]], pager: str) -> str:
    rows = "".join(
        f"<tr><td class=name>{name}<td class=stock>{count}<td><form method=post>"
        f"<input type=hidden name=product value='{name}'><button>Order</button></form>"
        for name, count in parts
    )
    return f"""<!doctype html><title>Stock</title><main><h1>Stock</h1>
<table><thead><tr><th>Part<th>In stock<th>Action<tbody>{rows}</table>
<nav>{pager}</nav><p><a href=/parts.csv download>Export</a></main>"""


class Shop(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        match self.path:
            case "/orders":
                self.answer("\n".join(map(html.escape, orders)))
            case "/login":
                self.answer(LOGIN)
            case "/account" if not self.is_signed_in():
                self.redirect("/login")
            case "/account":
                self.answer(ACCOUNT)
            case "/parts":
                self.answer(stock_page(STOCK[:3], "<a href=/parts?page=2>Next</a>"))
            case "/parts?page=2":
                self.answer(stock_page(STOCK[3:], "<a href=/parts>Previous</a>"))
            case "/parts.csv":
                self.answer("".join(f"{name},{count}\n" for name, count in STOCK), kind="text/csv")
            case _:
                self.answer(FORM)

    def do_POST(self) -> None:
        form = parse_qs(self.rfile.read(int(self.headers["Content-Length"])).decode())
        match self.path:
            case "/login" if form == {"user": ["ada"], "password": ["correct horse"]}:
                self.redirect("/account", cookie=COOKIE)
            case "/login":
                self.answer(f"{LOGIN}<p role=alert>Wrong user or password</p>")
            case "/account" if not self.is_signed_in():
                self.redirect("/login")
            case "/account":
                self.order(form["product"][0], ACCOUNT, note=" (ada)")
            case "/parts" | "/parts?page=2":
                orders.append(form["product"][0])
                self.redirect(self.path)
            case _:
                self.order(form["product"][0], FORM)

    def is_signed_in(self) -> bool:
        return COOKIE in self.headers.get("Cookie", "").split("; ")

    def order(self, product: str, page: str, note: str = "") -> None:
        if product == DISCONTINUED:
            self.answer(f"{page}<p role=alert>{product} is discontinued</p>", status=422)
        else:
            orders.append(product + note)
            self.answer(f"{page}<p role=status>Ordered {html.escape(product)}</p>")

    def redirect(self, path: str, cookie: str | None = None) -> None:
        self.send_response(303)
        self.send_header("Location", path)
        if cookie:
            self.send_header("Set-Cookie", f"{cookie}; HttpOnly")
        self.end_headers()

    def answer(self, page: str, status: int = 200, kind: str = "text/html") -> None:
        self.send_response(status)
        self.send_header("Content-Type", f"{kind}; charset=utf-8")
        self.end_headers()
        self.wfile.write(page.encode())

    def log_message(self, *_: object) -> None:
        pass


port = int(sys.argv[1]) if sys.argv[1:] else 8000
with ThreadingHTTPServer(("127.0.0.1", port), Shop) as server:
    print(f"http://127.0.0.1:{server.server_port}", flush=True)
    server.serve_forever()
