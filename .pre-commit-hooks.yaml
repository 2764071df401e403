# --force-exclude is part of the entry because a user's `args` replace ours.
- id: raylint
  name: raylint
  description: Find hangs, crashes and silently wrong runs in Ray Train code
  entry: raylint --force-exclude
  language: python
  # Besides code: config files, manifests and pins, which stand for the jobs that depend on them.
  # Of the other files with no suffix, --force-exclude keeps those that start with `#!...python`.
  types: [text]
  files: |
    (?x)(
      \.(py|ipynb|ya?ml|json|toml|sh|bash|slurm|sbatch|mk)$
      |requirements[^/]*\.(txt|in)$
      |(^|/)(
        (uv|poetry|pdm|pixi|requirements|Pipfile)\.lock
        |setup\.cfg|\.python-version|[^./]+
      )$
    )
  require_serial: true

- id: raylint-fix
  name: raylint --fix
  description: Fix what can be fixed safely in Ray Train code, and report the rest
  entry: raylint --force-exclude --fix
  language: python
  types_or: [python, jupyter]
  require_serial: true
