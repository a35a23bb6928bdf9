"""Datasette on loopback, over a database of 60 parts in three depots.

python datasette_site.py DATABASE                  # makes it and serves it; prints "ready PORT"
python datasette_site.py DATABASE SQL [VALUE]...   # runs one statement; prints its rows as JSON
"""

import json
import socket
import sqlite3
import sys
from contextlib import closing


def run(database, sql, values):
    with closing(sqlite3.connect(database)) as connection, connection:
        connection.row_factory = sqlite3.Row
        return [dict(row) for row in connection.execute(sql, values)]


def serve(database):
    import uvicorn
    from datasette.app import Datasette

    run(
        database,
        "CREATE TABLE parts (id INTEGER PRIMARY KEY, name TEXT, depot TEXT, stock INTEGER)",
        [],
    )
    rows = [(f"Part {n}", ["north", "south", "west"][n % 3], n * 7 % 50) for n in range(60)]
    insert = "INSERT INTO parts (name, depot, stock) VALUES " + ", ".join(["(?, ?, ?)"] * len(rows))
    run(database, insert, [value for row in rows for value in row])

    listener = socket.create_server(("127.0.0.1", 0))
    # With Nagle's algorithm on, a response on a kept connection waits 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    # By default it lets the browser keep a page for five seconds.
    app = Datasette([database], settings={"default_cache_ttl": 0}).app()
    print("ready", listener.getsockname()[1], flush=True)
    uvicorn.Server(uvicorn.Config(app, log_level="error")).run([listener])


if __name__ == "__main__":
    if len(sys.argv) > 2:
        print(json.dumps(run(sys.argv[1], sys.argv[2], sys.argv[3:])))
    else:
        serve(sys.argv[1])
