#!/usr/bin/env bash
# Runs the README's first command as a user who is not root, with Debian's own Python, and checks that
# every tool is ok and has a flamegraph. Needs root, to become that user.
# Usage: check_unprivileged.sh GATEBENCH FOLDER, where FOLDER is empty and anyone can reach it.
set -euo pipefail
folder=$2
cp "$1" "$folder/gatebench"
chown -R nobody: "$folder"
echo "perf_event_paranoid is $(cat /proc/sys/kernel/perf_event_paranoid)"

cd "$folder"
env -u XDG_CACHE_HOME HOME="$folder" GATEBENCH_HOME="$folder/home" PATH=/usr/bin:/bin \
    setpriv --reuid=nobody --regid=nogroup --clear-groups ./gatebench run --setup --out report

python3 - <<'PYTHON'
import json

results = json.load(open("report/results.json"))
failed = [row for row in results["results"] if row["status"] != "ok" or row.get("unverified")]
missing = [profile for profile in results["profiles"] if "svg" not in profile]
native = [profile["tool"] for profile in results["profiles"] if profile["profiler"] == "perf"]
assert not failed and not missing and "yosys" in native, (failed, missing, native)
print("without root, perf drew", ", ".join(native))
PYTHON
