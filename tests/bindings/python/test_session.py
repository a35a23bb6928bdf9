import json
import os
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import wellworn
from support import HOUR, SITE, Case, folder, order, received
from wellworn.types import BoundSecret, Policy

# It stops listening, and then answers what it has heard, so that the next command is written.
DEAF_BROWSER = """
import json, os, socket
commands = socket.socket(fileno=3)
heard = commands.recv(1 << 20)
commands.shutdown(socket.SHUT_RD)
for command in (heard + commands.recv(1 << 20)).split(bytes(1))[:-1]:
    result = {"product": "Chrome/156.0.0.0", "userAgent": ""}
    os.write(4, json.dumps({"id": json.loads(command)["id"], "result": result}).encode() + bytes(1))
os.read(4, 1)
"""


class Sessions(Case):
    def test_ctrl_c_stops_a_call_and_leaves_the_session_usable(self):
        session = self.session()
        session.navigate(SITE)
        # A shell starts a background job with SIGINT ignored.
        earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
        self.addCleanup(signal.signal, signal.SIGINT, earlier)

        def press():
            session.human_wait(timeout_ms=HOUR)
            os.kill(os.getpid(), signal.SIGINT)

        with self.assertRaises(KeyboardInterrupt) as raised:
            threading.Thread(target=press).start()
            session.wait_for_human(timeout_ms=HOUR)
        if sys.version_info >= (3, 11):
            self.assertIn("cancelled", raised.exception.__notes__[0])
        self.assertIsNone(session.human_wait())
        self.assertEqual(session.scout().title, "部品店")

    def test_a_write_to_a_browser_that_has_gone_raises_no_signal(self):
        browser = Path(folder(self), "browser")
        browser.write_text(f"#!{sys.executable}{DEAF_BROWSER}")
        browser.chmod(0o700)
        # Swift, unlike Python, leaves SIGPIPE to end the process.
        program = "import signal, wellworn; signal.signal(signal.SIGPIPE, signal.SIG_DFL)"
        program += "; wellworn.Session().navigate('about:blank')"
        ran = self.python("-c", program, WELLWORN_BROWSER=str(browser))
        self.assertEqual((ran.returncode, "wellworn.errors." in ran.stderr), (1, True), ran.stderr)

    def test_eight_sessions_on_eight_threads_are_all_in_a_call_at_once(self):
        sessions = [self.session() for _ in range(8)]

        def work(i):
            wait = {"tool": "wait_for_human", "params": {"reason": str(i), "timeoutMs": HOUR}}
            return sessions[i].batch([wait, *order(f"thread {i}")]).outcome

        with ThreadPoolExecutor(8) as threads:
            outcomes = threads.map(work, range(8))
            reasons = [session.human_wait(timeout_ms=HOUR).reason for session in sessions]
            self.assertEqual([session.proceed() for session in sessions], [True] * 8)
        self.assertEqual(reasons, list("01234567"))
        self.assertEqual(list(outcomes), ["completed"] * 8)
        self.assertLessEqual({f"thread {i}" for i in range(8)}, set(received("/orders")))

    def test_closing_cancels_the_call_that_is_under_way(self):
        session = self.session()
        with ThreadPoolExecutor(1) as threads:
            waiting = threads.submit(session.wait_for_human, timeout_ms=HOUR)
            session.human_wait(timeout_ms=HOUR)
            session.close()
        self.assertIsInstance(waiting.exception(), wellworn.CancelledError)
        self.assertRaisesRegex(wellworn.BadInputError, "closed", session.scout)

    def test_a_callback_that_raises_stops_the_run_before_its_next_step(self):
        def veto(step):
            if step.tool == "type":
                raise PermissionError

        session = self.session(on_step=veto)
        self.assertRaises(PermissionError, session.batch, order("vetoed"))
        self.assertEqual(session.list_runs().runs[0].steps_completed, 2)
        self.assertNotIn("vetoed", received("/orders"))

    def test_a_callback_that_calls_its_session_is_refused_and_does_not_hang(self):
        session = self.session(on_step=lambda _: session.list_tabs())
        self.assertRaisesRegex(wellworn.BadInputError, "callback", session.list_tabs)

    def test_a_callback_can_be_the_model_of_a_goal(self):
        def model(request):
            if "Ordered by-python" in request.prompt:
                return wellworn.ModelReply(text='{"answer": "Yes.", "ok": true}', output_tokens=900)
            return json.dumps({"steps": order("by-python")})

        result = self.session(model=model, goal={"environment": False}).browse("Order one", SITE)
        self.assertEqual((result.ok, result.answer, result.model_calls), (True, "Yes.", 2))
        self.assertGreater(result.tokens.output, 900)
        self.assertEqual(received("/orders").count("by-python"), 1)

    def test_a_secret_source_is_asked_and_its_origins_hold(self):
        secrets = {
            "pass": "from-python",
            "other": BoundSecret(value="elsewhere", origins=["https://other.test"]),
            "number": 271828,
        }
        session = self.session(secret_source=secrets.get)
        session.navigate(f"{SITE}/login")
        field = {"label": "Password"}
        self.assertRaises(wellworn.NotAllowedError, session.type, field, "${SECRET:other}")
        for name, said in [("none", "unknown secret"), ("number", "must be text")]:
            with self.assertRaisesRegex(wellworn.BadInputError, said):
                session.type(field, f"${{SECRET:{name}}}")
        session.type(field, "${SECRET:pass}")
        session.press_key("Enter")
        self.assertIn("from-python", received("/passwords"))

    def test_settings_are_checked_and_the_policy_holds(self):
        session = self.session(policy=Policy(run_js=False, upload_dirs=[Path(folder(self))]))
        self.assertRaises(wellworn.NotAllowedError, session.run_js, "1")
        with self.assertRaisesRegex(wellworn.BadInputError, 'Did you mean "runJs"'):
            wellworn.Session(policy={"run_js": False})

    def test_what_json_cannot_carry_is_bad_input(self):
        session, endless = self.session(), []
        endless.append(endless)
        for value in [float("nan"), b"bytes", {1}, object(), endless, "\ud800"]:
            self.assertRaises(wellworn.BadInputError, session.run_js, "1", args=value)
        self.assertRaisesRegex(wellworn.BadInputError, "object", session.call, "scout", [1])


