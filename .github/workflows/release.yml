# Builds the packages for a tag, tries them, and publishes them. Run by hand on a branch, it publishes nothing.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

# Two runs for one tag would both find the version missing, and both publish it.
concurrency: release-${{ github.ref }}

defaults:
  run:
    shell: bash

jobs:
  version:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v7
      - name: Check that the crate, the npm package and the tag agree
        run: |
          version=$(sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)
          test "$(jq -r .version package.json)" = "$version"
          test "$GITHUB_REF_TYPE" != tag || test "$GITHUB_REF_NAME" = "v$version"

  build:
    needs: version
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-26, macos-26-intel, windows-2025]
    runs-on: ${{ matrix.os }}
    env:
      # Otherwise the C dependencies are compiled for the runner's own macOS.
      MACOSX_DEPLOYMENT_TARGET: "11.0"
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - uses: actions/setup-node@v7
        with:
          node-version: 24
      - name: Build the addon
        if: runner.os != 'Linux'
        run: node bindings-node/build.cjs
      # A library needs the glibc that it was linked to. The runner's Rust and Node both run on 2.28.
      - name: Build the addon for glibc 2.28
        if: runner.os == 'Linux'
        run: |
          docker run --rm --user "$(id -u):$(id -g)" --env CARGO_HOME=/tmp/cargo \
            --volume "$PWD:/checkout" --workdir /checkout \
            --volume "$(rustc --print sysroot):/opt/rust:ro" \
            --volume "$(node --print process.execPath):/opt/node:ro" \
            "quay.io/pypa/manylinux_2_28_$(uname -m)" \
            bash -c 'PATH=/opt/rust/bin:$PATH /opt/node bindings-node/build.cjs'
      # On Linux this builds in a container as root, whose artefacts must not mix with the addon's.
      - name: Build the wheel
        uses: PyO3/maturin-action@v1
        with:
          manylinux: "2_28"
          args: --release --locked --manifest-path bindings-python/Cargo.toml --target-dir target/wheel --out dist
      - name: Check which glibc both need
        if: runner.os == 'Linux'
        run: python scripts/release.py glibc 2.28 bindings-node/addons/*.node dist/*.whl
      # The Arm image has no browser, and AppArmor denies the other image's Chromium its sandbox.
      - name: Use Google Chrome
        if: runner.os == 'Linux'
        run: |
          if ! command -v google-chrome; then
            curl --fail --silent --show-error --location --output "$RUNNER_TEMP/chrome.deb" \
              "https://dl.google.com/linux/direct/google-chrome-stable_current_$(dpkg --print-architecture).deb"
            sudo apt-get update
            sudo apt-get install --yes "$RUNNER_TEMP/chrome.deb"
          fi
          echo "WELLWORN_BROWSER=$(command -v google-chrome)" >>"$GITHUB_ENV"
      - name: Record and replay a flow with the wheel
        run: |
          python -m pip install --no-index dist/*.whl
          python scripts/release.py replay python examples/python/order.py
      - name: Record and replay a flow with the addon
        run: python scripts/release.py replay node examples/node/order.mjs
      - uses: actions/upload-artifact@v7
        with:
          name: python-${{ matrix.os }}
          path: dist/*.whl
          if-no-files-found: error
          overwrite: true
      - uses: actions/upload-artifact@v7
        with:
          name: addon-${{ matrix.os }}
          path: bindings-node/addons/*.node
          if-no-files-found: error
          overwrite: true

  pack:
    needs: build
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v7
      - uses: PyO3/maturin-action@v1
        with:
          command: sdist
          args: --manifest-path bindings-python/Cargo.toml --out dist
      - name: Check that the crate builds from its package
        run: cargo package --locked --package wellworn
      - uses: actions/download-artifact@v8
        with:
          pattern: addon-*
          merge-multiple: true
          path: bindings-node/addons
      # npm refuses a package whose repository is not the one that its provenance names.
      - name: Pack every platform's addon, and build none
        run: |
          repository=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY
          npm pkg set repository.type=git "repository.url=git+$repository.git"
          npm pkg delete scripts.prepare
          npm pack
          scripts/release.py tarball wellworn-*.tgz "$repository"
      - uses: actions/upload-artifact@v7
        with:
          name: python-sdist
          path: dist/*.tar.gz
          if-no-files-found: error
          overwrite: true
      - uses: actions/upload-artifact@v7
        with:
          name: npm
          path: wellworn-*.tgz
          if-no-files-found: error
          overwrite: true

  publish:
    if: github.ref_type == 'tag'
    needs: pack
    runs-on: ubuntu-24.04
    environment: release
    permissions:
      contents: read
      id-token: write
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-node@v7
        with:
          node-version: 24
      - uses: actions/download-artifact@v8
        with:
          pattern: python-*
          merge-multiple: true
          path: dist
      - uses: actions/download-artifact@v8
        with:
          name: npm
      - name: Ask which registries have this version
        id: has
        run: |
          for registry in npm crates; do
            answer=$(scripts/release.py published "$registry" "${GITHUB_REF_NAME#v}")
            echo "$registry=$answer" | tee --append "$GITHUB_OUTPUT"
          done
      # npm and PyPI must each have this workflow as a trusted publisher.
      - name: Publish to npm
        if: steps.has.outputs.npm == 'false'
        run: npm publish ./wellworn-*.tgz --access public
      # PyPI takes a version file by file, so an interrupted upload leaves some to send.
      - name: Publish to PyPI
        uses: pypa/gh-action-pypi-publish@release/v1
        with:
          skip-existing: true
      - name: Publish to crates.io
        if: steps.has.outputs.crates == 'false'
        run: cargo publish --locked --package wellworn
        env:
          CARGO_REGISTRY_TOKEN: ${{ secrets.CARGO_REGISTRY_TOKEN }}
