#!/usr/bin/env python3
"""The release workflow's checks. They are in Python because one of them also runs on Windows."""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener, urlopen

ROOT = Path(__file__).resolve().parent.parent
REGISTRIES = {"crates": "https://index.crates.io", "npm": "https://registry.npmjs.org"}
PLATFORMS = ["darwin-arm64", "darwin-x64", "linux-arm64", "linux-x64", "win32-x64"]
ORDERS = ["Brass hinge", "Steel latch"]


def published(registry: str, version: str, url: str | None) -> None:
    """Prints true or false, and fails if the registry does not say which."""
    path = "we/ll/wellworn" if registry == "crates" else "wellworn"
    address = f"{url or REGISTRIES[registry]}/{path}"
    try:
        with urlopen(
            Request(address, headers={"User-Agent": "wellworn-release"}), timeout=60
        ) as it:
            body = it.read()
        if registry == "crates":
            versions = [json.loads(line)["vers"] for line in body.strip().split(b"\n")]
        else:
            versions = list(json.loads(body)["versions"])
    except (OSError, ValueError, LookupError, TypeError) as error:
        if not (isinstance(error, HTTPError) and error.code == 404):
            sys.exit(f"{address} did not say whether it has {version}: {error!r}")
        versions = []
    print(json.dumps(version in versions))


def tarball(file: Path, repository: str) -> None:
    """Checks that the npm package names the repository, and has every platform's addon."""
    with tarfile.open(file) as archive:
        names = archive.getnames()
        manifest = archive.extractfile("package/package.json")
        assert manifest
        named = json.load(manifest).get("repository", {}).get("url")
    if named != f"git+{repository}.git":
        sys.exit(f"npm would refuse {file}: its repository.url is {named}, and not {repository}.")
    missing = [it for it in PLATFORMS if f"package/bindings-node/addons/{it}.node" not in names]
    if missing:
        sys.exit(f"{file} has no addon for {', '.join(missing)}.")


def glibc(newest: str, files: list[Path]) -> None:
    """Checks that no library, by itself or in a wheel, needs a later glibc than the one given."""
    for file in files:
        with tempfile.TemporaryDirectory() as folder:
            libraries = [file]
            if file.suffix == ".whl":
                with zipfile.ZipFile(file) as wheel:
                    wheel.extractall(folder)
                libraries = list(Path(folder).rglob("*.so*"))
            needs = [version for library in libraries for version in glibc_versions(library)]
        if not needs:
            sys.exit(f"{file} has no library that links to glibc.")
        latest = max(needs, key=numbers)
        if numbers(latest) > numbers(newest):
            sys.exit(f"{file} needs glibc {latest}, which is later than {newest}.")
        print(f"{file} needs glibc {latest}.")


def glibc_versions(library: Path) -> list[str]:
    command = ["readelf", "--wide", "--version-info", str(library)]
    listing = subprocess.check_output(command, text=True, env={**os.environ, "LC_ALL": "C"})
    # Packed relocations are asked for by a name, and not by the version that brought them.
    listing = listing.replace("GLIBC_ABI_DT_RELR", "GLIBC_2.36")
    return re.findall(r"Name: GLIBC_([\d.]+)", listing)


def numbers(version: str) -> list[int]:
    return [int(part) for part in version.split(".")]


def replay(program: str, arguments: list[str]) -> None:
    """Runs an `order` example against a fresh shop, and asks the shop what it was sent."""
    serve = [sys.executable, str(ROOT / "examples/shop.py"), "0"]
    with (
        # Windows cannot delete a file that a closing browser still has open.
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home,
        subprocess.Popen(serve, stdout=subprocess.PIPE, text=True) as shop,
    ):
        try:
            assert shop.stdout
            address = shop.stdout.readline().strip()
            command = [shutil.which(program) or program, *arguments, address]
            # On Windows, Python would write to a pipe in a code page that lacks a page's text.
            env = {**os.environ, "WELLWORN_HOME": home, "PYTHONUTF8": "1"}
            if status := subprocess.run(command, env=env, timeout=300).returncode:
                sys.exit(f"{program} ended with status {status}.")
            with build_opener(ProxyHandler({})).open(f"{address}/orders", timeout=60) as response:
                orders = response.read().decode().splitlines()
        finally:
            shop.kill()
    if orders != ORDERS:
        sys.exit(f"The shop took the orders {orders}, and not {ORDERS}.")
    print(f"The shop took the orders {orders}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    checks = parser.add_subparsers(required=True)
    parsers = {}
    for check in (published, tarball, glibc, replay):
        parsers[check.__name__] = checks.add_parser(check.__name__, help=check.__doc__)
        parsers[check.__name__].set_defaults(check=check)
    parsers["published"].add_argument("registry", choices=REGISTRIES)
    parsers["published"].add_argument("version")
    parsers["published"].add_argument("--url", help="another address for the registry")
    parsers["tarball"].add_argument("file", type=Path)
    parsers["tarball"].add_argument("repository", help="as in https://github.com/OWNER/NAME")
    parsers["glibc"].add_argument("newest")
    parsers["glibc"].add_argument("files", type=Path, nargs="+")
    parsers["replay"].add_argument("program")
    parsers["replay"].add_argument("arguments", nargs=argparse.REMAINDER)
    options = vars(parser.parse_args())
    options.pop("check")(**options)


if __name__ == "__main__":
    main()
