"""How a proof is declared."""

import enum
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from proofs.harness.environments import NEWEST, Environment
from proofs.harness.symptoms import Outcome, Symptom


class Fix(enum.Enum):
    """The options that make raylint repair the script."""

    SAFE = "--fix"
    UNSAFE = "--fix --unsafe-fixes"


@dataclass(frozen=True)
class StandIn:
    """What takes the place of something that the host lacks, usually CUDA."""

    fakes: str
    """For the docs, to follow "The stand-in fakes"."""
    patch: str | tuple[str, ...] = ()
    """Files to run first in the driver and in each worker, with that word as their `__name__`."""

    @property
    def replaces_gpu(self) -> bool:
        return "CUDA" in self.fakes or "GPU" in self.fakes


FAKE_CUDA = StandIn(
    "CUDA, with logical GPUs, a device tag on tensors in main memory, and gloo for NCCL",
    patch="../fake_cuda.py",
)


@dataclass(frozen=True)
class Baseline:
    """A Ray on which the unrepaired script works, and the labels that the repair must reproduce."""

    on: Environment
    same: Sequence[str]


@dataclass(frozen=True, order=True)
class Node:
    """One machine of a cluster."""

    cpus: int
    gpus: int = 0
    """Logical ones, of which a node has at most four."""


@dataclass(frozen=True)
class OnCuda:
    """How a GPU case shows that it did not pass on the CPU."""

    label: str
    """Under which each worker prints its device, or a tuple of devices."""
    workers: int = 1
    runs: Sequence[str] = ("script", "repaired")
    """Leave one out only if it fails before it prints, or is meant to stay on the CPU."""

    def holds(self, run: Outcome) -> bool:
        printed = run.values(self.label)
        devices = [d for each in printed for d in (each if isinstance(each, tuple) else [each])]
        return len(printed) >= self.workers and all(str(d).startswith("cuda") for d in devices)


@dataclass(frozen=True)
class Proof:
    script: str
    """A file beside `proof.py`, or a folder that holds `main.py` and whatever else it needs."""
    symptom: Symptom
    repair: Fix | str
    """Where raylint has no fix, the script or folder that follows the documented remedy."""
    on: Sequence[Environment] = (NEWEST,)
    cured: Callable[[Outcome], bool] | None = None
    """What must be true of the repaired run, besides that it succeeds without the symptom."""
    stand_in: StandIn | None = None
    gpus: int = 0
    """Real GPUs needed. Any number above 0 puts the proof in the GPU tier."""
    on_cuda: OnCuda | None = None
    variables: Mapping[str, str] = field(default_factory=dict)
    """Environment variables for the cluster and the driver."""
    nodes: Sequence[Node] = ()
    """The head, where the driver runs, and the other machines. By default there is one."""
    attempts: int = 1
    """For a race: the symptom must show in one of so many runs."""
    needs_cluster: bool = True
    fresh_imports: bool = False
    """Start the driver with nothing imported, as it always is when no cluster is needed."""
    also_select: Sequence[str] = ()
    """Other rules, or prefixes, that take part in the fix and must be silent after it."""
    pinned: bool = False
    """Let raylint find the target Ray in the folder's pins, rather than in `--ray-version`."""
    repaired_on: Environment | None = None
    """For a remedy that changes the pins."""
    baseline: Baseline | None = None

    def __post_init__(self) -> None:
        if self.gpus and not (self.on_cuda and self.on_cuda.runs):
            raise ValueError(f"the GPU case of {self.script} needs `on_cuda=`")
