"""What `wellworn.steps` is made of."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from ._record import read
from .types import OnError, Step, When


def _given(values: Mapping[str, object]) -> dict[str, object]:
    return {key: value for key, value in values.items() if value is not None}


def step(tool: str, params: Mapping[str, object], rest: Mapping[str, object]) -> Step:
    made = Step(tool=tool, params=_given(params))
    made.update(_given(rest))
    return made


def for_each(
    items: str | Sequence[Any],
    steps: Sequence[Step | Mapping[str, Any]],
    *,
    item: str | None = None,
    label: str | None = None,
    on_error: OnError | None = None,
    when: When | None = None,
) -> Step:
    """A loop over a list, or over a placeholder such as `${OUT:found.rows}`.

    Its steps call each item `${ITEM:item}`, unless `item` gives it another name.
    """
    options = {"item": item, "label": label, "onError": on_error, "when": when}
    loop: Step = read(Step, {"forEach": items, "steps": list(steps), **_given(options)})
    return loop
