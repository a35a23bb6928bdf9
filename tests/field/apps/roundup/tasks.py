"""Roundup: forms laid out in tables, and a sign-in beside pages that anyone may read."""

import json
from pathlib import Path

from answers import Rows
from server import Site
from steps import PASSWORD, Step, choose, click, enter, form, read, role, step
from task import App, Record, Task, Values, only, table

SIGN_IN = [
    form((role("textbox", "Login"), "ada"), ({"css": "[type=password]"}, PASSWORD)),
    click("button", "Login"),
]
IMAGES = ["cable.png", "receipt.png", "tray.png"]
DATABASE = "tracker/db/db"


def stored(site: Site, kind: str, number: int) -> Path:
    return site.data / f"tracker/db/files/{kind}/0/{kind}{number}"


def records(site: Site) -> list[Record]:
    """Notes and files are records of their own, so that one with no issue shows too."""
    issues = site.sql(
        DATABASE,
        """select 'issue', i.id, _title, s._name, p._name, _username,
        (select group_concat(_name) from issue_keyword join _keyword on id = linkid
         where nodeid = i.id)
        from _issue i left join _status s on s.id = _status
        left join _priority p on p.id = _priority left join _user u on u.id = _assignedto
        where not i.__retired__""",
    )
    notes = site.sql(
        DATABASE,
        """select m.id, nodeid, _username from _msg m left join _user u on u.id = _author
        left join issue_messages on linkid = m.id""",
    )
    files = site.sql(
        DATABASE, "select id, nodeid, _name from _file left join issue_files on linkid = id"
    )
    return [
        *issues,
        *(("note", (issue, stored(site, "msg", n).read_text()), who) for n, issue, who in notes),
        *(
            ("file", (issue, name), site.upload_named(stored(site, "file", n)))
            for n, issue, name in files
        ),
    ]


class CreateIssue(Task):
    name, intent = "create-issue", "create an issue with a priority, a keyword and an assignee"
    url = "/issue?@template=item"
    values = table(
        "title priority keyword assignee note",
        ("Wifi drops at noon", "urgent", "network", "brook", "It comes back after a minute."),
        ("Charged twice", "critical", "billing", "casey", "See the March statement."),
        ("Print on both sides", "wish", "printing", "ada", "It would save paper."),
    )

    def steps(self, v: Values) -> list[Step]:
        return [
            form(
                (role("textbox", "Title"), v["title"]),
                (role("combobox", "Priority"), v["priority"]),
                (role("combobox", "Assigned To"), v["assignee"]),
                (role("textbox", "Keywords"), v["keyword"]),
                (role("textbox", "Change Note"), v["note"]),
            ),
            click("button", "Submit New Entry"),
        ]

    def writes(self, v: Values, before: list[Record]) -> list[Record]:
        number = 1 + len(only(before, "issue"))
        return [
            ("issue", number, v["title"], "unread", v["priority"], v["assignee"], v["keyword"]),
            ("note", (number, v["note"]), "ada"),
        ]


class UpdateIssue(Task):
    name, intent = "update-issue", "change an issue's status, with a note and a file"
    url = "/"
    values = table(
        "title status note file",
        ("Router fault 6", "in-progress", "The cable is worn.", "cable.png"),
        ("Invoice fault 1", "resolved", "Refunded in full.", "receipt.png"),
        ("Scanner fault 14", "testing", "A new tray is in.", "tray.png"),
    )

    def steps(self, v: Values) -> list[Step]:
        return [
            click("link", v["title"]),
            choose(role("combobox", "Status"), v["status"]),
            enter(role("textbox", "Change Note"), v["note"]),
            step("upload", target={"css": "[type=file]"}, paths=[v["file"]]),
            click("button", "Submit Changes"),
        ]

    def writes(self, v: Values, before: list[Record]) -> list[Record]:
        number, title, _, *rest = next(it for it in only(before, "issue") if it[1] == v["title"])
        return [
            ("issue", number, title, v["status"], *rest),
            ("note", (number, v["note"]), "ada"),
            ("file", (number, v["file"]), v["file"]),
        ]


class SearchIssues(Task):
    name, intent = "search-issues", "list the issues that have a keyword"
    url = "/issue?@template=search"
    values = table("keyword", ["network"], ["printing"], ["billing"])
    row_pattern = r"unread|in-progress|resolved|testing"

    def steps(self, v: Values) -> list[Step]:
        return [
            choose(role("combobox", "Keyword"), v["keyword"]),
            click("button", "Search", within=role("main")),
            read("extract", "issues", container={"css": "table.list"}),
        ]

    def rows(self, v: Values, records: list[Record]) -> Rows:
        return [
            (title, status, assignee)
            for _, title, status, _, assignee, keyword in only(records, "issue")
            if keyword == v["keyword"]
        ]


class MoveIssues(Task):
    name, intent = "move-issues", "give each of some issues one status"
    url = "/"
    values = table(
        "titles status",
        (json.dumps(["Router fault 3", "Invoice fault 4"]), "deferred"),
        (json.dumps(["Scanner fault 2", "Router fault 12", "Invoice fault 7"]), "testing"),
        (json.dumps(["Scanner fault 5"]), "need-eg"),
    )

    def steps(self, v: Values) -> list[Step]:
        return [
            each
            for title in json.loads(v["titles"])
            for each in [
                click("link", title),
                choose(role("combobox", "Status"), v["status"]),
                click("button", "Submit Changes"),
                click("link", "Show All"),
            ]
        ]

    def writes(self, v: Values, before: list[Record]) -> list[Record]:
        return [
            ("issue", number, title, v["status"], *rest)
            for number, title, _, *rest in only(before, "issue")
            if title in json.loads(v["titles"])
        ]


TASKS = [CreateIssue(), UpdateIssue(), SearchIssues(), MoveIssues()]
APP = App(TASKS, records, sign_in=SIGN_IN, images=IMAGES)
