"""Which Ray a file is checked against."""

import pytest
from fixture_cases import check
from sample_projects import HANGS, notebook, run, write

from raylint.knowledge.versions import NEWEST_RAY, RAY_RELEASES
from raylint.project.files import FileStore
from raylint.project.settings import Options
from raylint.project.workspace import Workspace

UNPINNED = (NEWEST_RAY, False)
LOCK = '[[package]]\nname = "rayon"\nversion = "1.0"\n\n[[package]]\nname = "ray"\nversion = "{}"\n'
POETRY = '[tool.poetry.dependencies]\npython = "^3.10"\nray = {}\n'
CONDA = "name: tides\ndependencies:\n  - python=3.10\n  - {}\n"
BLOCK = '# /// script\n# requires-python = ">=3.10"\n# dependencies = [\n#   "{}",\n# ]\n# ///\n'
SET = 'import os\nos.environ["RAY_TRAIN_V2_ENABLED"] = "{}"\n'
IN_RUNTIME_ENV = 'ray.init(runtime_env={"env_vars": {"RAY_TRAIN_V2_ENABLED": "0"}})'


def target_of(folder, files, script="train.py", **options):
    write(folder, {".git/": "", script: "", **files})
    return Workspace(FileStore(), Options(**options)).target(str(folder / script))


