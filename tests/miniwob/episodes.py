"""Plays episodes. This is the only code that may run JavaScript."""

import json
import tempfile

import wellworn
from pages import Pages

OBSERVING = {"scout", "find", "snapshot", "get_text", "extract"}
ACTING = {
    "click",
    "hover",
    "drag",
    "scroll",
    "type",
    "fill_form",
    "press_key",
    "check",
    "select_option",
}
READING_MARKUP = {"get_elements"}
# Ends a solver that would go round for ever.
MOST_CALLS = 300


class Tools:
    """What a solver gets in place of the session."""

    def __init__(self, session, markup):
        self._session, self._markup, self._calls = session, markup, 0

    def __getattr__(self, tool):
        allowed = OBSERVING | ACTING | (READING_MARKUP if self._markup else set())
        assert tool in allowed, f"this solver may not use {tool}"

        def call(*args, **params):
            # `extract` takes a bare string as CSS, and its fields are CSS too.
            is_css = tool == "extract" and (isinstance(args[0], str) or "fields" in params)
            is_css |= '"css":' in json.dumps([args, params])
            assert self._markup or not is_css, "this solver may not use CSS"
            self._calls += 1
            assert self._calls <= MOST_CALLS, "the solver made too many calls"
            return getattr(self._session, tool)(*args, **params)

        return call


class Player:
    """A server and a session. Each way to play gives `None` for a win, or else what went wrong."""

    def __init__(self, folder):
        self.pages, self.home = Pages(folder), tempfile.TemporaryDirectory()
        policy = {"allowedOrigins": [self.pages.origin], "recordSessions": False}
        self.session = wellworn.Session(home=self.home.name, policy=policy)

    def close(self):
        self.session.close()
        self.pages.server_close()
        self.home.cleanup()

    def solve(self, task, solver, seed):
        return self._play(task, solver, seed, lambda _, args: self._solve(solver, args))

    def record(self, task, solver, seed):
        def act(url, args):
            self.session.start_task(task, url)
            try:
                self._solve(solver, args)
            except BaseException:
                self.session.finish_task(False)
                raise
            finished = self.session.finish_task(True, name=task, args=args or None)
            assert finished.flow, finished.text
            self.session.approve_flow(task)

        return self._play(task, solver, seed, act)

    def replay(self, task, solver, seed):
        def act(_, args):
            report = self.session.run_flow(task, args=args)
            assert report.outcome == "completed", report.text

        return self._play(task, solver, seed, act)

    def _solve(self, solver, args):
        solver.solve(Tools(self.session, solver.markup), **args)

    def _play(self, task, solver, seed, act):
        url, utterance = self.pages.deal(task, seed), None
        try:
            self.session.navigate(url)
            # Some tasks give the wording together with its parts, which would be cheating.
            code = "const said = core.getUtterance(); return said.utterance ?? said"
            utterance = self.session.run_js(code).value
            act(url, solver.arguments(utterance))
            reward = self.session.run_js("WOB_DONE_GLOBAL ? WOB_RAW_REWARD_GLOBAL : null").value
            assert reward is not None, "the episode has not ended"
            assert reward == 1, f"the reward is {reward}"
        except Exception as error:
            return f"{task}, seed {seed}: {utterance}\n    {type(error).__name__}: {error}"
