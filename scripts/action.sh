#!/usr/bin/env bash
# The steps of action.yml. They take everything from the environment, as GitHub's runners set it,
# so scripts/check_action.sh can run them anywhere.
set -euo pipefail

source=$(cd "$(dirname "$0")/.." && pwd)
work=$RUNNER_TEMP/gatebench
gatebench=$work/bin/gatebench
out=$work/out
# As in action.yml.
DEFAULT_METRIC=time,instructions,growth

# Names the binary that this source gives on this system.
key() {
    local hash
    hash=$(cd "$source" && find Cargo.* corpora harness parsers -name target -prune -o -type f -print0 |
        LC_ALL=C sort -z | xargs -0 sha256sum | cat - /etc/os-release | sha256sum)
    echo "key=gatebench-$(uname -m)-${hash%% *}" >>"$GITHUB_OUTPUT"
}

install() {
    local as_root=()
    [ "$(id -u)" = 0 ] || as_root=(sudo)
    if ! command -v valgrind >/dev/null; then
        "${as_root[@]}" apt-get update -qq
        "${as_root[@]}" apt-get install -y -qq --no-install-recommends valgrind
    fi
    # GitHub's own runners forbid perf, which draws the flamegraphs, and are thrown away after the job.
    if [ "${RUNNER_ENVIRONMENT:-}" = github-hosted ]; then
        "${as_root[@]}" sysctl -q kernel.perf_event_paranoid=2 || echo "::warning::perf may draw no flamegraphs"
    fi
    if [ ! -x "$gatebench" ]; then
        # From outside the user's repository, whose own choice of Rust may be too old.
        (cd "$source" && cargo install --locked --path harness --root "$work" --target-dir "$work/target")
    fi
    "$gatebench" --version
}

measure() {
    threshold=(${INPUT_THRESHOLD:+"--threshold=$INPUT_THRESHOLD"})
    options=("--out=$out" "${threshold[@]}" ${INPUT_CONFIG:+"--config=$INPUT_CONFIG"})
    local word
    while read -r word; do
        options+=(${word:+"--corpus=$word"})
    done <<<"${INPUT_CORPUS:-}"
    # xargs splits words and honours quotes, and runs nothing that they hold.
    xargs -r printf '%s\0' <<<"${INPUT_OPTIONS:-}" >"$work/options"
    mapfile -d '' -O ${#options[@]} options <"$work/options"

    rm -rf "$out"
    mkdir -p "$out"
    # The submodules stay shallow: gatebench fetches the commits of them that it needs.
    if [ "$(git rev-parse --is-shallow-repository)" = true ]; then
        fetch --unshallow origin "$(git rev-parse HEAD)"
    fi
    case ${GITHUB_EVENT_NAME:-} in
        pull_request | pull_request_target)
            git merge-base --is-ancestor "${PULL_REQUEST_HEAD:-HEAD}" HEAD 2>/dev/null ||
                refuse "The checkout does not hold the pull request. Use the event \`pull_request\`."
            fetch origin "refs/heads/$GITHUB_BASE_REF"
            compare "$(git merge-base FETCH_HEAD HEAD)"
            ;;
        merge_group) compare "${MERGE_GROUP_BASE:-}" ;;
        push | schedule | workflow_dispatch) measure_branch ;;
        *) refuse "There is nothing to judge on the event \`${GITHUB_EVENT_NAME:-}\`." ;;
    esac
}

measure_branch() {
    local base=HEAD
    if [ "$GITHUB_REF" != "refs/heads/$DEFAULT_BRANCH" ]; then
        fetch origin "refs/heads/$DEFAULT_BRANCH"
        base=$(git merge-base FETCH_HEAD HEAD)
    elif [ -n "$INPUT_HISTORY_BRANCH" ]; then
        record
        return
    elif is_after_push; then
        base=$BEFORE_PUSH
    fi
    # A tag or a new branch may hold nothing that the default branch lacks.
    if is_head "$base"; then base=HEAD~; fi
    compare "$base"
}

# compare BASE
compare() {
    local status=0
    if [ -z "$1" ] || is_head "$1"; then
        refuse "The checkout is the base itself, so there is no change to judge."
    fi
    options+=("--metric=$INPUT_METRIC")
    [ "$INPUT_METRIC" != "$DEFAULT_METRIC" ] || options+=(--growth-if-readable)
    [ "$INPUT_GATE" = false ] || options+=(--gate)
    "$gatebench" compare "$1" HEAD "${options[@]}" || status=$?
    if [ -f "$out/report.md" ]; then
        # Its links lead to files beside it, which a summary does not have.
        summarise "$(sed -E 's/\[([^]]*)\]\((profiles\/[^)]*)\)/\1: `\2` in the artifact/g' "$out/report.md")"
    else
        summarise "gatebench could not compare the two commits. The log says why."
    fi
    return $status
}

record() {
    local branch=refs/heads/$INPUT_HISTORY_BRANCH commits=(--only HEAD) parent metric
    if is_after_push; then commits=("$BEFORE_PUSH..HEAD"); fi
    # The history keeps no growth.
    metric=$(tr , '\n' <<<"$INPUT_METRIC" | sed '/^ *growth *$/d' | paste -sd,)
    options+=("--metric=${metric:-instructions}")
    take_stored "$branch"
    "$gatebench" track "${commits[@]}" "${options[@]}"
    # Another job may have pushed meanwhile. Records never collide, so taking its files merges them.
    for _ in 1 2 3; do
        take_stored "$branch"
        "$gatebench" history HEAD --out "$out" "${threshold[@]}" | tee "$work/history.txt"
        in_out add --all --force
        local commit
        commit=$(in_out commit-tree --no-gpg-sign ${parent:+-p "$parent"} \
            -m "Record $(git rev-parse --short HEAD)" "$(in_out write-tree)")
        if git push --quiet origin "$commit:$branch"; then
            summarise "Recorded on the branch \`$INPUT_HISTORY_BRANCH\`, with the page \`history.html\`."
            summarise "$(grep -E '^Step |too noisy' "$work/history.txt" | sed 's/^/    /')"
            return
        fi
    done
    echo "::error::cannot push $INPUT_HISTORY_BRANCH; the job needs \`contents: write\`"
    return 1
}

# Copies the files of a remote branch to $out, and sets `parent` to its commit if there is one.
take_stored() {
    parent=$(git ls-remote origin "$1" | cut -f1)
    if [ -n "$parent" ]; then
        fetch origin "$1"
        parent=$(git rev-parse FETCH_HEAD)
        git archive "$parent" | tar -x -C "$out"
    fi
}

# git with $out as its working tree, which leaves the job's checkout and index alone.
in_out() {
    GIT_INDEX_FILE=$work/index git --work-tree="$out" -c user.name=gatebench -c user.email= "$@"
}

fetch() {
    git fetch --quiet --no-tags --no-recurse-submodules "$@"
}

is_head() {
    [ "$(git rev-parse "$1")" = "$(git rev-parse HEAD)" ]
}

# False on a new branch and after a forced push.
is_after_push() {
    git merge-base --is-ancestor "${BEFORE_PUSH:-none}" HEAD 2>/dev/null
}

refuse() {
    summarise "$1"
    echo "::error::$1"
    exit 1
}

summarise() {
    printf '%s\n\n' "$1" >>"$GITHUB_STEP_SUMMARY"
}

case ${1:-} in
    key | install | measure) "$1" ;;
    *) echo "usage: $0 key|install|measure" >&2 && exit 2 ;;
esac