def version_of(*args, **options):
    target = target_of(*args, **options)
    return target.version, target.stated


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("requirements.txt", "numpy\nray==2.9.3\n"),
        ("requirements.txt", "  Ray[train, tune] == 2.9.3  # not ray==2.4.0\n"),
        ("requirements.txt", "ray===2.9.3"),
        ("requirements.txt", "ray (==2.9.3)"),
        ("requirements.txt", "ray==2.9.3 \\\n    --hash=sha256:0f\n"),
        ("requirements.txt", "ray==2.9.3 --hash=sha256:0f\n"),
        ("requirements.txt", "ray>=2.5\nray[serve]==2.9.3\n"),
        ("requirements.txt", "ray==2.9.3; python_version >= '3.8'\n"),
        ("requirements.txt", "ray==2.9.3;sys_platform=='linux'\nray==2.7.0;os_name=='nt'\n"),
        ("requirements.txt", "ray @ https://example.org/ray-2.9.3-cp310-cp310-linux_x86_64.whl"),
        ("requirements.txt", "ray-default=2.9.3=py310h_0\n"),
        ("requirements-gpu.txt", "ray==2.9.3rc0"),
        ("dev-requirements.txt", "ray==2.9.3"),
        ("requirements.in", "ray==2.9.3"),
        ("requirements/base.txt", "ray==2.9.3"),
        ("uv.lock", LOCK.format("2.9.3")),
        ("poetry.lock", LOCK.format("2.9.3")),
        ("pdm.lock", LOCK.format("2.9.3")),
        ("pylock.toml", LOCK.format("2.9.3").replace("[package]", "[packages]")),
        ("Pipfile.lock", '{"default": {"ray": {"extras": ["air"], "version": "==2.9.3"}}}'),
        ("pixi.lock", "- conda: https://example.org/linux-64/ray-core-2.9.3-py310h_0.conda\n"),
        ("Pipfile", '[packages]\nray = {version = "==2.9.3", extras = ["air"]}\n'),
        ("pyproject.toml", '[project]\ndependencies = ["ray[train]==2.9.3"]\n'),
        ("pyproject.toml", '[project.optional-dependencies]\ncluster = ["ray==2.9.3"]\n'),
        ("pyproject.toml", '[dependency-groups]\ntrain = [{include-group = "a"}, "ray==2.9.3"]\n'),
        ("pyproject.toml", POETRY.format('"2.9.3"')),
        ("pyproject.toml", POETRY.format('{ version = "=2.9.3", extras = ["train"] }')),
        ("pyproject.toml", '[tool.poetry.group.train.dependencies]\nray = "2.9.3"\n'),
        ("setup.py", 'setup(install_requires=[\n    "ray[air]==2.9.3",\n    # "ray==2.4.0"\n])\n'),
        ("setup.py", "setup(extras_require={'cluster': ['ray==2.9.3']})\n"),
        ("setup.cfg", "[options]\ninstall_requires =\n    numpy\n    ray==2.9.3\n"),
        ("environment.yml", CONDA.format("conda-forge::ray-train=2.9.3")),
        ("environment.yml", CONDA.format("ray-default=2.9.3=py310h_0")),
        ("gpu_env.yaml", CONDA.format('pip:\n      - "ray[air] == 2.9.3"')),
        ("Dockerfile", "# FROM rayproject/ray:2.4.0\nFROM rayproject/ray:2.9.3-py310-gpu\n"),
        ("Dockerfile", "ARG RAY=2.9.3\nFROM rayproject/ray-ml:${RAY}-py310\n"),
        ("Dockerfile", "FROM rayproject/ray:2.4.0\nRUN pip install -U \\\n  'ray[air]==2.9.3'\n"),
        ("Dockerfile.gpu", "FROM anyscale/ray:2.9.3optimized-py310-cu118\n"),
        ("train.dockerfile", "FROM --platform=linux/amd64 rayproject/ray:2.9.3.a1b2c3-py39\n"),
        ("Containerfile", "FROM rayproject/ray-llm:2.9.3rc0-py310\n"),
        ("cluster.yaml", 'docker:\n  image: "rayproject/ray-ml:2.9.3-gpu"\n'),
        ("cluster.yaml", "setup_commands:\n  - pip install ray==2.9.3\n"),
        ("values.yaml", "image:\n  repository: rayproject/ray\n  tag: '2.9.3-gpu'\n"),
        ("cluster.yaml", "image: rayproject/ray:2.9.3.6a7b8c-py310\n"),
        ("job.yaml", 'runtime_env:\n  pip: ["numpy", "ray[data,train]==2.9.3"]\n'),
        ("environment.yml", "dependencies: [python=3.10, ray-default=2.9.3]\n"),
        ("uv.lock", LOCK.format("2.9.3").replace("\n", " \n")),
        ("job.yaml", "runtime_env:\n  pip:\n    - ray[train]==2.9.3\n"),
        ("train.py", BLOCK.format("ray[train]==2.9.3")),
        ("Dockerfile", "RUN pip install \\\n  # why\n\n  numpy \\\n  # and\n  ray==2.9.3\n"),
        ("Dockerfile", 'RUN ["python", "-m", "pip", "install", \\\n "ray[air]==2.9.3"]\n'),
        ("Dockerfile", 'RUN ["sh", "-c", "pip install \\"ray==2.9.3\\""]\n'),
        ("Dockerfile", "ENV RAY 2.9.3\nRUN pip install ray==$RAY\n"),
        ("Dockerfile", 'ARG V=2.9.3\nENV A=b \\\n  RAY="${V}" C=d\nRUN pip install ray==${RAY}\n'),
        (
            "requirements.txt",
            "ray==2.9.3; python_version<'3.12' and os_name=='posix'\n"
            "ray==2.7.0; python_version<'3.12' and os_name=='nt'\n",
        ),
        ("pylock.gpu.toml", LOCK.format("2.9.3").replace("[package]", "[packages]")),
        ("pyproject.toml", '[tool.uv]\ndev-dependencies = ["ray==2.9.3"]\n'),
        (
            "pyproject.toml",
            'project.dependencies = ["ray>=2.40"]\ntool.uv.override-dependencies = ["ray==2.9.3"]',
        ),
        ("train.py", 'import metaflow\n@metaflow.pypi_base(packages={"a": "1", "ray": "2.9.3"})'),
        ("train.py", 'from metaflow import conda\n@conda(libraries={"ray-train": "2.9.3"})'),
        ("train.py", 'ray.init(runtime_env={"pip": ["a[b]", "ray[train]==2.9.3"]})'),
        ("train.py", 'ray.init(runtime_env={"pip"  # exact\n: ["ray==2.9.3"]})'),
        ("train.py", "RuntimeEnv(pip={'pip_check': False, 'packages': [\n'ray==2.9.3',\n]})"),
        ("train.py", "# Databricks notebook source\n%pip install ray==2.9.3\n"),
        ("train.py", "# Databricks notebook source\n# MAGIC %pip install -q ray[all]==2.9.3\n"),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_exact_pin_is_stated(name, text, encoding, tmp_path):
    if encoding != "utf-8":
        text = text.replace("\n", "\r\n")
    data = text.encode("utf-8-sig" if name == "train.py" and encoding == "utf-16" else encoding)
    assert version_of(tmp_path, {name: data}) == ((2, 9, 3), True)


