"""Keeps Ray off the network: whatever its settings, it asks cloud metadata addresses at start-up.

It gets a network namespace of its own. Where that is refused, the host must have no route out,
which is decided by reading its interfaces and routes, and never by connecting to anything.
"""

import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from proofs.harness.inside import network

_NETWORK = ("unshare", "--net")
# When the first process in a process namespace ends, the kernel ends the others.
_ALL = (*_NETWORK, "--pid", "--fork", "--kill-child", "--mount-proc")
_WITHOUT_PRIVILEGE = "--map-root-user"
_REJECTS = 0x200


class CannotIsolate(Exception):
    pass


@dataclass(frozen=True)
class Isolation:
    command: tuple[str, ...]
    """To put before the command that starts Ray."""

    @property
    def can_mount(self) -> bool:
        return "--mount-proc" in self.command

    def __str__(self) -> str:
        if self.command:
            return "in a network namespace with only loopback"
        return "on the host's own network, which has no route out"


@cache
def isolation() -> Isolation:
    if sys.platform != "linux":
        raise CannotIsolate("the proofs need Linux, to keep Ray off the network")
    refusal = "it is not installed"
    if os.environ.get("RAYLINT_PROOF_NO_UNSHARE"):
        refusal = "RAYLINT_PROOF_NO_UNSHARE is set"
    elif shutil.which("unshare"):
        for command in (
            _ALL,
            (*_ALL, _WITHOUT_PRIVILEGE),
            _NETWORK,
            (*_NETWORK, _WITHOUT_PRIVILEGE),
        ):
            trial = [*command, sys.executable, "-I", network.__file__]
            result = subprocess.run(trial, capture_output=True, text=True)
            if result.returncode == 0:
                return Isolation(command)
            refusal = result.stderr.strip().rpartition("\n")[2]
    if obstacle := _obstacle_on_this_network():
        raise CannotIsolate(
            f"Ray was not started. It asks cloud metadata addresses, `unshare` cannot keep it off "
            f"the network ({refusal}), and {obstacle}. Allow `unshare --net`, or use a host with "
            "only loopback, such as `docker run --network none`."
        )
    return Isolation(())


def _obstacle_on_this_network() -> str | None:
    try:
        routed = sorted(_routed_interfaces() - {network.LOOPBACK})
        up = network.interfaces_that_are_up()
    except (OSError, ValueError, IndexError) as error:
        return f"this host's interfaces and routes cannot be read ({error})"
    if routed:
        return f"this host has a route out through {', '.join(routed)}"
    # The kernel lists only its main IPv4 table there, and policy routing uses others.
    if others := [name for name in up if name != network.LOOPBACK]:
        return f"this host may have a route out, since {', '.join(others)} is up"
    return None if up else "this host's loopback is down"


def _routed_interfaces() -> set[str]:
    routes = [(row[0], row[3]) for row in _rows("route")[1:]]
    if Path("/proc/net/ipv6_route").exists():
        routes += [(row[9], row[8]) for row in _rows("ipv6_route") if len(row) > 9]
    # `*` stands for no interface, as in a black hole.
    return {name for name, flags in routes if name != "*" and not int(flags, 16) & _REJECTS}


def _rows(table: str) -> list[list[str]]:
    return [line.split() for line in Path("/proc/net", table).read_text().splitlines()]
