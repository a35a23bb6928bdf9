"""Pictures. Where a person would judge a place or a size by eye, these read it from the SVG."""

import math
import re

from .kit import ALL, answer, every, solves, submit, the

CANVAS = {"css": "svg"}
MIDDLE = 75 + 55j
SHAPES = {"circle": "circle", "rect": "rectangle", "polygon": "triangle"}


def point(z):
    """Places are complex numbers here."""
    return {"x": z.real, "y": z.imag}


def figures(page):
    """Each figure's ref, with all the words that describe it."""
    read = ["tag", "text", "@fill", "@r", "@width", "@points", "@font-size"]
    for it in page.get_elements(the("clickable"), read=read, max_tokens=ALL).elements:
        if it["tag"] == "text":
            kinds = {it["text"], "digit" if it["text"].isdigit() else "letter"}
            size = float(it["@font-size"].removesuffix("px"))
        else:
            kinds = {SHAPES[it["tag"]], "shape"}
            xs = [float(x) for x in re.findall(r"([\d.]+),", it["@points"] or "")]
            size = max(xs) - min(xs) if xs else float(it["@width"] or 2 * float(it["@r"]))
        yield it["ref"], {*kinds, it["@fill"], "item", "large" if size > 15 else "small"}


def fitting(page, description):
    words = description.split()
    if len(words[-1]) > 1:
        words[-1] = words[-1].removesuffix("s")
    return [ref for ref, traits in figures(page) if traits.issuperset(words)]


@solves("click-shape", r"Click on an? (?P<description>.+)", markup=True)
def click_shape(page, description):
    page.click(fitting(page, description)[0])


@solves("count-shape", r"many (?P<description>.+) are", markup=True)
def count_shapes(page, description):
    page.click(the("button", str(len(fitting(page, description)))))


@solves("identify-shape")
def identify_shape(page):
    name = every(page, "clickable")[0].name
    kind = "Number" if name.isdigit() else "Letter" if len(name) == 1 else SHAPES[name.split()[1]]
    page.click(the("button", kind))


@solves("drag-shapes drag-shapes-2", r"all (?P<description>.+?) into the (?P<box>\w+)", markup=True)
def drag_shapes(page, description, box):
    wanted = fitting(page, description.replace("shapes", "items"))
    for ref, _ in list(figures(page)):
        if ref in wanted or box == "left":
            page.drag(ref, {"css": "rect[fill=none]", "nth": 0 if ref in wanted else 1})
    submit(page)


@solves("drag-circle drag-single-shape", r"(?P<way>left|right|up|down) then", markup=True)
def drag_one_way(page, way):
    place = 75 + 60j + 55 * {"left": -1, "right": 1, "up": -1j, "down": 1j}[way]
    page.drag(the("clickable"), CANVAS, to_position=point(place))
    submit(page)


@solves("visual-addition", markup=True)
def count_blocks(page):
    answer(page, page.get_elements({"css": ".addition-block"}).total)


@solves("draw-line", r"Draw a (?P<way>\w+)", markup=True)
def draw_line(page, way):
    [circle] = page.extract("circle", fields={"x": "@cx", "y": "@cy"}).rows
    dot = complex(float(circle["x"]), float(circle["y"]))
    # A short line earns only part of the reward, so this heads for the side with more room.
    step = min([1j, -1j] if way == "vertical" else [1, -1], key=lambda it: abs(dot + it - MIDDLE))
    start, end = point(dot - 8 * step), point(dot + 45 * step)
    page.drag(CANVAS, CANVAS, from_position=start, to_position=end)
    submit(page)


@solves("use-colorwheel-2", markup=True)
def match_colour(page):
    style = page.extract("#query [style]", fields={"style": "@style"}).rows[0]["style"]
    answer(page, re.search(r"#(\w{6})", style)[1])


@solves("hot-cold")
def hot_cold(page):
    """Each reading rules out the places whose distance from the pointer would give another."""
    area, bands = the("clickable", nth=0), {"HOT": 5, "WARM": 10, "COLD": 40, "ICE COLD": math.inf}
    left = [complex(x, y) for x in range(2, 154, 2) for y in range(2, 124, 2)]
    while True:
        place = left[len(left) // 2]
        page.hover(area, position=point(place))
        band = page.get_text(match=r"(?m)^(HOT|WARM|COLD|ICE COLD)$").text
        if band == "HOT":
            return page.click(area, position=point(place))
        left = [it for it in left if band == next(b for b in bands if abs(it - place) < bands[b])]
