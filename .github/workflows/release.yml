# Builds a draft release from a version tag. Uploading to package registries is a separate, manual step.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

env:
  RUSTUP_TOOLCHAIN: "1.95"

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      matrix:
        include:
          - { target: x86_64-unknown-linux-musl, os: ubuntu-24.04 }
          - { target: aarch64-unknown-linux-musl, os: ubuntu-24.04-arm }
          - { target: x86_64-apple-darwin, os: macos-15-intel }
          - { target: aarch64-apple-darwin, os: macos-15 }
          - { target: x86_64-pc-windows-msvc, os: windows-2025, suffix: .exe }
          - { target: aarch64-pc-windows-msvc, os: windows-11-arm, suffix: .exe }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    env:
      TARGET: ${{ matrix.target }}
      PROGRAM: target/${{ matrix.target }}/release/hookbelt${{ matrix.suffix }}
      MACOSX_DEPLOYMENT_TARGET: "11.0"
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: rustup toolchain install 1.95 --profile minimal --target "$TARGET"
      - if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install --yes musl-tools valgrind
          echo "CC_${TARGET//-/_}=musl-gcc" >> "$GITHUB_ENV"
          # Linked for a quick start, as by .ci/release.
          echo "RUSTFLAGS=-Crelocation-model=static -Csymbol-mangling-version=v0 -Clinker=$PWD/packaging/startup_linker.py" >> "$GITHUB_ENV"
      - run: cargo build --locked --release --target "$TARGET"
      - name: Check that the program runs and has the tag's version
        run: test "$("$PROGRAM" --version)" = "hookbelt ${GITHUB_REF_NAME#v}"
      - run: python packaging/package.py target "$TARGET" "$PROGRAM"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist

  draft:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v5
        with:
          path: dist
          merge-multiple: true
      - run: python3 packaging/package.py finish --repository "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY"
      - run: gh release create "$GITHUB_REF_NAME" dist/* --draft --verify-tag --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
