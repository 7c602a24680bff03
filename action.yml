name: klint
description: Tell what will break in Kubernetes manifests, charts, Flux, Argo CD, Terraform and Pulumi before you deploy.
branding:
  icon: link
  color: blue

inputs:
  paths:
    description: Files and folders to check, one on each line.
    default: .
  since:
    description: A git revision. Only what has broken since the branch left it is reported. Needs a checkout with `fetch-depth` 0.
    default: ""
  fetch:
    description: With `true`, remote charts, sources and schemas are downloaded first, and kept in GitHub's cache.
    default: "false"
  fail-on:
    description: The least severity that fails the step (error, warning, note or never). By default the configuration's, or else warning.
    default: ""
  config:
    description: A configuration file to read in place of .klint.yaml.
    default: ""
  sarif-file:
    description: A file to write a SARIF report to, for code scanning.
    default: ""
  args:
    description: Further arguments to `klint check`. They are split at white space, and no shell expands them.
    default: ""
  working-directory:
    description: The folder to run in.
    default: .

outputs:
  exit-code:
    description: klint's exit status. 0 is clean, 1 means findings, and 2 that it could not do the job.
    value: ${{ steps.check.outputs.exit-code }}

runs:
  using: composite
  steps:
    # A branch or a tag can move, so the cache goes by the source itself.
    - id: source
      name: Identify klint's source
      shell: bash
      working-directory: ${{ github.action_path }}
      run: |
        hash=$(find go.mod go.sum cmd analyzer policies fixtures -type f | LC_ALL=C sort | tr '\n' '\0' | xargs -0 cat | git hash-object --stdin)
        has_go=true
        command -v go > /dev/null || has_go=false
        {
          echo "key=klint-$RUNNER_OS-$RUNNER_ARCH-$hash"
          echo "folder=$RUNNER_TEMP/klint-bin"
          echo "has-go=$has_go"
          echo "results=$RUNNER_TEMP/klint-results"
        } >> "$GITHUB_OUTPUT"

    - id: cache
      name: Restore klint
      uses: actions/cache/restore@0057852bfaa89a56745cba8c7296529d2fc39830 # v4.3.0
      with:
        key: ${{ steps.source.outputs.key }}
        path: ${{ steps.source.outputs.folder }}

    - id: release
      name: Download klint's release
      if: steps.cache.outputs.cache-hit != 'true'
      shell: bash
      working-directory: ${{ github.action_path }}
      env:
        REPOSITORY: ${{ github.server_url }}/${{ github.action_repository }}
        REVISION: ${{ github.action_ref }}
        FOLDER: ${{ steps.source.outputs.folder }}
      run: |
        status=0
        bash scripts/download "$REPOSITORY" "$REVISION" "$FOLDER" || status=$?
        if [ "$status" = 3 ]; then echo "build=true" >> "$GITHUB_OUTPUT"; else exit "$status"; fi

    # A job's own Go is left as it is: it fetches the toolchain that klint needs.
    - id: go
      name: Install Go
      if: steps.release.outputs.build == 'true' && steps.source.outputs.has-go != 'true'
      uses: actions/setup-go@d35c59abb061a4a6fb18e82ac0862c26744d6ab5 # v5.5.0
      with:
        go-version-file: ${{ github.action_path }}/go.mod
        cache: false

    - id: build
      name: Build klint
      if: steps.release.outputs.build == 'true'
      shell: bash
      working-directory: ${{ github.action_path }}
      env:
        FOLDER: ${{ steps.source.outputs.folder }}
        GOTOOLCHAIN: auto
        GOWORK: "off"
      run: go build -buildvcs=false -ldflags='-s -w' -o "$FOLDER/" ./cmd/klint

    # Saving here, and not when the job ends, keeps the binary also when klint fails the job.
    - id: save
      name: Cache klint
      if: steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@0057852bfaa89a56745cba8c7296529d2fc39830 # v4.3.0
      with:
        key: ${{ steps.source.outputs.key }}
        path: ${{ steps.source.outputs.folder }}

    # An entry of GitHub's cache never changes, so each run saves its own and restores the newest.
    - id: results
      name: Restore earlier results
      uses: actions/cache/restore@0057852bfaa89a56745cba8c7296529d2fc39830 # v4.3.0
      with:
        key: results-${{ steps.source.outputs.key }}-${{ github.job }}-${{ github.sha }}
        restore-keys: results-${{ steps.source.outputs.key }}-${{ github.job }}-
        path: ${{ steps.source.outputs.results }}/results

    # Sources outlast an upgrade of klint, so their key leaves its source out.
    - id: sources
      name: Restore fetched sources
      if: inputs.fetch == 'true'
      uses: actions/cache/restore@0057852bfaa89a56745cba8c7296529d2fc39830 # v4.3.0
      with:
        key: klint-sources-${{ runner.os }}-${{ github.job }}-newest
        restore-keys: klint-sources-${{ runner.os }}-${{ github.job }}-
        path: ${{ steps.source.outputs.results }}/sources

    - id: check
      name: Run klint
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        FOLDER: ${{ steps.source.outputs.folder }}
        KLINT_CACHE: ${{ steps.source.outputs.results }}
        PATHS: ${{ inputs.paths }}
        SINCE: ${{ inputs.since }}
        FETCH: ${{ inputs.fetch }}
        FAIL_ON: ${{ inputs.fail-on }}
        CONFIG: ${{ inputs.config }}
        SARIF_FILE: ${{ inputs.sarif-file }}
        ARGS: ${{ inputs.args }}
      run: |
        echo "$FOLDER" >> "$GITHUB_PATH"
        arguments=(check)
        if [ -n "$SINCE" ]; then arguments+=("--since=$SINCE"); fi
        if [ "$FETCH" != false ] && [ -n "$FETCH" ]; then arguments+=("--fetch=$FETCH"); fi
        if [ -n "$FAIL_ON" ]; then arguments+=("--fail-on=$FAIL_ON"); fi
        if [ -n "$CONFIG" ]; then arguments+=("--config=$CONFIG"); fi
        if [ -n "$SARIF_FILE" ]; then arguments+=("--output=sarif=$SARIF_FILE"); fi
        set -f
        for word in $ARGS; do arguments+=("$word"); done
        arguments+=(--)
        while read -r path; do
          if [ -n "$path" ]; then arguments+=("$path"); fi
        done <<< "$PATHS"
        status=0
        "$FOLDER/klint" "${arguments[@]}" || status=$?
        echo "exit-code=$status" >> "$GITHUB_OUTPUT"
        # The key goes by what was fetched, so that a run which brought nothing new uploads nothing.
        if [ "$FETCH" = true ] && [ -d "$KLINT_CACHE/sources" ]; then
          hash=$(cd "$KLINT_CACHE/sources" && find . -maxdepth 2 -name '*.json' -exec grep -H '' {} + | LC_ALL=C sort | git hash-object --stdin)
          echo "sources-key=klint-sources-$RUNNER_OS-$GITHUB_JOB-$hash" >> "$GITHUB_OUTPUT"
        fi
        exit "$status"

    - id: keep
      name: Cache the results
      if: ${{ !cancelled() && steps.check.outputs.exit-code != '' && steps.results.outputs.cache-hit != 'true' }}
      uses: actions/cache/save@0057852bfaa89a56745cba8c7296529d2fc39830 # v4.3.0
      with:
        key: ${{ steps.results.outputs.cache-primary-key }}
        path: ${{ steps.source.outputs.results }}/results

    - id: keep-sources
      name: Cache the fetched sources
      if: ${{ !cancelled() && steps.check.outputs.sources-key != '' && steps.check.outputs.sources-key != steps.sources.outputs.cache-matched-key }}
      uses: actions/cache/save@0057852bfaa89a56745cba8c7296529d2fc39830 # v4.3.0
      with:
        key: ${{ steps.check.outputs.sources-key }}
        path: ${{ steps.source.outputs.results }}/sources
