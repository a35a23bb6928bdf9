"""Prints the median time of a call that does no work, in microseconds, for each way to make it."""

import asyncio
import statistics
import sys
import time

import wellworn

CALLS = int(sys.argv[1])


def report(name: str, moments: list[float]) -> None:
    spans = [after - before for before, after in zip(moments, moments[1:], strict=False)]
    print(f"{name}\t{statistics.median(spans) * 1e6}")


def blocking() -> None:
    moments = []
    with wellworn.Session() as session:
        for _ in range(CALLS):
            session.list_tabs()
            moments.append(time.perf_counter())
    report("Python", moments)


async def in_asyncio() -> None:
    moments = []
    async with wellworn.AsyncSession() as session:
        for _ in range(CALLS):
            await session.list_tabs()
            moments.append(time.perf_counter())
    report("Python, asyncio", moments)


blocking()
asyncio.run(in_asyncio())
