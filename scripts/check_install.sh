#!/usr/bin/env bash
# Installs HEAD from git and from its packaged crates, and runs each with the sources gone. Then builds
# the manual's library example in a crate that depends on gatebench-hand alone.
set -euo pipefail
repository=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
export CARGO_TARGET_DIR=$scratch/target CARGO_HOME=${CARGO_HOME:-~/.cargo}

git clone --quiet "$repository" "$(basename "$scratch")"
checkout=$scratch/$(basename "$scratch")
cargo install --locked --git "file://$checkout" --root from-git gatebench

(cd "$checkout" && cargo package --workspace --locked --no-verify)
mkdir crates
patches=()
for archive in target/package/*.crate; do
    tar -xzf "$archive" -C crates
    folder=$(basename "$archive" .crate)
    name=${folder%-*}
    test -s "crates/$folder/LICENSE-MIT" -a -s "crates/$folder/LICENSE-APACHE"
    [ "$name" = gatebench ] || patches+=(--config "patch.crates-io.$name.path='$scratch/crates/$folder'")
done
cargo install --path crates/gatebench-[0-9]* --root from-package "${patches[@]}"

cargo new --quiet --vcs none example
sed -n '/^```rust$/,/^```$/{/^```/!p}' "$checkout/docs/reference/netlists.md" >example/src/main.rs
cargo add --quiet --manifest-path example/Cargo.toml --git "file://$checkout" gatebench-hand
cargo tree --manifest-path example/Cargo.toml --prefix none >dependencies
if grep -E '^(lalrpop|regex|gatebench v)' dependencies; then
    echo "error: the library pulls in the crates above" >&2
    exit 1
fi
cargo build --manifest-path example/Cargo.toml

# cargo keeps its own copy of what it installs from git.
rm -rf "$checkout" crates "$CARGO_HOME"/git/{db,checkouts}/"$(basename "$scratch")"-*
for installation in from-git from-package; do
    mkdir "$installation/empty"
    export GATEBENCH_HOME=$scratch/$installation/home
    (cd "$installation/empty" && ../bin/gatebench run --setup --out report)
    python3 - "$installation/empty/report/results.json" <<'PYTHON'
import json, sys
rows = json.load(open(sys.argv[1]))["results"]
ok = {row["tool"] for row in rows if row["status"] == "ok"}
assert ok >= {"hand", "lalr", "regex", "yosys", "yosys-defer", "pyverilog", "slang"}, ok
PYTHON
done
from-git/bin/gatebench generate --instances 1000 -o chip.v
target/debug/example
echo "Both installations and the library example work"
