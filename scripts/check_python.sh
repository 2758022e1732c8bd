#!/usr/bin/env bash
# Tests the Python package from outside the checkout. Needs a `python3` on PATH that has pytest and mypy.
# Usage: check_python.sh FOLDER, which holds what `cargo build --workspace --all-features` made.
set -euo pipefail
built=$(realpath "${1:?usage: check_python.sh FOLDER}")
package=$(cd "$(dirname "$0")/../parsers/python" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

export PYTHONPATH=$scratch/site
mkdir site
cp -r "$package/gatebench" site/
cp "$built/libgatebench_python.so" site/gatebench/_native.abi3.so
python3 -m pytest --quiet -p no:cacheprovider "$package/tests"
python3 "$package/../../scripts/check_sequences.py" --seeds 60 --icarus 30
# A loop through added nets, a cone through an emptied module, and two bypasses in one concatenation.
for seed in 387 941 1492; do
    python3 "$package/../../scripts/check_sequences.py" --first $seed --seeds 1 --icarus 0
done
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
GATEBENCH_HOME=$scratch/home "$built/gatebench" accepts include_file --tools packaged --config tools.toml --out out
grep --quiet '"checked": "pins"' out/results.json
