"""Each adapter inside its framework, and each format against its provider's own types."""

import asyncio
import base64
import json
import os
import tempfile
import unittest
from collections.abc import Iterator

import anthropic.types
import jsonschema
import openai.types.chat
import openai.types.responses
import wellworn
import wellworn.langchain
import wellworn.openai_agents
from agents import Agent, RunConfig, Runner
from agents.testing import ScriptedModel, assistant_message, function_call
from langchain.agents import create_agent
from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
from langchain_core.messages import AIMessage
from langchain_core.utils.function_calling import convert_to_openai_tool
from pydantic import TypeAdapter

SITE = os.environ["SITE"]


def script(product):
    """Orders the product, with one slip on the way."""
    steps = [
        {"tool": "type", "params": {"target": {"label": "Product"}, "text": product}},
        {"tool": "click", "params": {"target": {"role": "button"}}},
        {"tool": "screenshot"},
    ]
    return [
        ("start_task", {"intent": "order a product", "url": SITE}),
        ("batch", {"stepz": steps}),
        ("batch", {"steps": steps}),
        ("finish_task", {"success": True}),
    ]


class Case(unittest.TestCase):
    def setUp(self):
        self.home = self.enterContext(tempfile.TemporaryDirectory())

    def assert_told(self, product, texts, image):
        for text, expected in zip(
            texts,
            ['textbox "Product"', "BAD_INPUT: ", f"Ordered {product}", "saved flow"],
            strict=True,
        ):
            self.assertIn(expected, text)
        self.assertEqual(base64.b64decode(image)[:4], b"\x89PNG")


class ChatModel(GenericFakeChatModel):
    offered: list = []

    def bind_tools(self, tools, **_):
        self.offered[:] = map(convert_to_openai_tool, tools)
        return self


class LangChain(Case):
    def agent(self, session, product):
        calls = [
            {"name": name, "args": args, "id": str(i)}
            for i, (name, args) in enumerate(script(product))
        ]
        self.model = ChatModel(
            messages=iter([*(AIMessage("", tool_calls=[it]) for it in calls), "done"])
        )
        return create_agent(self.model, wellworn.langchain.tools(session))

    def check(self, product, state):
        told = [message for message in state["messages"] if message.type == "tool"]
        self.assertEqual([it.status for it in told], ["success", "error", "success", "success"])
        self.assert_told(product, [it.text for it in told], told[2].content_blocks[1]["base64"])

    def test_a_graph_that_blocks(self):
        with wellworn.Session(home=self.home) as session:
            self.check(
                "langchain", self.agent(session, "langchain").invoke({"messages": "Order it."})
            )
            self.assertEqual(self.model.offered, session.tool_definitions(format="openai"))

    def test_a_graph_in_asyncio(self):
        async def run():
            async with wellworn.AsyncSession(home=self.home) as session:
                return await self.agent(session, "langgraph").ainvoke({"messages": "Order it."})

        self.check("langgraph", asyncio.run(run()))


class OpenAiAgents(Case):
    async def order(self, session, product):
        turns = [[function_call(*call, call_id=str(i))] for i, call in enumerate(script(product))]
        model = ScriptedModel([*turns, [assistant_message("done")]])
        agent = Agent(name="buyer", model=model, tools=wellworn.openai_agents.tools(session))
        await Runner.run(agent, "Order it.", run_config=RunConfig(tracing_disabled=True))
        told = [
            it["output"] for it in model.last_call.input if it.get("type") == "function_call_output"
        ]
        text, image = told[2]
        told[2] = text["text"]
        self.assert_told(product, told, image["image_url"].removeprefix("data:image/png;base64,"))

    def test_with_either_session(self):
        async def run():
            async with wellworn.AsyncSession(home=self.home) as session:
                await self.order(session, "agents")
            with tempfile.TemporaryDirectory() as home, wellworn.Session(home=home) as session:
                await self.order(session, "agents in a thread")

        asyncio.run(run())


def validated(kind, value):
    """Pydantic drops the keys that it does not know, and checks an iterable only as it is read."""

    def read(value):
        if isinstance(value, dict):
            return {key: read(item) for key, item in value.items()}
        return [read(item) for item in value] if isinstance(value, list | Iterator) else value

    adapter = TypeAdapter(list[kind])
    return read(adapter.validate_python(value))


class Formats(Case):
    def test_the_providers_types_take_what_is_sent(self):
        shot = {"steps": [{"tool": "navigate", "params": {"url": SITE}}, {"tool": "screenshot"}]}
        named = {"name": "batch", "arguments": json.dumps(shot)}
        chat, responses = openai.types.chat, openai.types.responses
        formats = {
            "openai": (
                chat.ChatCompletionFunctionToolParam,
                chat.ChatCompletionMessage(
                    role="assistant",
                    tool_calls=[{"type": "function", "id": "a", "function": named}],
                ),
                chat.ChatCompletionToolMessageParam | chat.ChatCompletionUserMessageParam,
            ),
            "openai_responses": (
                responses.FunctionToolParam,
                responses.ResponseFunctionToolCall(type="function_call", call_id="a", **named),
                responses.response_input_param.FunctionCallOutput,
            ),
            "anthropic": (
                anthropic.types.ToolParam,
                anthropic.types.ToolUseBlock(type="tool_use", id="a", name="batch", input=shot),
                anthropic.types.MessageParam,
            ),
        }
        session = self.enterContext(wellworn.Session(home=self.home))
        for name, (tool, turn, message) in formats.items():
            with self.subTest(name):
                tools = session.tool_definitions(format=name, toolset="full")
                self.assertEqual(validated(tool, tools), tools)
                messages = session.dispatch(name, turn.model_dump())
                self.assertEqual(validated(message, messages), messages)
                self.assertIn("iVBORw0KGgo", json.dumps(messages))

    def test_each_schema_is_valid_and_takes_a_models_calls(self):
        session = self.enterContext(wellworn.Session(home=self.home))
        for tool in session.tool_definitions(toolset="full"):
            jsonschema.Draft202012Validator.check_schema(tool["parameters"])
        schemas = {tool["name"]: tool["parameters"] for tool in session.tool_definitions()}
        fits = [
            jsonschema.Draft202012Validator(schemas[name]).is_valid(args)
            for name, args in script("x")
        ]
        self.assertEqual(fits, [True, False, True, True])
