"""Records one app's tasks, replays their flows, and checks every run at the server."""

import json
import subprocess
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TextIO

from chrome import Chrome, Hosted
from client import Agent, Command, NoAnswer
from server import Site
from steps import step
from task import RIGHT, WRONG, App, Task, Values

# In the order of a task's values and of its results.
STAGES = ("recorded", "signed out", "signed in")
NO_PLAN = "no plan"


@dataclass
class Result:
    word: str = "-"
    cause: str = ""
    completed: bool = False


@dataclass
class Way:
    """How the tasks are recorded and replayed."""

    by: str
    extension: bool
    person: bool
    http: bool
    hosted: bool


class Halt(Exception):
    """A run that did not complete, with what Wellworn said of it."""


class Trial:
    """One app's tasks, in one store and one MCP session."""

    def __init__(self, app: App, site: Site, command: Command, log: TextIO, way: Way) -> None:
        self.app, self.site, self.command, self.log, self.by = app, site, command, log, way.by
        self.attached = Chrome(command, extended=True) if way.extension else None
        if way.hosted:
            self.attached = Hosted(command)
        self.persons = Chrome(command, extended=False) if way.person else None
        self.agent: Agent | None = None
        self.flows: dict[Task, str] = {}
        self.last_report: dict[str, Any] = {}

    def flags(self) -> list[str]:
        own = ["--allow-origin", self.site.url, "--upload-dir", str(self.site.uploads)]
        return own + (self.attached.flags() if self.attached else [])

    def call(self, tool: str, **params: object) -> str:
        assert self.agent
        try:
            text, failed = self.agent.call(tool, params)
        except NoAnswer:
            self.close()
            raise Halt(f"no answer to {tool}") from None
        print(f"> {tool} {json.dumps(params)}\n{text}\n", file=self.log, flush=True)
        if failed:
            raise Halt(next((it for it in text.splitlines() if " failed: " in it), text))
        return text

    def close(self) -> None:
        agent, self.agent = self.agent, None
        if agent:
            agent.close()

    def sign_out(self) -> None:
        """Any other browser starts with no cookies."""
        if self.attached:
            self.attached.restart()

    def begin(self, task: Task, v: Values) -> None:
        """Starts the task, and signs in if the session is new."""
        new = not self.agent
        if new:
            self.sign_out()
            self.agent = Agent(self.command, *self.flags())
        self.call("start_task", intent=task.intent, url=self.site.url + task.url.format(**v))
        if new and self.app.sign_in:
            self.call("batch", steps=[*self.app.sign_in, step("scout")])

    def give_up(self) -> None:
        if self.agent:
            with suppress(Halt):
                self.call("finish_task", success=False)

    def by_steps(self, task: Task, v: Values) -> str:
        self.begin(task, v)
        return self.call("batch", steps=task.steps(v))

    def by_person(self, task: Task, v: Values) -> str:
        """The person signs in if their browser is new."""
        assert self.persons
        sign_in = [] if self.persons.process else [*self.app.sign_in]
        if not self.persons.process:
            self.persons.restart()
        url, named = (
            self.site.url + task.url.format(**v),
            [f"--arg={k}={it}" for k, it in v.items()],
        )
        record = ["record", url, "--intent", task.intent, "--name", task.name, *named]
        play = [self.persons.address, self.site.url, str(self.site.uploads)]
        try:
            shown = self.command.with_person(record, play, [*sign_in, *task.steps(v)])
        except NoAnswer as error:
            self.persons.close()
            raise Halt(str(error)) from None
        print(f"> {' '.join(record)}\n{shown['text']}\n", file=self.log, flush=True)
        return str(shown["text"])

    def signed_in(self, task: Task, v: Values) -> str:
        if not self.agent:
            self.begin(task, v)
            self.give_up()
        return self.call("run_flow", name=self.flows[task], args=v)

    def signed_out(self, task: Task, v: Values) -> str:
        args = [f"--arg={name}={value}" for name, value in v.items()]
        self.sign_out()
        try:
            if self.by == "playwright":
                return self.command.under_playwright(self.flows[task], args, self.site.uploads)
            run = self.command.from_file if self.by == "file" else self.command.from_store
            report = run(self.flows[task], [*args, *self.flags()])
        except (NoAnswer, subprocess.TimeoutExpired) as error:
            raise Halt(str(error)[-300:]) from None
        print(f"> flows run {task.name} {args}\n{json.dumps(report)}\n", file=self.log, flush=True)
        self.last_report = report
        if report.get("outcome") not in ("completed", "completed_with_warnings"):
            raise Halt(str(report.get("failure", report).get("error", report)))
        return json.dumps(report.get("outputs") or report.get("data"))

    def judged(self, run: Callable[[Task, Values], str], task: Task, v: Values) -> Result:
        before = self.app.records(self.site)
        try:
            answer, halt = run(task, v), None
        except Halt as error:
            answer, halt = None, str(error)
        time.sleep(0.5)  # for a write that is still on its way
        after = self.app.records(self.site)
        found = task.check(v, before, after, answer)
        self.app.tidy(self.site)
        # What a person pointed at is judged in the replays.
        if run == self.by_person and not halt and task.rows(v, after) is not None:
            found = WRONG if task.check(v, before, after, None) == WRONG else RIGHT
        if halt and found != WRONG:
            return Result("halted", f"({'all done' if found == RIGHT else found}) {halt}")
        if found == RIGHT:
            return Result(RIGHT, completed=True)
        what = task.fault(v, before, after, answer)
        return Result("WRONG", f"({'halted' if halt else 'said completed'}) {what}", not halt)

    def record(self, task: Task) -> Result:
        v, known = task.values[0], self.command.flow_names()
        result = self.judged(self.by_person if self.persons else self.by_steps, task, v)
        if not result.completed:
            self.give_up()
        else:
            try:
                self.keep(task, v, known)
            except Halt as error:
                self.give_up()
                result = Result("no flow", str(error)) if result.word == RIGHT else result
        if not self.flows and self.app.sign_in:
            self.close()  # so that the first flow to be saved has seen the sign-in
        return result

    def keep(self, task: Task, v: Values, known: set[str]) -> None:
        said = "the recording made no flow"
        if not self.persons:
            said = self.call("finish_task", success=True, name=task.name, args=v)
        new = sorted(self.command.flow_names() - known)
        if not new:
            raise Halt(said)
        for name in new:
            self.command.approve(name)
        self.flows[task] = task.name if task.name in new else new[0]

    def run(self, tasks: list[Task]) -> list[list[Result]]:
        try:
            results = {task: [self.record(task), Result(), Result()] for task in tasks}
            for task in self.flows:
                results[task][2] = self.judged(self.signed_in, task, task.values[2])
            self.close()
            for task in self.flows:
                results[task][1] = self.judged(self.signed_out, task, task.values[1])
        finally:
            self.close()
            for chrome in filter(None, [self.attached, self.persons]):
                chrome.close()
        return list(results.values())

    def run_again(self, tasks: list[Task]) -> list[Result]:
        """On fresh data: replays the recorded values in the browser, then the others by plan."""
        replayed = {
            task: self.judged(self.signed_out, task, task.values[0])
            if task in self.flows
            else Result(RIGHT)
            for task in tasks
        }
        return [self.by_plan(task) if it.word == RIGHT else it for task, it in replayed.items()]

    def by_plan(self, task: Task) -> Result:
        """Allows the task's plan, and runs it with the values that the browser has replayed."""
        if task not in self.flows:
            return Result(NO_PLAN)
        values = task.values[:0:-1]
        plan = self.command.run("flows", "show", self.flows[task])["plan"]
        if plan["status"] == "unproven":
            result = self.judged(self.signed_out, task, values[0])
            if result.word != RIGHT:
                return result
            values, plan = values[1:], self.command.run("flows", "show", self.flows[task])["plan"]
        if plan["status"] != "proven":
            return Result(NO_PLAN, plan["reason"])
        self.command.approve(self.flows[task], "--http")
        for v in values:
            result = self.judged(self.signed_out, task, v)
            if result.word != RIGHT:
                return result
            if self.last_report["engine"] != "http":
                lines = self.last_report["text"].splitlines()
                return Result("browser", next((it for it in lines if "took over" in it), ""))
        return result
