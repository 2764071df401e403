"""Whether something keeps the ranks from downloading a dataset on top of one another."""

from __future__ import annotations

from collections.abc import Iterable

from raylint.analysis.queries.order import calls_before
from raylint.analysis.queries.ranks import lanes_reaching, several_ranks_reach, takes_turns
from raylint.analysis.queries.unseen import may_hide
from raylint.analysis.trace.logic import RANDOM, RANK, RANK_TRACE
from raylint.analysis.trace.managers import open_managers
from raylint.analysis.trace.provenance import ingredients
from raylint.analysis.trace.runs import Run
from raylint.analysis.trace.steps import Call
from raylint.analysis.trace.values import Value, fixed, made_by
from raylint.knowledge.known import KNOWN, READERS
from raylint.knowledge.training import PRIVATE_FOLDERS, TAKES_LOCK


def is_download(call: Call) -> bool:
    return bool(call.name) and fixed(call.args.keywords.get("download")) is True


def is_racing(run: Run, download: Call, drivers: Iterable[Run]) -> bool:
    if (
        may_hide(run, "lock|barrier|wait_for|download")
        or _is_orderly(run, download)
        or _has_own_folder(download)
    ):
        return False
    # Files that are already there are only checked.
    alike = (call for call in calls_before(run, download) if call.name == download.name)
    done = [call for call in alike if _is_orderly(run, call)]
    done += [call for driver in drivers for call in driver.calls(download.name)]
    return not any(map(is_download, done))


def _is_orderly(run: Run, call: Call) -> bool:
    if (
        takes_turns(run, call)
        or not several_ranks_reach(run, call)
        or any(map(_may_lock, open_managers(call.context)))
    ):
        return True
    return any(
        earlier.name.rpartition(".")[2] in TAKES_LOCK or _lets_rank_zero_go_first(run, earlier)
        for earlier in calls_before(run, call)
    )


def _lets_rank_zero_go_first(run: Run, call: Call) -> bool:
    is_barrier = call.name in KNOWN.barriers or call.name.endswith("collective.barrier")
    return is_barrier and 0 not in lanes_reaching(run, call.path)


def _may_lock(manager: Value) -> bool:
    name = manager.type_name.lower()
    return "lock" in name or name.partition(".")[0] not in READERS


def _has_own_folder(download: Call) -> bool:
    folders = [download.args.get("root", 0), download.args.get("download_dir")]
    return any(
        part.variance & (RANK | RANK_TRACE | RANDOM) or made_by(part, *PRIVATE_FOLDERS)
        for part in ingredients(filter(None, folders))
    )
