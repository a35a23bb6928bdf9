"""Short ways to write a batch's steps."""

from typing import Any

Step = dict[str, Any]
Target = dict[str, Any]

PASSWORD = "${SECRET:pass}"


def step(tool: str, **params: object) -> Step:
    return {"tool": tool, "params": params}


def role(kind: str, name: str | None = None, **more: object) -> Target:
    return {"role": kind, **({"name": name} if name else {}), **more}


def click(kind: str, name: str, **more: object) -> Step:
    return step("click", target=role(kind, name, **more))


def enter(target: Target, text: str) -> Step:
    return step("type", target=target, text=text)


def choose(target: Target, value: str) -> Step:
    return step("select_option", target=target, value=value)


def form(*fields: tuple[Target, str]) -> Step:
    return step("fill_form", fields=[{"target": it, "value": value} for it, value in fields])


def read(tool: str, name: str, **params: object) -> Step:
    return {**step(tool, **params), "as": name}


def showing(text: str, action: Step) -> Step:
    return {**action, "expect": [{"assert": "text", "contains": text}]}
