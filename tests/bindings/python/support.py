import json
import os
import subprocess
import sys
import tempfile
import unittest
from urllib.request import ProxyHandler, build_opener

import wellworn

SITE = os.environ["SITE"]
# Each wait is for an hour, so a test that ends was cut short.
HOUR = 3_600_000


def received(path):
    with build_opener(ProxyHandler({})).open(SITE + path) as response:
        return json.load(response)


def order(product):
    return [
        {"tool": "navigate", "params": {"url": SITE}},
        {"tool": "type", "params": {"target": {"label": "Product"}, "text": product}},
        {"tool": "click", "params": {"target": {"role": "button"}}},
    ]


def folder(test):
    made = tempfile.TemporaryDirectory()
    test.addCleanup(made.cleanup)
    return made.name


class Case(unittest.TestCase):
    def session(self, **settings):
        session = wellworn.Session(home=folder(self), **settings)
        self.addCleanup(session.close)
        return session

    def python(self, *args, **env):
        env = {**os.environ, "WELLWORN_HOME": folder(self), **env}
        return subprocess.run([sys.executable, *args], env=env, capture_output=True, text=True)