@pytest.mark.parametrize(
    "cell",
    [
        "!pip install -qU 'ray[air]==2.9.3' torch",
        '%pip install numpy \\\n    "ray == 2.9.3"',
        "import sys\n!{sys.executable} -m pip install ray==2.9.3",
        "%%bash\npip3 install ray==2.9.3 && echo done",
        "!uv pip install --system ray==2.9.3",
        "!uv -q  add ray==2.9.3",
        "%conda install -c conda-forge ray-default=2.9.3",
        "if in_colab:\n    !pip install ray==2.9.3  # was ray==2.4.0",
        "!pip install ray==2.4.0\n!pip install ray==2.9.3",
        "# !pip install ray==2.4.0\n! pip -q install ray==2.9.3;",
    ],
)
def test_a_notebook_that_installs_ray_overrules_its_project(cell, tmp_path):
    prose = {"cell_type": "markdown", "source": "!pip install ray==2.1.0"}
    files = {"tour.ipynb": notebook(cell, prose), "requirements.txt": "ray==2.44.1"}
    assert version_of(tmp_path, files, "tour.ipynb") == ((2, 9, 3), True)


def test_a_notebook_s_runtime_env_is_read_through_its_escapes(tmp_path):
    files = {"tour.ipynb": notebook('ray.init(runtime_env={"pip"\n\t: ["ray==2.9.3"]})')}
    assert version_of(tmp_path, files, "tour.ipynb") == ((2, 9, 3), True)


@pytest.mark.parametrize(
    ("name", "text", "version"),
    [
        ("requirements.txt", "ray>=2.9", NEWEST_RAY),
        ("requirements.txt", "ray>=2.9,<2.40", (2, 39, 0)),
        ("requirements.txt", "ray<=2.40", (2, 40, 0)),
        ("requirements.txt", "ray<2.20", (2, 12, 0)),
        ("requirements.txt", "ray<2", (1, 13, 0)),
        ("requirements.txt", "ray~=2.9.0", (2, 9, 3)),
        ("requirements.txt", "ray~=2.9", NEWEST_RAY),
        ("requirements.txt", "ray==2.9.*,!=2.9.3", (2, 9, 2)),
        ("requirements.txt", "ray>=9.1", (9, 1, 0)),
        ("pyproject.toml", POETRY.format('"^2.9"'), NEWEST_RAY),
        ("pyproject.toml", POETRY.format('"~2.9"'), (2, 9, 3)),
        ("pyproject.toml", POETRY.format('">=2.7 <2.9"'), (2, 8, 1)),
        ("environment.yml", CONDA.format("ray-default=2.9"), (2, 9, 3)),
        ("environment.yml", CONDA.format("ray-default >=2.7,<2.9"), (2, 8, 1)),
    ],
)
def test_a_range_is_assumed_to_be_the_newest_that_it_admits(name, text, version, tmp_path):
    assert version_of(tmp_path, {name: text}) == (version, False)


