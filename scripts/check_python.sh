#!/usr/bin/env bash
# Lints the Python package's crate, builds a wheel without optimisation, and tests that wheel from
# outside the checkout. Needs a `python3` on PATH that has maturin, pytest and mypy.
set -euo pipefail
cd "$(dirname "$0")/.."
package=$PWD/parsers/python
gatebench=$(realpath "${1:?usage: check_python.sh GATEBENCH}")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

cargo clippy --quiet --locked -p gatebench-python --features extension -- -D warnings
python3 -m maturin build --quiet --locked --profile dev --manifest-path "$package/Cargo.toml" --out "$scratch"

cd "$scratch"
python3 -m pip install --quiet --no-index --target site ./gatebench-*-cp39-abi3-*.whl
export PYTHONPATH=$scratch/site
python3 -m pytest --quiet -p no:cacheprovider "$package/tests"
python3 -m mypy.stubtest gatebench
python3 -m mypy --strict "$package/examples"

# The comparison drives this package as `hand-python`.
cat >tools.toml <<TOML
[[tool]]
name = "packaged"
like = "hand-python"
program = "python3"
env = { PYTHONPATH = "$PYTHONPATH" }
TOML
GATEBENCH_HOME=$scratch/home "$gatebench" accepts include_file --tools packaged --config tools.toml --out out
grep --quiet '"checked": "pins"' out/results.json
