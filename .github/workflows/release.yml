# Builds the packages for a tag, and publishes them. Run by hand, it only builds.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  version:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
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
        # The oldest Linux on offer, since the addon needs the glibc that it was built with.
        os: [ubuntu-22.04, ubuntu-22.04-arm, macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - name: Build the addon
        run: node bindings-node/build.cjs
      # On Linux this builds in a container, whose artefacts must not mix with the addon's.
      - name: Build the wheel
        uses: PyO3/maturin-action@v1
        with:
          manylinux: "2_28"
          args: --release --locked --manifest-path bindings-python/Cargo.toml --target-dir target/wheel --out dist
      - name: Load both
        run: |
          python -m pip install --no-index --find-links dist wellworn
          python -c 'import wellworn; print(wellworn.Session().list_tabs().text)'
          node -e 'new (require("wellworn").Session)().listTabs().then((it) => console.log(it.text))'
      - uses: actions/upload-artifact@v4
        with:
          name: python-${{ matrix.os }}
          path: dist/*.whl
          if-no-files-found: error
      - uses: actions/upload-artifact@v4
        with:
          name: addon-${{ matrix.os }}
          path: bindings-node/addons/*.node
          if-no-files-found: error

  pack:
    needs: build
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: PyO3/maturin-action@v1
        with:
          command: sdist
          args: --manifest-path bindings-python/Cargo.toml --out dist
      - uses: actions/download-artifact@v4
        with:
          pattern: addon-*
          merge-multiple: true
          path: bindings-node/addons
      - name: Pack every platform's addon, and build none
        run: npm pkg delete scripts.prepare && npm pack
      - uses: actions/upload-artifact@v4
        with:
          name: python-sdist
          path: dist/*.tar.gz
      - uses: actions/upload-artifact@v4
        with:
          name: npm
          path: wellworn-*.tgz

  publish:
    if: github.ref_type == 'tag'
    needs: pack
    runs-on: ubuntu-24.04
    environment: release
    permissions:
      contents: read
      id-token: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - uses: actions/download-artifact@v4
        with:
          pattern: python-*
          merge-multiple: true
          path: dist
      - uses: actions/download-artifact@v4
        with:
          name: npm
      - run: cargo publish --locked --package wellworn
        env:
          CARGO_REGISTRY_TOKEN: ${{ secrets.CARGO_REGISTRY_TOKEN }}
      # Both registries must have this workflow as a trusted publisher.
      - uses: pypa/gh-action-pypi-publish@release/v1
      - run: npm publish ./wellworn-*.tgz --access public
