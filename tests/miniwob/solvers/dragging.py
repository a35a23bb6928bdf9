"""Sortable lists, and things to move or resize."""

import re

from .kit import every, solves, submit, the


def move(page, items, old, new):
    page.drag(items[old].ref, items[new].ref)


@solves("drag-items", r"Drag (?P<name>\S+) (?P<where>.+)")
def drag_in_list(page, name, where):
    items = every(page, "listitem")
    old = [it.name for it in items].index(name)
    places = {"top": 0, "bottom": len(items) - 1, "up": old - 1, "down": old + 1}
    word = re.search(r"top|bottom|up|down|\d", where)[0]
    move(page, items, old, places[word] if word in places else int(word) - 1)


@solves("drag-items-grid", r"Drag (?P<name>\S+) (?P<where>.+)\.")
def drag_in_grid(page, name, where):
    items = every(page, "listitem")
    old = [it.name for it in items].index(name)
    if where.endswith("by one"):
        new = old + {"up": -3, "down": 3, "left": -1, "right": 1}[where.split()[0]]
    else:
        shifts = {"top": -3, "bottom": 3, "left": -1, "right": 1}
        new = 4 + sum(shifts.get(word, 0) for word in where.split())
    move(page, items, old, new)


@solves("drag-sort-numbers")
def sort_numbers(page):
    for place in range(3):
        items = every(page, "listitem")
        least = min(range(place, len(items)), key=lambda nth, it=items: int(it[nth].name))
        if least != place:
            move(page, items, least, place)
    submit(page)


@solves("drag-box", flow=True)
def drag_box(page):
    page.drag({"text": "s"}, {"text": "L"})
    submit(page)


@solves("resize-textarea", r"the (?P<side>width|height) is (?P<change>\w+)")
def resize(page, side, change):
    grip = every(page, "clickable")[-1]
    far = the("button", "Submit") if change == "larger" else the("textbox")
    page.drag(grip.ref, far)
    submit(page)
