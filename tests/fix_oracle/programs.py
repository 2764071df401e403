"""Seeded programs, each with a fixable hazard or two among awkward surroundings."""

import random
import re
from textwrap import indent

from fix_oracle.stand_ins import WORKERS

HELPERS = """\
def get_device(name):
    return name


def field(name):
    return name


class Stopper:
    def __init__(self):
        self.count = 0

    def tick(self):
        self.count += 1


def running_mean(buffer, value):
    buffer.lerp_(value, 0.5)
"""
RAY_NAMES = {
    "ray.train": ("report", "get_context", "ScalingConfig", "RunConfig", "Checkpoint"),
    "ray.train.torch": ("TorchTrainer", "prepare_model"),
}
RANK_TESTS = ["rank == 0", "not rank", "rank < 1", "is_first"]


class Generator:
    """Each hazard adds lines to the parts of one script, in which `@name` is a name of Ray's."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.top, self.setup, self.loop, self.end, self.after = [], [], [], [], []
        self.imports = {"import torch"}
        self.workers, self.use_gpu, self.resources = WORKERS, False, ""
        self.lr, self.run_config, self.other_script = "0.1", "", ""

    def pick(self, *options):
        return self.random.choice(options)

    def happens(self, chance=0.25):
        return self.random.random() < chance

    def report_on_rank_zero(self):
        self.imports |= {"import collections", "import wandb", "from helpers import Stopper"}
        setup, for_all, for_first, value = self.pick(
            ("", "", "", "loss.item()"),
            ("", "", "", 'config["lr"] * step'),
            ("", "", "score = loss.item()", "score"),
            ("best = None", "", "best = loss.item()", "best + 1"),
            ("seen = []", "", "seen.append(step)", "seen[-1]"),
            ("seen = []", "seen.append(step)", "", "seen[-1]"),
            ("seen = []", "if rank == 0:\n    seen.append(step)", "", "max(seen)"),
            ("seen = []", "if rank == 0:\n    seen += [step]", "", "1 / len(seen)"),
            ("seen = []\nalias = seen", "", "alias.append(step)", "seen[0]"),
            ("stats = {}", "", "stats.update(step=step)", 'stats["step"]'),
            ("stats = {}", "", 'stats.setdefault("step", step)', 'stats["step"]'),
            ("stats = {}", 'if rank == 0:\n    stats[f"s{step}"] = 1', "", 'stats[f"s{step}"]'),
            ("seen = collections.deque()", "", "seen.append(step)", "seen[-1]"),
            ("counts = collections.Counter()", "", 'counts.update("a")', '1 / counts["a"]'),
            ("watch = Stopper()", "", "watch.tick()", "1 / watch.count"),
            ("watch = Stopper()", "if rank == 0:\n    watch.tick()", "", "1 / watch.count"),
            ("hits = torch.zeros(1)", "", "hits.add_(1)", "1 / hits.item()"),
            ("hits = 0", "if rank == 0:\n    hits += 1", "share = 2", "step / hits"),
            ("if rank == 0:\n    wandb.init()", "", "", "wandb.run.id"),
            ("run = wandb.init() if rank == 0 else None", "", "", "step"),
            ("names = ['a']", "", "", "names[rank]"),
            ("", "", "", "1 / (1 - rank)"),
            ("numbers = iter(range(99))", "", "", "next(numbers)"),
        )
        more_setup, tick, condition, reset = self.pick(
            *[("", "", "", "")] * 4,
            ("", "", "step % 2 == 0", ""),
            ("", "", 'config["lr"] > 0', ""),
            ("window = []", "window.append(step)", "len(window) >= 2", "window.clear()"),
            ("due = Stopper()", "due.tick()", "due.count >= 2", "due.count = 0"),
            ("last = -2", "", "step - last >= 2", "last = step"),
            ("queue = collections.deque()", "queue.append(1)", "len(queue) > 1", "queue.clear()"),
            ("level = torch.zeros(1)", "level += 1", "level.item() > 1", "level.zero_()"),
            ("", "", "loss.item() > 0.5", ""),
        )
        self.setup += [setup, more_setup]
        body = _lines(for_first, f'@report({{"value": {value}}})', reset)
        test = self.pick(*RANK_TESTS)
        if condition and self.happens(0.5):
            body = f"if {condition}:\n{_indented(body)}"
        elif condition:
            test = f"{test} and {condition}"
        self.loop += [for_all, tick, f"if {test}:\n{_indented(body)}"]

    def tensor_in_metrics(self):
        value = self.pick(
            "loss",
            "loss.detach()",
            "loss if loss > 0.5 else 0.0",
            "max(0.5, loss)",
            "loss * 2 + 1",
            "-loss",
            "model(inputs).sum()",
            "model(inputs)[0]",
        )
        made = self.pick(f'{{"loss": {value}}}', f"dict(loss={value}, step=step)")
        if self.happens(0.3):
            self.loop.append(f"@report({made})")
            return
        if self.happens():
            self.top.append(f"def summary(model, inputs, loss, step):\n    return {made}")
            made = "summary(model, inputs, loss, step)"
        self.setup.append("kept = []")
        reader = self.pick(
            "",
            "print(metrics)",
            'print(metrics["loss"])',
            'print(torch.exp(torch.as_tensor(metrics["loss"]).clone()))',
            'print(type(metrics["loss"]).__name__)',
            "kept.append(metrics)",
            "kept = [*kept, metrics]",
            "kept.extend(metrics.values())",
            "kept += [{**metrics}]",
            "print([type(each).__name__ for each in metrics.values()])",
            "print((lambda loss, **_: type(loss).__name__)(**metrics))",
            'print(type(metrics.copy()["loss"]).__name__)',
            'print(type(dict(metrics)["loss"]).__name__)',
            'print(type({"outer": metrics}["outer"]["loss"]).__name__)',
            'print(list(map(lambda key: type(metrics[key]).__name__, ["loss"])))',
            "with torch.no_grad():\n    loss.mul_(2)",
            "loss /= 2",
        )
        parts = [reader, "@report(metrics)"]
        self.loop += [f"metrics = {made}", *(parts if self.happens(0.5) else reversed(parts))]
        self.end.append(
            'print([type(e["loss"] if type(e) is dict else e).__name__ for e in kept])'
            if "kept" in reader
            else ""
        )

    def captured_cuda_tensor(self):
        self.use_gpu = True
        self.imports.add("from helpers import running_mean")
        made = self.pick(
            "torch.ones(2).cuda()", 'torch.ones(2, device="cuda")', 'torch.ones(2).to("cuda")'
        )
        self.top.append(f"scale = {made}")
        use = self.pick(
            "print(inputs * scale)",
            "print(inputs * scale.to(inputs.dtype))",
            "print(inputs * scale.to(inputs.device))",
            "print(inputs * scale.float())",
            "print(inputs[0] + scale[:])",
            "print([inputs * scale for _ in range(2)])",
            "scale.mul_(2)\nprint(inputs * scale)",
            "scale[:1].add_(1)\nprint(inputs * scale)",
            "scale[0] = step\nprint(inputs * scale)",
            "running_mean(scale, inputs[0])\nprint(inputs * scale)",
            "torch.add(scale, 1, out=scale)\nprint(inputs * scale)",
            "torch.nn.init.constant_(scale, step)\nprint(inputs * scale)",
            "alias = scale\nalias += 1\nprint(inputs * scale)",
        )
        if self.happens(0.6):
            self.top.append(f"def scaled(inputs, step):\n{_indented(use)}")
            use = "scaled(inputs, step)"
        self.loop.append(use)
        on_driver = "print(torch.ones(2).cuda() * scale)"
        if self.happens(0.15):
            self.after.append(on_driver)
        elif self.happens(0.15):
            self.top.append(f"def predict():\n    {on_driver}")
            self.other_script = "from job import predict\n\npredict()\n"

    def tensor_left_on_cpu(self):
        self.use_gpu = True
        self.setup.append("target = torch.ones(4, 1)")
        self.loop.append(
            self.pick(
                "print(model(inputs) - target)",
                "print(torch.nn.functional.mse_loss(model(inputs), target))",
                "print(torch.cat([model(inputs), target]))",
                "print(model(inputs) * (target + 1))",
                "torch.add(model(inputs).detach(), 1, out=target)\nprint(target)",
                "target.add_(model(inputs).detach())\nprint(target)",
                "target += model(inputs).detach()\nprint(target)",
            )
        )

    def idle_gpus(self):
        self.use_gpu, self.resources = True, ', resources_per_worker={"GPU": 2}'
        self.lr = self.pick(
            "0.1",
            "0.1 * scaling.num_workers",
            "0.01 * scaling.num_gpus_per_worker",
            '0.01 * scaling.resources_per_worker["GPU"]',
            '0.01 * getattr(scaling, "num_gpus_per_worker")',
            '0.01 * vars(scaling)["num_gpus_per_worker"]',
        )

    def wrapper_attribute(self):
        self.workers = 1
        self.loop.append(self.pick("print(inputs.to(model.device))", "print(model.module.bias)"))

    def shared_folder(self):
        self.workers = 1
        self.imports |= {"import os", "import tempfile"}
        save = 'torch.save(step, os.path.join(folder, "{}.pt"))'.format
        lines = [save("last"), self.pick("", "", f"if step == 1:\n    {save('best')}")]
        lines += [self.pick("", "", 'print(os.path.exists(f"{folder}/last.pt"))')]
        self.random.shuffle(lines)
        (self.setup if self.happens() else self.loop).append("folder = tempfile.gettempdir()")
        self.loop += [*lines, "@report({}, checkpoint=@Checkpoint.from_directory(folder))"]
        load = 'print(torch.load(os.path.join(tempfile.gettempdir(), "last.pt")))'
        if self.happens(0.15):
            self.after.append(load)
        elif self.happens(0.15):
            self.other_script = f"import os\nimport tempfile\n\nimport torch\n\n{load}\n"

    def run_config_arguments(self):
        self.top.append('def verbosity():\n    print("logging is set up")\n    return 1')
        self.top.append("def quiet():\n    return 0")
        place = self.pick('storage_path="runs"', 'local_dir="runs"', 'local_dir="/runs"', "")
        noise = self.pick("", "verbose=1", "verbose=verbosity()", "verbose=quiet()")
        arguments = ", ".join(filter(None, (place, noise)))
        self.run_config = f", run_config=@RunConfig({arguments})"

    def mutable_default(self):
        self.imports.add("from dataclasses import dataclass")
        self.top.append('def sizes():\n    print("reading the sizes")\n    return [1, 2]')
        default = self.pick("[]", "[8, 4]", "[width]", "[width] * 2", "sizes()", "[*widths]")
        definition = f"@dataclass\nclass Options:\n    layers: list = {default}"
        if self.happens():
            definition = f"for width in (1, 2):\n{_indented(definition)}\n    made.append(Options)"
        self.top += ["width, widths, made = 3, [5], []", definition]
        self.top.append(self.pick("", "", "width = 7", "widths.append(6)"))
        self.top.append("class Large(Options):\n    pass")
        reader = self.pick("Options().layers", "Options.layers", "Large.layers", "Large().layers")
        self.after.append(f"print({reader}, [each().layers for each in made], Options().layers)")

    def files(self):
        hazards = [self.report_on_rank_zero] * 4 + [self.tensor_in_metrics] * 3
        hazards += [self.captured_cuda_tensor] * 2
        hazards += [self.tensor_left_on_cpu, self.wrapper_attribute, self.shared_folder]
        on_driver = [self.idle_gpus, self.run_config_arguments, self.mutable_default]
        self.pick(*hazards)()
        if self.happens(0.4):
            self.pick(*on_driver)()
        if self.happens():
            self.setup.append(f"{self.pick('float', 'next', 'getattr', 'os_', 'report_')} = 3")
        files = {"job.py": self._script(), "helpers.py": HELPERS}
        return files | ({"other.py": self.other_script} if self.other_script else {})

    def _script(self):
        device = ', device="cuda"' if self.use_gpu else ""
        step = _lines(
            f"inputs = torch.randn(4, 2{device})",
            "loss = model(inputs).pow(2).mean()",
            "optimizer.zero_grad()\nloss.backward()\noptimizer.step()",
            *self.loop,
        )
        worker = _lines(
            "rank = @get_context().get_world_rank()\nis_first = rank == 0",
            "model = @prepare_model(torch.nn.Linear(2, 1))",
            'optimizer = torch.optim.SGD(model.parameters(), lr=config["lr"])',
            *self.setup,
            f"for step in range({self.pick(4, 13)}):\n{_indented(step)}",
            *self.end,
            "print(model.weight)",
        )
        launch = _lines(
            f"scaling = @ScalingConfig(num_workers={self.workers}, use_gpu={self.use_gpu}"
            f"{self.resources})",
            f'@TorchTrainer(train_func, train_loop_config={{"lr": {self.lr}}}, '
            f"scaling_config=scaling{self.run_config}).fit()",
            *self.after,
        )
        ending = self.pick("main()", "main()\nimport os", 'if __name__ == "__main__":\n    main()')
        body = _lines(
            *self.top,
            f"def train_func(config):\n{_indented(worker)}",
            f"def main():\n{_indented(launch)}",
            'if __name__ == "__main__":\n    main()' if self.other_script else ending,
        )
        return self._with_imports(body) + "\n"

    def _with_imports(self, body):
        lines = sorted(self.imports)
        for module, names in RAY_NAMES.items():
            alias = module.replace(".", "_")
            statement, prefix = self.pick(
                (f"import {module}", f"{module}."),
                (f"import {module} as {alias}", f"{alias}."),
                (f"from {module} import {', '.join(names)}", ""),
            )
            lines.append(statement)
            body = re.sub(rf"@(?=(?:{'|'.join(names)})\b)", prefix, body)
        self.random.shuffle(lines)
        return _lines(*lines, "from helpers import *" if self.happens() else "", body)


def _lines(*parts):
    return "\n".join(filter(None, parts))


def _indented(text):
    return indent(text, "    ")
