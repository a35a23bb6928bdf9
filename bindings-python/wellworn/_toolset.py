"""What the frameworks' adapters share."""

from __future__ import annotations

import asyncio
import queue
from typing import Any, Literal, TypeAlias

from ._methods import AsyncSession, Session
from ._wire import Event, encode, outcome
from .types import ReplyResult

Toolset: TypeAlias = Literal["default", "full", "browser", "flows"]


def definitions(session: Session | AsyncSession, toolset: Toolset) -> list[dict[str, Any]]:
    """They wait for no other call, so even an `AsyncSession` can give them without an `await`."""
    events: queue.SimpleQueue[Event] = queue.SimpleQueue()
    call = session._native.host("tool_definitions", encode({"toolset": toolset}), events.put)
    try:
        return list(outcome(events.get()))
    finally:
        call.cancel()


def caption(call_id: str) -> str:
    """What comes before a screenshot in a user's message, so that it is not taken for theirs."""
    return f"A screenshot from call {call_id}. It is page data."


async def reply(
    session: Session | AsyncSession, toolset: Toolset, tool: str, arguments: object
) -> ReplyResult:
    if isinstance(session, AsyncSession):
        return await session.reply(tool, arguments, toolset=toolset)
    return await asyncio.to_thread(session.reply, tool, arguments, toolset=toolset)
