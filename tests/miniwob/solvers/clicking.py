"""Buttons, links, boxes and focus."""

from .kit import COLOURS, every, index, listed, named, solves, submit, the


@solves("click-test")
def click_test(page):
    page.click(page.scout().buttons[0].ref)


@solves("click-test-2 click-test-transfer", r"button (?P<name>\w+)", flow=True)
def click_named(page, name):
    page.click(the("button", name))


@solves("click-button-sequence", flow=True)
def click_in_order(page):
    page.click(the("button", "ONE"))
    page.click(the("button", "TWO"))


@solves("click-button unicode-test", r'"(?P<name>.+)"')
def click_button(page, name):
    page.click(named(page, "button", name)[0])


@solves("click-link", r'"(?P<name>.+)"')
def click_link(page, name):
    page.click(named(page, "clickable", name)[0])


@solves(
    "click-checkboxes click-checkboxes-large click-checkboxes-transfer",
    r"Select (?P<names>.+) and click",
    names=listed,
)
def click_checkboxes(page, names):
    for box in every(page, "checkbox"):
        if box.name in names:
            page.check(box.ref)
    submit(page)


@solves("click-option", r"Select (?P<option>.+) and click", flow=True)
def click_option(page, option):
    page.check(the("radio", option))
    submit(page)


@solves("click-dialog", flow=True)
def close_dialog(page):
    page.click(the("button", "Close", within=the("dialog")))


@solves("click-dialog-2", r'"(?P<name>.+)"', flow=True, name=lambda it: it.replace("x", "Close"))
def answer_dialog(page, name):
    page.click(the("button", name, within=the("dialog")))


@solves("click-widget", r'"(?P<kind>\w+)"', markup=True)
def click_widget(page, kind):
    role = "textbox" if kind.startswith("text") else kind
    widgets = page.get_elements(the(role), read=["tag"]).elements
    page.click(
        next(it["ref"] for it in widgets if (it["tag"] == "textarea") == (kind == "textarea"))
    )


@solves("focus-text focus-text-2", r"(?:(?P<nth>\d)\w\w input )?textbox", nth=index)
def focus_text(page, nth=0):
    page.click(the("textbox", nth=nth))


@solves("click-color", r"the (?P<colour>\w+) colored", colour=COLOURS.get)
def click_colour(page, colour):
    # The task's wording may show the colour too, and comes first.
    page.click(named(page, "clickable", f"#{colour} box")[-1])


@solves("click-shades", r"shades of (?P<colour>\w+)", colour=["red", "green", "blue"].index)
def click_shades(page, colour):
    for box in every(page, "clickable"):
        channels = bytes.fromhex(box.name[1:7])
        if channels[colour] == max(channels):
            page.click(box.ref)
    submit(page)


@solves("grid-coordinate", r"\((?P<x>.+),(?P<y>.+)\)", x=int, y=int)
def grid_coordinate(page, x, y):
    page.click(the("clickable", nth=(x + 2) * 5 + 2 - y))


@solves("ascending-numbers")
def ascending_numbers(page):
    page.click(the("clickable", "1"))
    # The other numbers are now covered by squares, which are listed in the same order.
    for square in every(page, "clickable"):
        page.click(square.ref)
