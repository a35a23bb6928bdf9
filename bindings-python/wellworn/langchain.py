"""Tools for LangChain and LangGraph. Needs `pip install 'wellworn[langchain]'`."""

from __future__ import annotations

from typing import Any

from langchain_core.tools import BaseTool, StructuredTool, ToolException

from . import AsyncSession, Session
from ._toolset import Toolset, definitions, reply
from .types import ReplyResult

__all__ = ["tools"]


def tools(session: Session | AsyncSession, toolset: Toolset = "default") -> list[BaseTool]:
    """For `create_agent`, `ToolNode` or `bind_tools`. An `AsyncSession`'s tools need `ainvoke`."""
    return [_tool(session, toolset, definition) for definition in definitions(session, toolset)]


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

    return StructuredTool(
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
