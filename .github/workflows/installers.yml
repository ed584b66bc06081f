name: Installers

on:
  workflow_dispatch:
  push:
    tags: ["v*"]
  pull_request:
    paths: ["packaging/**", "pyproject.toml", "constraints.txt", ".github/workflows/installers.yml"]

permissions:
  contents: read

env:
  PYTHONUTF8: "1"

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { system: linux, runner: ubuntu-22.04 }
          - { system: windows, runner: windows-latest }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - name: Install NSIS
        if: matrix.system == 'windows'
        shell: pwsh
        run: |
          choco install nsis --yes --no-progress
          Add-Content $env:GITHUB_PATH "${env:ProgramFiles(x86)}\NSIS"
      - run: python packaging/build_${{ matrix.system }}.py
      - uses: actions/upload-artifact@v4
        with:
          name: installers-${{ matrix.system }}
          path: dist
          compression-level: 0
          if-no-files-found: error

  # Each system installs its own build, runs the self-test, and opens a project that the other saved.
  prove:
    needs: build
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-22.04, ubuntu-24.04, windows-latest]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - uses: actions/download-artifact@v5
        with:
          pattern: installers-*
          merge-multiple: true
          path: dist
      - if: runner.os == 'Linux'
        run: sudo "$(command -v python)" packaging/prove_linux.py
      - if: runner.os == 'Windows'
        run: python packaging/prove_windows.py
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: screenshots-${{ matrix.runner }}
          path: build/proof-*/**/*.png
