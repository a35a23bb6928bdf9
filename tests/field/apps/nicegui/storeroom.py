"""A storeroom's stock list, made of NiceGUI's own parts. Its data is in the working folder."""

# NiceGUI is installed only where this app runs.
# mypy: disable-error-code="import-not-found, untyped-decorator"

import os
import secrets
import sqlite3
import sys
from collections.abc import Awaitable, Callable
from contextlib import closing
from typing import Any
from urllib.parse import urlencode

from fastapi import Request, Response
from fastapi.responses import RedirectResponse
from nicegui import app, events, ui

ROOMS = ["Attic", "Cellar", "Garage", "Workshop"]
STOCK = [
    ("Brass hinge", "Workshop", 40, False),
    ("Camping stove", "Attic", 1, False),
    ("Clay pot", "Garage", 12, True),
    ("Cookie jar", "Attic", 1, True),
    ("Desk lamp", "Attic", 2, True),
    ("Floor lamp", "Attic", 1, True),
    ("Garden hose", "Garage", 3, False),
    ("Gate hinge", "Garage", 6, False),
    ("Jam jar", "Cellar", 24, True),
    ("Jam jar lid", "Cellar", 30, False),
    ("Oil lamp", "Cellar", 4, True),
    ("Spice jar", "Cellar", 16, True),
    ("Steel hinge", "Workshop", 25, False),
    ("Work lamp", "Workshop", 2, False),
]
COLUMNS = [
    {"name": it, "field": it, "label": it.title(), "align": "left"}
    for it in ["name", "room", "quantity", "fragile", "actions"]
]


def sql(query: str, *params: object) -> list[dict[str, Any]]:
    with closing(sqlite3.connect("stock.db", timeout=30)) as connection, connection:
        connection.row_factory = sqlite3.Row
        return [dict(it) for it in connection.execute(query, params)]


def insert(*item: object) -> None:
    sql("insert into items (name, room, quantity, fragile) values (?, ?, ?, ?)", *item)


def seed() -> None:
    # Names may repeat, so that a write that is sent twice shows.
    sql("create table items (id integer primary key, name, room, quantity integer, fragile)")
    for item in STOCK:
        insert(*item)


@app.middleware("http")
async def guard(request: Request, proceed: Callable[[Request], Awaitable[Response]]) -> Response:
    path = request.url.path
    if app.storage.user.get("name") or path == "/login" or path.startswith("/_nicegui"):
        return await proceed(request)
    return RedirectResponse("/login?" + urlencode({"redirect_to": path}))


@ui.page("/login")
def login(redirect_to: str = "/") -> Response | None:
    def try_it() -> None:
        if (user.value, password.value) == ("ada", os.environ["PASSWORD"]):
            app.storage.user["name"] = user.value
            ui.navigate.to(redirect_to if redirect_to in ("/", "/new") else "/")
        else:
            ui.notify("Wrong username or password", color="negative")

    if app.storage.user.get("name"):
        return RedirectResponse("/")
    with ui.card().classes("absolute-center"):
        user = ui.input("Username").on("keydown.enter", try_it)
        password = ui.input("Password", password=True, password_toggle_button=True)
        password.on("keydown.enter", try_it)
        ui.button("Log in", on_click=try_it)
    return None


def header() -> None:
    def log_out() -> None:
        app.storage.user.clear()
        ui.navigate.to("/login")

    with ui.header().classes("items-center"):
        ui.link("Stock", "/").classes("text-white")
        ui.link("New item", "/new").classes("text-white")
        ui.space()
        ui.button("Log out", on_click=log_out)


@ui.page("/new")
def new_item() -> None:
    def add() -> None:
        if not (name.value and room.value and quantity.value):
            ui.notify("Give a name, a room and a quantity", color="negative")
            return
        insert(name.value, room.value, int(quantity.value), fragile.value)
        ui.notify(f"Added {name.value}")
        name.value, room.value, quantity.value, fragile.value = "", None, None, False

    header()
    with ui.card().classes("w-80 items-stretch"):
        name = ui.input("Name")
        room = ui.select(ROOMS, label="Room")
        quantity = ui.number("Quantity", min=1, precision=0)
        fragile = ui.checkbox("Fragile")
        ui.button("Add item", on_click=add)


@ui.page("/")
def stock() -> None:
    def refresh() -> None:
        table.rows = sql(
            """select id, name, room, quantity, iif(fragile, 'yes', 'no') as fragile from items
            where name like ? and ? in (room, 'All rooms') order by name""",
            f"%{search.value}%",
            room.value,
        )

    async def edit(event: events.GenericEventArguments) -> None:
        (item,) = sql("select * from items where id = ?", event.args)
        title.text, quantity.value = item["name"], item["quantity"]
        if await dialog and quantity.value is not None:
            sql("update items set quantity = ? where id = ?", int(quantity.value), item["id"])
            ui.notify(f"Saved {item['name']}")
            refresh()

    header()
    with ui.row():
        search = ui.input("Search", on_change=refresh)
        room = ui.select(["All rooms", *ROOMS], label="Room", value="All rooms", on_change=refresh)
    table = ui.table(columns=COLUMNS, rows=[])
    with table.add_slot("body-cell-actions"), table.cell("actions"):
        ui.button("Edit").props("flat").on("click", edit, js_handler="() => emit(props.row.id)")
    with ui.dialog() as dialog, ui.card():
        title = ui.label().classes("text-lg")
        quantity = ui.number("Quantity", min=0, precision=0)
        with ui.row():
            ui.button("Save", on_click=lambda: dialog.submit(True))
            ui.button("Cancel", on_click=dialog.close).props("flat")
    refresh()


if __name__ == "__main__":
    seed()
    ui.run(
        host="127.0.0.1",
        port=int(sys.argv[1]),
        title="Storeroom",
        storage_secret=secrets.token_hex(),
        reload=False,
        show=False,
    )
