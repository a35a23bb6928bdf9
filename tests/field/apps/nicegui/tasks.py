"""NiceGUI: Quasar's widgets, with every key, choice and write sent on one WebSocket."""

from answers import Rows
from server import Site
from steps import PASSWORD, Step, choose, click, enter, form, read, role, step
from task import App, Record, Task, Values, only, table

SIGN_IN = [
    form((role("textbox", "Username"), "ada"), (role("textbox", "Password"), PASSWORD)),
    click("button", "Log in"),
]
ROOM = {"label": "Room"}


def records(site: Site) -> list[Record]:
    return site.sql("stock.db", "select 'item', name, room, quantity, fragile from items")


class AddItem(Task):
    name, intent = "add-item", "add a fragile item to a room"
    url = "/new"
    values = table(
        "name room quantity",
        ("Glass vase", "Attic", "3"),
        ("Wine bottle", "Cellar", "18"),
        ("Wing mirror", "Garage", "2"),
    )

    def steps(self, v: Values) -> list[Step]:
        return [
            enter(role("textbox", "Name"), v["name"]),
            choose(ROOM, v["room"]),
            enter(role("spinbutton", "Quantity"), v["quantity"]),
            step("check", target=role("checkbox", "Fragile")),
            click("button", "Add item"),
        ]

    def writes(self, v: Values, before: list[Record]) -> list[Record]:
        return [("item", v["name"], v["room"], int(v["quantity"]), 1)]


class SetQuantity(Task):
    name, intent = "set-quantity", "change the quantity of an item"
    url = "/"
    values = table("name quantity", ("Garden hose", "5"), ("Jam jar", "21"), ("Steel hinge", "60"))

    def steps(self, v: Values) -> list[Step]:
        return [
            click("button", "Edit", within=role("row", has={"text": v["name"], "exact": True})),
            enter(role("spinbutton", "Quantity"), v["quantity"]),
            click("button", "Save"),
        ]

    def writes(self, v: Values, before: list[Record]) -> list[Record]:
        return [
            ("item", name, room, int(v["quantity"]), fragile)
            for name, room, _, fragile in only(before, "item")
            if name == v["name"]
        ]


class FilterStock(Task):
    name, intent = "filter-stock", "search the items of a room and read their quantities"
    url = "/"
    values = table("search room", ("lamp", "Attic"), ("jar", "Cellar"), ("hinge", "Workshop"))
    row_pattern = r"\b(yes|no)\b"

    def steps(self, v: Values) -> list[Step]:
        return [
            enter(role("textbox", "Search"), v["search"]),
            choose(ROOM, v["room"]),
            read("extract", "items", container=role("table")),
        ]

    def rows(self, v: Values, records: list[Record]) -> Rows:
        return [
            (name, room, quantity)
            for name, room, quantity, _ in only(records, "item")
            if room == v["room"] and v["search"] in name.lower()
        ]


APP = App([AddItem(), SetQuantity(), FilterStock()], records, sign_in=SIGN_IN)
