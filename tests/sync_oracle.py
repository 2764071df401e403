"""Generates small worker programs, and finds out by running them whether their ranks agree.

`python tests/sync_oracle.py 3000` prints how raylint does on that many programs.
"""

import itertools
import random
import sys
import tempfile
from collections import Counter
from pathlib import Path

from fixture_cases import check

WORKERS = 3
FLAG, PARITY = (False, True), (0, 1)
SETTINGS = {"a": FLAG, "b": FLAG, "n": (1, 2), "m": (0, 1, 3), "start": PARITY, "step": PARITY}
CONFIGS = [dict(zip(SETTINGS, each, strict=True)) for each in itertools.product(*SETTINGS.values())]
BY_RANK = ["rank == 0", "rank != 0", "rank > 0", "not rank", "rank < 2", "rank % 2 == 1", "flag"]
UNIFORM = ['config["a"]', 'not config["a"]', 'config["b"]', "step % 2 == 0", "rank >= 0"]
IMPORTS = """\
import json
from ray.train import ScalingConfig, get_context, report
from ray.train.torch import TorchTrainer
"""
ENTRY = """\
def train_func(config):
    helper_0(config, get_context().get_world_rank(), config["step"])
"""
LAUNCH = f"""\
scaling = ScalingConfig(num_workers={WORKERS})
TorchTrainer(train_func, train_loop_config=json.load(open("c.json")), scaling_config=scaling).fit()
"""


class Generator:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.helpers = self.random.randint(1, 3)

    def functions(self):
        lines = []
        for number in range(self.helpers):
            self.number = number
            lines += [f"def helper_{self.number}(config, rank, step):", "    flag = False"]
            lines += self.block(depth=1, in_loop=False)
        return "\n".join(lines) + "\n" + ENTRY

    def condition(self):
        by_rank, uniform = self.random.choice(BY_RANK), self.random.choice(UNIFORM)
        forms = [by_rank, uniform, uniform, f"{by_rank} and {uniform}", f"{uniform} or {by_rank}"]
        return self.random.choice(forms)

    def block(self, depth, in_loop):
        statements = (self.statement(depth, in_loop) for _ in range(self.random.randint(1, 3)))
        return ["    " + line for statement in statements for line in statement]

    def statement(self, depth, in_loop):
        kinds = ["report", "report", "pass", "flag", "call"]
        kinds += ["if", "if", "both", "mirror", "for", "while", "try", "exit"] if depth < 4 else []
        kind = self.random.choice(kinds)

        def inner(in_loop=in_loop):
            return self.block(depth + 1, in_loop)

        if kind == "if":
            return [f"if {self.condition()}:", *inner()]
        if kind == "both":
            return [f"if {self.condition()}:", *inner(), "else:", *inner()]
        if kind == "mirror":
            same = inner()
            return [f"if {self.condition()}:", *same, "else:", *same]
        passes = 'config["n"]' if depth % 2 else 'config["m"]'
        if kind == "for":
            steps = f'range(config["start"], config["start"] + {passes})'
            return [f"for step in {steps}:", *inner(in_loop=True)]
        if kind == "while":
            count = f"count_{depth}"
            head = [f"{count} = 0", f"while {count} < {passes}:", f"    {count} += 1"]
            return [*head, *inner(in_loop=True)]
        if kind == "try":
            if self.random.random() < 0.5:
                return ["try:", *inner(), "finally:", "    report({})"]
            thrown = [f"    if {self.condition()}:", "        raise KeyError"]
            return ["try:", *thrown, *inner(), "except KeyError:", *inner()]
        if kind == "exit":
            leaves = self.random.choice(["return", "break", "continue"] if in_loop else ["return"])
            return [f"if {self.condition()}:", f"    {leaves}"]
        if kind == "call" and self.number + 1 < self.helpers:
            callee = self.random.randint(self.number + 1, self.helpers - 1)
            return [f"helper_{callee}(config, rank, step)"]
        return [{"report": "report({})", "flag": "flag = True"}.get(kind, "pass")]


def ranks_agree(functions):
    reports = []
    namespace = {"report": reports.append}
    exec(functions, namespace)

    def count(config, rank):
        reports.clear()
        namespace["helper_0"](config, rank, config["step"])
        return len(reports)

    return all(len({count(config, rank) for rank in range(WORKERS)}) == 1 for config in CONFIGS)


def compare(seeds, folder):
    """The seeds, by whether the ranks agree and whether raylint reports the program."""
    programs = {seed: Generator(seed).functions() for seed in seeds}
    for seed, functions in programs.items():
        (folder / f"program_{seed}.py").write_text(IMPORTS + functions + LAUNCH)
    flagged = {Path(finding.span.path).stem for finding in check(folder, "RAY301")}
    return {
        seed: (ranks_agree(functions), f"program_{seed}" in flagged)
        for seed, functions in programs.items()
    }


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        verdicts = compare(range(int(sys.argv[1])), Path(scratch))
    tally = Counter(verdicts.values())
    agreeing, diverging = (tally[agree, True] + tally[agree, False] for agree in (True, False))
    print(f"alarms on {tally[True, True]} of {agreeing} programs whose ranks agree")
    print(f"found {tally[False, True]} of {diverging} programs whose ranks diverge")
    print("seeds:", [seed for seed, (agree, flagged) in verdicts.items() if agree == flagged])
