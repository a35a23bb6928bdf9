"""An embeddable browser for AI agents: scout a page, act in batches, replay what worked."""

from . import errors, steps, types
from ._calls import model_text, tools
from ._methods import AsyncSession, Session
from ._model import ModelReply, ModelRequest
from ._native import VERSION as __version__
from ._rows import Extracted
from .errors import *  # noqa: F403

__all__ = [
    "AsyncSession",
    "Extracted",
    "ModelReply",
    "ModelRequest",
    "Session",
    "__version__",
    "model_text",
    "steps",
    "tools",
    "types",
]
__all__ += errors.__all__
