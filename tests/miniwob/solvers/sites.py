"""Small applications, with several screens or many like rows."""

import re

from .kit import ALL, every, index, solves, submit, the
from .widgets import pick_date

SENDER = r"email by (?P<sender>\w+) and "


def email_from(sender):
    return the("clickable", has={"text": sender, "exact": True}, nth=0)


@solves("email-inbox-delete", SENDER, flow=True)
def delete_email(page, sender):
    page.click(the("clickable", "delete icon", within=email_from(sender)))


@solves("email-inbox-important", SENDER, flow=True)
def star_email(page, sender):
    page.click(the("clickable", "star icon", within=email_from(sender)))


@solves("email-inbox-reply", SENDER + r'.+"(?P<text>.+)"')
def reply(page, sender, text):
    page.click(email_from(sender))
    page.click({"text": "Reply"})
    page.type(the("textbox"), text)
    page.click(the("clickable", "send icon"))


@solves("email-inbox-forward", SENDER + r".+ to (?P<recipient>\S+)\.", flow=True)
def forward(page, sender, recipient):
    page.click(email_from(sender))
    page.click({"text": "Forward"})
    page.type({"label": "to"}, recipient)
    page.click(the("clickable", "send icon"))


@solves(
    "email-inbox email-inbox-noscroll email-inbox-star-reply",
    SENDER + r'(?:.+"(?P<text>.+)"|forward.+ to (?P<recipient>\S+)\.|click the (?P<icon>\w+))',
)
def any_email_task(page, sender, icon=None, text=None, recipient=None):
    if icon:
        return (star_email if icon == "star" else delete_email)(page, sender)
    return reply(page, sender, text) if text else forward(page, sender, recipient)


def icons_of(page, user, icon):
    icons = page.find(role="clickable", text=f"{icon} icon", max_tokens=ALL).matches
    return [it.ref for it in icons if user in it.context.split()]


@solves("social-media", r'user (?P<user>\S+), click on the "(?P<action>.+)"')
def act_on_post(page, user, action):
    if action in ("Reply", "Retweet", "Like"):
        return page.click(icons_of(page, user, action)[0])
    page.click(icons_of(page, user, "more")[0])
    page.click(the("listitem", has={"text": action}))


@solves(
    "social-media-all social-media-some",
    r'"(?P<action>.+)" button on (?:all|(?P<count>\d+)) posts? by (?P<user>\S+)',
    count=int,
)
def act_on_posts(page, action, user, count=None):
    for icon in icons_of(page, user, action)[:count]:
        page.click(icon)
    submit(page)


@solves("search-engine", r'enter "(?P<words>.+?)".+the (?P<nth>\d)', nth=index)
def search_engine(page, words, nth):
    page.type(the("textbox"), words)
    page.click(the("button", "Search"))
    if nth >= 3:
        page.click(the("link", str(nth // 3 + 1)))
    page.click(the("link", nth=nth % 3))


@solves("phone-book", r"Find (?P<name>.+) in .+ their (?P<detail>\w+)")
def phone_book(page, name, detail):
    while page.get_text(the("heading")).text != name:
        page.click(the("link", ">"))
    page.click(the("clickable", nth=["phone", "email", "address"].index(detail)))


@solves("order-food", r"item: (?P<dishes>.+)|(?P<count>\d+) items that are (?P<diet>.+)", count=int)
def order_food(page, dishes=None, count=0, diet=None):
    if dishes:
        dishes = dishes.split(", ")
    else:
        dishes = [page.find(role="img", text=diet).matches[0].context.split(" - +")[0]] * count
    pluses = page.find(role="clickable", text="+", max_tokens=ALL).matches
    for dish in dishes:
        page.click(next(it.ref for it in pluses if it.context.startswith(dish.strip())))
    page.click(the("button", "Order!"))


def book(page, wish):
    pattern = r"(\d+)h (\d+)m\s+Book.*\$(\d+)"
    offers = [map(int, offer) for offer in re.findall(pattern, page.get_text().text)]
    by_price = wish in ("cheapest", "most")
    costs = [price if by_price else hours * 60 + minutes for hours, minutes, price in offers]
    best = min(costs) if wish in ("cheapest", "shortest") else max(costs)
    page.click(the("button", "Book", nth=costs.index(best)))


solves("buy-ticket", r"with the (?P<wish>\w+)")(book)


@solves(
    "book-flight book-flight-nodelay",
    r"the (?P<wish>\w+) .+from: (?P<origin>.+) to: (?P<destination>.+) on (?P<date>[\d/]+)",
)
def book_flight(page, wish, origin, destination, date):
    for label, place in [("From", origin), ("To", destination)]:
        page.type({"placeholder": label}, place)
        offers = every(page, "listitem")
        page.click(next(it.ref for it in offers if place in it.name))
    pick_date(page, {"label": "Departure Date"}, date)
    page.click(the("button", "Search"))
    book(page, wish)
