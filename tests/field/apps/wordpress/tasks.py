"""WordPress: list tables, the uploader and the block editor."""

import json
import subprocess
from typing import Any

from answers import Rows
from server import Site
from steps import PASSWORD, Step, choose, click, enter, form, read, role, showing, step
from task import App, Record, Task, Values, only, table

SIGN_IN = [
    form(
        ({"label": "Username or Email Address"}, "admin"),
        ({"label": "Password", "exact": True}, PASSWORD),
    ),
    click("button", "Log In"),
]
IMAGES = ["lighthouse.png", "ferry.png", "pier.png"]


def select(site: Site, fields: str, source: str) -> list[list[Any]]:
    query = f"select json_array({fields}) from {source}"
    lines = subprocess.check_output(["mariadb", "-NrS", site.data / "db.sock", "wp", "-e", query])
    return [json.loads(it) for it in lines.splitlines()]


def terms(taxonomy: str) -> str:
    return f"""(select coalesce(group_concat(name), '') from wp_term_relationships
        join wp_term_taxonomy using (term_taxonomy_id) join wp_terms using (term_id)
        where object_id = ID and taxonomy = '{taxonomy}')"""


def meta(key: str) -> str:
    return f"(select meta_value from wp_postmeta where post_id = ID and meta_key = '{key}')"


def records(site: Site) -> list[Record]:
    posts = select(
        site,
        f"post_title, post_status, post_content, {terms('category')}, {terms('post_tag')}",
        "wp_posts where post_type = 'post' and post_status != 'auto-draft'",
    )
    comments = select(
        site,
        "c.comment_content, c.comment_author, c.comment_approved, p.comment_author",
        "wp_comments c left join wp_comments p on p.comment_ID = c.comment_parent",
    )
    media = select(
        site,
        f"{meta('_wp_attached_file')}, {meta('_wp_attachment_image_alt')}",
        "wp_posts where post_type = 'attachment'",
    )
    stored = site.data / "www/wp-content/uploads"
    return [
        *(("post", *it) for it in posts),
        *(("comment", *it) for it in comments),
        *(("image", site.upload_named(stored / path), alt) for path, alt in media),
    ]


class ReplyToComment(Task):
    name, intent = "reply-to-comment", "approve a pending comment and reply to it"
    url = "/wp-admin/edit-comments.php"
    values = table(
        "author reply",
        ("Alma Reed", "Thanks, it leaves at nine."),
        ("Cleo Park", "Bring a coat."),
        ("Farid Noor", "Dogs are welcome."),
    )

    def steps(self, v: Values) -> list[Step]:
        return [
            step("hover", target={"text": v["author"]}),
            click("button", "Reply to this comment"),
            enter(role("textbox", "Comment"), v["reply"]),
            showing(v["reply"], click("button", "Approve and Reply")),
        ]

    def writes(self, v: Values, before: list[Record]) -> list[Record]:
        question = next(it[0] for it in only(before, "comment") if it[1] == v["author"])
        return [
            ("comment", question, v["author"], "1", None),
            ("comment", v["reply"], "admin", "1", v["author"]),
        ]


class PublishPost(Task):
    name, intent = "publish-post", "publish a post with a category and a tag"
    url = "/wp-admin/post-new.php"
    values = table(
        "title category tag body",
        ("Winter crossing", "Travel", "boats", "The sea was calm all the way."),
        ("Spring soup", "Recipes", "leeks", "Simmer for an hour."),
        ("Tulip time", "Garden", "boats", "Plant in autumn."),
    )

    def steps(self, v: Values) -> list[Step]:
        return [
            click("button", "Close dialog"),
            enter(role("textbox", "Add title"), v["title"]),
            click("button", "Categories"),
            click("button", "Tags"),
            step("check", target=role("checkbox", v["category"])),
            enter(role("combobox", "Add New Tag"), v["tag"]),
            step("press_key", key="Enter"),
            click("button", "Add default block"),
            enter(role("document", "Empty block"), v["body"]),
            click("button", "Publish", exact=True),
            showing(
                "is now live",
                click("button", "Publish", exact=True, within=role("region", "Editor publish")),
            ),
        ]

    def writes(self, v: Values, before: list[Record]) -> list[Record]:
        return [("post", v["title"], "publish", self.content(v), v["category"], v["tag"])]

    def unfinished(self, v: Values, record: Record) -> bool:
        return record[1:4] in [(v["title"], "draft", it) for it in ("", self.content(v))]

    def content(self, v: Values) -> str:
        return f"<!-- wp:paragraph -->\n<p>{v['body']}</p>\n<!-- /wp:paragraph -->"


class UploadImage(Task):
    name, intent = "upload-image", "upload an image to the media library and set its alt text"
    url = "/wp-admin/media-new.php"
    values = table(
        "file alt",
        ("lighthouse.png", "A white tower at dusk"),
        ("ferry.png", "A boat in fog"),
        ("pier.png", "Planks over water"),
    )

    def steps(self, v: Values) -> list[Step]:
        return [
            step("upload", target=role("button", "Select Files"), paths=[v["file"]]),
            click("link", "Edit", exact=True),
            enter(role("textbox", "Alternative Text"), v["alt"]),
            showing("updated", click("button", "Update")),
        ]

    def writes(self, v: Values, before: list[Record]) -> list[Record]:
        return [("image", v["file"], v["alt"])]

    def unfinished(self, v: Values, record: Record) -> bool:
        return record == ("image", v["file"], None)


class ListPosts(Task):
    name, intent = "list-posts", "list the posts of a category"
    url = "/wp-admin/edit.php"
    values = table("category", ["Garden"], ["Recipes"], ["Travel"])
    row_pattern = r"\d{4}/\d\d/\d\d"

    def steps(self, v: Values) -> list[Step]:
        return [
            choose(role("combobox", "Filter by category"), v["category"]),
            click("button", "Filter"),
            read("extract", "posts", container=role("table")),
        ]

    def rows(self, v: Values, records: list[Record]) -> Rows:
        return [
            (title, category)
            for title, status, _, category, _ in only(records, "post")
            if category == v["category"] and status != "trash"
        ]


class TrashPost(Task):
    name, intent = "trash-post", "move a post to the trash"
    url = "/wp-admin/edit.php"
    values = table("title", ["Ferry diary 12"], ["Soup diary 1"], ["Soup diary 22"])

    def steps(self, v: Values) -> list[Step]:
        return [
            enter(role("searchbox", "Search Posts"), v["title"]),
            click("button", "Search Posts"),
            step("check", target=role("checkbox", f"Select {v['title']}", exact=True)),
            choose(role("combobox", "Select bulk action", nth=0), "Move to Trash"),
            showing("1 post moved to the Trash", click("button", "Apply", nth=0)),
        ]

    def writes(self, v: Values, before: list[Record]) -> list[Record]:
        return [
            ("post", title, "trash", *rest)
            for title, _, *rest in only(before, "post")
            if title == v["title"]
        ]


APP = App(
    [ReplyToComment(), PublishPost(), UploadImage(), ListPosts(), TrashPost()],
    records,
    sign_in=SIGN_IN,
    images=IMAGES,
)
