"""A solver for each task. It gets the page's tools, and the parts of what it was asked."""

from . import clicking, dragging, drawing, forms, reading, sites, widgets  # noqa: F401
from .kit import SOLVERS

__all__ = ["SOLVERS"]
