"""An old job is migrated wholly or not at all. That the result runs is shown in tests/proofs."""

import subprocess
import sys

import pytest
from front_cases import notebook

from raylint.rules import catalog

UPGRADE = ("--ray-version", "2.61")
MIGRATE = (*UPGRADE, "--fix", "--unsafe-fixes")
IMPORTS = """\
import os

from ray import data, tune
from ray.air import Checkpoint, CheckpointConfig, RunConfig, ScalingConfig, session
from ray.train.torch import TorchTrainer
"""
TWO = "scaling_config=ScalingConfig(num_workers=2)"
REPORT = 'session.report({"loss": 1})'
SAVE = 'session.report({"loss": 1}, checkpoint=Checkpoint.from_dict({"step": 1}))'
KEEP = 'state = {"step": 1}\nkept = Checkpoint.from_dict(state)'


def script(work=REPORT, trainer="", driver="result = trainer.fit()", above=""):
    body = work.replace("\n", "\n    ")
    built = f"trainer = TorchTrainer(work, {TWO}{trainer and ', '}{trainer})"
    return f"{IMPORTS}{above}\n\ndef work(config):\n    {body}\n\n\n{built}\n{driver}\n"


def after_fit(*lines):
    return "\n".join(["result = trainer.fit()", *lines])


@pytest.fixture
def old(project):
    return project.write({"requirements.txt": "torch\nray[train]==2.6.3\n"})


