"""The timeline's generator, on small wheels made for the purpose; and the data that is shipped."""

import importlib
import sys
import zipfile
from pathlib import Path

import pytest

from raylint.knowledge import migration, timeline
from raylint.knowledge.timeline import Release
from raylint.knowledge.versions import NEWEST_RAY

OLD = {
    "ray/__init__.py": "",
    "ray/data/__init__.py": "",
    "ray/train/__init__.py": "import os\nfrom ray.train.api import Config, backward, report",
    "ray/train/legacy.py": "def helper(): ...",
    "ray/train/api.py": """
def report(**metrics): ...
def backward(loss): ...
@dataclass
class Config:
    local_dir: str = None
    verbose: int = 1
    @classmethod
    def restore(cls): ...
""",
}
NEW = {
    "ray/__init__.py": "",
    "ray/data/__init__.py": "",
    "ray/train/__init__.py": """
from .api import Config, backward, report
if is_v2_enabled():
    from .v2 import Config, barrier
if TYPE_CHECKING:
    import ray.train.extra
""",
    "ray/train/extra.py": "",
    "ray/train/api.py": """
def report(metrics, *, checkpoint=None): ...
def backward(loss):
    raise DeprecationWarning
@dataclass
class Config:
    local_dir: str = None
    verbose: int = 1
    def __post_init__(self):
        if self.local_dir is not None:
            raise DeprecationWarning
""",
    "ray/train/v2.py": """
from ray.train.api import Config as Base
def barrier(): ...
@dataclass
class Config(Base):
    def __post_init__(self):
        retired = ["verbose"]
        for name in retired:
            if getattr(self, name) != _DEPRECATED:
                raise DeprecationWarning
""",
}


@pytest.fixture
def generated(tmp_path, monkeypatch):
    """The facts of each name, from a Ray 2.40 and a Ray 2.41."""
    if sys.version_info < (3, 11):
        pytest.skip("the generator needs Python 3.11")
    for version, files in (("2.40.0", NEW), ("2.40.1", OLD), ("2.41.0", NEW)):
        with zipfile.ZipFile(tmp_path / f"ray-{version}-py3-none-any.whl", "w") as wheel:
            for name, text in files.items():
                wheel.writestr(name, text)
    monkeypatch.syspath_prepend(Path(__file__).parent.parent / "scripts")
    text = importlib.import_module("generate_timeline").timeline_of(tmp_path)
    lines = {name: facts for name, *facts in (line.split("\t") for line in text.splitlines())}
    return {name: lines[f[0][2:]] if f and f[0][0] == "=" else f for name, f in lines.items()}


def test_generator_follows_names_and_modules(generated):
    assert generated["releases"] == ["2.40 2.41"]
    assert "module -2.40" in generated["ray.train.legacy"]
    assert [fact for fact in generated["ray.train"] if fact.startswith(("has", "loads"))] == [
        "has - Config backward report",
        "has /2.41- barrier",
        "loads - ray.train.api",
        "loads /2.41- ray.train.v2",
    ]


def test_generator_follows_what_raises_and_what_is_rejected(generated):
    assert "raises 2.41-" in generated["ray.train.backward"]
    assert generated["ray.train.report"] == ["arity 2.41- 1", "takes 2.41- checkpoint metrics"]
    assert {
        "has -2.40 restore",
        "rejects /2.41- verbose",
        "rejects-unless-none 2.41-/ local_dir",
    } <= set(generated["ray.train.Config"])


def test_data_reaches_the_newest_ray():
    assert timeline.minors()[-1] == NEWEST_RAY[:2]


@pytest.mark.parametrize(
    ("name", "v2", "last_working", "first_failing"),
    [
        ("ray.air.Checkpoint", False, (2, 6), (2, 7)),
        ("ray.tune.checkpoint_dir", False, (2, 6), (2, 7)),
        ("ray.air.callbacks.wandb", False, (2, 20), (2, 21)),
        ("ray.train.torch.TorchPredictor", False, (2, 55), (2, 56)),
        ("ray.train.torch.prepare_optimizer", True, (2, 42), (2, 43)),
        ("ray.train.world_rank", False, (2, 0), (2, 3)),
        ("ray.ml.config", False, (1, 13), (2, 0)),
        ("ray.train.torch.get_devices", False, (2, 10), (2, 9)),
        ("ray.train.collective.barrier", True, (2, 48), (2, 47)),
    ],
)
def test_known_boundaries(name, v2, last_working, first_failing):
    assert timeline.absence(name, Release(last_working, v2)) is None
    assert timeline.absence(name, Release(first_failing, v2)) is not None


def test_a_name_that_no_release_has_is_not_absent():
    assert not any(timeline.absence("ray.train.unheard_of", each) for each in timeline.releases())


def test_a_new_name_is_one_that_the_release_has():
    assert next(migration.other_names("ray.tune.report", Release((2, 9), False))) == (
        "ray.train.report"
    )
    assert list(migration.other_names("ray.tune.suggest.unheard_of", Release((2, 9), False))) == []
