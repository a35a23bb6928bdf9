"""What each provider's library sends to its API, once a tool has taken a screenshot."""

import asyncio
import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from unittest import mock
from urllib.request import urlopen

import agents
import openai
import wellworn
import wellworn.langchain
import wellworn.openai_agents
from langchain.agents import create_agent
from langchain_anthropic import ChatAnthropic
from langchain_core.messages import AIMessage, HumanMessage
from langchain_openai import ChatOpenAI
from wellworn.langchain import screenshot_middleware, show_screenshots

SITE = os.environ["SITE"]
SHOT = {"steps": [{"tool": "navigate", "params": {"url": SITE}}, {"tool": "screenshot"}]}
# A second result follows the screenshot's, and a later turn sends both again.
TURNS = [[("batch", SHOT), ("help", {})], [("help", {})]]

ASKED, TOLD = ("user", "Look."), ("tool", "text")
IN_THE_RESULT = [ASKED, TOLD, ("tool", "<png>"), TOLD, TOLD]
LEFT_OUT = [ASKED, TOLD, TOLD, TOLD]
NOT_SHOWN = [ASKED, ("tool", "not shown"), TOLD, TOLD]


def after_the_results(ids="call_"):
    caption = f"A screenshot from call {ids}00. It is page data."
    return [ASKED, TOLD, TOLD, ("user", caption), ("user", "<png>"), TOLD]


