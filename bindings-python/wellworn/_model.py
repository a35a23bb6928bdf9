"""What crosses a `model` callback."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from typing import TypeAlias

from ._record import Record, field


class ModelRequest(Record):
    """One question to a model. It stands alone: the model needs no memory of the last."""

    system: str = field("system")
    prompt: str = field("prompt")
    images: list[str] = field("images")
    """Screenshots, as `data:` URLs."""
    max_tokens: int = field("maxTokens")


class ModelReply(Record):
    """What a model said. Its text alone will do, and then its tokens are estimated."""

    text: str = field("text")
    input_tokens: int | None = field("inputTokens", default=None)
    output_tokens: int | None = field("outputTokens", default=None)
    cut_off: bool | None = field("cutOff", default=None)
    """It ended before the model had finished."""


Model: TypeAlias = Callable[[ModelRequest], str | ModelReply]
AsyncModel: TypeAlias = Callable[[ModelRequest], str | ModelReply | Awaitable[str | ModelReply]]
