"""Each library has one home, and each model has a fixture."""

from pathlib import Path

import pytest
from fixture_cases import CASES, check

from raylint.analysis import dispatch, libraries
from raylint.analysis.outside import registry
from raylint.knowledge import libraries as records
from raylint.knowledge.library import Library, merged

TABLES = ["CALLS", "PACKAGES", "ATTRIBUTES", "DECORATORS", "SYNC_TESTS"]


def test_models_lie_in_a_file_named_like_their_record():
    def names(package):
        return {path.stem for path in Path(package.__file__).parent.iterdir()} - {"__pycache__"}

    assert names(libraries) <= names(records)


def test_a_second_model_of_a_name_is_an_error():
    assert "builtins.len" in dispatch.CALLS
    with pytest.raises(ValueError, match=r"`builtins.len` has two models"):
        registry.models("builtins.len")(lambda m, call: None)


@pytest.mark.parametrize(
    "record", [Library(barriers=frozenset({"a.wait"})), Library(aliases={"a.wait": "a"})]
)
def test_a_name_in_two_records_is_an_error(record):
    assert merged([record, Library()]) == record
    with pytest.raises(ValueError, match=r"`a.wait` is in the .* of two libraries"):
        merged([record, record])


def test_every_model_is_used_by_a_fixture(tmp_path, monkeypatch):
    unused = set()

    def watched(model):
        unused.add(model)

        def call(*args):
            unused.discard(model)
            return model(*args)

        return call

    for table in (getattr(registry, name) for name in TABLES):
        for name, model in table.items():
            monkeypatch.setitem(table, name, watched(model))
    for case in CASES:
        check(case.write(tmp_path / str(case)), case.code)
    assert not unused, " ".join(f"{each.__module__}.{each.__name__}" for each in unused)
