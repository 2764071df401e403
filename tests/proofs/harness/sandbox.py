"""Runs scripts on a local Ray that can reach nothing but loopback, and leaves nothing behind."""

import fcntl
import json
import math
import os
import select
import shutil
import site
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from proofs.harness.disks import keep_ray_from_asking_for_its_cloud, wipe_disks
from proofs.harness.environments import Environment
from proofs.harness.isolation import CannotIsolate, isolation
from proofs.harness.linting import ENTRY, Program, write_program
from proofs.harness.model import Node
from proofs.harness.symptoms import Outcome

INSIDE = Path(__file__).with_name("inside")
DEADLINE_S = 120
HANG_TIMEOUT_S = 10
"""Binds the repaired script too: no rank may fall this far behind on a loaded machine."""

_RAY_VARIABLES = {
    # Stay on this host.
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    "GLOO_SOCKET_IFNAME": "lo",
    "NCCL_SOCKET_IFNAME": "lo",
    # Nothing else can connect, and a token would be lost when HOME is emptied between runs.
    "RAY_AUTH_MODE": "disabled",
    # Turn a hang in `report` into an error. The variable was renamed in Ray 2.52.
    "RAY_TRAIN_COLLECTIVE_TIMEOUT_S": str(HANG_TIMEOUT_S),
    "RAY_TRAIN_REPORT_BARRIER_TIMEOUT_S": str(HANG_TIMEOUT_S),
    # Leave what workers print in their log files, where it is whole as soon as the run ends.
    "PYTHONUNBUFFERED": "1",
    "RAY_LOG_TO_DRIVER": "0",
    "RAY_TRAIN_ENABLE_PRINT_PATCH": "0",
    # Spend no time on idle workers, spare threads or slow polling.
    "RAY_enable_worker_prestart": "0",
    "RAY_prestart_worker_first_driver": "0",
    "RAY_worker_niceness": "0",
    "RAY_TRAIN_HEALTH_CHECK_INTERVAL_S": "0.2",
    "OMP_NUM_THREADS": "1",
}
_LOGICAL_GPUS = ["96", "97", "98", "99"]
"""Numbers that no host has, so that the CPU tier finds no real GPU wherever it runs."""
_INHERITED = ("PATH", "LANG", "USER", "LD_LIBRARY_PATH", "LD_PRELOAD", "CUDA_DEVICE_ORDER")


@dataclass(frozen=True)
class Setup:
    """Scripts with equal setups share a cluster."""

    environment: Environment
    variables: Mapping[str, str]
    has_real_gpus: bool
    nodes: tuple[Node, ...] = ()
    gpus: int = len(_LOGICAL_GPUS)
    """The cluster sees no more, so that a case runs alike on a host with eight."""

    @property
    def visible_gpus(self) -> str:
        if not self.has_real_gpus:
            return ",".join(_LOGICAL_GPUS[: self.gpus])
        allowed = os.environ.get("CUDA_VISIBLE_DEVICES") or ",".join(map(str, range(self.gpus)))
        return ",".join(allowed.replace(" ", "").split(",")[: self.gpus])


class OutOfTime(Exception):
    pass


