name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

env:
  RUSTUP_TOOLCHAIN: "1.95"

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-15, windows-2025]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install 1.95 --profile minimal --component clippy,rustfmt
      - run: cargo fmt --check
      - run: cargo clippy --locked --all-targets -- -D warnings
      - run: cargo test --locked --no-fail-fast

      - if: runner.os == 'Windows'
        uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - if: runner.os == 'Windows'
        name: Install and uninstall with Windows PowerShell 5.1 and PowerShell 7
        shell: bash
        run: |
          python packaging/package.py target x86_64-pc-windows-msvc target/debug/hookbelt.exe
          python packaging/package.py finish
          for shell in powershell pwsh; do
            "$shell" -NoProfile -File tests/install/on-windows.ps1 dist/hookbelt-x86_64-pc-windows-msvc.zip
          done
