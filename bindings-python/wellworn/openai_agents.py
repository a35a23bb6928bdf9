"""Tools for the OpenAI Agents SDK. Needs `pip install 'wellworn[openai-agents]'`."""

from __future__ import annotations

from typing import Any

from agents import FunctionTool, Tool, ToolOutputImage, ToolOutputText

from . import AsyncSession, Session
from ._toolset import Toolset, definitions, reply

__all__ = ["tools"]


def tools(session: Session | AsyncSession, toolset: Toolset = "default") -> list[Tool]:
    """For an `Agent`'s `tools`."""
    return [_tool(session, toolset, definition) for definition in definitions(session, toolset)]


def _tool(session: Session | AsyncSession, toolset: Toolset, definition: dict[str, Any]) -> Tool:
    async def invoke(_: object, arguments: str) -> object:
        told = await reply(session, toolset, definition["name"], arguments)
        images = [
            ToolOutputImage(image_url=f"data:{it.mime_type};base64,{it.data}") for it in told.images
        ]
        return [ToolOutputText(text=told.text), *images] if images else told.text

    return FunctionTool(
        name=definition["name"],
        description=definition["description"],
        params_json_schema=definition["parameters"],
        on_invoke_tool=invoke,
        # A strict schema forbids an open object, such as a step's `params`.
        strict_json_schema=False,
    )
