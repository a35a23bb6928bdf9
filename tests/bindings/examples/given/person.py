"""A person who opens the address that the example prints, and then ends its wait."""

import threading
import urllib.request


def print(*words):
    urllib.request.urlopen(words[-1]).close()
    session = globals()["session"]

    def finish():
        session.human_wait(timeout_ms=30_000)
        session.proceed()

    threading.Thread(target=finish).start()
