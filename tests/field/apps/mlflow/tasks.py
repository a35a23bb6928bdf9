"""MLflow: a single-page app that searches by POST, with a grid that pins its first columns."""

from answers import Rows
from server import Site
from steps import Step, click, enter, read, role, step
from task import App, Record, Task, Values, only, table


def records(site: Site) -> list[Record]:
    runs = site.sql(
        "runs.db",
        """select 'run', run_uuid, runs.name, experiments.name, value,
        runs.lifecycle_stage from runs join experiments using (experiment_id)
        join latest_metrics using (run_uuid)""",
    )
    tags = site.sql(
        "runs.db",
        """select name, key, value from tags join runs using (run_uuid)
        where key not like 'mlflow.%'""",
    )
    return runs + [("tag", (run, key), value) for run, key, value in tags]


def open_runs(v: Values) -> list[Step]:
    return [click("link", v["experiment"]), click("button", "Model training")]


class FilterRuns(Task):
    name, intent = "filter-runs", "filter the runs of an experiment and read their accuracy"
    url = "/#/experiments"
    # The browser remembers each experiment's filter and columns, so no other run opens these three.
    values = table(
        "experiment filter",
        ("churn", "metrics.accuracy > 0.78"),
        ("routing", "metrics.accuracy < 0.76"),
        ("demand", "metrics.accuracy > 0.85"),
    )
    row_pattern = r"(churn|routing|demand)-\d"

    def steps(self, v: Values) -> list[Step]:
        return [
            *open_runs(v),
            enter({"placeholder": "metrics.rmse < 1"}, v["filter"]),
            step("press_key", key="Enter"),
            click("button", "Columns"),
            step("click", target={"text": "accuracy", "exact": True}),
            step("press_key", key="Escape"),
            # The grid draws only the columns that are in view.
            step("scroll", target=role("gridcell", "-", exact=True, nth=0), dx=2000),
            read("extract", "runs", container=role("grid")),
        ]

    def rows(self, v: Values, records: list[Record]) -> Rows:
        _, sign, bound = v["filter"].split()
        return [
            (name, accuracy)
            for _, name, experiment, accuracy, _ in only(records, "run")
            if experiment == v["experiment"] and (accuracy > float(bound)) == (sign == ">")
        ]


class TagRun(Task):
    name, intent = "tag-run", "add a tag to a run"
    url = "/#/experiments"
    values = table(
        "experiment run key value",
        ("pricing", "pricing-3", "owner", "brook"),
        ("fraud", "fraud-2", "stage", "beta"),
        ("pricing", "pricing-5", "team", "ops"),
    )

    def steps(self, v: Values) -> list[Step]:
        return [
            *open_runs(v),
            click("link", v["run"]),
            click("button", "Add tags"),
            enter(role("combobox", within=role("dialog")), v["key"]),
            step("click", target={"text": f'Add tag "{v["key"]}"'}),
            enter(role("textbox", "Value"), v["value"]),
            click("button", "Add tag", exact=True),
            click("button", "Save tags"),
        ]

    def writes(self, v: Values, before: list[Record]) -> list[Record]:
        return [("tag", (v["run"], v["key"]), v["value"])]


class RenameRun(Task):
    name, intent = "rename-run", "rename a run"
    url = "/#/experiments"
    values = table(
        "experiment run name",
        ("fraud", "fraud-1", "baseline"),
        ("pricing", "pricing-6", "winner"),
        ("fraud", "fraud-3", "wide net"),
    )

    def steps(self, v: Values) -> list[Step]:
        renamed = {"assert": "selector", "target": role("heading", v["name"])}
        return [
            *open_runs(v),
            click("link", v["run"]),
            click("button", "Open header dropdown menu"),
            click("menuitem", "Rename"),
            enter(role("textbox", "New run name"), v["name"]),
            {**click("button", "Save"), "expect": [renamed]},
        ]

    def writes(self, v: Values, before: list[Record]) -> list[Record]:
        return [
            ("run", key, v["name"], *rest)
            for key, name, *rest in only(before, "run")
            if name == v["run"]
        ]


APP = App([FilterRuns(), TagRun(), RenameRun()], records)
