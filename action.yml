name: gatebench
description: >-
  Fails a pull request that makes a netlist parser slower or larger, and records the parser's
  history on the default branch
branding:
  icon: activity
  color: blue

inputs:
  config:
    description: The TOML file that says how to build and run your parser
  corpus:
    description: The netlists or corpora to read, one to a line
  metric:
    description: >-
      What to judge, beside memory and allocations. By default, growth is left out for a parser
      that cannot read generated netlists
    default: time,instructions,growth
  threshold:
    description: The least growth that counts, in percent, such as 10 or time=10,instructions=1
  gate:
    description: Whether a case that cannot be judged fails the pull request
    default: 'true'
  options:
    description: More options for `compare` and `track`, such as `--budget 120`
  history-branch:
    description: The branch that keeps the history and its page. If empty, none is recorded
    default: gatebench-history
  artifact:
    description: The name of the artifact that holds the report and the flamegraphs
    default: gatebench

runs:
  using: composite
  steps:
    - id: source
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/action.sh" key'
    - id: cache
      uses: actions/cache/restore@v6
      with:
        path: ${{ runner.temp }}/gatebench/bin
        key: ${{ steps.source.outputs.key }}
    - shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/action.sh" install'
    # Saved now, since a regression fails the job, and a failed job saves nothing at its end.
    - if: steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v6
      with:
        path: ${{ runner.temp }}/gatebench/bin
        key: ${{ steps.source.outputs.key }}
    - shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/action.sh" measure'
      env:
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_CORPUS: ${{ inputs.corpus }}
        INPUT_METRIC: ${{ inputs.metric }}
        INPUT_THRESHOLD: ${{ inputs.threshold }}
        INPUT_GATE: ${{ inputs.gate }}
        INPUT_OPTIONS: ${{ inputs.options }}
        INPUT_HISTORY_BRANCH: ${{ inputs.history-branch }}
        DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
        BEFORE_PUSH: ${{ github.event.before }}
        PULL_REQUEST_HEAD: ${{ github.event.pull_request.head.sha }}
        MERGE_GROUP_BASE: ${{ github.event.merge_group.base_sha }}
    - if: ${{ !cancelled() }}
      uses: actions/upload-artifact@v7
      with:
        name: ${{ inputs.artifact }}
        path: ${{ runner.temp }}/gatebench/out
        if-no-files-found: ignore