def test_the_newest_ray_is_the_last_release():
    assert max(RAY_RELEASES) == NEWEST_RAY


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("requirements.txt", "ray[train]\nraydp==1.6.5\nxgboost-ray==0.1.19\nray-cpp==2.9.3\n"),
        ("requirements.txt", "# ray==2.9.3\n"),
        ("requirements.txt", "ray==\nray==two\nray[==2.9.3\nray==2.9.3; nonsense\n"),
        ("requirements.txt", "-r requirements.txt\n-r missing.txt\n"),
        ("requirements.txt", "ray @ https://example.org/ray-3.0.0.dev0-cp310-linux.whl"),
        ("requirements.txt", b"\x00\xff\xfe\x80" * 50),
        ("requirements.txt/", ""),
        ("pyproject.toml", '[project\ndependencies = ["ray==2.9.3"]'),
        ("pyproject.toml", "project = 3\ntool = {poetry = {dependencies = {ray = 2.9}}}"),
        ("pyproject.toml", POETRY.format('"*"')),
        ("pyproject.toml", POETRY.format('{ git = "https://example.org/ray.git" }')),
        ("Dockerfile", "FROM rayproject/ray:nightly-py310\nFROM example/xray:2.9.3\n"),
        ("Dockerfile", "FROM rayproject/ray:${RAY}\nFROM kuberay/operator:1.1.0\n"),
        ("compose.yaml", "ports:\n  - ray:8265\n"),
        (".pre-commit-config.yaml", "additional_dependencies:\n  - ray==2.9.3\n"),
        (".github/workflows/oldest.yml", "- run: pip install ray==2.9.3\n"),
        ("train.py", '"""runtime_env={"pip": ["ray==2.9.3"]}"""\n# pip=["ray==2.9.3"]'),
        ("README.md", "pip install ray==2.9.3"),
        ("train.py", 'HINT = """\npip install ray==2.9.3\n"""\n'),
    ],
)
def test_no_pin(name, text, tmp_path):
    assert version_of(tmp_path, {name: text}) == UNPINNED


def test_each_source_overrules_those_after_it(tmp_path):
    files = {
        "jobs/pyproject.toml": '[tool.raylint]\nray-version = "2.1"\n',
        "jobs/a/train.py": BLOCK.format("ray==2.2.0"),
        "jobs/a/Dockerfile": "FROM rayproject/ray:2.3.0",
        "uv.lock": LOCK.format("2.4.0"),
        "requirements.txt": "ray==2.5.0",
        "pyproject.toml": '[project]\ndependencies = ["ray==2.6.0"]',
        "setup.py": 'setup(install_requires=["ray==2.7.0"])',
        "environment.yml": CONDA.format("ray=2.8.0"),
        "Dockerfile": "FROM rayproject/ray:2.9.0",
        "docker/Dockerfile": "FROM rayproject/ray:2.10.0",
    }
    script = "jobs/a/train.py"
    assert version_of(tmp_path / "0", files, script, ray_version=(2, 0, 0)) == ((2, 0, 0), True)
    for minor in range(1, len(files) + 1):
        left = dict(list(files.items())[minor - 1 :])
        assert version_of(tmp_path / str(minor), left, script) == ((2, minor, 0), True)


def test_a_bare_requirement_does_not_hide_a_pin_further_up(tmp_path):
    files = {"jobs/requirements.txt": "ray", "requirements.txt": "ray==2.9.3"}
    assert version_of(tmp_path, files, "jobs/train.py") == ((2, 9, 3), True)


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("requirements.txt", "ray[train]", UNPINNED),
        ("pyproject.toml", '[project]\ndependencies = ["ray"]', UNPINNED),
        ("pyproject.toml", POETRY.format('"*"'), UNPINNED),
        ("setup.py", 'setup(keywords=["ray"])', ((2, 9, 3), True)),
    ],
)
def test_a_side_folder_does_not_outrank_a_bare_requirement(name, text, expected, tmp_path):
    assert version_of(tmp_path, {name: text, "demo/requirements.txt": "ray==2.9.3"}) == expected


def test_a_conda_file_includes_a_requirements_file(tmp_path):
    files = {"gpu.yml": CONDA.format("pip:\n    - -r pins.txt"), "pins.txt": "ray==2.9.3"}
    assert version_of(tmp_path, files) == ((2, 9, 3), True)


def test_the_search_ends_at_the_root_of_the_repository(tmp_path):
    write(tmp_path, {"requirements.txt": "ray==2.9.3"})
    assert version_of(tmp_path / "checkout", {}) == UNPINNED


