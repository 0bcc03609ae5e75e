# Builds and packages a tag for each system, and leaves a draft release. It publishes to no package registry.
name: release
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
  build:
    strategy:
      fail-fast: false
      matrix:
        # The binary needs its builder's glibc, so Linux is an old release.
        runner: [ubuntu-22.04, ubuntu-22.04-arm, macos-15, macos-15-intel, windows-2022]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: rustup toolchain install 1.95.0 --profile minimal
      - run: cargo +1.95.0 build --release --locked
      - name: Scan with it
        run: |
          binary=target/release/mcp-assay
          [[ $RUNNER_OS != Windows ]] || binary+=.exe
          echo "BINARY=$binary" >>"$GITHUB_ENV"
          [[ $GITHUB_REF_TYPE != tag || $("$binary" --version) == "mcp-assay ${GITHUB_REF_NAME#v}" ]] || exit 1
          "$binary" doctor --self-test
          "$binary" scan --yes -- "$binary" mock
      - run: python -m pip install --requirement tests/packages/requirements.txt
      - run: python scripts/package binary "$BINARY" dist
      - uses: actions/upload-artifact@v4
        with:
          name: built-${{ matrix.runner }}
          path: dist
  draft:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v5
        with:
          pattern: built-*
          merge-multiple: true
          path: dist
      - run: scripts/package finish dist
      - uses: actions/upload-artifact@v4
        with:
          name: release
          path: dist
      - if: github.ref_type == 'tag'
        run: gh release create "$GITHUB_REF_NAME" dist/* --draft --verify-tag --notes "See CHANGELOG.md."
        env:
          GH_TOKEN: ${{ github.token }}
