"""Spreads the rows of a CSV file over Ray workers, each with its own session and browser.

    python cluster.py order-a-part rows.csv --home ~/wellworn --round 2026-06

The flow must be approved in that home, and the file's headings are its arguments.
"""

import argparse
import csv
import json
import os
import site
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import wellworn

# Ray reads these on import. Without the first, it listens on every interface, on Linux too.
os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
os.environ["RAY_USAGE_STATS_ENABLED"] = "0"

import ray  # type: ignore[import-not-found, unused-ignore]

Row = dict[str, str]


@dataclass
class Plan:
    """All that a worker needs to know."""

    name: str
    revision: int
    exported: str
    shared_home: str | None


class Worker:
    def __init__(self, plan: Plan) -> None:
        self.name, self.revision = plan.name, plan.revision
        self.own_home = tempfile.TemporaryDirectory()
        self.session = wellworn.Session(home=plan.shared_home or self.own_home.name)
        if plan.shared_home is None:
            # A person approved this very text in the driver's home.
            flow = self.session.import_flow(plan.exported).flow
            self.session.approve_flow(flow.name)
            self.name, self.revision = flow.name, flow.revision

    def run(self, row: Row, key: str) -> tuple[str, str]:
        """The row's status, and what went wrong."""
        try:
            report = self.session.run_flow(
                self.name, args=row, version=self.revision, idempotency_key=key
            )
        except wellworn.WellwornError as error:
            return "refused", str(error)
        if report.outcome == "completed":
            return "done", ""
        # A run that went on past a failed step has no recovery to go by.
        failure = report.failure
        may_have_written = (
            failure is None
            or failure.recovery == "verify_first"
            or any(step.effect == "write" for step in report.steps)
        )
        problem = failure.error if failure else report.text
        return "in_doubt" if may_have_written else "failed", problem

    def close(self) -> None:
        self.session.close()
        self.own_home.cleanup()


def keyed(rows: list[Row], name: str, round_: str) -> Iterator[tuple[Row, str]]:
    """A key comes from the row's values, so sorting the file repeats nothing."""
    seen: Counter[str] = Counter()
    for row in rows:
        values = json.dumps([name, round_, row], sort_keys=True)
        seen[values] += 1
        yield row, f"{values}#{seen[values]}"


def spread(
    plan: Plan, rows: list[Row], round_: str, workers: int
) -> Iterator[tuple[Row, str, str]]:
    """Each row with its status and what went wrong, as they finish."""
    # Ray may repeat a call only where the second try will find the key of the first.
    retries = 3 if plan.shared_home else 0
    remote = ray.remote(num_cpus=1, max_restarts=retries, max_task_retries=retries)(Worker)
    waiting = list(keyed(rows, plan.name, round_))[::-1]
    idle: list[Any] = []
    busy: dict[Any, tuple[Any, Row]] = {}
    while waiting or busy:
        while waiting and len(busy) < workers:
            worker = idle.pop() if idle else remote.remote(plan)
            row, key = waiting.pop()
            busy[worker.run.remote(row, key)] = worker, row
        [call], _ = ray.wait(list(busy))
        worker, row = busy.pop(call)
        try:
            status, problem = ray.get(call)
            idle.append(worker)
        except ray.exceptions.RayActorError:
            status, problem = "in_doubt", "its worker was lost"
            ray.kill(worker)
        yield row, status, problem
    ray.wait([worker.close.remote() for worker in idle], num_returns=len(idle))


@contextmanager
def local_cluster(workers: int) -> Iterator[None]:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        # Unless ~ has this file, Ray asks the clouds' metadata services where it is, even with
        # usage statistics off. So it gets a home of its own, and keeps the user's packages.
        Path(scratch, "ray_bootstrap_config.yaml").write_text("{}")
        os.environ.update(PYTHONUSERBASE=site.getuserbase(), HOME=scratch)
        ray.init(
            address="local",
            num_cpus=workers,
            include_dashboard=False,
            object_store_memory=100 << 20,
            log_to_driver=False,
        )
        try:
            yield
        finally:
            ray.shutdown()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("flow")
    parser.add_argument("rows", type=Path)
    parser.add_argument("--home", type=os.path.abspath, required=True)
    parser.add_argument("--round", required=True, help="under a new name, every row runs again")
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--own-stores", action="store_true", help="as on separate machines")
    args = parser.parse_args()
    if args.workers < 1:
        parser.error("--workers must be at least 1")

    with args.rows.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    with wellworn.Session(home=args.home) as session:
        exported, flow = session.export_flow(args.flow), session.show_flow(args.flow)
    if flow.status != "ready":
        parser.error(f"{flow.name} is {flow.status}: {'; '.join(flow.reasons)}")
    plan = Plan(flow.name, flow.revision, exported, None if args.own_stores else args.home)

    done, results = 0, sys.stdout
    # Ray prints its warnings from another thread, and one could land inside a result's line.
    with redirect_stdout(sys.stderr), local_cluster(args.workers):
        for row, status, problem in spread(plan, rows, args.round, args.workers):
            line = json.dumps({"row": row, "status": status, "problem": problem})
            print(line, file=results, flush=True)
            done += status == "done"
    return 0 if done == len(rows) else 1


if __name__ == "__main__":
    sys.exit(main())
