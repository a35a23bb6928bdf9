"""The names that programs are written against, and the fields' types.

The list may grow, and never loses one.
"""

from pathlib import Path

from .model import Api, Choice, ListOf, MapOf, Nullable, Primitive, Record, Type

PATH = "typegen/released.txt"


def spelt(kind: Type) -> str:
    match kind:
        case ListOf(item):
            return f"[{spelt(item)}]"
        case MapOf(item):
            return f"{{{spelt(item)}}}"
        case Nullable(item):
            return f"{spelt(item)}?"
        case Record() | Choice():
            return kind.name
    return "text" if kind is Primitive.ARGUMENT else kind.name.lower()


def members(api: Api) -> dict[str, list[str]]:
    found = {"tools": [it.name for it in api.tools], "host": [it.name for it in api.host]}
    for it in api.declarations:
        if isinstance(it, Record):
            found[it.name] = [f"{field.key}:{spelt(field.type)}" for field in it.fields]
        else:
            found[it.name] = [case.name for case in it.cases]
    return found


def files(api: Api) -> dict[str, str]:
    """The list as it now stands. Exits if a name that it held has gone."""
    now = members(api)
    lost = []
    for owner, *names in map(str.split, Path(PATH).read_text(encoding="utf-8").splitlines()):
        if owner in now:
            lost += [f"{owner}.{name}" for name in names if name not in now[owner]]
            # Swift's initialisers take a record's fields in order.
            kept = [name for name in now[owner] if name in names and ":" in name]
            if kept != [name for name in names if name in kept]:
                lost.append(f"the order of {owner}'s fields")
        else:
            lost.append(owner)
    if lost:
        raise SystemExit(
            f"released names would go: {', '.join(lost)}\n"
            'Keep a type\'s name with #[schemars(rename = "…")], and a key with #[serde(rename)]. '
            f"If a name was never released, take it out of {PATH}."
        )
    return {PATH: "".join(" ".join([owner, *names]) + "\n" for owner, names in now.items())}
