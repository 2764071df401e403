"""A file that had to be analysed could not be read.

The message names the cause: a syntax error, bytes that are not valid in the file's encoding, a
notebook that is not JSON, a missing permission, or a size past one of raylint's limits. The other
files are still checked.

Only files that matter are parsed: those that import Ray's libraries or mention a dataclass, and
the project modules that they lead to. A broken file that is none of these is not reported.

## Limits

| What | At most |
|---|---|
| Bytes in a file | 200 MB |
| Characters of code in a file | 5,000,000 |
| Nested brackets | 200 |
| Tokens in one chain of operators or calls | 3,000 |
| Branches of one `if` | 3,000 |

libcst refuses a few forms that Python accepts, such as `(x): int` and a line that is only a
backslash. The message says when that is the cause.
"""
