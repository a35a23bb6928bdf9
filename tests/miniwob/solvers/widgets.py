"""Tabs, menus, trees, pickers, sliders and editors, most of them jQuery UI's."""

import re
from datetime import datetime

from .kit import every, index, lines, named, solves, submit, the


@solves("click-tab", r"on (?P<name>Tab #\d)", flow=True)
def click_tab(page, name):
    page.click(the("tab", name))


@solves(
    "click-tab-2 click-tab-2-easy click-tab-2-medium click-tab-2-hard"
    " click-collapsible-2 click-collapsible-2-nodelay",
    r'"(?P<name>.+)"',
)
def link_behind_a_tab(page, name):
    tabs = every(page, "tab")
    while not (links := named(page, "clickable", name)) and tabs:
        page.click(tabs.pop(0).ref)
    # In the medium task, opening the right tab is the end.
    if links:
        page.click(links[0])


@solves("click-collapsible click-collapsible-nodelay")
def expand_and_submit(page):
    page.click(the("tab", "Section"))
    submit(page)


@solves("click-menu", r"Select (?P<path>.+)")
def click_menu(page, path):
    *parents, leaf = path.split(">")
    for name in parents:
        page.hover(the("menuitem", name))
    page.click(the("menuitem", leaf))


@solves("click-menu-2", r'(?:labeled "(?P<name>.+)"|icon)', markup=True)
def click_menu_item(page, name=None):
    page.click(the("button", "Menu"))
    page.hover(the("menuitem", "Playback"))
    if name:
        return page.click(the("menuitem", name))
    icon = page.get_elements({"css": "#query span"}, read=["@class"]).elements[0]["@class"]
    page.click(the("menuitem", has={"css": f".{icon.split()[-1]}"}))


@solves("click-pie click-pie-nodelay", r'"(?P<name>.)"')
def click_pie(page, name):
    page.click(the("clickable", "+"))
    # The menu takes two seconds to unfold. A target would wait too, but cannot tell "j" from "J".
    while not (items := named(page, "clickable", name)):
        pass
    page.click(items[0])


@solves("navigate-tree", r'"(?P<name>.+)"')
def navigate_tree(page, name):
    opened = set()
    while not (found := [it for it in every(page, "listitem") if it.name.split()[0] == name]):
        folder = next(it.ref for it in every(page, "clickable") if it.ref not in opened)
        opened.add(folder)
        page.click(folder)
    page.click({"text": name, "within": found[0].ref, "nth": 0})


def pick_date(page, field, date):
    wanted = datetime.strptime(date, "%m/%d/%Y")
    page.click(field)
    while True:
        shown = datetime.strptime(page.get_text(match=r"([A-Z][a-z]+\s2\d{3})").text, "%B %Y")
        if shown == wanted.replace(day=1):
            return page.click(the("link", str(wanted.day)))
        page.click({"text": "Prev" if shown > wanted else "Next"})


@solves("choose-date choose-date-easy choose-date-medium choose-date-nodelay", r"(?P<date>[\d/]+)")
def choose_date(page, date):
    pick_date(page, {"label": "Date"}, date)
    submit(page)


@solves(
    "use-autocomplete use-autocomplete-nodelay",
    r'starts with "(?P<start>.+?)"(?: and ends with "(?P<end>.+)")?',
)
def use_autocomplete(page, start, end=""):
    page.type({"label": "Tags"}, start)
    offers = every(page, "listitem")
    page.click(next(it.ref for it in offers if it.name.startswith(start) and it.name.endswith(end)))
    submit(page)


@solves("use-spinner", r"Select (?P<value>\S+)", value=int)
def use_spinner(page, value):
    for _ in range(abs(value)):
        page.press_key("ArrowUp" if value > 0 else "ArrowDown", target=the("spinbutton"))
    submit(page)


def slide(page, nth, value):
    distance = value - int(lines(page)[nth])
    for _ in range(abs(distance)):
        page.press_key("ArrowUp" if distance > 0 else "ArrowDown", target=the("clickable", nth=nth))


@solves("use-slider", r"Select (?P<values>\S+)")
@solves("use-slider-2", r"\[(?P<values>.+)\]")
def use_sliders(page, values):
    for nth, value in enumerate(values.split(",")):
        slide(page, nth, int(value))
    submit(page)


@solves("form-sequence", r"Select (?P<value>\S+).+the (?P<box>\d)", value=int, box=index)
def slider_and_box(page, value, box):
    slide(page, 0, value)
    page.check(the("checkbox", nth=box))
    submit(page)


EDITOR_COLOURS = {
    "red": "e60000", "orange": "ff9900", "yellow": "ffff00",
    "green": "008a00", "blue": "0066cc", "purple": "9933ff",
}  # fmt: skip


@solves(
    "text-editor",
    r"(?:the text (?P<word>\S+)|everything) the (?:style (?P<style>\w+)|color (?P<colour>\w+))",
)
def text_editor(page, word=None, style=None, colour=None):
    editor = page.scout().fields[0]
    if word:
        page.press_key("Control+Home", target=editor.ref)
        start = re.search(rf"(?<!\S){re.escape(word)}(?!\w)", editor.value).start()
        for key in ["ArrowRight"] * start + ["Shift+ArrowRight"] * len(word):
            page.press_key(key)
    else:
        page.press_key("ControlOrMeta+a", target=editor.ref)
    if style:
        page.click(page.find(role="button", text=style[:4]).matches[0].ref)
    else:
        page.click(the("clickable", nth=0))
        page.click(the("clickable", f"#{EDITOR_COLOURS[colour]} box"))
    submit(page)


@solves("terminal", r"(?:extension (?P<extension>\S+)|no file extension)")
def terminal(page, extension=None):
    def run(command):
        for key in [*command, "Enter"]:
            page.press_key(key, target=the("textbox"))

    run("ls")
    files = lines(page)[-2].split()
    run(
        "rm " + next(it for it in files if (it.endswith(extension) if extension else "." not in it))
    )