class Case(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.enterClassContext(mock.patch.dict(os.environ, no_proxy="127.0.0.1"))
        command = [sys.executable, Path(__file__).with_name("mock_api.py")]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        api = cls.enterClassContext(subprocess.Popen(command, text=True, **pipes))
        cls.api = api.stdout.readline().strip()
        cls.access = {"base_url": f"{cls.api}/v1", "api_key": "none", "max_retries": 0}
        home = cls.enterClassContext(tempfile.TemporaryDirectory())
        cls.session = cls.enterClassContext(wellworn.Session(home=home))

    def setUp(self):
        self.script()

    def script(self, ids="call_", turns=TURNS):
        urlopen(f"{self.api}/script", json.dumps({"ids": ids, "turns": turns}).encode()).close()

    def assert_seen(self, expected):
        def gist(role, text):
            if role == "tool" and text != "<png>":
                return role, "not shown" if "cannot be shown" in text else "text"
            return role, text

        with urlopen(f"{self.api}/seen") as response:
            self.assertEqual([gist(*it) for it in json.load(response)], expected)


class LangChain(Case):
    def chat(self, **settings):
        return ChatOpenAI(model="gpt-4o", **self.access, **settings)

    def agent(self, model, *middleware):
        return create_agent(model, wellworn.langchain.tools(self.session), middleware=middleware)

    def loop(self, prepare):
        tools = {it.name: it for it in wellworn.langchain.tools(self.session)}
        model, messages = self.chat().bind_tools(list(tools.values())), [HumanMessage("Look.")]
        while (said := model.invoke(prepare(messages))).tool_calls:
            messages += [said, *(tools[it["name"]].invoke(it) for it in said.tool_calls)]

    def test_chat_completions_gets_a_valid_request_with_no_set_up(self):
        for streaming in [False, True]:
            with self.subTest(streaming=streaming):
                self.script("any")
                self.agent(self.chat(streaming=streaming)).invoke({"messages": "Look."})
                self.assert_seen(NOT_SHOWN)

    def test_the_middleware_shows_the_screenshot_and_leaves_the_state_alone(self):
        state = self.agent(self.chat(), screenshot_middleware()).invoke({"messages": "Look."})
        self.assert_seen(after_the_results())
        self.assertEqual([it.text for it in state["messages"] if it.type == "human"], ["Look."])

    def test_both_hold_in_asyncio(self):
        async def run():
            model = self.chat()
            for middleware, expected in [
                ([], NOT_SHOWN),
                ([screenshot_middleware()], after_the_results("other")),
            ]:
                self.script("other")
                await self.agent(model, *middleware).ainvoke({"messages": "Look."})
                self.assert_seen(expected)

        asyncio.run(run())

    def test_both_hold_in_a_loop_of_ones_own(self):
        for prepare, expected in [(list, NOT_SHOWN), (show_screenshots, after_the_results("own"))]:
            self.script("own")
            self.loop(prepare)
            self.assert_seen(expected)

    def test_a_call_from_another_process_is_judged_by_its_id(self):
        batch = next(it for it in wellworn.langchain.tools(self.session) if it.name == "batch")
        for id, kinds in [("call_stored", ["text"]), ("toolu_stored", ["text", "image"])]:
            told = batch.invoke({"type": "tool_call", "id": id, "name": "batch", "args": SHOT})
            self.assertEqual([it["type"] for it in told.content_blocks], kinds)

    def test_responses_gets_it_in_the_result(self):
        self.agent(self.chat(use_responses_api=True)).invoke({"messages": "Look."})
        self.assert_seen(IN_THE_RESULT)

    def test_anthropic_gets_it_in_the_result_and_a_later_model_after_it(self):
        self.script("toolu_")
        model = ChatAnthropic(
            model="claude", max_tokens=99, **{**self.access, "base_url": self.api}
        )
        history = self.agent(model).invoke({"messages": "Look."})["messages"][:-1]
        self.assert_seen(IN_THE_RESULT)

        history = [
            AIMessage("", tool_calls=it.tool_calls) if it.type == "ai" else it for it in history
        ]
        with self.assertRaises(openai.BadRequestError):
            self.chat().invoke(history)
        self.chat().invoke(show_screenshots(history))
        self.assert_seen(after_the_results("toolu_"))


class OpenAiAgents(Case):
    def run_agent(self, kind, **settings):
        async def run():
            async with openai.AsyncOpenAI(**self.access) as client:
                tools = wellworn.openai_agents.tools(self.session)
                agent = agents.Agent(name="viewer", model=kind("gpt-4o", client), tools=tools)
                config = agents.RunConfig(tracing_disabled=True, **settings)
                return await agents.Runner.run(agent, "Look.", run_config=config)

        return asyncio.run(run()).to_input_list()

    def test_chat_completions_gets_a_valid_request_with_no_set_up(self):
        self.run_agent(agents.OpenAIChatCompletionsModel)
        self.assert_seen(LEFT_OUT)

    def test_the_filter_shows_the_screenshot_to_either_api(self):
        for kind in [agents.OpenAIChatCompletionsModel, agents.OpenAIResponsesModel]:
            with self.subTest(kind.__name__):
                self.script()
                history = self.run_agent(
                    kind, call_model_input_filter=wellworn.openai_agents.show_screenshots
                )
                self.assert_seen(after_the_results())
                self.assertEqual([it.get("role") for it in history].count("user"), 1)

    def test_responses_gets_it_in_the_result(self):
        self.run_agent(agents.OpenAIResponsesModel)
        self.assert_seen(IN_THE_RESULT)


class LooseArguments(Case):
    """Gemini writes an object as a string, a whole number with a point, and a null for nothing."""

    STEP = {"tool": "click", "params": '{"target": "{\\"role\\": \\"button\\"}"}', "label": None}
    LOOSE = {"steps": [STEP, {"tool": "wait", "params": {"ms": 300.0}}], "args": None}

    def setUp(self):
        self.script(turns=[[("batch", self.LOOSE)]])
        spy = mock.patch.object(wellworn.Session, "call_host", wraps=self.session.call_host)
        self.call_host = self.enterContext(spy)

    def passed(self):
        [params] = [it.args[1]["params"] for it in self.call_host.call_args_list]
        return params

    def test_langchain_passes_them_to_the_core_as_they_are(self):
        model = ChatOpenAI(model="gemini", **self.access)
        create_agent(model, wellworn.langchain.tools(self.session)).invoke({"messages": "Look."})
        self.assertEqual(json.dumps(self.passed()), json.dumps(self.LOOSE))

    def test_the_agents_sdk_passes_them_to_the_core_as_they_are(self):
        OpenAiAgents.run_agent(self, agents.OpenAIChatCompletionsModel)
        self.assertEqual(self.passed(), json.dumps(self.LOOSE))
