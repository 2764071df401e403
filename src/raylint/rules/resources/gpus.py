"""What a job's workers reserve, and which GPUs they use."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

import libcst as cst

from raylint.analysis.queries.guards import is_unavoidable
from raylint.analysis.queries.unseen import may_hide
from raylint.analysis.trace.defaults import is_stated
from raylint.analysis.trace.devices import (
    MOVES,
    cuda_is_available,
    destination,
    device_named,
    is_move,
)
from raylint.analysis.trace.logic import FALSE, RANK
from raylint.analysis.trace.paths import leading_text
from raylint.analysis.trace.runs import Job, Run
from raylint.analysis.trace.steps import Call
from raylint.analysis.trace.tags import How
from raylint.analysis.trace.values import (
    NONE,
    YES,
    Choice,
    Device,
    Dict,
    Kind,
    Obj,
    Place,
    Text,
    Unknown,
    Value,
    default_of,
    exact_items,
    fixed,
    is_none,
    kind_of,
    made_by,
    options_of,
)
from raylint.knowledge import gpus as known
from raylint.knowledge.known import KNOWN
from raylint.knowledge.libraries.ray import PREPARE_LOADER, PREPARE_MODEL, SCALING_CONFIGS
from raylint.knowledge.tensors import CUDA_TENSOR_CLASSES
from raylint.source.parsing import Site

_MAY_ADDRESS_A_GPU = r"^to$|cuda|device|gpu|parallel|pipe|llm|replicate|dispatch"
# An `&` beside an angle bracket, as in `2>&1`, only redirects.
_NEXT_COMMAND = re.compile(r"(?:[;|\n`]|\$\(|(?<![<>])&(?!>))[;&|\s]*")
_BEFORE_THE_PROGRAM = re.compile(
    r"^(?:[\s(]|(?:sudo|nohup|time|env|\w+=\S*)\s)*(?:/(?:usr/)?s?bin/)?"
)


class GpuEntry(NamedTuple):
    """The `"GPU"` entry of `resources_per_worker`."""

    site: Site
    gpus: float
    is_fixed: bool
    value: Value
    resources: Dict


def gpu_entries(job: Job) -> list[GpuEntry]:
    """The entry, where its count is fixed or has a default; several if the dict is chosen."""
    entries = []
    for resources in _by_default(job, job.resources):
        if type(resources) is Dict and "GPU" in resources.entries:
            whole = resources.slots.get("GPU")
            for value in _by_default(job, whole):
                count = fixed(default_of(value))
                is_fixed = (
                    value is whole and fixed(value) is not None and resources is job.resources
                )
                if type(count) in (int, float):
                    entries.append(
                        GpuEntry(_in_code(job, resources, "GPU"), count, is_fixed, value, resources)
                    )
    return entries


def _in_code(job: Job, resources: Dict, key: str) -> Site:
    """An entry of a config file is reported where the code uses it, not where it is loaded."""
    entry = resources.entries[key]
    is_loaded = resources.origin is not None and isinstance(entry.node, cst.Call)
    return (job.scaling.site if is_loaded and job.scaling else None) or entry


def _by_default(job: Job, value: Value | None) -> list[Value]:
    """The option that is taken when nothing is overridden, if that is known."""
    if type(value) is not Choice or job.run is None:
        return options_of(value)
    logic, base = job.run.logic, job.run.base
    live = [v for gate, v in value.options if logic.by_default(logic.both(gate, base)) != FALSE]
    return live if len(live) == 1 else []


class Misspelling(NamedTuple):
    """A key of `resources_per_worker` that is meant as one of Ray's own resources."""

    entry: Site
    written: str
    meant: str
    resources: Dict

    @property
    def key(self) -> Site:
        node = self.entry.node
        if isinstance(node, cst.DictElement):
            return self.entry.at(node.key)
        if isinstance(node, cst.Arg) and node.keyword is not None:
            return self.entry.at(node.keyword)
        if isinstance(node, cst.Subscript) and isinstance(index := node.slice[0].slice, cst.Index):
            return self.entry.at(index.value)
        return self.entry


