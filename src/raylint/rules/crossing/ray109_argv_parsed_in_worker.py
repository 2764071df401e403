"""A worker or trial parses the command line, which there is Ray's own.

Its process is `default_worker.py --node-ip-address=...`. So `parse_args()` exits with `unrecognized
arguments`, while `parse_known_args()` and `sys.argv` silently miss the flags that you gave the
script. Click, Hydra and their like fare no better. The same happens at the top level of a module
that the worker imports.

## Bad

```python
import argparse

from ray.train.torch import TorchTrainer

parser = argparse.ArgumentParser()
parser.add_argument("--epochs", type=int, default=1)


def train_func():
    print(parser.parse_args().epochs)


TorchTrainer(train_func).fit()
```

## Good

```python
import argparse

from ray.train.torch import TorchTrainer

parser = argparse.ArgumentParser()
parser.add_argument("--epochs", type=int, default=1)


def train_func(config):
    print(config["epochs"])


TorchTrainer(train_func, train_loop_config=vars(parser.parse_args())).fit()
```

## Limits

The rule is silent on a parser that is given a list, in a worker that sets `sys.argv`, and where
`sys.argv` is only shown or gives the program's name. A module's top level is checked only if the
job uses something from that module.
"""

from raylint.analysis.queries.unseen import may_hide
from raylint.analysis.trace.logic import FALSE
from raylint.analysis.trace.runs import Side
from raylint.analysis.trace.steps import Call, Frame
from raylint.rules.base import Rule
from raylint.rules.crossing.command_lines import (
    argv_reads,
    is_lenient,
    parser_name,
    parses_own_line,
    sets_argv,
)
from raylint.rules.crossing.worker_imports import imported_by, imports_for_itself, receiver_of


class ArgvParsedInWorker(Rule):
    code = "RAY109"
    sides = Side.WORKER | Side.TRAINABLE

    def check_job(self) -> None:
        run, receiver = self.run, receiver_of(self.job)
        modules = [] if "register_pickle_by_value" in self.program.file.text else imported_by(run)
        frames = [each.frame for each in modules]
        calls = [call for each in modules for call in each.calls]
        if sets_argv(frames, calls):
            return
        is_set = may_hide(run, "^argv$") or sets_argv(run.frames, run.calls())
        if not is_set:
            self._check(run.frames, run.calls(), f"this runs in each {receiver}")
        if not is_set or not imports_for_itself(run):
            self._check(frames, calls, f"each {receiver} runs this again as it imports the module")

    def _check(self, frames: list[Frame], calls: list[Call], where: str) -> None:
        logic = self.run.logic
        parses = [c for c in calls if parses_own_line(c) and logic.barring_errors(c.path) != FALSE]
        problem = f"{where}, where the command line is Ray's own"
        remedy = f"read it only on the driver, and pass the values in {self.job.config_name}"
        for call in parses:
            outcome = "ignores your flags" if is_lenient(call) else "exits with a usage error"
            caller = call.frame.call
            is_helper = caller is not None and caller.frame.call is not None
            self.report(
                call.site,
                f"{problem}, so {parser_name(call)}() {outcome}; {remedy}",
                causes=[
                    (caller.site, "it is called from here")
                    if caller and is_helper
                    else (self.job.site, "this is the job")
                ],
            )
        if not parses and (site := next(argv_reads(frames, self.program.file), None)):
            self.report(
                site,
                f"{problem}, so sys.argv lacks your arguments; {remedy}",
                causes=[(self.job.site, "this is the job")],
            )
