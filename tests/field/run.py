"""Records everyday tasks on real apps, replays their flows, and checks every run at the server."""

import argparse
import os
import shutil
import signal
import sys
import tempfile
import time
from importlib import import_module
from pathlib import Path

from client import Command
from images import png
from server import started
from task import RIGHT, App, Task
from trial import NO_PLAN, STAGES, Result, Trial, Way

HERE = Path(__file__).resolve().parent
FOLDERS = {it.parent.name: it.parent for it in sorted(HERE.glob("apps/*/start"))}
APPS: dict[str, App] = {name: import_module(f"apps.{name}.tasks").APP for name in FOLDERS}
NOT_RUN = "not run"


def options() -> argparse.Namespace:
    """The command line, with `tasks` for each app that has any to do, and the `binary`."""
    parser = argparse.ArgumentParser(prog="scripts/field", description=__doc__)
    parser.add_argument("apps", nargs="*", metavar="APP", help=f"{', '.join(APPS)} (default: all)")
    parser.add_argument("--task", metavar="NAME", help="do this task alone")
    parser.add_argument("--keep", action="store_true", help="keep the data, the store and the logs")
    parser.add_argument(
        "--by",
        choices=["store", "file", "playwright"],
        default="store",
        help="what the signed-out replay runs from (default: store)",
    )
    parser.add_argument("--extension", action="store_true", help="work through the extension")
    parser.add_argument("--hosted", action="store_true", help="work in a browser behind TLS")
    parser.add_argument("--person", action="store_true", help="have a person show each task")
    parser.add_argument("--http", action="store_true", help="then run each proven request plan")
    given = parser.parse_args()
    if (given.extension or given.hosted or given.http) and given.by != "store":
        parser.error("--extension, --hosted and --http replay from the store")
    if unknown := [it for it in given.apps if it not in APPS]:
        parser.error(f"no app called {', '.join(unknown)}; there are {', '.join(APPS)}")
    offered = {name: APPS[name].tasks for name in given.apps or APPS}
    given.tasks = {
        name: chosen
        for name, tasks in offered.items()
        if (chosen := [it for it in tasks if given.task in (None, it.name)])
    }
    if not given.tasks:
        names = ", ".join(it.name for tasks in offered.values() for it in tasks)
        parser.error(f"no task called {given.task}; there are {names}")
    if not (binary := shutil.which(os.environ.get("WELLWORN_BIN", ""))):
        parser.error("WELLWORN_BIN does not name a program")
    given.binary = Path(binary).resolve()
    return given


def try_app(name: str, tasks: list[Task], binary: Path, keep: bool, way: Way) -> list[list[Result]]:
    app, scratch = APPS[name], Path(tempfile.mkdtemp(prefix=f"field-{name}-"))
    try:
        (scratch / "uploads").mkdir()
        for image in app.images:
            (scratch / "uploads" / image).write_bytes(png(image))
        with (scratch / "calls.log").open("w") as log:
            with started(FOLDERS[name], scratch) as site:
                trial = Trial(app, site, Command(binary, scratch), log, way)
                results = trial.run(tasks)
            if way.http:
                # The same work on fresh data, which also gives the app other keys and tokens.
                shutil.rmtree(site.data)
                with started(FOLDERS[name], scratch, site.port):
                    for own, result in zip(results, trial.run_again(tasks), strict=True):
                        own.append(result)
            return results
    except RuntimeError as error:
        print(f"{name} was {NOT_RUN}: {error}")
        return [[Result(NOT_RUN), Result(), Result()] for _ in tasks]
    finally:
        if keep:
            print(f"{name}: kept in {scratch}")
        else:
            shutil.rmtree(scratch, ignore_errors=True)


def line(name: str, results: list[Result]) -> str:
    """The task's three results, and the cause of the worst."""
    stages = list(zip([*STAGES, "no browser"], results, strict=False))
    faults = sorted((it for it in stages if it[1].cause), key=lambda it: it[1].word != "WRONG")
    cause = f"{faults[0][0]}: {faults[0][1].cause}".replace("\n", " ")[:150] if faults else ""
    cells = " ".join(f"{stage} {it.word:7}" for stage, it in stages)
    passed = all(it.word in (RIGHT, NO_PLAN) for it in results)
    return f"{'pass' if passed else 'FAIL'} {name:29} {cells} {cause}".rstrip()


def main() -> int:
    given = options()
    # Leave by way of each `finally`, which ends the app's server.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    scores, way = [], Way(given.by, given.extension, given.person, given.http, given.hosted)
    for name, tasks in given.tasks.items():
        began = time.monotonic()
        tried = try_app(name, tasks, given.binary, given.keep, way)
        for task, results in zip(tasks, tried, strict=True):
            print(line(f"{name}/{task.name}", results))
            scores.append({it.word for it in results})
        print(f"{name} took {time.monotonic() - began:.0f} s", flush=True)
    passed, wrong = (
        sum(it - {NO_PLAN} == {RIGHT} for it in scores),
        sum("WRONG" in it for it in scores),
    )
    missed = sum(NOT_RUN in it for it in scores)
    rest = f", {missed} {NOT_RUN}" if missed else ""
    rest += f", {scores.count({RIGHT})} with no browser too" if given.http else ""
    print(f"{passed} of {len(scores)} tasks, {wrong} wrong{rest}")
    return 0 if passed == len(scores) else 1


if __name__ == "__main__":
    sys.exit(main())
