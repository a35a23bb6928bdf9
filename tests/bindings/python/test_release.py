"""The checks that the release workflow makes, from scripts/release.py."""

import io
import json
import os
import subprocess
import sys
import tarfile
import threading
import unittest
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import wellworn._native
from support import folder

SCRIPT = Path(os.environ["CHECKOUT"], "scripts/release.py")
REPOSITORY = "https://github.example/ada/wellworn"
PLATFORMS = ["darwin-arm64", "darwin-x64", "linux-arm64", "linux-x64", "win32-x64"]


class Check(unittest.TestCase):
    def run_check(self, *args):
        env = {**os.environ, "no_proxy": "127.0.0.1"}
        command = [sys.executable, SCRIPT, *args]
        return subprocess.run(command, env=env, capture_output=True, text=True)

    def passes(self, *args):
        ended = self.run_check(*args)
        self.assertEqual(ended.returncode, 0, ended.stderr)
        return ended.stdout.strip()

    def fails(self, reason, *args):
        ended = self.run_check(*args)
        self.assertEqual(ended.returncode, 1, ended.stdout)
        self.assertIn(reason, ended.stderr)
        self.assertNotIn("Traceback", ended.stderr)


class Published(Check):
    def registry(self, pages, otherwise=404):
        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                self.send_response(200 if self.path in pages else otherwise)
                self.end_headers()
                self.wfile.write(pages.get(self.path, "").encode())

            def log_message(self, *_):
                pass

        server = HTTPServer(("127.0.0.1", 0), Handler)
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        self.addCleanup(server.server_close)
        self.addCleanup(server.shutdown)
        return f"--url=http://127.0.0.1:{server.server_port}"

    def test_only_a_listed_version_is_published(self):
        index = '{"vers":"0.1.0","yanked":true}\n{"vers":"0.1.10","yanked":false}\n'
        versions = json.dumps({"versions": {"0.1.0": {}, "0.1.10": {}}})
        url = self.registry({"/we/ll/wellworn": index, "/wellworn": versions})
        for name in ["crates", "npm"]:
            said = [self.passes("published", name, it, url) for it in ["0.1.0", "0.1.1", "0.1.10"]]
            self.assertEqual(said, ["true", "false", "true"], name)

    def test_a_first_release_is_not_published(self):
        for name in ["crates", "npm"]:
            self.assertEqual(self.passes("published", name, "0.1.0", self.registry({})), "false")

    def test_an_outage_is_no_answer(self):
        garbled = self.registry({"/we/ll/wellworn": "<h1>Back soon", "/wellworn": "{}"})
        for url in [self.registry({}, 503), self.registry({}, 200), garbled]:
            for name in ["crates", "npm"]:
                self.fails("did not say whether it has 0.1.0", "published", name, "0.1.0", url)


class Tarball(Check):
    def pack(self, manifest, platforms):
        file = Path(folder(self), "wellworn.tgz")
        addons = {f"bindings-node/addons/{it}.node": b"" for it in platforms}
        with tarfile.open(file, "w:gz") as archive:
            for name, data in {"package.json": json.dumps(manifest).encode(), **addons}.items():
                member = tarfile.TarInfo(f"package/{name}")
                member.size = len(data)
                archive.addfile(member, io.BytesIO(data))
        return file

    def test_it_needs_the_repository_and_every_addon(self):
        manifest = {"repository": {"url": f"git+{REPOSITORY}.git"}}
        self.passes("tarball", self.pack(manifest, PLATFORMS), REPOSITORY)
        self.fails("repository.url", "tarball", self.pack({}, PLATFORMS), REPOSITORY)
        self.fails(
            "repository.url", "tarball", self.pack(manifest, PLATFORMS), f"{REPOSITORY}-fork"
        )
        self.fails("for win32-x64", "tarball", self.pack(manifest, PLATFORMS[:-1]), REPOSITORY)


@unittest.skipUnless(sys.platform == "linux", "only Linux has glibc")
class Glibc(Check):
    def test_a_library_that_needs_a_later_one_is_refused(self):
        library, wheel = wellworn._native.__file__, Path(folder(self), "wellworn.whl")
        with zipfile.ZipFile(wheel, "w") as archive:
            archive.write(library, "wellworn/_native.abi3.so")
        for file in [library, wheel]:
            needed = self.passes("glibc", "2.100", file).split()[-1].rstrip(".")
            self.passes("glibc", needed, file)
            self.fails(f"needs glibc {needed}, which is later than 2.9", "glibc", "2.9", file)

    def test_a_wheel_with_no_library_is_refused(self):
        wheel = Path(folder(self), "wellworn.whl")
        zipfile.ZipFile(wheel, "w").close()
        self.fails("has no library", "glibc", "2.28", wheel)


class Replay(Check):
    def test_the_example_orders_both_parts(self):
        said = self.passes("replay", sys.executable, "order.py")
        self.assertIn("The shop took the orders ['Brass hinge', 'Steel latch']", said)

    def test_the_shop_is_believed_and_not_the_program(self):
        self.fails("took the orders []", "replay", sys.executable, "-c", "print('Ordered')")

    def test_a_program_that_fails_is_reported(self):
        self.fails("status 3", "replay", sys.executable, "-c", "raise SystemExit(3)")
