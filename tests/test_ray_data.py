"""Files that only use Ray Data pass the gate, and bring no unrelated file with them."""

import json

from fixture_cases import check

from raylint.project.entries import find_entries
from raylint.project.files import FileStore
from raylint.project.graph import ImportGraph
from raylint.project.summary import summarise

LOADING = "import ray\n\ndef load():\n    return ray.data.range(9)\n\ndef name():\n    return 'x'\n"


def written(folder, files):
    for name, text in {"requirements.txt": "ray==2.61.0\n", **files}.items():
        (folder / name).write_text(text)
    return folder


def test_only_files_that_work_on_a_dataset_are_entries(tmp_path):
    files = {
        "loading.py": LOADING,
        "shuffling.py": "from loading import load\nload().random_shuffle()\n",
        "counting.py": "from loading import load\nprint(load().count())\n",
        "naming.py": "from loading import name\nprint(list(map(str, name())))\n",
        "typed.py": "from ray.data import Dataset\ndef size(rows: Dataset): return rows.count()\n",
        "prose.py": '"""About ray.data.range."""\nimport ray\n',
    }
    store, folder = FileStore(), written(tmp_path, files)
    summaries = {str(folder / name): summarise(store, str(folder / name)) for name in files}
    entries = find_entries(store, summaries, ImportGraph(summaries, str(folder)))
    assert [e.path for e in entries] == [str(folder / n) for n in ("loading.py", "shuffling.py")]


def test_the_api_is_checked_without_a_job(tmp_path):
    script = (
        "import ray.data\n"
        "train, test = ray.data.range(9).train_test_split(0.2)\n"
        "batches = train.to_torch()\n"
        "batches = test.iterator().iter_batches(prefetch_blocks=1)\n"
    )
    found = check(written(tmp_path, {"feed.py": script}))
    assert [(f.code, f.span.start.row) for f in found] == [("RAY601", 3), ("RAY602", 4)]


def test_a_retired_name_passes_the_gate(tmp_path):
    found = check(written(tmp_path, {"old.py": "from ray.data import DatasetPipeline\n"}))
    assert [f.code for f in found] == ["RAY601"]


def test_a_cell_shows_only_its_last_expression(tmp_path):
    sources = [
        "import ray\nrows = ray.data.range(9)",
        "rows.limit(1)\nrows.limit(2)",
        "rows.zip(rows)",
    ]
    cells = [{"cell_type": "code", "metadata": {}, "source": each} for each in sources]
    notebook = json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4})
    found = check(written(tmp_path, {"look.ipynb": notebook}))
    assert [(f.code, f.span.cell, f.span.start.row) for f in found] == [("RAY903", 2, 1)]
