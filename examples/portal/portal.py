"""A supplier's portal, for the example beside it. Usage: portal.py [PORT [SECONDS_PER_CODE]]

/invoices   last month's 23 invoices, ten to a page, each with a PDF and a button that marks it
/order      an order with any number of lines
/ledger     as JSON, what has been marked and ordered; DELETE empties it

Its account is in secrets.json. Every seventh page has a banner in the way.
"""

import base64
import hmac
import html
import itertools
import json
import secrets
import sys
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

USER, PASSWORD, SEED = "accounts", "correct horse", "JBSWY3DPEHPK3PXP"
PORT, PERIOD = (int(it) for it in [*sys.argv[1:], *["8123", "30"][len(sys.argv) - 1 :]])
INVOICES = {f"INV-{1040 + n * 7}": f"{(n * 7919) % 2400 + 35:,}.50" for n in range(23)}
PER_PAGE = 10

LOGIN = """<h1>Sign in</h1><form method=post><label>User <input name=user></label>
<label>Password <input name=password type=password></label> <button>Sign in</button></form>"""
CODE = """<h1>One more step</h1><form method=post>
<label>Code <input name=code autocomplete=one-time-code></label> <button>Verify</button></form>"""
BANNER = """<dialog id=news aria-label="What is new"><p>We have a new look.</p>
<button onclick="news.close()">Got it</button></dialog><script>news.showModal()</script>"""
ORDER = """<h1>New order</h1><form method=post><div id=lines></div>
<button type=button onclick="addLine()">Add line</button> <button>Place order</button></form>
<script>
const addLine = () => lines.insertAdjacentHTML("beforeend", `<p><label>SKU <input name=sku></label>
  <label>Quantity <input name=quantity type=number></label></p>`);
addLine();
</script>"""

# By cookie: whether its code has been given too.
sessions: dict[str, bool] = {}
marked: list[str] = []
orders: list[list[tuple[str, str]]] = []
views = itertools.count(1)


def code_at(moment: float) -> str:
    digest = hmac.digest(base64.b32decode(SEED), int(moment // PERIOD).to_bytes(8, "big"), "sha1")
    start = digest[-1] & 15
    return f"{(int.from_bytes(digest[start : start + 4], 'big') & 0x7FFFFFFF) % 10**6:06}"


def pdf(text: str) -> str:
    drawing = f"BT /F 18 Tf 72 760 Td ({text}) Tj ET"
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        "<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Contents 4 0 R"
        "/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>",
        f"<</Length {len(drawing)}>>stream\n{drawing}\nendstream",
    ]
    body, index = "%PDF-1.4\n", "xref\n0 5\n0000000000 65535 f \n"
    for n, content in enumerate(objects, 1):
        index += f"{len(body):010} 00000 n \n"
        body += f"{n} 0 obj{content}\nendobj\n"
    return f"{body}{index}trailer<</Size 5/Root 1 0 R>>\nstartxref\n{len(body)}\n%%EOF\n"


def invoice_list(page: int) -> str:
    shown = list(INVOICES.items())[(page - 1) * PER_PAGE : page * PER_PAGE]
    rows = "".join(
        f"<tr><td><a href=/invoices/{number}>{number}</a><td>${amount}"
        f"<td>{'Received' if number in marked else 'Open'}"
        for number, amount in shown
    )
    more = f"<a rel=next href=?page={page + 1}>Next</a>" if page * PER_PAGE < len(INVOICES) else ""
    return f"""<h1>Last month's invoices</h1>
<table><thead><tr><th>Number<th>Amount<th>Status<tbody>{rows}</table><nav>{more}</nav>"""


def invoice(number: str) -> str:
    return f"""<h1>Invoice {number}</h1><p>${INVOICES[number]}</p>
<p><a href=/invoices/{number}.pdf download>Download PDF</a></p>
<form method=post><button>Mark as received</button></form>
{"<p role=status>Marked as received.</p>" if number in marked else ""}"""


class Portal(BaseHTTPRequestHandler):
    @property
    def cookie(self) -> str:
        return self.headers.get("Cookie", "")

    def do_GET(self) -> None:
        address = urlsplit(self.path)
        match address.path.split("/")[1:]:
            case ["ledger"]:
                self.send(json.dumps({"marked": marked, "orders": orders}), "application/json")
            case ["login"]:
                self.send(f"<!doctype html><title>Portal</title>{LOGIN}")
            case ["verify"] if self.cookie in sessions:
                self.send(f"<!doctype html><title>Portal</title>{CODE}")
            case _ if not sessions.get(self.cookie):
                self.redirect("/login")
            case ["invoices"]:
                page = parse_qs(address.query).get("page", ["1"])[0]
                self.show(invoice_list(int(page) if page.isdecimal() else 1))
            case ["invoices", number] if number in INVOICES:
                self.show(invoice(number))
            case ["invoices", name] if name.removesuffix(".pdf") in INVOICES:
                self.send(pdf(f"Invoice {name.removesuffix('.pdf')}"), "application/pdf")
            case ["order"]:
                self.show(ORDER)
            case _:
                self.send("<h1>Not found</h1>", status=404)

    def do_POST(self) -> None:
        form = parse_qs(self.rfile.read(int(self.headers.get("Content-Length", 0))).decode())
        codes = [[code_at(time.time() - ago)] for ago in range(31)]
        match self.path.split("/")[1:]:
            case ["login"] if form == {"user": [USER], "password": [PASSWORD]}:
                cookie = f"session={secrets.token_hex()}"
                sessions[cookie] = False
                self.redirect("/verify", cookie)
            case ["verify"] if self.cookie in sessions and form.get("code") in codes:
                sessions[self.cookie] = True
                self.redirect("/invoices")
            case _ if not sessions.get(self.cookie):
                self.send(f"<p role=alert>That is not right.</p>{LOGIN}", status=401)
            case ["invoices", number] if number in INVOICES:
                marked.append(number)
                self.redirect(self.path)
            case ["order"] if "sku" in form and len(form["sku"]) == len(form.get("quantity", [])):
                orders.append(list(zip(form["sku"], form["quantity"], strict=True)))
                self.show(f"<h1>Order placed</h1><p>{html.escape(', '.join(form['sku']))}</p>")
            case _:
                self.send("<p role=alert>Each line needs an SKU and a quantity.</p>", status=422)

    def do_DELETE(self) -> None:
        marked.clear()
        orders.clear()
        self.send("")

    def show(self, content: str) -> None:
        banner = BANNER if next(views) % 7 == 0 else ""
        menu = "<nav><a href=/invoices>Invoices</a> <a href=/order>Order</a></nav>"
        self.send(f"<!doctype html><title>Portal</title>{menu}<main>{content}</main>{banner}")

    def redirect(self, path: str, cookie: str | None = None) -> None:
        self.send_response(303)
        self.send_header("Location", path)
        if cookie:
            self.send_header("Set-Cookie", f"{cookie}; HttpOnly")
        self.end_headers()

    def send(self, body: str, kind: str = "text/html; charset=utf-8", status: int = 200) -> None:
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Cache-Control", "no-store")
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_: object) -> None:
        pass


if __name__ == "__main__":
    with ThreadingHTTPServer(("127.0.0.1", PORT), Portal) as server:
        print("ready", server.server_port, flush=True)
        server.serve_forever()
