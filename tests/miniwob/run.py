"""Plays MiniWoB++'s tasks, and fails if the solvers or the flows win less than 98% of episodes."""

import argparse
import queue
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from episodes import Player
from solvers import SOLVERS

PAGES = Path(__file__).parents[2] / ".venv/miniwob/miniwob/html"
GOAL = 0.98


def options():
    parser = argparse.ArgumentParser(prog="scripts/miniwob", description=__doc__)
    parser.add_argument("tasks", nargs="*", metavar="TASK", help="default: all")
    parser.add_argument("--first", type=int, default=0, help="the first seed (default: 0)")
    parser.add_argument("--seeds", type=int, default=10, help="for each solver (default: 10)")
    parser.add_argument("--replays", type=int, default=10, help="for each flow (default: 10)")
    parser.add_argument("--jobs", type=int, default=3, help="sessions at once (default: 3)")
    given = parser.parse_args()
    if unknown := set(given.tasks) - set(SOLVERS):
        parser.error(f"no solver for {', '.join(sorted(unknown))}")
    return given


def play(task, player, given):
    """The faults of the task's solved episodes, and of its replays. A win has none."""
    solver, first = SOLVERS[task], given.first
    solved = [player.solve(task, solver, first + nth) for nth in range(given.seeds)]
    seeds = range(first + 1, first + 1 + given.replays) if solver.flow else []
    unrecorded = seeds and player.record(task, solver, first)
    replayed = [unrecorded or player.replay(task, solver, seed) for seed in seeds]
    return {"solved": solved, "replayed": replayed}


def main():
    given, players = options(), queue.SimpleQueue()
    tasks = given.tasks or sorted(SOLVERS)
    for _ in range(given.jobs):
        players.put(Player(PAGES))

    def play_when_free(task):
        player = players.get()
        try:
            return play(task, player, given)
        finally:
            players.put(player)

    won, played, kinds = Counter(), Counter(), Counter()
    with ThreadPoolExecutor(given.jobs) as pool:
        for task, results in zip(tasks, pool.map(play_when_free, tasks), strict=True):
            results = {way: faults for way, faults in results.items() if faults}
            scores = [f"{way} {it.count(None)}/{len(it)}" for way, it in results.items()]
            print(f"{task:30} {', '.join(scores)}", flush=True)
            for way, faults in results.items():
                won[way] += faults.count(None)
                played[way] += len(faults)
                kinds[way] += 1
                for fault in dict.fromkeys(filter(None, faults)):
                    print(f"  not {way}: {fault}")
    while not players.empty():
        players.get().close()
    for way, count in played.items():
        print(f"{way} {won[way]} of {count} ({won[way] / count:.1%}) in {kinds[way]} tasks")
    return bool(played) and all(won[way] >= GOAL * count for way, count in played.items())


sys.exit(0 if main() else 1)
