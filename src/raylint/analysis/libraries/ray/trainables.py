"""The methods by which Tune saves a `Trainable` class, and restores it."""

from __future__ import annotations

from raylint.analysis.machine.state import Machine
from raylint.analysis.trace.members import own_method
from raylint.analysis.trace.runs import Job
from raylint.analysis.trace.steps import Arguments
from raylint.analysis.trace.tags import How
from raylint.analysis.trace.values import Kind, Obj, Unknown, Value, is_none, options_of
from raylint.knowledge import checkpoints as known
from raylint.source.parsing import Site


def save_and_restore(m: Machine, job: Job, trainable: Value, site: Site) -> None:
    save, load = own_method(trainable, known.SAVE_METHOD), own_method(trainable, known.LOAD_METHOD)
    is_tunes_way = not any(own_method(trainable, name) for name in ("save", "restore"))
    if save is None or not is_tunes_way or not job.target.since(*known.TRAINABLES_GET_FOLDERS_FROM):
        return

    def run_both() -> None:
        folder = Unknown(kind=Kind.TEXT)
        results = options_of(m.call(save, Arguments([folder]), site))
        # A dict that is returned is stored, and is given back in place of the folder.
        if not results or not all(is_none(each) or each is folder for each in results):
            return
        job.saved_folder = folder
        checkpoint = Obj(type_name=known.RESTORED_CHECKPOINT)
        if load is not None:
            restored = Unknown(How.ATTRIBUTE, (checkpoint,), Kind.TEXT, name="path")
            m.call(load, Arguments([restored]), site)

    # A search may be set up to save nothing.
    m.under(m.logic.new_fact(0), site, run_both)
