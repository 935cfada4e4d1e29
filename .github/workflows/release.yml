# A tag such as v0.2.0 gives a draft release with an archive for each system.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      matrix:
        include:
          # An old Linux, since a binary needs the glibc that it was built with or a newer one.
          - { os: ubuntu-22.04, target: x86_64-unknown-linux-gnu }
          - { os: macos-latest, target: aarch64-apple-darwin }
          - { os: macos-latest, target: x86_64-apple-darwin }
          # With the C runtime linked in, it starts on a Windows that has no Visual C++ redistributable.
          - { os: windows-latest, target: x86_64-pc-windows-msvc, suffix: .exe, flags: -C target-feature=+crt-static }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    env:
      TARGET: ${{ matrix.target }}
      RUSTFLAGS: ${{ matrix.flags }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install --no-self-update --profile minimal --target "$TARGET" stable
      - run: cargo +stable build --locked --profile dist --target "$TARGET"
      - name: Pack the program with the samples and the manual
        env:
          SUFFIX: ${{ matrix.suffix }}
        run: |
          name=acreplay-$GITHUB_REF_NAME-$TARGET
          mkdir "$name" archives
          cp -R "target/$TARGET/dist/acreplay$SUFFIX" README.md LICENSE captures docs "$name"
          if [ "$RUNNER_OS" = Windows ]; then
            7z a "archives/$name.zip" "$name"
          else
            tar -czf "archives/$name.tar.gz" "$name"
          fi
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: archives/*

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: sha256sum acreplay-* > SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --draft --generate-notes acreplay-* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
