"""Gitea: custom drop-down lists and a code editor."""

import json

from answers import Rows
from server import Site
from steps import PASSWORD, Step, Target, choose, click, enter, form, read, role, step
from task import App, Record, Task, Values, only, table

SIGN_IN = [
    form(
        (role("textbox", "Username or Email Address"), "ada"),
        (role("textbox", "Password"), PASSWORD),
    ),
    click("button", "Sign In"),
]


def records(site: Site) -> list[Record]:
    found: list[Record] = []
    for repo in ("garden", "kitchen"):
        api = f"/api/v1/repos/ada/{repo}"
        for it in json.loads(site.get(f"{api}/issues?state=all&limit=50")):
            labels = tuple(label["name"] for label in it["labels"])
            people = tuple(person["login"] for person in it["assignees"] or [])
            found.append(("issue", (repo, it["number"]), it["title"], it["body"], labels, people))
        commits = json.loads(site.get(f"{api}/commits"))
        log = tuple(it["commit"]["message"].strip() for it in commits)
        found.append(("readme", repo, site.get(f"{api}/raw/README.md"), log))
    return found


def picker(field: str) -> Target:
    return {"css": f".issue-sidebar-combo:has([name={field}]) > .dropdown"}


class OpenIssue(Task):
    name, intent = "open-issue", "open an issue with a label and an assignee"
    url = "/ada/{repo}/issues/new"
    values = table(
        "repo title body label assignee",
        ("garden", "Hose leaks", "Water pools near the shed.", "bug", "brook"),
        ("kitchen", "Tap drips", "All night.", "chore", "casey"),
        ("garden", "Build a pond", "With frogs", "idea", "ada"),
    )

    def steps(self, v: Values) -> list[Step]:
        return [
            form(
                (role("textbox", "Title"), v["title"]),
                (role("textbox", "Leave a comment"), v["body"]),
            ),
            choose(picker("label_ids"), v["label"]),
            choose(picker("assignee_ids"), v["assignee"]),
            click("button", "Create Issue"),
            read("get_url", "issue_url"),
        ]

    def writes(self, v: Values, before: list[Record]) -> list[Record]:
        number = 1 + sum(repo == v["repo"] for (repo, _), *_ in only(before, "issue"))
        return [
            ("issue", (v["repo"], number), v["title"], v["body"], (v["label"],), (v["assignee"],))
        ]


class EditFile(Task):
    name, intent = "edit-file", "edit a file in the web editor and commit it"
    url = "/ada/{repo}"
    values = table(
        "repo content message",
        ("garden", "# Garden\n\n- beans\n- peas", "List the crops"),
        ("kitchen", "# Kitchen\n\n  - pans (2)\n  - pots\nend", "List pans"),
        ("garden", "jobs:\n  dig: 1\n  sow: 2\nend: 3", "Plan the work"),
    )

    def steps(self, v: Values) -> list[Step]:
        return [
            click("link", "Edit File"),
            enter(role("textbox", "Editor content"), v["content"]),
            enter({"placeholder": "Update README.md"}, v["message"]),
            click("button", "Commit Changes"),
        ]

    def writes(self, v: Values, before: list[Record]) -> list[Record]:
        return [
            ("readme", repo, v["content"], (v["message"], *log))
            for repo, _, log in only(before, "readme")
            if repo == v["repo"]
        ]


class ListIssues(Task):
    name, intent = "list-issues", "list the open issues of a repository that have a label"
    url = "/ada/{repo}/issues"
    values = table("repo label", ("garden", "bug"), ("kitchen", "chore"), ("garden", "idea"))
    row_pattern = r"#\d+"

    def steps(self, v: Values) -> list[Step]:
        return [
            choose({"css": ".label-filter"}, v["label"]),
            read("extract", "issues", container=role("link", "#")),
        ]

    def rows(self, v: Values, records: list[Record]) -> Rows:
        return [
            [f"#{number}"]
            for (repo, number), _, _, labels, _ in only(records, "issue")
            if repo == v["repo"] and v["label"] in labels
        ]


def issues(*titles: str) -> str:
    return json.dumps([{"title": it, "body": f"See to it: {it.lower()}."} for it in titles])


class OpenIssues(Task):
    name, intent = "open-issues", "open an issue for each item of a list"
    url = "/ada/{repo}/issues"
    values = table(
        "repo issues",
        ("garden", issues("Mend the gate", "Oil the shears")),
        ("kitchen", issues("Descale the kettle", "Sharpen knives", "Sort the spices")),
        ("garden", issues("Turn the compost")),
    )

    def steps(self, v: Values) -> list[Step]:
        return [
            each
            for it in json.loads(v["issues"])
            for each in [
                step("click", target={"text": "New Issue"}),
                enter(role("textbox", "Title"), it["title"]),
                enter(role("textbox", "Leave a comment"), it["body"]),
                click("button", "Create Issue"),
            ]
        ]

    def writes(self, v: Values, before: list[Record]) -> list[Record]:
        first = 1 + sum(repo == v["repo"] for (repo, _), *_ in only(before, "issue"))
        return [
            ("issue", (v["repo"], number), it["title"], it["body"], (), ())
            for number, it in enumerate(json.loads(v["issues"]), first)
        ]


APP = App([OpenIssue(), EditFile(), ListIssues(), OpenIssues()], records, sign_in=SIGN_IN)
