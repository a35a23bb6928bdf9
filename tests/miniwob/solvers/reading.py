"""Tasks whose answer has to be read from the page."""

import re

from .kit import answer, every, index, lines, solves, submit, the


def table(page):
    return {row["column1"]: row["column2"] for row in page.extract(the("table")).rows}


@solves("read-table", r"value of (?P<key>.+) into")
def read_table(page, key):
    answer(page, table(page)[key])


@solves("read-table-2")
def fill_from_table(page):
    values = table(page)
    fields = page.scout().fields
    page.fill_form([{"target": it.ref, "value": values[it.name.rstrip(":")]} for it in fields])
    submit(page)


@solves("find-word", r"the (?P<nth>\d+)", nth=index)
def find_word(page, nth):
    answer(page, page.get_text(the("paragraph")).text.split()[nth].strip(".,"))


@solves("copy-paste copy-paste-2", r"(?:(?P<nth>\d)\w\w text area|textarea)", nth=index)
def copy_text(page, nth=0):
    fields = page.scout().fields
    source = [it for it in fields if it.value][nth]
    page.type(next(it.ref for it in fields if not it.value), page.get_text(source.ref).text)
    submit(page)


@solves("scroll-text", r"the (?P<end>first|last) word")
def word_at_end(page, end):
    words = page.get_text(the("textbox", nth=0)).text.split()
    page.type(the("textbox", nth=1), words[0 if end == "first" else -1].replace(".", ""))
    submit(page)


@solves("text-transform")
def read_captcha(page):
    answer(page, lines(page)[0].replace(" ", ""))


@solves("simple-arithmetic")
def arithmetic(page):
    a, sign, b, _ = page.scout().fields[0].name.split()
    answer(page, {"+": int(a) + int(b), "-": int(a) - int(b), "x": int(a) * int(b)}[sign])


@solves("simple-algebra")
def algebra(page):
    a, sign, b, _, total = lines(page)[0].split()
    known, total = int(b if a == "x" else a), int(total)
    answer(page, total - known if sign == "+" else total + known if a == "x" else known - total)


@solves("odd-or-even")
def odd_or_even(page):
    for nth, button in enumerate(page.find(role="button", text="Odd").matches):
        number = int(button.context.split()[1])
        page.click(the("button", "Odd" if number % 2 else "Even", nth=nth))
    submit(page)


@solves("find-greatest")
def find_greatest(page):
    def turn_over(card):
        page.click(card.ref)
        return int(page.get_text(card.ref).text)

    page.click(max(every(page, "clickable"), key=turn_over).ref)
    submit(page)


@solves("guess-number")
def guess_number(page):
    left = range(10)
    while True:
        guess = left[len(left) // 2]
        page.type(the("spinbutton"), str(guess))
        submit(page)
        if not (hint := re.search("lower|higher", lines(page)[0])):
            return
        left = [it for it in left if (it < guess if hint[0] == "lower" else it > guess)]


@solves("generate-number", r"(?P<rule>less|greater|odd|even)(?: than (?P<bound>\d+))?", bound=int)
def generate_number(page, rule, bound=0):
    while True:
        page.click(the("button", "Generate"))
        n = int(lines(page)[0])
        if {"less": n < bound, "greater": n > bound, "odd": n % 2, "even": n % 2 == 0}[rule]:
            return submit(page)


@solves("highlight-text highlight-text-2", r"the (?:(?P<nth>\d)\w\w )?paragraph", nth=index)
def highlight(page, nth=0):
    paragraph = [line for line in lines(page) if line != "Submit"][nth]
    page.click({"text": paragraph}, click_count=3)
    submit(page)
