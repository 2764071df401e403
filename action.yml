name: raylint
description: Find the hangs, crashes and silently wrong runs in Ray Train code
branding:
  icon: check-circle
  color: blue

inputs:
  args:
    description: Options and paths for raylint, split and quoted as in a shell, with nothing expanded
    default: ""
  working-directory:
    description: The folder to run in
    default: .
  python-version:
    description: The Python that runs raylint. Later steps do not see it.
    default: "3.12"

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: ${{ inputs.python-version }}
        update-environment: false
    - name: Install raylint
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -I -m venv "$RUNNER_TEMP/raylint"
        cd "$RUNNER_TEMP/raylint"
        PATH="$PWD/bin:$PWD/Scripts:$PATH"
        python -I -m pip install --quiet "$GITHUB_ACTION_PATH"
    - name: Run raylint
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        ARGS: ${{ inputs.args }}
      run: |
        home=$(cd "$RUNNER_TEMP/raylint" && pwd)
        PATH="$home/bin:$home/Scripts:$PATH"
        python -I -c '
        import os, shlex, sys
        from raylint.cli import run
        sys.argv[1:] = ["--output-format", "github", "--no-cache", *shlex.split(os.environ["ARGS"])]
        run()'
