name: Heddle check
description: Runs CUDA programs without a GPU, and uploads their memory, race and barrier bugs as SARIF.

inputs:
  command:
    description: >-
      What to check, such as `ctest --test-dir build` or `app.cu`. It is split into words as a shell
      would, but no shell runs it. If it is empty, the action only puts heddle on PATH.
    default: ''
  flags:
    description: Flags for `heddle check`, such as `--device a100 --suppressions known.txt`.
    default: ''
  archive:
    description: >-
      The path of a heddle-bundle.tar.gz to use. Without one the action takes the heddle on PATH, or
      else builds its own source and caches the result.
    default: ''
  upload:
    description: Whether to upload to code scanning, which needs `security-events` to be `write`.
    default: 'true'
  category:
    description: Tells this check's results from those of others on the same commit.
    default: heddle
  fail-on-findings:
    description: Whether findings fail the step. A command that fails always does.
    default: 'true'

outputs:
  status:
    description: The exit status of `heddle check`, which is 66 for findings.
    value: ${{ steps.check.outputs.status }}
  sarif:
    description: The path of the report as SARIF, or nothing if nothing was checked.
    value: ${{ steps.check.outputs.sarif }}
  json:
    description: The path of the report as JSON, or nothing if nothing was checked.
    value: ${{ steps.check.outputs.json }}

# Inputs reach the steps only through variables, so that none can become code.
runs:
  using: composite
  steps:
    - name: Find Heddle
      id: find
      shell: bash
      run: python3 -B "$GITHUB_ACTION_PATH/scripts/action.py" find
      env:
        INPUT_ARCHIVE: ${{ inputs.archive }}

    - name: Restore an earlier build
      id: restore
      if: steps.find.outputs.key != ''
      uses: actions/cache/restore@v4
      with:
        key: ${{ steps.find.outputs.key }}
        path: ${{ steps.find.outputs.archive }}

    - name: Build Heddle
      id: build
      if: steps.find.outputs.key != '' && steps.restore.outputs.cache-hit != 'true'
      shell: bash
      run: |
        make -C "$GITHUB_ACTION_PATH" bundle
        cp -- "$GITHUB_ACTION_PATH/build/heddle-bundle.tar.gz" "$ARCHIVE"
      env:
        ARCHIVE: ${{ steps.find.outputs.archive }}

    # Now, since a job that fails saves no cache at its end.
    - name: Keep the build
      if: steps.build.outcome == 'success'
      uses: actions/cache/save@v4
      with:
        key: ${{ steps.find.outputs.key }}
        path: ${{ steps.find.outputs.archive }}

    - name: Install Heddle
      if: steps.find.outputs.archive != ''
      shell: bash
      run: |
        folder=$(mktemp -d "$RUNNER_TEMP/heddle.XXXXXX")
        tar -xz -C "$folder" < "$ARCHIVE"
        "$folder/heddle/bin/heddle" --version
        echo "$folder/heddle/bin" >> "$GITHUB_PATH"
      env:
        ARCHIVE: ${{ steps.find.outputs.archive }}

    - name: Check
      id: check
      if: inputs.command != ''
      shell: bash
      run: python3 -B "$GITHUB_ACTION_PATH/scripts/action.py" check
      env:
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_FLAGS: ${{ inputs.flags }}
        INPUT_UPLOAD: ${{ inputs.upload }}
        INPUT_FAIL_ON_FINDINGS: ${{ inputs.fail-on-findings }}

    - name: Upload the findings
      if: inputs.upload == 'true' && steps.check.outputs.sarif != ''
      uses: github/codeql-action/upload-sarif@v4
      with:
        sarif_file: ${{ steps.check.outputs.sarif }}
        category: ${{ inputs.category }}

    - name: Fail
      if: steps.check.outputs.failure != ''
      shell: bash
      run: |
        echo "::error::$FAILURE"
        exit 1
      env:
        FAILURE: ${{ steps.check.outputs.failure }}