class Sandbox:
    def __init__(self, setup: Setup, time_left: Callable[[], float], holds_lock: bool) -> None:
        if setup.nodes and not isolation().can_mount:
            raise CannotIsolate("a cluster of several nodes needs `unshare`, for the nodes' disks")
        self.setup, self._time_left = setup, time_left
        self._successes: dict[str, Outcome] = {}
        python = self._python = setup.environment.installation.python()
        self._forks = not setup.has_real_gpus and not os.environ.get("RAYLINT_PROOF_NO_FORK")
        nodes = json.dumps([asdict(node) for node in setup.nodes])
        with ExitStack() as stack:
            if not holds_lock:
                stack.enter_context(only_ray_on_this_machine())
            # Not under TMPDIR, which may be too long for the paths of Ray's sockets.
            self._root = Path(stack.enter_context(tempfile.TemporaryDirectory("", "rl", "/tmp")))
            self._empty_folders()
            self._host = stack.enter_context(
                subprocess.Popen(
                    [*isolation().command, python, INSIDE / "host.py", nodes],
                    env=self._variables(),
                    cwd=self._root,
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    text=True,
                )
            )
            self.close = stack.pop_all().close

    @property
    def is_open(self) -> bool:
        return self._host.poll() is None

    def run(
        self,
        program: Program,
        *,
        patch: str,
        needs_cluster: bool,
        fresh_imports: bool,
        rerun: bool = False,
    ) -> Outcome:
        """Many proofs share a remedy, so a program that has succeeded here is not run again."""
        key = json.dumps([program, patch, needs_cluster, fresh_imports])
        outcome = self._successes.get(key) or self._run(
            program, patch, needs_cluster, fresh_imports
        )
        if outcome.succeeded and not rerun:
            self._successes[key] = outcome
        return replace(outcome)  # Nothing of the copy has been read yet.

    def _run(
        self, program: Program, patch: str, needs_cluster: bool, fresh_imports: bool
    ) -> Outcome:
        self._empty_folders()
        write_program(program, self._root / "project")
        (self._root / "patch.py").write_text(patch)
        # A process that was started ahead of time has a log already, and may yet serve this run.
        earlier_logs = {log for log in self._worker_logs() if _has_been_used(log)}
        request = {
            "ray": self.setup.environment.ray,
            "script": str(self._root / "project" / ENTRY),
            "needs_cluster": needs_cluster,
            "gpus": self.setup.gpus,
            "fork_workers": self._forks,
            "fork_driver": self._forks and needs_cluster and not fresh_imports,
            "deadline": DEADLINE_S,
        }
        print(json.dumps(request), file=self._host.stdin, flush=True)
        while not select.select([self._host.stdout], [], [], 1)[0]:
            if self._time_left() <= 0:
                self.close()
                raise OutOfTime
        reply = self._host.stdout.readline()
        if not reply:
            raise RuntimeError(f"Ray {self.setup.environment.name} did not start; see stderr")
        outcome = Outcome(
            json.loads(reply),
            (self._root / "driver.log").read_text(errors="replace"),
            "".join(
                log.read_text(errors="replace")
                for log in sorted(self._worker_logs() - earlier_logs)
            ),
        )
        if outcome.status is None:
            self.close()  # The job may still hold the cluster's resources.
        return outcome

    def _empty_folders(self) -> None:
        if self.setup.nodes:
            needed = [self._root, INSIDE, self._python, Path(sys.prefix), Path(sys.base_prefix)]
            wipe_disks(self._root, len(self.setup.nodes), needed)
        for name in ("project", "home", "tmp"):
            # Nodes have their own folders mounted on the last two.
            if name == "project" or not self.setup.nodes:
                shutil.rmtree(self._root / name, ignore_errors=True)
            (self._root / name).mkdir(exist_ok=True)
        keep_ray_from_asking_for_its_cloud(self._root / "home")

    def _worker_logs(self) -> set[Path]:
        return set(self._root.glob("ray/session_latest/logs/worker-*"))

    def _lent_folders(self) -> list[str]:
        """The GPU kit's Ray is on PYTHONPATH, where it would hide an older one."""
        if self.setup.environment.installation.requirements:
            return []
        folders = os.environ.get("PYTHONPATH", "").split(os.pathsep)
        return [os.path.abspath(folder) for folder in folders if folder]

    def _variables(self) -> dict[str, str]:
        return {
            **{name: os.environ[name] for name in _INHERITED if name in os.environ},
            "CUDA_VISIBLE_DEVICES": self.setup.visible_gpus,
            **_RAY_VARIABLES,
            "RAY_TRAIN_V2_ENABLED": str(int(self.setup.environment.is_v2)),
            "HOME": str(self._root / "home"),
            "TMPDIR": str(self._root / "tmp"),
            "RAY_TMPDIR": str(self._root),
            "PYTHONPATH": os.pathsep.join([str(INSIDE), *self._lent_folders()]),
            "PYTHONUSERBASE": site.getuserbase(),  # torch may lie under the real HOME.
            "PROOF_ROOT": str(self._root),
            **self.setup.variables,
        }


def _has_been_used(log: Path) -> bool:
    written = log.read_bytes()
    return b":actor_name:" in written or b":task_name:" in written


class Sandboxes:
    """Keeps one sandbox open for as long as the next script can use it."""

    def __init__(self, until: float = math.inf, *, holds_lock: bool = False) -> None:
        self.until, self._holds_lock = until, holds_lock
        self._current: Sandbox | None = None

    def get(self, setup: Setup) -> Sandbox:
        if self._time_left() <= 0:
            raise OutOfTime
        if not (self._current and self._current.is_open and self._current.setup == setup):
            self.close()
            self._current = Sandbox(setup, self._time_left, self._holds_lock)
        return self._current

    def _time_left(self) -> float:
        return self.until - time.monotonic()

    def close(self) -> None:
        if self._current:
            self._current.close()
            self._current = None


@contextmanager
def only_ray_on_this_machine() -> Iterator[None]:
    """Two at once would starve each other into false timeouts."""
    lock = os.open("/tmp/raylint-proofs.lock", os.O_RDONLY | os.O_CREAT, 0o644)
    try:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            print("waiting for another run of the proofs to finish", file=sys.stderr, flush=True)
            fcntl.flock(lock, fcntl.LOCK_EX)
        yield
    finally:
        os.close(lock)
