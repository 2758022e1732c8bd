name: Extended checks

on:
  schedule:
    - cron: '17 3 * * 1'
  workflow_dispatch:
  pull_request:
    paths:
      - .ci/extended
      - .github/workflows/extended.yml
      - scripts/check_api.py
      - scripts/check_cpus.sh
      - Cargo.lock
      - '**/Cargo.toml'
      - '**/pyproject.toml'
      - fuzz/**
      - parsers/*/src/lib.rs
      - parsers/hand/src/**
      - parsers/netlist/src/*.rs
      - harness/worker/src/**
      - harness/src/regress/**/git.rs
      - harness/src/tools/*.rs
      - harness/src/tools/requirements.txt

permissions:
  contents: read

jobs:
  extended:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
          persist-credentials: false
      - run: rustup toolchain install stable --profile minimal && rustup default stable
      - uses: mamba-org/setup-micromamba@v2
      # perf must be open to a user who is not root.
      - run: sudo sysctl kernel.perf_event_paranoid=2
      - run: .ci/extended
