#!/usr/bin/env bash
# Runs what release.sh built on conda-forge's copy of glibc 2.28: the binary in a root folder that holds
# nothing else, and the wheel in Python 3.9. Needs micromamba, and root for the chroot.
set -euo pipefail
cd "$(dirname "$0")/.."
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
micromamba create --yes --quiet --prefix "$scratch/old" -c conda-forge sysroot_linux-64=2.28 python=3.9
root=$scratch/old/x86_64-conda-linux-gnu/sysroot

mkdir -p "$root"/{dev,opt,proc,tmp}
tar -xzf target/dist/*.tar.gz --strip-components=1 -C "$root/opt"
in_old_userland() {
    local enter='mount -t proc proc "$0/proc" && mount --rbind /dev "$0/dev" && exec chroot "$0" "$@"'
    GATEBENCH_HOME=/tmp/home TMPDIR=/tmp unshare --mount sh -c "$enter" "$root" "$@"
}
in_old_userland /usr/bin/getconf GNU_LIBC_VERSION | grep -x 'glibc 2.28'
in_old_userland /opt/gatebench generate --size 1MB -o /tmp/chip.v
in_old_userland /opt/gatebench run /tmp/chip.v --tools hand,lalr,regex --runs 1 --out /tmp/report
test -s "$root"/tmp/report/profiles/hand--chip.v.svg

"$scratch/old/bin/python" -m pip install --quiet --no-index target/dist/*.whl
"$root/lib64/ld-2.28.so" --library-path "$root/lib64" "$scratch/old/bin/python3.9" - "$root/tmp/chip.v" <<'PYTHON'
import os
import sys

import gatebench

assert os.confstr("CS_GNU_LIBC_VERSION") == "glibc 2.28"
print("Python 3.9 on glibc 2.28 read", gatebench.read(sys.argv[1]))
PYTHON
