#!/usr/bin/env bash
# Runs the steps of action.yml as GitHub would, on a scratch repository with a C parser: each
# kind of event in turn. Leaves the history's page in FOLDER/temp/gatebench/out. Needs cc and valgrind.
set -euo pipefail
[ $# = 2 ] || { echo "usage: $0 GATEBENCH FOLDER" >&2; exit 2; }
root=$(cd "$(dirname "$0")/.." && pwd)
gatebench=$(realpath "$1")
mkdir -p "$2"
cd "$2"
rm -rf origin runner temp
mkdir -p origin temp/gatebench/bin
# As if the cache had restored it.
cp "$gatebench" temp/gatebench/bin/gatebench

export RUNNER_TEMP=$PWD/temp GITHUB_OUTPUT=$PWD/temp/output GITHUB_STEP_SUMMARY=$PWD/temp/summary
export GATEBENCH_HOME=$PWD/temp/home RUNNER_ENVIRONMENT=self-hosted DEFAULT_BRANCH=main
export INPUT_CONFIG=bench.toml INPUT_CORPUS=$'a chip.v\n' INPUT_GATE=true INPUT_OPTIONS="--budget '20'"
export INPUT_HISTORY_BRANCH=gatebench-history

fail() { echo "error: $*" >&2; exit 1; }
origin() { git -C origin -c user.name=test -c user.email=test@example.com "$@"; }

# commit SUBJECT STEPS SLEEP_MICROSECONDS MEGABYTES [SQUARE_DIVISOR]
commit() {
    cat >origin/plant.h <<END
#define STEPS $2
#define SLEEP_MICROSECONDS $3
#define STRIDE 1
#define SQUARE_DIVISOR ${5:-0}
#include <stdlib.h>
#define PADDING __attribute__((constructor)) static void hold(void) { \\
    volatile char *held = malloc($4 << 20); for (int i = 0; i < $4 << 20; i += 4096) held[i] = 1; }
END
    origin add --all
    origin commit --quiet --allow-empty --message "$1"
}

# job EVENT REF: checks one commit out without its history, as actions/checkout does, and measures.
job() {
    rm -rf runner "$GITHUB_STEP_SUMMARY"
    git init --quiet runner
    git -C runner remote add origin "file://$PWD/origin"
    git -C runner fetch --quiet --depth=1 origin "$2"
    git -C runner checkout --quiet FETCH_HEAD
    (cd runner && GITHUB_EVENT_NAME=$1 GITHUB_REF=$2 "$root/scripts/action.sh" measure)
}

origin init --quiet --initial-branch=main
cp "$root/scripts/calibration/parser.c" origin/
"$gatebench" generate --size 300kB --output "origin/a chip.v"
cat >origin/bench.toml <<'END'
[[tool]]
name = "mine"
command = ["./parser", "{input}"]
build = ["cc", "-O2", "parser.c", "-o", "parser"]
END
commit "Begin" 0 5000 1

"$root/scripts/action.sh" key
"$root/scripts/action.sh" install
grep -qE '^key=gatebench-.*[0-9a-f]{64}$' "$GITHUB_OUTPUT" || fail "there is no key for the cache"

export INPUT_METRIC=instructions GITHUB_BASE_REF=main
origin checkout --quiet -b change
commit "Tidy" 0 5000 1
job pull_request refs/heads/change
grep -q "No regression was found" "$GITHUB_STEP_SUMMARY" || fail "the summary gives no pass"
commit "Check names twice" 20000 5000 1
base=$(origin rev-parse main) head=$(origin rev-parse change)
for event in pull_request merge_group push; do
    MERGE_GROUP_BASE=$base job $event refs/heads/change && fail "a regression passed on $event"
    grep -q 'planted.\?_slowdown' "$GITHUB_STEP_SUMMARY" || fail "the summary does not name the function"
done
# This event checks out the base unless it is told otherwise.
PULL_REQUEST_HEAD=$head job pull_request_target refs/heads/main && fail "the base passed for the head"
grep -q "does not hold the pull request" "$GITHUB_STEP_SUMMARY" || fail "the summary gives no reason"
job issue_comment refs/heads/main && fail "an event passed that has nothing to judge"

origin checkout --quiet -B change main
commit "Search the list" 0 5000 1 100000000
INPUT_METRIC=$(sed -n 's/^ *default: \(time,.*\)/\1/p' "$root/action.yml") \
    INPUT_THRESHOLD=time=50 job pull_request refs/heads/change && fail "a quadratic passed"
grep -q 'the projected cost grew' "$GITHUB_STEP_SUMMARY" || fail "growth was not judged by default"

# The threshold is wide, so that a busy machine cannot add a step.
export INPUT_METRIC=time,growth INPUT_THRESHOLD=50 GITHUB_BASE_REF=
origin checkout --quiet main
BEFORE_PUSH=0000000000000000000000000000000000000000 job push refs/heads/main
before=$(origin rev-parse HEAD)
commit "Wait for the licence" 0 30000 1
commit "Keep the text" 0 30000 8
BEFORE_PUSH=$before job push refs/heads/main
grep -q "Step of .* in time at .* Wait for" "$GITHUB_STEP_SUMMARY" || fail "no step in time"
grep -q "Step of .* in memory at .* Keep the text" "$GITHUB_STEP_SUMMARY" || fail "no step in memory"
[ "$(origin ls-tree -r gatebench-history history | wc -l)" = 3 ] || fail "the branch lacks records"
origin cat-file -e gatebench-history:history.html
grep -q ">hold<" temp/gatebench/out/history.html || fail "the page does not say who holds the memory"
echo "The action's steps work."
