"""Typing and choosing."""

from datetime import datetime

from wellworn import DisabledError

from .kit import COLOURS, answer, index, listed, solves, submit, the

LOGIN = r'username "(?P<username>.+)" and the password "(?P<password>.+)" into'
MOVIES = r"for (?P<genre>.+) movies directed by (?P<director>.+) from year (?P<year>\d+)"


def iso_date(date):
    return datetime.strptime(date, "%m/%d/%Y").date().isoformat()


def iso_time(time):
    return datetime.strptime(time, "%I:%M %p").strftime("%H:%M")


def in_case(asked):
    text, case = asked.split('" in all ')
    return text.upper() if case == "upper" else text.lower()


@solves("enter-text enter-text-dynamic", r'"(?P<text>.+)"', flow=True)
@solves("enter-text-2", r'"(?P<text>.+" in all \w+)', flow=True, text=in_case)
@solves("enter-date", r"Enter (?P<text>\S+)", flow=True, text=iso_date)
@solves("enter-time", r"Enter (?P<text>.+) as", flow=True, text=iso_time)
@solves("use-colorwheel", r"Select (?P<text>\w+)", flow=True, text=COLOURS.get)
def enter_text(page, text):
    answer(page, text)


@solves("enter-password", r'"(?P<password>.+)"')
def enter_password(page, password):
    page.fill_form([{"target": it.ref, "value": password} for it in page.scout().fields])
    submit(page)


@solves("login-user", LOGIN)
def log_in(page, username, password):
    page.type({"label": "Username"}, username)
    page.type({"label": "Password"}, password)
    page.click(the("button", "Login"))


@solves("login-user-popup", LOGIN)
def log_in_past_a_popup(page, username, password):
    for label, text in [("Username", username), ("Password", password)]:
        try:
            page.type({"label": label}, text)
        except DisabledError:
            page.click(the("button", "Cancel"))
            page.type({"label": label}, text)
    page.click(the("button", "OK"))


@solves("choose-list", r"Select (?P<option>.+) from", flow=True)
def choose_list(page, option):
    page.select_option(the("combobox"), option)
    submit(page)


@solves("click-scroll-list", r"Select (?P<options>.+) from", options=listed)
def choose_several(page, options):
    page.select_option(the("listbox"), options)
    submit(page)


@solves("multi-orderings", MOVIES, flow=True)
def search_movies(page, genre, director, year):
    page.type({"label": "Genre"}, genre)
    page.type({"label": "Director"}, director)
    page.type({"label": "Year"}, year)
    page.click({"text": "Submit"})


@solves("multi-layouts", MOVIES)
def search_movies_in_any_layout(page, genre, director, year):
    digest = page.scout()
    for field in digest.fields:
        name = (field.name or field.context).lower()
        page.type(field.ref, genre if "genre" in name else director if "director" in name else year)
    page.click(digest.buttons[0].ref)


@solves(
    "form-sequence-2",
    r'the (?P<radio>\d).+"(?P<number>.+)" into the (?P<box>\d)',
    radio=index,
    box=index,
)
def radio_and_box(page, radio, number, box):
    page.check(the("radio", nth=radio))
    page.type(the("textbox", nth=box), number)
    submit(page)


@solves("form-sequence-3", r'Choose (?P<option>.+) from.+"(?P<name>.+)"', flow=True)
def styled_list(page, option, name):
    page.select_option(the("clickable"), option)
    page.click(the("button", name))


@solves("sign-agreement", r'(?:name "(?P<name>.+)" then press "|the )(?P<choice>Agree|[Cc]ancel)')
def sign_agreement(page, choice, name=None):
    if name:
        page.scroll({"label": "User agreement"}, dy=10_000)
        page.type({"placeholder": "Name"}, name)
    page.click(the("button", choice))


@solves("scroll-text-2", r"to the (?P<end>top|bottom)")
def scroll_to_end(page, end):
    page.scroll(the("textbox"), dy=10_000 if end == "bottom" else -10_000)
    submit(page)