class Processes(Case):
    def test_an_exit_in_the_middle_of_a_call_leaves_nothing_behind(self):
        scratch = folder(self)
        program = f"""import threading, wellworn
session = wellworn.Session()
wait = lambda: session.wait_for_human(timeout_ms={HOUR})
threading.Thread(target=wait, daemon=True).start()
print(session.human_wait(timeout_ms={HOUR}))"""
        done = self.python("-c", program, TMPDIR=scratch)
        self.assertEqual((done.returncode, done.stdout), (0, "{}\n"), done.stderr)
        self.assertEqual([it for it in os.listdir(scratch) if "wellworn" in it], [])

    def test_an_exit_straight_after_a_call_is_clean(self):
        program = """import atexit
atexit.register(lambda: print(left_open.close()))
import asyncio, wellworn
left_open = wellworn.Session()
async def main():
    async with wellworn.AsyncSession() as session:
        await session.list_tabs()
asyncio.run(main())"""
        ends = [self.python("-c", program) for _ in range(10)]
        self.assertEqual(
            {(it.returncode, it.stdout, it.stderr) for it in ends}, {(0, "None\n", "")}
        )

    def test_a_forked_child_opens_its_own_session_and_leaves_the_parents_alone(self):
        program = f"""import os, sys, wellworn
parent = wellworn.Session()
parent.navigate("{SITE}")
if os.fork() == 0:
    try:
        parent.scout()
    except wellworn.BadInputError as error:
        with wellworn.Session() as child:
            child.navigate("{SITE}")
            print("forked" in str(error), child.get_url().text)
    sys.exit()
print(os.wait()[1], parent.get_url().text)"""
        done = self.python("-c", program)
        self.assertEqual(done.stdout, f"True {SITE}/\n0 {SITE}/\n", done.stderr)

    def test_the_command_runs_and_gives_its_status(self):
        self.assertIn('button "注文"', self.python("-m", "wellworn", "scout", SITE).stdout)
        self.assertEqual(self.python("-m", "wellworn", "flows", "show", "none").returncode, 2)
