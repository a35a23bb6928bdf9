"""Tools for LangChain and LangGraph. Needs `pip install 'wellworn[langchain]'`."""

from __future__ import annotations

import functools
import threading
from collections.abc import Awaitable, Callable, Iterable
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.messages import AIMessage, AnyMessage, HumanMessage, ToolMessage
from langchain_core.outputs import ChatGeneration, LLMResult
from langchain_core.tools import BaseTool, StructuredTool, ToolException
from langchain_core.tracers.context import register_configure_hook

from . import AsyncSession, Session
from ._toolset import Toolset, caption, definitions, reply
from .types import ReplyResult

if TYPE_CHECKING:
    from langchain.agents.middleware import AgentMiddleware

__all__ = ["screenshot_middleware", "show_screenshots", "tools"]

_NOT_SHOWN = "\nThe screenshot cannot be shown to you. Read the page as text."
_ARTIFACT = "wellworn_images"
_CALLS_REMEMBERED = 10_000


def tools(session: Session | AsyncSession, toolset: Toolset = "default") -> list[BaseTool]:
    """For `create_agent`, `ToolNode` or `bind_tools`. An `AsyncSession`'s tools need `ainvoke`."""
    _callers()
    return [_tool(session, toolset, definition) for definition in definitions(session, toolset)]


def show_screenshots(messages: Iterable[AnyMessage]) -> list[AnyMessage]:
    """What to give a model behind Chat Completions, in place of these messages.

    That API takes no image in a tool's result, so this moves each to a user's message.
    """
    shown: list[AnyMessage] = []
    pictures: list[str | dict[str, Any]] = []
    for message in messages:
        # Nothing may come between the results of one turn.
        if pictures and not isinstance(message, ToolMessage):
            shown.append(HumanMessage(pictures))
            pictures = []
        if isinstance(message, ToolMessage) and (images := _images(message)):
            for image in images:
                pictures += [{"type": "text", "text": caption(message.tool_call_id)}, image]
            text = message.text.removesuffix(_NOT_SHOWN)
            message = message.model_copy(update={"content": text, "artifact": None})
        shown.append(message)
    return [*shown, HumanMessage(pictures)] if pictures else shown


def screenshot_middleware() -> AgentMiddleware[Any, Any]:
    """For `create_agent`'s `middleware`. It applies `show_screenshots` to each request."""
    # The rest of this module needs only langchain-core.
    from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse

    class ShowScreenshots(AgentMiddleware[Any, Any]):
        def wrap_model_call(
            self, request: ModelRequest, handler: Callable[[ModelRequest], ModelResponse]
        ) -> ModelResponse:
            return handler(request.override(messages=show_screenshots(request.messages)))

        async def awrap_model_call(
            self, request: ModelRequest, handler: Callable[[ModelRequest], Awaitable[ModelResponse]]
        ) -> ModelResponse:
            return await handler(request.override(messages=show_screenshots(request.messages)))

    return ShowScreenshots()


class _Callers(BaseCallbackHandler):
    """Notes which API each tool call came from, because a tool is told only its call's id."""

    run_inline = True
    ignore_agent = ignore_chain = ignore_custom_event = ignore_retriever = True

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._is_chat: dict[str | None, bool] = {}

    def on_chat_model_start(self, *args: Any, **kwargs: Any) -> None:
        """Without this, LangChain would write each prompt out as text for `on_llm_start`."""

    def on_llm_end(self, response: LLMResult, **_: Any) -> None:
        for choices in response.generations:
            for choice in choices:
                if isinstance(choice, ChatGeneration) and isinstance(choice.message, AIMessage):
                    self._note(choice.message)

    def _note(self, message: AIMessage) -> None:
        # Other APIs have other words for these. A stream that repeats its reason has them joined.
        reason = str(message.response_metadata.get("finish_reason", ""))
        is_chat = reason.startswith(("tool_calls", "stop", "length", "None"))
        with self._lock:
            for call in message.tool_calls:
                self._is_chat.pop(call["id"], None)
                self._is_chat[call["id"]] = is_chat
            while len(self._is_chat) > _CALLS_REMEMBERED:
                del self._is_chat[next(iter(self._is_chat))]

    def is_chat_completions(self, call_id: str) -> bool:
        # A graph that resumes in another process has only the id to go by.
        with self._lock:
            return self._is_chat.get(call_id, call_id.startswith(("call_", "chatcmpl-")))


@functools.cache
def _callers() -> _Callers:
    callers = _Callers()
    # As the variable's default, it reaches every thread and task.
    register_configure_hook(ContextVar("wellworn", default=callers), inheritable=True)  # noqa: B039
    return callers


class _Tool(StructuredTool):
    def run(self, *args: Any, **kwargs: Any) -> Any:
        return _fit(super().run(*args, **kwargs))

    async def arun(self, *args: Any, **kwargs: Any) -> Any:
        return _fit(await super().arun(*args, **kwargs))


def _fit(result: object) -> object:
    """Chat Completions refuses a result with an image, so the image waits in the artifact."""
    if (
        isinstance(result, ToolMessage)
        and (images := _images(result))
        and _callers().is_chat_completions(result.tool_call_id)
    ):
        result.content, result.artifact = result.text + _NOT_SHOWN, {_ARTIFACT: images}
    return result


def _images(message: ToolMessage) -> list[dict[str, Any]]:
    if isinstance(message.artifact, dict) and _ARTIFACT in message.artifact:
        return list(message.artifact[_ARTIFACT])
    return [it for it in message.content if isinstance(it, dict) and it.get("type") == "image"]


def _tool(
    session: Session | AsyncSession, toolset: Toolset, definition: dict[str, Any]
) -> BaseTool:
    name = definition["name"]

    def run(**arguments: object) -> object:
        if isinstance(session, AsyncSession):
            raise TypeError("an AsyncSession's tools cannot block. Use ainvoke, or give a Session.")
        return _content(session.reply(name, arguments, toolset=toolset))

    async def run_async(**arguments: object) -> object:
        return _content(await reply(session, toolset, name, arguments))

    return _Tool(
        name=name,
        description=definition["description"],
        args_schema=definition["parameters"],
        func=run,
        coroutine=run_async,
        handle_tool_error=True,
    )


def _content(told: ReplyResult) -> object:
    if told.is_error:
        raise ToolException(told.text)
    images = [{"type": "image", "base64": it.data, "mime_type": it.mime_type} for it in told.images]
    return [{"type": "text", "text": told.text}, *images] if images else told.text
