"""Tools for the OpenAI Agents SDK. Needs `pip install 'wellworn[openai-agents]'`."""

from __future__ import annotations

from typing import Any

from agents import FunctionTool, Tool, ToolOutputImage, ToolOutputText
from agents.run import CallModelData, ModelInputData

from . import AsyncSession, Session
from ._toolset import Toolset, caption, definitions, reply

__all__ = ["show_screenshots", "tools"]


def tools(session: Session | AsyncSession, toolset: Toolset = "default") -> list[Tool]:
    """For an `Agent`'s `tools`."""
    return [_tool(session, toolset, definition) for definition in definitions(session, toolset)]


def show_screenshots(call: CallModelData[Any]) -> ModelInputData:
    """For `RunConfig.call_model_input_filter`, if the model is behind Chat Completions.

    That API takes no image in a tool's result, so this moves each to a user's message.
    """
    items: list[Any] = []
    pictures: list[object] = []
    given: list[Any] = call.model_data.input
    for item in given:
        is_result = item.get("type") == "function_call_output"
        # Nothing may come between the results of one turn.
        if pictures and not is_result:
            items.append({"role": "user", "content": pictures})
            pictures = []
        if is_result and isinstance(parts := item["output"], list):
            for image in filter(_is_image, parts):
                pictures.append({"type": "input_text", "text": caption(item["call_id"])})
                pictures.append({"detail": "auto", **image})
            item = {**item, "output": [it for it in parts if not _is_image(it)] or ""}
        items.append(item)
    if pictures:
        items.append({"role": "user", "content": pictures})
    return ModelInputData(input=items, instructions=call.model_data.instructions)


def _is_image(part: dict[str, Any]) -> bool:
    return part.get("type") == "input_image"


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
