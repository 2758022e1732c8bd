# Each recipe is a thin name for a command that also works without `just`.

set positional-arguments

gatebench := "cargo run --release --quiet --"

# List the recipes
default:
    @just --list --unsorted

# Compare every tool on the default corpora, or on the given corpora or files
compare *args:
    {{gatebench}} run --setup "$@"

# Draw a flamegraph of each of our backends on a corpus or file, into reports/flamegraphs
flamegraphs corpus="dc-small":
    for tool in hand lalr regex; do {{gatebench}} profile "$1" --tool $tool --out reports/flamegraphs || exit; done

# Check whether the working tree is slower than BASE, as CI does for a pull request
regressions base="main":
    {{gatebench}} compare "$1" --tools hand,lalr,regex

# Measure how often `compare` raises a false alarm or misses a planted slowdown; needs cc and valgrind
calibrate *args:
    cargo build --release
    python3 scripts/calibrate.py "$@"

# Repeat the published comparison at full size; `just reproduce --size 20MB` takes ten minutes
reproduce *args:
    {{gatebench}} reproduce --setup "$@"

# Measure our backends against their speed goals, and `hand` on the given files
bench *args:
    {{gatebench}} setup
    {{gatebench}} bench "$@"

# Run the tests
test:
    cargo test --workspace

# Test the other CPU variants under emulation; needs qemu-user and a cross toolchain for aarch64
test-cpus:
    scripts/check-cpus.sh

# Check that both ways of installing work, and that the library builds alone
test-install:
    scripts/check-install.sh

# Check formatting, lints, rustdoc and licences; needs ruff, mypy, cargo-deny and actionlint
lint:
    scripts/lint.sh