def test_included_and_constraint_files_are_followed(tmp_path):
    files = {"requirements.txt": "ray\n-r a/b.txt", "a/b.txt": "-c c.txt", "a/c.txt": "ray==2.9.3"}
    assert target_of(tmp_path, files).origin == "ray==2.9.3 in a/c.txt"


def test_neighbours_that_disagree_give_the_newer_one_as_assumed(tmp_path):
    files = {"requirements.txt": "ray==2.7.0", "requirements-gpu.txt": "ray==2.9.3"}
    assert version_of(tmp_path, files) == ((2, 9, 3), False)


@pytest.mark.parametrize(
    ("others", "expected"),
    [
        ({"conda/env.yml": CONDA.format("ray>=2.7")}, ((2, 9, 3), True)),
        ({"conda/env.yml": CONDA.format("ray=2.7.0")}, UNPINNED),
        ({"other/setup.cfg": "", "other/requirements.txt": "ray==2.7.0"}, ((2, 9, 3), True)),
        ({"env/pyvenv.cfg": "", "env/x/requirements.txt": "ray==2.7.0"}, ((2, 9, 3), True)),
        ({".gitignore": "runs/", "runs/1/requirements.txt": "ray==2.7.0"}, ((2, 9, 3), True)),
    ],
)
def test_pins_elsewhere_in_the_project_count_if_they_agree(others, expected, tmp_path):
    files = {"ops/docker/Dockerfile": "FROM rayproject/ray:2.9.3", **others}
    assert version_of(tmp_path, files, "src/train.py") == expected


@pytest.mark.parametrize(
    ("version", "files", "is_v2"),
    [
        ("2.50.1", {}, False),
        ("2.51.0", {}, True),
        ("2.44.1", {"train.py": SET.format(1)}, True),
        ("2.40.0", {"train.py": SET.format(1)}, False),
        ("2.55.0", {"train.py": SET.format(0)}, False),
        ("2.44.1", {"train.py": "os.environ.setdefault('RAY_TRAIN_V2_ENABLED', 'True')"}, True),
        ("2.44.1", {"train.py": "os.environ.update(RAY_TRAIN_V2_ENABLED='1')"}, True),
        ("2.44.1", {"train.py": "env = {\n 'RAY_TRAIN_V2_ENABLED':\n '1'}"}, True),
        ("2.55.0", {"train.py": "os.environ.get('RAY_TRAIN_V2_ENABLED', '0')"}, True),
        ("2.55.0", {"train.py": "os.environ['RAY_TRAIN_V2_ENABLED'] == '0'"}, True),
        ("2.55.0", {"train.py": "# os.environ['RAY_TRAIN_V2_ENABLED'] = '0'"}, True),
        ("2.55.0", {"train.py": f'"""For V1:\n{SET.format(0)}"""'}, True),
        ("2.44.1", {"train.py": "import env\nimport ray.train", "env.py": SET.format(1)}, True),
        ("2.44.1", {"train.py": "from a import b\nimport ray", "a/b.py": SET.format(1)}, True),
        ("2.44.1", {"train.py": "import ray.train", "other.py": SET.format(1)}, False),
        ("2.44.1", {"train.py": "import ray\n" + SET.format(1) + "import ray.train"}, True),
        ("2.44.1", {"train.py": "import ray\nimport env", "env.py": SET.format(1)}, True),
        ("2.44.1", {"train.py": "def f():\n    import ray.train\n" + SET.format(1)}, True),
        ("2.44.1", {"train.py": "from ray import (\n  air, tune)\n" + SET.format(1)}, False),
        ("2.55.0", {"train.py": "import os, ray.train.torch\n" + SET.format(0)}, True),
        ("2.55.0", {"train.py": "import a\n" + SET.format(0), "a.py": "import ray.train"}, True),
        ("2.55.0", {"train.py": "import a\n" + SET.format(0), "a.py": "import ray"}, False),
        ("2.55.0", {"train.py": f"import ray.train\n{IN_RUNTIME_ENV}"}, True),
        ("2.55.0", {"train.py": f"import ray.train\n{IN_RUNTIME_ENV}\nmain.remote()"}, False),
        ("2.44.1", {"Dockerfile": "ENV A=b RAY_TRAIN_V2_ENABLED=1"}, True),
        ("2.44.1", {"__init__.py": SET.format(1)}, True),
        ("2.44.1", {"Dockerfile": "ENV RAY_TRAIN_V2_ENABLED=1"}, True),
        ("2.44.1", {"Dockerfile": "ENV RAY_TRAIN_V2_ENABLED 1"}, True),
        ("2.44.1", {"Dockerfile": "# ENV RAY_TRAIN_V2_ENABLED=1"}, False),
        ("2.44.1", {".env": "RAY_TRAIN_V2_ENABLED=1"}, True),
        ("2.55.0", {"run.sh": "export RAY_TRAIN_V2_ENABLED=0"}, False),
        ("2.44.1", {"job.yaml": 'env_vars:\n  RAY_TRAIN_V2_ENABLED: "1"'}, True),
        ("2.44.1", {"pod.yaml": '- name: RAY_TRAIN_V2_ENABLED\n  value: "1"'}, True),
        ("2.44.1", {".env": "RAY_TRAIN_V2_ENABLED=1", "train.py": SET.format(0)}, False),
        ("2.55.0", {"pyproject.toml": '[tool.raylint]\ntrain-api = "v1"'}, False),
    ],
)
def test_train_api(version, files, is_v2, tmp_path):
    assert target_of(tmp_path, {"requirements.txt": f"ray=={version}", **files}).v2 == is_v2


