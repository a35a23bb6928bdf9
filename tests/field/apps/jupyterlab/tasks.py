"""JupyterLab: code editors, a kernel on a WebSocket, and a layout that saves itself."""

import json
from pathlib import Path

from answers import Rows
from server import Site
from steps import PASSWORD, Step, click, enter, read, role, step
from task import App, Record, Task, Values, only, table

SIGN_IN = [enter({"label": "Password or token"}, PASSWORD), click("button", "Log in")]
EDITOR = {"css": ".cm-content"}


def records(site: Site) -> list[Record]:
    root = site.data / "files"
    paths = [it for it in root.rglob("*") if it.is_file() and ".ipynb_checkpoints" not in it.parts]
    return [("file", str(it.relative_to(root)), held(it)) for it in paths]


def held(path: Path) -> str | tuple[tuple[str, str], ...]:
    """A file's text, or the source and output of each notebook cell that is not blank."""
    if path.suffix != ".ipynb":
        return path.read_bytes().decode()
    return tuple(
        ("".join(cell["source"]), "".join("".join(it.get("text", "")) for it in cell["outputs"]))
        for cell in json.loads(path.read_text())["cells"]
        if cell["source"]
    )


def tidy(site: Site) -> None:
    """Removes what a halted run left unnamed."""
    for path in list((site.data / "files").rglob("[Uu]ntitled*")):
        path.unlink()


def open_folder(v: Values) -> Step:
    return step("click", target={"text": v["folder"], "exact": True}, clickCount=2)


def save_as(v: Values) -> list[Step]:
    return [
        step("press_key", key="Control+s"),
        enter(role("textbox", "File name"), v["file"]),
        click("button", "Rename and Save"),
    ]


class ListFolder(Task):
    name, intent = "list-folder", "list the files of a folder"
    url = "/lab?reset"
    values = table("folder", ["south"], ["west"], ["north"])
    row_pattern = r"\.txt"

    def steps(self, v: Values) -> list[Step]:
        panel = role("region", "side panel content")
        return [open_folder(v), read("get_text", "files", target=panel)]

    def rows(self, v: Values, records: list[Record]) -> Rows:
        paths = [path.partition("/") for path, _ in only(records, "file")]
        return [[name] for folder, _, name in paths if folder == v["folder"]]


class WriteTextFile(Task):
    name, intent = "write-text-file", "create a text file in a folder and save it"
    url = "/lab?reset"
    values = table(
        "folder content file",
        ("south", "water at dawn", "rota.txt"),
        ("west", "weed at noon", "weeds.txt"),
        ("north", "rest at dusk", "rest.txt"),
    )

    def steps(self, v: Values) -> list[Step]:
        return [
            open_folder(v),
            click("button", "Text File"),
            enter(EDITOR, v["content"]),
            *save_as(v),
        ]

    def writes(self, v: Values, before: list[Record]) -> list[Record]:
        return [("file", f"{v['folder']}/{v['file']}", v["content"])]

    def unfinished(self, v: Values, record: Record) -> bool:
        return record[1] == f"{v['folder']}/untitled.txt" and record[2] in ("", v["content"])


class RunNotebook(Task):
    name, intent = "run-notebook", "create a notebook, run a cell and read its output"
    url = "/lab?reset"
    printed = {
        "print(sum(range(1000)))": "499500",
        "print(111 * 1111)": "123321",
        "for n in (700,):\n    area = n * n\nprint(area)": "490000",
    }
    values = table(
        "code file", *zip(printed, ["sums.ipynb", "product.ipynb", "area.ipynb"], strict=True)
    )
    row_pattern = r'(^|")\d{6}("|$)'

    def steps(self, v: Values) -> list[Step]:
        section = {"css": ".jp-Launcher-section", "has": {"text": "Notebook", "exact": True}}
        return [
            click("button", "Python 3 (ipykernel)", within=section),
            enter(EDITOR, v["code"]),
            step("press_key", key="Shift+Enter"),
            read("get_text", "output", target={"css": ".jp-OutputArea-output"}),
            *save_as(v),
        ]

    def writes(self, v: Values, before: list[Record]) -> list[Record]:
        return [("file", v["file"], ((v["code"], self.printed[v["code"]] + "\n"),))]

    def unfinished(self, v: Values, record: Record) -> bool:
        return record[1] == "Untitled.ipynb" and all(it[0] == v["code"] for it in record[2])

    def rows(self, v: Values, records: list[Record]) -> Rows:
        return [[self.printed[v["code"]]]]


APP = App([ListFolder(), WriteTextFile(), RunNotebook()], records, sign_in=SIGN_IN, tidy=tidy)
