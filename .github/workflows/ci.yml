name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

defaults:
  run:
    shell: bash

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: rustup toolchain install stable --profile default && rustup default stable
      - run: cargo fmt --all --check
      - run: cargo clippy --workspace --all-targets --locked -- -D warnings
      - run: cargo test --workspace --locked

  compare:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      # HEAD is the pull request merged into its base, so its first parent lacks only this change.
      - uses: actions/checkout@v5
        with:
          fetch-depth: 2
          persist-credentials: false
      - run: rustup toolchain install stable --profile minimal && rustup default stable
      - name: Compare with the base
        run: >
          cargo run --release --locked --bin gatebench --
          compare HEAD^1 HEAD --tools hand,lalr,regex --budget 180 --out "$RUNNER_TEMP/compare"
      - name: Show the verdicts
        if: ${{ !cancelled() }}
        run: |
          if [ -f "$RUNNER_TEMP/compare/report.md" ]; then
            cat "$RUNNER_TEMP/compare/report.md" >> "$GITHUB_STEP_SUMMARY"
          fi
      - name: Keep the samples and flamegraphs
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: compare
          path: ${{ runner.temp }}/compare
          if-no-files-found: ignore