MIGRATED = {
    "trial accessors": (
        script("print(session.get_trial_name(), session.get_trial_dir())"),
        "get_context().get_experiment_name(), train.get_context().get_storage().experiment_fs_path",
    ),
    "a helper that nothing calls": (
        script(above="\n\ndef spare():\n    return session.get_local_rank()\n"),
        "return train.get_context().get_local_rank()",
    ),
    "every rank saves": (script(SAVE), 'checkpoint=_from_rank_zero(_checkpoint_from_dict({"step"'),
    "ranked checkpoints": (
        script(SAVE, driver=after_fit("for each, _ in result.best_checkpoints: each.to_dict()")),
        "best_checkpoints: _checkpoint_to_dict(each)",
    ),
    "a table is no checkpoint": (
        script(SAVE, driver=after_fit("print(result.metrics_dataframe.to_dict())")),
        "print(result.metrics_dataframe.to_dict())",
    ),
    "a relative folder": (
        script(trainer='run_config=RunConfig(local_dir="runs")'),
        'RunConfig(storage_path=os.path.abspath("runs"))',
    ),
    "an upload that may be None": (
        script(
            trainer='run_config=RunConfig(local_dir="/mnt/runs", '
            'sync_config=tune.SyncConfig(upload_dir=os.getenv("BUCKET")))'
        ),
        'RunConfig(storage_path=os.getenv("BUCKET") or "/mnt/runs")',
    ),
    "resuming through a helper": (
        script(
            "latest()",
            "resume_from_checkpoint=Checkpoint.from_directory('/mnt/a')",
            above="\n\ndef latest():\n    return session.get_checkpoint()\n",
        ),
        "    latest(resume_from_checkpoint=resume_from_checkpoint)",
    ),
    "restoring after a failure": (
        script(SAVE, driver='TorchTrainer.restore("/mnt/runs/first").fit()'),
        '_restored(trainer, "/mnt/runs/first").fit()',
    ),
    "metrics with no checkpoint": (
        script(driver=after_fit("print(result.metrics)")),
        "result = _fit_keeping_metrics(trainer)",
    ),
    "metrics with a checkpoint": (
        script(SAVE, driver=after_fit("print(result.metrics)")),
        "result = trainer.fit()",
    ),
    "the run's folder": (
        script(driver=after_fit("print(result.log_dir.parent)")),
        "print(Path(result.path))",
    ),
    "a second dataset": (
        script(trainer='datasets={"train": data.range(4), "test": data.range(4)}'),
        'dataset_config=train.DataConfig(datasets_to_split=["train"])',
    ),
    "a tuned trainer's own storage": (
        script(trainer='run_config=RunConfig(name="a")', driver="tune.Tuner(trainer).fit()"),
        "Tuner(_as_trainable(trainer), run_config=tune.RunConfig(name=trainer.run_config.name,",
    ),
    "a variable that a Tuner refuses": (
        script(
            driver='os.environ["RAY_AIR_LOCAL_CACHE_DIR"] = "/mnt/cache"\n'
            'tune.Tuner(trainer, run_config=RunConfig(storage_path="/mnt/runs")).fit()'
        ),
        "num_workers=2))\ntune.Tuner(",
    ),
    "a local that is named as a module": (
        script(f"shutil = 1\n{SAVE}\nprint(shutil)"),
        "import os\nimport shutil\n",
    ),
    "a global that is named as a module": (
        script(SAVE, above="tempfile = 'a.tmp'\n"),
        "tempfile_module.mkdtemp()",
    ),
    "comments in an import": (
        script().replace(", session\n", "\nfrom ray.air import (\n    session,  # reports\n)\n"),
        "\n# reports\n",
    ),
    "a comment in a chain": (
        script(SAVE, driver=after_fit("(result.checkpoint  # the last", "    .to_dict())")),
        "(_checkpoint_to_dict(result.checkpoint  # the last\n    ))",
    ),
    "a comment on a dropped argument": (
        script(trainer='run_config=RunConfig(\n    "a",\n    verbose=0,  # hush\n)'),
        '    "a",\n    # hush\n',
    ),
    "arguments in a dict": (
        script(trainer="run_config=RunConfig(**kept)", above='kept = {"local_dir": "/mnt/a"}\n'),
        'kept = {"storage_path": "/mnt/a"}',
    ),
    "a test of some other version": (
        script(
            f"if config.data_version:\n    {REPORT}\nelse:\n    {REPORT}",
            "train_loop_config=settings",
        ),
        "    else:\n        train.report(",
    ),
    "a commented restore": (
        f"{IMPORTS}\n"
        'if TorchTrainer.can_restore("/mnt/runs/a"):  # again\n'
        '    trainer = TorchTrainer.restore("/mnt/runs/a")\n'
        "else:\n"
        '    trainer = TorchTrainer(print, run_config=RunConfig("a", storage_path="/mnt/runs"))\n',
        "# again\n# Ray resumes this run if its folder has a checkpoint.\ntrainer = TorchTrainer(",
    ),
    "a trainer that is built for each fit": (
        script(SAVE, driver=after_fit("for _ in os.listdir():", "    TorchTrainer(work).fit()")),
        "    TorchTrainer(work).fit()",
    ),
    "a second fit with nothing to resume": (
        script(driver=after_fit("trainer.fit()")),
        "\ntrainer.fit()",
    ),
    "a dict that changes once it is reported": (
        script(f'{KEEP}\nsession.report({{}}, checkpoint=kept)\nstate["step"] = 2\nprint(kept)'),
        "kept = _checkpoint_from_dict(state)",
    ),
    "a pickled dict": (
        script(SAVE, "", after_fit("pickle.dumps(result.checkpoint.to_dict())"), "import pickle"),
        "pickle.dumps(_checkpoint_to_dict(result.checkpoint))",
    ),
    "a fit in a lambda": (
        script(driver="print(pool.submit(lambda: trainer.fit().metrics).result())"),
        "lambda: _fit_keeping_metrics(trainer)",
    ),
    "a folder in a lambda": (
        script(driver="pool.submit(lambda: print(trainer.fit().log_dir))"),
        "print(trainer.fit().path)",
    ),
    "a lasting member by its name": (
        script(driver=after_fit('getattr(result, "error")')),
        'getattr(result, "error")',
    ),
    "late set-up of the environment": (
        script(driver=after_fit('os.environ["A"] = "1"', "print(result.metrics)")),
        "from ray.util.queue import Queue\n",
    ),
}


