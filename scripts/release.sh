#!/usr/bin/env bash
# Builds the binary and the wheel for glibc 2.28, which RHEL 8 has, and packs both into one archive in
# target/dist. Needs Rust and Python 3; zig supplies the old C library's interface.
set -euo pipefail
cd "$(dirname "$0")/.."
target=$(uname -m)-unknown-linux-gnu
tools=$PWD/target/release-tools
python3 -m venv "$tools"
"$tools/bin/pip" install --quiet cargo-zigbuild==0.24.1 maturin==1.17.0 ziglang==0.17.1
export PATH=$tools/bin:$PATH

cargo zigbuild --release --locked --package gatebench --target "$target.2.28"
binary=target/$target/release/gatebench
name=$($binary --version | tr ' ' -)-$target

rm -rf target/dist
mkdir -p "target/dist/$name"
maturin build --release --locked --zig --compatibility manylinux_2_28 --target "$target" --out target/dist
# `gatebench setup` installs the wheel that lies beside the binary.
cp -r "$binary" target/dist/*.whl *.md docs LICENSE-* "target/dist/$name"

cd target/dist
tar -czf "$name.tar.gz" "$name"
rm -r "$name"
sha256sum -- * >"SHA256SUMS-$target"
ls -l
