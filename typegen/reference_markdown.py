"""The Markdown that the generated pages are made of."""

from collections.abc import Iterable, Sequence


def line(text: str) -> str:
    return " ".join(text.split())


def table(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    """Leaves out a column that is empty, and gives nothing if there are no rows."""
    kept = [i for i in range(len(headings)) if any(row[i] for row in rows)]

    def joined(row: Sequence[str]) -> str:
        return "| " + " | ".join(line(row[i]).replace("|", r"\|") for i in kept) + " |"

    lines = [joined(headings), "|" + "---|" * len(kept), *map(joined, rows)]
    return "\n".join(lines) if rows else ""


def page(title: str, source: str, parts: Iterable[str]) -> str:
    notice = (
        f"> `scripts/generate` writes this page from {source}. "
        "To change it, edit the doc comments there and run that script."
    )
    return "\n\n".join([f"# {title}", notice, *filter(None, parts)]) + "\n"