@pytest.mark.parametrize("name", MIGRATED)
def test_is_migrated(old, name):
    text, expected = MIGRATED[name]
    result = old.write({"job.py": text}).raylint(*MIGRATE)
    assert expected in old.read("job.py")
    assert "session." not in old.read("job.py")
    assert " RAY6" not in result.out
    assert "raise the pin to ray==2.61.0: it is ray==2.6.3 in requirements.txt:2" in result.err


BLOCKED = {
    "a stop condition": (script(trainer='run_config=RunConfig(stop={"loss": 0})'), "rejects stop="),
    "a trial's id": (script("print(session.get_trial_id())"), "in place of get_trial_id()"),
    "a remote trial folder": (
        script("session.get_trial_dir()", 'run_config=RunConfig(storage_path="s3://b")'),
        "stored remotely",
    ),
    "the driver asks too": (script(driver=after_fit("work({})")), "the driver also calls report()"),
    "a worker and a trial": (
        script(driver=after_fit("tune.Tuner(work).fit()")),
        "both a worker and a Tune trial",
    ),
    "session as a value": (script(f"{REPORT}\nprint(session)"), "handed on as a value"),
    "a dict that nothing saved": (
        script(driver=after_fit("result.checkpoint.to_dict()")),
        "no code here saves its checkpoints as dicts",
    ),
    "a setting that may be a checkpoint": (
        script(f"{SAVE}\nconfig.checkpoint.to_dict()", "train_loop_config=settings"),
        "this may be one",
    ),
    "nowhere to resume": (
        script(trainer="resume_from_checkpoint=Checkpoint.from_directory('/mnt/a')"),
        "must go to each get_checkpoint()",
    ),
    "an added metric": (
        script(SAVE, driver=after_fit('result.metrics["timestamp"]')),
        'does not add "timestamp"',
    ),
    "ranking by an added metric": (
        script(
            SAVE,
            "run_config=RunConfig(checkpoint_config=CheckpointConfig(1, 'training_iteration'))",
        ),
        'ranked by "training_iteration"',
    ),
    "the old layout": (
        script(SAVE, driver=after_fit('os.listdir(f"{result.log_dir}/checkpoint_000000")')),
        "no `checkpoint_000000`",
    ),
    "a remote log folder": (
        script(
            "pass",
            'run_config=RunConfig(storage_path="s3://b")',
            after_fit("os.listdir(result.log_dir)"),
        ),
        "no longer has a folder on the driver",
    ),
    "a version switch": (
        script(f"if ray.__version__ < '2.7':\n    {REPORT}", above="import ray\n"),
        "behind a test of Ray's version",
    ),
    "a method of two kinds of object": (
        script(
            SAVE,
            driver=after_fit("for each in (Mine(), result.checkpoint):", "    each.to_dict()"),
            above="\n\nclass Mine:\n    def to_dict(self):\n        return {}\n",
        ),
        "Ray's only some of the time",
    ),
    "one name for two fits": (
        script(trainer='run_config=RunConfig(name="a")', driver=after_fit("trainer.fit()")),
        "V2 would resume it",
    ),
    "a nameless trainer that is fitted twice": (
        script(SAVE, driver=after_fit("trainer.fit()")),
        "may resume an earlier one",
    ),
    "a nameless trainer that is fitted in a loop": (
        script(SAVE, driver="for _ in os.listdir():\n    trainer.fit()"),
        "may resume an earlier one",
    ),
    "nameless trainers that are built together": (
        script(SAVE, driver="for each in [trainer, TorchTrainer(work)]:\n    each.fit()"),
        "may resume an earlier one",
    ),
    "a dict that changes before it is reported": (
        script(f'{KEEP}\nstate["step"] = 2\nsession.report({{}}, checkpoint=kept)'),
        "copies its dict when it is made",
    ),
    "a change through to_dict": (
        script(f"{KEEP}\nkept.to_dict().update(step=2)\nsession.report({{}}, checkpoint=kept)"),
        "would change only a copy",
    ),
    "a pickled checkpoint": (
        script(SAVE, "", after_fit('pickle.dumps({"last": result.checkpoint})'), "import pickle"),
        "and not its contents",
    ),
    "a result from a thread": (
        script(
            driver="ThreadPoolExecutor().submit(lambda: trainer.fit()).result().metrics",
            above="from concurrent.futures import ThreadPoolExecutor\n",
        ),
        "this task may return one",
    ),
    "a result from a task": (
        script(
            driver="@ray.remote\ndef run():\n    done = trainer.fit()\n    return done\n"
            "print(ray.get(run.remote()).metrics)",
            above="import ray\n",
        ),
        "this task may return one",
    ),
    "fit as a value": (
        script(driver="print(pool.submit(trainer.fit).result().metrics)"),
        "fit is handed on as a value",
    ),
    "a result's member by its name": (
        script(driver=after_fit('for name in ("error", "log_dir"):', "    getattr(result, name)")),
        "getattr() cannot be rewritten",
    ),
    "paused trials": (
        script(
            driver="pausing = tune.schedulers.PopulationBasedTraining()\n"
            "tune.Tuner(trainer, tune_config=tune.TuneConfig(scheduler=pausing)).fit()"
        ),
        "pauses trials",
    ),
    "unknown arguments": (script(trainer="run_config=RunConfig(**settings)"), "are not known"),
    "a private module": (
        script(above="from ray.air._internal.util import find_free_port\n"),
        "is private",
    ),
    "a silenced call": (script(f"{REPORT}  # noqa: RAY603"), "is silenced"),
    "a legacy booster": (
        "from ray.air import ScalingConfig\nfrom ray.train.xgboost import XGBoostTrainer\n\n"
        f'XGBoostTrainer(label_column="y", params={{}}, {TWO}).fit()\n',
        "xgboost.train(params, data",
    ),
}


