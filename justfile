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

# Repeat the published comparison at full size; `just reproduce --size 20MB` is much quicker
reproduce *args:
    {{gatebench}} reproduce --setup "$@"

# Measure our backends against their speed goals, and `hand` on the given files
bench *args:
    {{gatebench}} setup
    {{gatebench}} bench "$@"

# Measure the Python package against its speed goals; needs `pip install . najaeda`
bench-python *args:
    cargo build --release
    python3 scripts/bench_python.py target/release/gatebench "$@"

# Measure the editor against its speed goals; needs the same, and a folder `shared` beside the checkout
bench-edits *args:
    cargo build --release
    python3 scripts/bench_edits.py target/release/gatebench ../shared "$@"

# Measure again what the README and the manual quote, and splice it in; scripts/figures.sh lists the steps
figures +steps:
    scripts/figures.sh "$@"

# Run the tests
test:
    cargo test --workspace

# Check the manual's links, and run the commands of its guides or of the given ones; needs markdown-it-py
test-docs *guides:
    {{gatebench}} setup --no-build
    python3 scripts/check_docs.py target/release/gatebench "$@"

# Build the Python package and test it; needs pytest and mypy
test-python:
    PYO3_BUILD_EXTENSION_MODULE=1 cargo build --workspace --all-features
    scripts/check_python.sh target/debug

# Check that both ways of installing work, and that the library builds alone
test-install:
    scripts/check_install.sh

# Check formatting, lints, rustdoc, licences and imports; needs ruff, mypy, cargo-deny and actionlint
lint:
    scripts/lint.sh

# Build the binary and the wheel for glibc 2.28, into target/dist
release:
    scripts/release.sh

# Run what `just release` built on glibc 2.28; needs micromamba and root
test-release:
    scripts/check_release.sh