def misspelled_resources(resources: Value | None) -> Iterator[Misspelling]:
    for option in options_of(resources):
        if type(option) is not Dict:
            continue
        for key, entry in option.entries.items():
            # Ray drops an entry whose amount is 0.
            is_wanted = any(
                fixed(default_of(each)) != 0 for each in options_of(option.slots.get(key))
            )
            if is_wanted and (meant := known.resource_meant(str(key))):
                yield Misspelling(entry, str(key), meant, option)


def placement_strategy(job: Job) -> str | None:
    """None if it is not known."""
    scaling, call = job.scaling, made_by(job.scaling, *SCALING_CONFIGS)
    given = scaling.slots.get("placement_strategy") if isinstance(scaling, Obj | Dict) else None
    given = given or (call.args.get("placement_strategy") if call is not None else None)
    strategy: str | None = "PACK" if given is None else fixed(given)
    return strategy


def uses_nccl(job: Job) -> bool:
    """Whether the job's process group is known to use NCCL if its workers have GPUs."""
    if not job.is_torchs:
        return False
    config = job.argument("torch_config")
    call = made_by(config, "ray.train.torch.TorchConfig")
    if call is None or type(config) is not Obj:
        return is_none(config)
    backend = config.slots.get("backend") or call.args.get("backend", 0)
    return is_none(backend) or known.is_nccl(str(fixed(backend)))


def unconditional_cuda_use(run: Run) -> Call | None:
    """The first call that needs a GPU whatever the worker's settings and surroundings are."""
    if _gives_up_without_cuda(run):
        return None
    uses = (call for call in run.calls() if _needs_cuda(call) and is_unavoidable(run, call))
    return next((c for c in uses if not c.context.handles("RuntimeError", "AssertionError")), None)


def _gives_up_without_cuda(run: Run) -> bool:
    """Whether the worker tests for a GPU, and raises or exits if there is none."""
    logic = run.logic
    without_cuda = logic.without(run.base, cuda_is_available(run))
    failures = (frame.failed for frame in run.frames if frame.failed != run.base)
    return any(logic.implies(without_cuda, failure) for failure in failures)


def gpu_by_default(call: Call) -> Value | None:
    """The setting that a model or tensor is moved to, if it names a GPU unless overridden."""
    target = call.args.get("device", 0) if call.method == "to" else None
    if naming := made_by(target, "torch.device"):
        target = naming.args.first
    is_setting = type(target) is Unknown and is_stated(target)
    return target if is_setting and str(fixed(default_of(target))).startswith("cuda") else None


def _needs_cuda(call: Call) -> bool:
    keywords = call.args.keywords
    if gpu_by_default(call):
        return True
    if call.name in KNOWN.gpu_keywords:
        return fixed(keywords.get(KNOWN.gpu_keywords[call.name])) in known.GPU_NAMES
    if call.name in known.NEEDS_CUDA or call.name in CUDA_TENSOR_CLASSES:
        return True
    device: Device | None = None
    if call.method in MOVES:
        # Other things have a `to` method, for which a number is no GPU.
        is_by_number = call.method == "to" and kind_of(call.args.first or NONE) is Kind.NUMBER
        is_torch = kind_of(call.result) is Kind.TENSOR or type(call.result) is Obj
        device = destination(call) if is_move(call) and (is_torch or not is_by_number) else None
    elif call.name == "torch.load":
        device = device_named(call.args.get("map_location", 1))
    elif call.name.startswith("torch.") and not call.name.startswith(known.ONLY_NAMES_A_DEVICE):
        device = device_named(keywords.get("device"))
    return device is not None and device.place is Place.CUDA and device.certain


def default_wrapping(run: Run) -> list[Call]:
    """The calls that put a model or batches on the worker's first GPU."""
    calls = run.calls(PREPARE_MODEL, PREPARE_LOADER)
    moves = (
        call.args.get("move_to_device", 1 if call.name == PREPARE_MODEL else 2) for call in calls
    )
    moving = [call for call, move in zip(calls, moves, strict=True) if fixed(move or YES) is True]
    # A trainer that is given no function runs one of Ray's own.
    trainer = run.job.call if run.job is not None and is_none(run.job.function) else None
    return moving + [
        call for call in (*run.calls(), trainer) if call and call.name in KNOWN.single_gpu_calls
    ]


