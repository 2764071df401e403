"""raylint gave up on a job, or on a part of one.

A clean run says nothing about that part. The same facts always appear as a note, and the summary
counts the job as checked only in part. Select this rule to have them fail a run, or to get them in
JSON, flake8 or the Python API. It is off by default: `--extend-select RAY003`.

- *Too costly to follow.* Those calls give unknown values. The rest of the job is checked, but a
  rule about something missing is silent where that code could supply it.
- *The conditions are too complex.* One question is left open, such as whether the ranks agree on
  one kind of sync point.
- *Its function is not known.* None of the worker's code was checked.
- *This may run any of more than 12.* A call goes through a large table of functions or classes.
- *Handed to code that may call it.* A library decides when, and on which ranks, a function that
  reports or waits is run.
- *Nested too deeply.* The rest of that run was not followed.
- *Cannot be read.* A module has a RAY001 finding, or a notebook's cell is not valid Python.
- *Was not read.* A config file or a manifest is broken, too large or a template, so its values are
  unknown.

## Limits

The code of installed packages is never followed, and that is not reported here. `--show-jobs` lists
where a job hands its objects to one.
"""
