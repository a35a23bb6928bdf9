"""Waits for a call, by blocking or in asyncio. The call itself runs on a native thread."""

from __future__ import annotations

import asyncio
import atexit
import contextlib
import inspect
import json
import queue
import threading
from collections.abc import Awaitable, Callable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any, TypeAlias

from . import _native
from ._model import AsyncModel, ModelRequest
from ._record import read
from ._wire import LAST_EVENTS, Event, Start, checked, encode, encode_given, explain, outcome
from .errors import BadInputError
from .types import Progress, Secret

if TYPE_CHECKING:
    from typing_extensions import Self

Params: TypeAlias = Mapping[str, Any] | None
OnStep: TypeAlias = Callable[[Progress], object]
Found: TypeAlias = Secret | Mapping[str, Any] | None
SecretSource: TypeAlias = Callable[[str], Found]
AsyncSecretSource: TypeAlias = Callable[[str], Found | Awaitable[Found]]

# Ctrl-C does not end a wait on Windows, nor one on a thread that the signal did not reach.
_SLICE = 0.1

atexit.register(_native.close_all)


def tools() -> list[dict[str, Any]]:
    """Every tool: its `name`, `description`, and the JSON Schemas of its `params` and `result`."""
    return list(json.loads(checked(_native.tools)))


def model_text(result: Mapping[str, Any]) -> str:
    """The compact form of any tool's result, which is what a model should be shown."""
    return checked(_native.model_text, encode(result))


class _Base:
    def __init__(
        self,
        settings: Params,
        on_step: OnStep | None,
        secret_source: AsyncSecretSource | None,
        model: AsyncModel | None,
    ) -> None:
        wanted = (on_step is not None, secret_source is not None, model is not None)
        self._native = checked(_native.Session, encode_given(settings), *wanted)
        self._on_step = on_step
        self._secret_source = secret_source
        self._model = model

    def _respond(self, event: Event) -> object:
        kind, value = event[0], json.loads(event[1])
        if kind == "secret" and self._secret_source is not None:
            return self._secret_source(value)
        if kind == "model" and self._model is not None:
            return self._model(read(ModelRequest, value))
        if self._on_step is not None:
            return self._on_step(read(Progress, value))
        return None

    @staticmethod
    def _answer(call: _native.Call, event: Event, response: object) -> None:
        call.answer(encode(None if event[0] == "step" else response))


class Calls(_Base):
    _responding_thread: int | None = None

    def call(self, tool: str, params: Params = None) -> Any:
        """Call any tool by name, and give its result as a `dict`. A halted run is not an error."""
        return self._wait(partial(self._native.call, tool, encode_given(params)))

    def call_host(self, method: str, params: Params = None) -> Any:
        """Call any of the host's methods by name. Never let a model choose it."""
        return self._wait(partial(self._native.host, method, encode_given(params)))

    def close(self) -> None:
        """Cancel the calls that are under way, and let go of the browser."""
        self._wait(self._native.close)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _wait(self, start: Start) -> Any:
        if self._responding_thread == threading.get_ident():
            raise BadInputError("a callback cannot call its session. Raise to stop the call.")
        events: queue.SimpleQueue[Event] = queue.SimpleQueue()
        call = start(events.put)
        try:
            while (event := _next(events)) is None or event[0] not in LAST_EVENTS:
                if event:
                    self._serve(call, event)
        except BaseException as interruption:
            call.cancel()
            # The interruption may have struck just as the last event was taken.
            while (event := _next(events)) or not call.has_ended():
                if event and event[0] in LAST_EVENTS:
                    explain(interruption, event)
                    break
            raise
        return outcome(event)

    def _serve(self, call: _native.Call, event: Event) -> None:
        try:
            self._responding_thread = threading.get_ident()
            response = self._respond(event)
        finally:
            self._responding_thread = None
        self._answer(call, event, response)


def _next(events: queue.SimpleQueue[Event]) -> Event | None:
    try:
        return events.get(timeout=_SLICE)
    except queue.Empty:
        return None


class AsyncCalls(_Base):
    _responding_task: asyncio.Task[Any] | None = None

    async def call(self, tool: str, params: Params = None) -> Any:
        """Call any tool by name, and give its result as a `dict`. A halted run is not an error."""
        return await self._wait(partial(self._native.call, tool, encode_given(params)))

    async def call_host(self, method: str, params: Params = None) -> Any:
        """Call any of the host's methods by name. Never let a model choose it."""
        return await self._wait(partial(self._native.host, method, encode_given(params)))

    async def close(self) -> None:
        """Cancel the calls that are under way, and let go of the browser."""
        await self._wait(self._native.close)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def _wait(self, start: Start) -> Any:
        if self._responding_task and self._responding_task is asyncio.current_task():
            raise BadInputError("a callback cannot call its session. Raise to stop the call.")
        loop = asyncio.get_running_loop()
        events: asyncio.Queue[Event] = asyncio.Queue()

        def deliver(event: Event) -> None:
            with contextlib.suppress(RuntimeError):  # The loop has closed.
                loop.call_soon_threadsafe(events.put_nowait, event)

        call = start(deliver)
        try:
            while (event := await events.get())[0] not in LAST_EVENTS:
                await self._serve(call, event)
        except (Exception, asyncio.CancelledError) as interruption:
            call.cancel()
            while (event := await events.get())[0] not in LAST_EVENTS:
                pass
            explain(interruption, event)
            raise
        finally:
            call.cancel()
        return outcome(event)

    async def _serve(self, call: _native.Call, event: Event) -> None:
        try:
            self._responding_task = asyncio.current_task()
            response = self._respond(event)
            if inspect.isawaitable(response):
                response = await response
        finally:
            self._responding_task = None
        self._answer(call, event, response)