@pytest.mark.parametrize("name", BLOCKED)
def test_is_left_untouched_with_its_blocker(old, name):
    text, expected = BLOCKED[name]
    result = old.write({"job.py": text}).raylint(*MIGRATE)
    assert old.read("job.py") == text
    assert "job.py: not migrated, because of 1 blocker:" in result.err
    assert expected in result.err
    assert "before: " in result.err
    assert "after: " in result.err
    assert "the pin" not in result.err


@pytest.mark.parametrize("is_fatal", [False, True])
def test_an_uncovered_finding_blocks_only_if_it_is_a_crash(old, monkeypatch, is_fatal):
    ranked = 'CheckpointConfig(num_to_keep=1, checkpoint_score_attribute="accuracy")'
    text = script(SAVE, f"run_config=RunConfig(checkpoint_config={ranked})")
    if is_fatal:
        monkeypatch.setitem(catalog._SOMETIMES_FATAL, "RAY506", "never reported")
    result = old.write({"job.py": text}).raylint(*MIGRATE)
    assert (old.read("job.py") == text) == is_fatal
    assert "never reported" in (result.err if is_fatal else result.out)


RANKS = "from ray.air import session\n\n\ndef rank():\n    return session.get_world_rank()\n"
FREE = script(f"print(ranks.rank())\n{REPORT}", above="import ranks\n")
STOPPED = FREE.replace(TWO, f'{TWO}, run_config=RunConfig(stop={{"loss": 0}})')


def test_scripts_that_share_old_code_are_blocked_together(old):
    files = {"ranks.py": RANKS, "free.py": FREE, "stopped.py": STOPPED}
    result = old.write({**files, "apart.py": script()}).raylint(*MIGRATE)
    assert {name: old.read(name) for name in files} == files
    assert "free.py, stopped.py (they share old code): not migrated" in result.err
    assert "Migrated apart.py and what it imports." in result.err


@pytest.mark.parametrize("trainer", ["", 'run_config=RunConfig(stop={"loss": 0})'])
def test_a_script_that_reads_dict_checkpoints_goes_with_the_one_that_saves_them(old, trainer):
    reader = "from ray.air import Checkpoint\n\nprint(Checkpoint.from_directory('a').to_dict())\n"
    old.write({"job.py": script(SAVE, trainer), "show.py": reader}).raylint(*MIGRATE)
    assert (old.read("show.py") == reader) == bool(trainer)


