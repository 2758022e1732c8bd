#!/usr/bin/env bash
# Measures what the README and the manual quote, into reports/, and splices it into them.
# It needs committed code, valgrind, opensta, verilator, iverilog, and 24 GB of memory.
#
#   figures.sh quiet    the steps that need the whole machine
#   figures.sh slow     then the slow peers, in two lanes of one thread each: give it two idle cores
#   figures.sh rest     the steps that need no quiet
#   figures.sh STEP...  single steps, one after another
#
# A step that was stopped goes on when it is named again, as long as the code is the same.
# CORPORA_FROM names a folder that holds the public netlists, and SVERILOGPARSE that tool's source
# archive, in place of downloads. REHEARSE=1 measures small netlists, into target/, and splices nothing.
set -euo pipefail
cd "$(dirname "$0")/.."

released=eaae8c1
large=(brqrv_eb1_innovus iccad24_aes_256_asap7 iccad24_mempool_tile_asap7 linsorter_sky130_powered ophelia_openroad)
quick=hand,hand@all,lalr,regex,hand-python,sverilogparse
# Steps that continue each other must use one binary, whatever is committed between them.
work=target/figures/$(git rev-parse HEAD:{harness,parsers,corpora,Cargo.toml,Cargo.lock} | git hash-object --stdin)
gatebench=$work/gatebench
if [ -n "${REHEARSE:-}" ]; then
    reports=$work/rehearsal size=400kB large=(wb_dma_top) real=(wb_dma_top multiplier_scuba) tracked=wb_dma_top
else
    reports=reports size=340MB real=(real) tracked=iccad24_mempool_tile_asap7
fi

# Runs a command into a report's folder, which is emptied when this binary first comes to it.
resume() {
    local out=$reports/$1 begun=$work/begun-$size-$1
    shift
    [ -e "$begun" ] || { rm -rf "$out" && touch "$begun"; }
    $gatebench "$@" --out "$out" --resume
}

reference() { resume reference reproduce --size $size --memory-limit 20GB --tools "$1"; }
step_reference() { reference $quick,slang,opensta,python-regex,yosys,yosys-system; }
step_pyverilog() { reference $quick,slang,opensta,python-regex,yosys,yosys-system,pyverilog; }

# Its memory limit leaves room for pyverilog in the other lane.
real() { resume real run "${real[@]}" --timeout 120 --memory-limit 12GB --give-up --no-profile --tools "$1" "${2:---budget=0.5}"; }
# The closest rivals go first, alone and often. A virtual machine takes back memory that lies unused for
# a few seconds, and a peer that needs much would then pay to get it again.
step_real() {
    # A run cannot be resumed with fewer tools than it has.
    if [ ! -e "$work/rivals-$size" ]; then
        real hand,hand@all,hand-python,sverilogparse --runs=21
        touch "$work/rivals-$size"
    fi
    real $quick
}
peers=slang,opensta,python-regex,najaeda,yosys,pyverilog
step_real-peers() { real $quick,$peers; }
# After real-peers, and in no group: its pins are slow to check.
step_verilator() { real $quick,$peers,verilator; }

step_cases() { resume cases accepts; }

# The release, the last three commits that changed how hand reads, and the newest.
step_history() {
    local changes
    changes=$(git rev-list --first-parent --reverse -3 $released..HEAD -- parsers/hand/src)
    $gatebench track --only "$(echo $released $changes HEAD | tr ' ' ,)" --out $reports \
        --tools hand --corpus "$tracked" --metric time,instructions --no-profile
}

step_bench() { $gatebench bench "${large[@]}" --size $size --out $reports/bench; }

step_python() {
    local venv=target/figures-python
    python3 -m venv $venv
    $venv/bin/pip install --quiet "$(grep -o '^najaeda==[^ ;]*' harness/src/tools/requirements.txt)"
    $venv/bin/pip install --quiet --force-reinstall .
    $venv/bin/python scripts/bench_python.py $gatebench --out $reports/python
}

step_survey() { $gatebench survey dc-medium yosys-small openroad-small "${large[@]}" --out $reports/survey; }

step_setup() {
    cargo build --release --locked
    mkdir -p "$work"
    cp target/release/gatebench "$gatebench.new"
    "$gatebench.new" setup
    "$gatebench.new" setup --build sverilogparse ${SVERILOGPARSE:+--source "$SVERILOGPARSE"}
    "$gatebench.new" setup --corpora ${CORPORA_FROM:+--corpora-from "$CORPORA_FROM"}
    mv "$gatebench.new" "$gatebench"
}

steps() {
    for step; do
        echo "== [${SECONDS}s] $step"
        "step_$step"
    done
}

step_quiet() { steps real reference; }
step_rest() { steps cases history survey; }
step_slow() {
    steps pyverilog >"$work/pyverilog.log" 2>&1 &
    steps real-peers
    wait $! || { cat "$work/pyverilog.log"; return 1; }
}

for step in "${@:-none}"; do
    declare -F "step_$step" >/dev/null ||
        { echo "the steps are: $(compgen -A function step_ | cut -c6- | xargs)" >&2; exit 2; }
done
[ -x "$gatebench" ] || [ "$1" = setup ] || steps setup
steps "$@"
[ -n "${REHEARSE:-}" ] || $gatebench splice README.md docs/*/*.md
