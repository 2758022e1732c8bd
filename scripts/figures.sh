#!/usr/bin/env bash
# Measures again what the README and the manual quote, into reports/, and splices it into them.
# Runs the named steps, or the usual ones. It needs a quiet machine, valgrind, and a clean checkout.
# CORPORA_FROM names a folder that holds the public netlists, in place of a download.
set -euo pipefail
cd "$(dirname "$0")/.."

usual=(speed instructions bench python survey)
# These take a quarter of an hour or more, and run only when they are named.
slow=(real reference)
# The first release.
base=0f3cf89
large=(brqrv_eb1_innovus iccad24_aes_256_asap7 iccad24_mempool_tile_asap7 linsorter_sky130_powered ophelia_openroad)
gatebench=target/release/gatebench

compare() {
    local out=reports/$1 corpora=("${large[@]}" dc-large dc-large-flat)
    shift
    rm -f "$out/compare.json"
    # A regression is a result too.
    $gatebench compare $base HEAD "${corpora[@]/#/--corpus=}" --no-profile --out "$out" "$@" ||
        test -f "$out/compare.json"
}

step_speed() { compare speed --tools hand,hand@2 --runs 15; }

# Apart from the times: valgrind takes long, needs no quiet, and has nothing to say about threads.
step_instructions() { compare instructions --tools hand --metric instructions --budget 1; }

step_bench() { $gatebench bench "${large[@]}" --out reports/bench; }

step_python() {
    local venv=target/figures-python
    python3 -m venv $venv
    $venv/bin/pip install --quiet "$(grep -o '^najaeda==[^ ;]*' harness/src/tools/requirements.txt)"
    $venv/bin/pip install --quiet --force-reinstall .
    $venv/bin/python scripts/bench_python.py $gatebench --out reports/python
}

step_survey() { $gatebench survey dc-medium yosys-small openroad-small "${large[@]}" --out reports/survey; }

step_real() {
    $gatebench run real --setup --timeout 15 --budget 1 --no-profile --out reports/real \
        --tools hand,hand@all,lalr,regex,hand-python,opensta,slang,python-regex,najaeda,yosys,pyverilog
}

# With the default limit, pyverilog alone takes over an hour.
step_reference() {
    rm -rf reports/reference
    $gatebench reproduce --setup --timeout 300 --out reports/reference
}

[ $# -gt 0 ] || set -- "${usual[@]}"
for step; do
    declare -F "step_$step" >/dev/null || { echo "the steps are: ${usual[*]} ${slow[*]}" >&2; exit 2; }
done

cargo build --release --locked
$gatebench setup --no-build
if [ -n "${CORPORA_FROM:-}" ]; then
    $gatebench setup --corpora-from "$CORPORA_FROM"
else
    $gatebench setup --corpora
fi
for step; do
    echo "== [${SECONDS}s] $step"
    "step_$step"
done
$gatebench splice README.md docs/*/*.md