def test_a_notebook_sets_the_switch_with_a_magic(tmp_path):
    files = {"tour.ipynb": notebook("%env RAY_TRAIN_V2_ENABLED=0")}
    assert not target_of(tmp_path, files, "tour.ipynb").v2


def test_the_option_overrules_the_switch(tmp_path):
    assert target_of(tmp_path, {"train.py": SET.format(0)}, train_api="v2").v2


def test_the_script_that_calls_a_launcher_can_set_the_switch(tmp_path):
    launcher = """\
from ray.train import Checkpoint, report
from ray.train.torch import TorchTrainer
def train_func():
    report({}, checkpoint=Checkpoint.from_directory("/mnt/out"))
def launch():
    TorchTrainer(train_func).fit()
"""
    files = {"requirements.txt": "ray==2.44.1\npydantic<2", "launcher.py": launcher, ".git/": ""}
    script = "from launcher import launch\nlaunch()\n"
    assert not check(write(tmp_path, {**files, "main.py": script}), "RAY702")
    assert check(write(tmp_path, {"main.py": SET.format(1) + script}), "RAY702")


def test_a_pin_knows_its_place(tmp_path):
    files = {"tour.ipynb": notebook("import os", "import sys\n%pip install numpy ray==2.9.3")}
    (pin,) = target_of(tmp_path, files, "tour.ipynb").pins
    assert pin.span[1:] == (2, (2, 20), (2, 30))


def test_one_line_says_how_to_state_an_assumed_version(tmp_path):
    write(tmp_path, {".git/": "", "a.py": HANGS, "b.py": HANGS, "requirements.txt": "ray<2.40"})
    (line,) = [each for each in run(tmp_path, "raylint").stderr.splitlines() if b"assumed" in each]
    assert b"2.39" in line and b"ray-version" in line
    write(tmp_path, {"requirements.txt": "ray==2.39"})
    assert b"assumed" not in run(tmp_path, "raylint").stderr


def test_the_requirements_of_an_unpacked_archive_hold_in_its_subfolders(tmp_path):
    write(tmp_path, {"requirements.txt": "ray==2.9.3", "jobs/train.py": ""})
    target = Workspace(FileStore(), Options()).target(str(tmp_path / "jobs/train.py"))
    assert (target.version, target.stated) == ((2, 9, 3), True)
