#!/usr/bin/env bash
# Runs the release binary on emulated CPUs that lack AVX-512 and AVX2, and the tests of `hand` on Arm.
# Needs an x86-64 machine with qemu-user, gcc-aarch64-linux-gnu and Rust's aarch64-unknown-linux-gnu
# target. ARM_TOOLCHAIN may name the folder of another Rust installation that has that target.
set -euo pipefail
cd "$(dirname "$0")/.."
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

cargo build --release --locked
gatebench=target/release/gatebench
$gatebench generate --size 1MB --style yosys -o "$scratch/netlist.v"
native=$($gatebench stats --json --digest "$scratch/netlist.v")

# Arguments: the CPU, the variant that it must choose, and one that it must refuse.
check_emulated() {
    local emulated=(qemu-x86_64 -cpu "$1" "$gatebench") active
    active=$("${emulated[@]}" list --json 2>/dev/null |
        python3 -c 'import json, sys; print(*[v["name"] for v in json.load(sys.stdin)["cpu_variants"] if v["active"]])')
    test "$active" = "$2"
    test "$("${emulated[@]}" stats --json --digest "$scratch/netlist.v" 2>/dev/null)" = "$native"
    if "${emulated[@]}" stats --cpu "$3" "$scratch/netlist.v" 2>"$scratch/refusal"; then
        echo "error: $1 accepted $3" >&2
        exit 1
    fi
    grep -q "not supported" "$scratch/refusal"
    echo "$1 chooses $2, reads the same netlist and refuses $3"
}
check_emulated Nehalem scalar avx2
check_emulated Haswell avx2 avx512

export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc
export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER="qemu-aarch64 -L /usr/aarch64-linux-gnu"
PATH="${ARM_TOOLCHAIN:+$ARM_TOOLCHAIN/bin:}$PATH" cargo test --locked -p gatebench-hand \
    --target aarch64-unknown-linux-gnu --target-dir target/arm --lib --test reader -- --skip limits::