def test_a_module_that_is_not_named_blocks_its_job(old):
    result = old.write({"ranks.py": RANKS, "free.py": FREE}).raylint(*MIGRATE, "free.py")
    assert (old.read("free.py"), old.read("ranks.py")) == (FREE, RANKS)
    assert "ranks.py is not among the files to check, though it is part of the job" in result.err


def test_safe_fixes_are_made_only_if_they_finish_the_job(old):
    modern = f"{IMPORTS.replace('Checkpoint, ', '')}\nTorchTrainer(print, {TWO}).fit()\n"
    old.write({"job.py": script(), "modern.py": modern}).raylint(*UPGRADE, "--fix")
    assert old.read("job.py") == script()
    assert "from ray.train import ScalingConfig" in old.read("modern.py")


def test_on_the_new_ray_a_blocked_job_gets_the_fixes_that_stand_alone(project):
    project.write({"job.py": BLOCKED["a stop condition"][0]}).raylint("--fix", "--unsafe-fixes")
    assert "train.report(" in project.read("job.py")


def test_a_plain_check_promises_what_the_fix_does_warm_and_cold(old):
    old.write({"job.py": script(SAVE), "ranks.py": RANKS, "stopped.py": STOPPED})
    cold, warm = (old.raylint(*UPGRADE, "--output-format", "json") for _ in range(2))
    assert cold == warm
    grades = {
        (each["filename"].rpartition("/")[2], each["fix"] and each["fix"]["applicability"])
        for each in cold.json
    }
    assert grades == {("job.py", "unsafe"), ("ranks.py", None), ("stopped.py", None)}
    assert "what blocks the migration of 1 job" in cold.err


def test_windows_files_and_notebooks_keep_their_form(old):
    text = script(SAVE, driver=after_fit("print(result.checkpoint.to_dict())"))
    windows = text.replace("    ", "\t").replace("\n", "\r\n").encode("utf-8-sig")
    old.write({"a.py": text, "b.py": windows, "c.ipynb": notebook(*text.split("\n\n\n"))})
    assert old.raylint(*MIGRATE).places == []
    expected = old.read("a.py").replace("    ", "\t").replace("\n", "\r\n")
    assert old.read("b.py") == f"\ufeff{expected}"
    assert "print(_checkpoint_to_dict(result.checkpoint))" in old.read("c.ipynb")


def test_a_run_that_would_now_resume_gets_a_note(old):
    text = script(f"session.get_checkpoint()\n{SAVE}", 'run_config=RunConfig(name="a")')
    assert "now resumes the first" in old.write({"job.py": text}).raylint(*MIGRATE).err


@pytest.mark.parametrize(
    "work",
    ["session.get_world_rank()", "train.get_checkpoint().to_dict()"],
)
def test_a_half_migrated_script_is_not_advised_an_old_pin(project, work):
    imports = "from ray import train\nfrom ray.air import session\n"
    fit = "TorchTrainer(work, scaling_config=train.ScalingConfig(num_workers=1)).fit()"
    text = f"{imports}from ray.train.torch import TorchTrainer\ndef work():\n    {work}\n{fit}\n"
    result = project.write({"requirements.txt": "ray\n", "job.py": text}).raylint()
    assert result.places
    assert "pin ray==" not in result.out


def test_new_code_never_loads_the_migration(project):
    text = "from ray import train\n\ntrain.RunConfig(storage_path='runs')\n"
    probe = (
        "import sys, raylint.cli; raylint.cli.main([]); print('raylint.migration' in sys.modules)"
    )

    def loads_it(source):
        project.write({"job.py": source})
        done = subprocess.run([sys.executable, "-c", probe], capture_output=True, text=True)
        return done.stdout.splitlines()[-1]

    assert (loads_it(text), loads_it(script())) == ("False", "True")
