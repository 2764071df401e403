"""Generates programs with fixable hazards, fixes them, and runs both versions on every rank.

`python -m fix_oracle 1000`, in `tests/`, prints how the safe fixes do on that many programs.
"""