def counts_its_devices(run: Run) -> bool:
    """Whether a framework is told a number of devices, which it then expects to find."""
    given = (call.args.keywords.get("devices") for call in run.calls(*KNOWN.gpu_keywords))
    return any(each is not None and fixed(each) not in ("auto", -1, 1) for each in given)


def may_use_other_gpus(run: Run) -> bool:
    return may_hide(run, _MAY_ADDRESS_A_GPU) or any(map(_may_address_other_gpu, run.calls()))


def _may_address_other_gpu(call: Call) -> bool:
    if call.name in KNOWN.multi_gpu_calls or _starts_other_code(call):
        return True
    keywords = call.args.keywords
    is_kept_on_one = made_by(keywords.get("strategy"), *KNOWN.single_gpu_calls) is not None
    if not is_kept_on_one and not all(is_none(keywords.get(k)) for k in known.MULTI_GPU_KEYWORDS):
        return True
    targets = [call.args.keywords.get("device"), call.args.keywords.get("map_location")]
    if call.method in MOVES or call.name in (
        "torch.device",
        "torch.cuda.set_device",
        "torch.cuda.device",
    ):
        targets += call.args.positional[:2]
    for placing in options_of(keywords.get("device_map")):
        targets += placing.slots.values() if type(placing) is Dict else [placing]
    if call.name in KNOWN.single_gpu_calls:
        tables = (each for each in call.args.values if type(each) is Dict)
        targets += (table.slots.get(key) for table in tables for key in known.DEVICE_KEYS)
    targets += exact_items(call.args.keywords.get("device_ids")) or ()
    return any(map(_is_other_gpu, filter(None, targets)))


def _starts_other_code(call: Call) -> bool:
    """A child process, or a thread, sees all of the worker's GPUs."""
    is_on_a_child = call.name.startswith("subprocess.") and "()" in call.name
    if is_on_a_child or not call.name.startswith(known.STARTS_OTHER_CODE):
        return False
    first = call.args.first or NONE
    if (splitting := made_by(first, "str.split", "shlex.split")) is not None:
        first = splitting.receiver or splitting.args.first or NONE
    words = exact_items(first)
    line = " ".join(map(_with_blanks, words or [first]))
    # Without a shell, a list of words is one command whatever they hold.
    is_one = words is not None and not fixed(call.args.keywords.get("shell"))
    commands = [line] if is_one else _NEXT_COMMAND.split(line)
    programs = (_BEFORE_THE_PROGRAM.sub("", each).split()[:1] for each in commands)
    return not all(each[0] in known.NO_GPU_WORK for each in programs if each)


def _with_blanks(text: Value) -> str:
    """The text, with a question mark for each piece that is not known."""
    return "".join(
        leading_text(each) or "?" for each in (text.parts if type(text) is Text else [text])
    )


def _is_other_gpu(target: Value) -> bool:
    if type(target) is Choice:
        return not _is_own_rank(target) and any(map(_is_other_gpu, options_of(target)))
    device = device_named(target)
    if device is None:
        # A device that cannot be told may well be the second one.
        is_dtype = target.type_name.startswith("torch.") and target.made_by is None
        return not (is_dtype or is_none(target) or _is_own_device(target))
    if device.place is not Place.CUDA:
        return False
    return bool(device.index) or type(target) is Text


def _is_own_rank(target: Choice) -> bool:
    """Whether the ranks count the GPUs up from 0, which leaves none between them for a second."""
    devices = [device_named(each) for each in options_of(target)]
    indices = {each and each.index for each in devices if not each or each.place is Place.CUDA}
    return bool(target.variance & RANK) and indices == set(range(len(indices)))


def _is_own_device(target: Value) -> bool:
    if type(target) is not Unknown:
        return type(fixed(target)) is bool
    return (
        target.how is How.INDEX
        or target.is_from(How.PROPERTY, "device", "dtype", "index")
        or target.is_from(How.ATTRIBUTE, "device", "dtype")
    )
