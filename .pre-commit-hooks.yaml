# --force-exclude is part of the entry because a user's `args` replace ours.
- id: raylint
  name: raylint
  description: Find hangs, crashes and silently wrong runs in Ray Train code
  entry: raylint --force-exclude
  language: python
  types_or: [python, jupyter]
  require_serial: true

- id: raylint-fix
  name: raylint --fix
  description: Fix what can be fixed safely in Ray Train code, and report the rest
  entry: raylint --force-exclude --fix
  language: python
  types_or: [python, jupyter]
  require_serial: true
