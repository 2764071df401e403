"""A suppression comment names a raylint rule and hides nothing.

It is left over from code that has changed, and would hide the next real finding there. Remove
the code from the comment. A bare `# noqa` is not reported, since it may be there for another tool.

This rule is off by default: select it with `--extend-select RAY002`.

## Limits

A comment is in use if it hides a finding of any rule, selected or not.
"""
