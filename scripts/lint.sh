#!/usr/bin/env bash
# Every static check. Needs ruff, mypy, cargo-deny and actionlint on PATH, and beside mypy what the
# scripts import: playwright and the packages of harness/src/tools/requirements.txt.
set -euxo pipefail
cd "$(dirname "$0")/.."

cargo fmt --all --check
cargo clippy --workspace --all-features --all-targets --locked -- -D warnings
RUSTDOCFLAGS="-D warnings" cargo doc --workspace --all-features --no-deps --locked
cargo deny --locked check licenses
python3 scripts/check_imports.py
ruff check .
ruff format --check .
git ls-files -z '*.py' ':!*/tests/*' | xargs -0 mypy --strict
actionlint
