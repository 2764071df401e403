"""Values from config files and manifests are defaults, and a file that cannot be read is a note."""

import codecs
import re
from pathlib import Path

import pytest
from fixture_cases import check, checker_for
from sample_projects import write

HEAD = """\
import argparse, json, os, sys, tomllib, yaml, click, hydra, pydantic, pydantic_settings
from dataclasses import dataclass
from pathlib import Path
from omegaconf import OmegaConf
from ray.train import RunConfig, ScalingConfig
from ray.train.torch import TorchTrainer
def launch(root, workers=2):
    run = RunConfig(storage_path=root)
    TorchTrainer(lambda: 0, run_config=run, scaling_config=ScalingConfig(num_workers=workers)).fit()
"""
LOAD = "cfg = yaml.safe_load(open('run.yaml'))\n"
USE = f"{LOAD}launch(cfg['out']['root'])"
FROM_ARGV = USE.replace("'run.yaml'", "sys.argv[1]")
YAML = "name: é\nout:\n  root: runs\n"
OPTION = "p = argparse.ArgumentParser()\np.add_argument('-r', '--root', default={})\n"
PARSE = "launch(p.parse_args().root)"
HYDRA = "@hydra.main('conf', 'main')\ndef main(cfg):\n    launch(cfg.out.root)\nmain()"
GROUPS = {"conf/out/near.yaml": "root: near", "conf/out/far.yaml": "root: /far"}


def project(folder, code, files):
    return write(folder, {"pyproject.toml": "", "train.py": f"{HEAD}{code}\n", **files})


def roots(folder, **options):
    """Each relative default that is reported, with the last place that it is traced to."""
    found = []
    for finding in check(folder, "RAY503", **options):
        span = finding.related[-1].span
        root = re.search(r'"(.*?)" by default', finding.message)[1]
        found.append(f"{root} {Path(span.path).name}:{span.start.row}")
    return found


def outcome(folder):
    checker = checker_for()
    return checker.check(checker.named_files([str(folder)]))


def jobs(folder):
    checker = checker_for()
    return checker.jobs(checker.named_files([str(folder)]))[0]


def ray_job(entrypoint, more=""):
    return f"kind: RayJob\nspec:\n  entrypoint: {entrypoint}\n{more}"


@pytest.mark.parametrize(
    ("code", "files", "expected"),
    [
        (USE, {"run.yaml": YAML}, "runs run.yaml:3"),
        (USE, {"run.yaml": "a: &a {root: runs}\nout: {<<: *a}"}, "runs run.yaml:1"),
        (USE, {"run.yaml": "---\nout: {root: runs}\n...\n"}, "runs run.yaml:2"),
        (f"{LOAD}launch(os.path.join(cfg['name'], 'a'))", {"run.yaml": YAML}, "é/a run.yaml:1"),
        (f"{LOAD}launch(cfg.get('lacking', 'b'))", {"run.yaml": YAML}, "b train.py:11"),
        (
            "launch(json.loads(Path(__file__).with_name('a.json').read_text())['b']['root'])",
            {"a.json": '{\n\t"root": "/",\n\t"b": {\n\t\t"root": "runs"}}'},
            "runs a.json:4",
        ),
        (
            "with open('a.toml', 'rb') as f:\n    launch(tomllib.load(f)['b']['root'])",
            {"a.toml": "root = '/'\n[b]\n# root = 1\nroot = 'runs'"},
            "runs a.toml:4",
        ),
        (
            "a = OmegaConf.merge(OmegaConf.load('a.yaml'), OmegaConf.load('b.yaml'))\n"
            "launch(OmegaConf.merge(a, OmegaConf.from_cli()).out.root)",
            {"a.yaml": "top: /a\nout:\n  root: ${top}/${.last}\n  last: z", "b.yaml": "top: b"},
            "b/z b.yaml:1",
        ),
        (
            "@dataclass\nclass S:\n    root: str = 'own'\n    name: str = ''\n"
            f"{LOAD}launch(S(**cfg).root)",
            {"run.yaml": "name: a"},
            "own train.py:12",
        ),
        (
            "class S(pydantic_settings.BaseSettings):\n    root: str = 'own'\nlaunch(S().root)",
            {},
            "own train.py:11",
        ),
        (
            "class O(pydantic.BaseModel):\n    root: str = 'own'\n"
            f"class S(pydantic.BaseModel):\n    out: 'O | None'\n{LOAD}launch(S(**cfg).out.root)",
            {"run.yaml": "out: {}"},
            "own train.py:11",
        ),
        (HYDRA, {**GROUPS, "conf/main.yaml": "defaults: [out: near]"}, "near near.yaml:1"),
        (
            HYDRA,
            {**GROUPS, "conf/main.yaml": "defaults: [out: far]\nout: {root: own}"},
            "own main.yaml:2",
        ),
        (
            HYDRA,
            {
                **GROUPS,
                "conf/main.yaml": "defaults: [out: far, trial: a, override hydra/launcher: b]",
                "conf/trial/a.yaml": "# @package _global_\ndefaults: [override /out: near]",
            },
            "near near.yaml:1",
        ),
        (
            HYDRA,
            {**GROUPS, "conf/main.yaml": "defaults: [base]", "conf/base.yaml": "out: {root: b}"},
            "b base.yaml:1",
        ),
        (
            HYDRA,
            {
                **GROUPS,
                "conf/main.yaml": "defaults: [out: far]",
                "job.yaml": ray_job("python train.py out=near"),
            },
            "near near.yaml:1",
        ),
        (OPTION.format("'own'") + PARSE, {}, "own train.py:11"),
        (FROM_ARGV, {"conf/a.yaml": "out: {root: b}", ".ci/b.yaml": "a: 1"}, "b a.yaml:1"),
        (FROM_ARGV, {"a.yaml": "out: {root: a}", "train.yaml": "out: {root: b}"}, "b train.yaml:1"),
        (
            FROM_ARGV,
            {"a.yaml": YAML, "b.yaml": "", "job.yaml": ray_job("python train.py a.yaml")},
            "runs a.yaml:3",
        ),
        *(
            (OPTION.format("'/own'") + PARSE, files, expected)
            for files, expected in [
                ({"k8s/a.yaml": ray_job("python -u /app/train.py -r b")}, "b a.yaml:3"),
                ({"a.yaml": "kind: X\n---\n" + ray_job("python -m train --root=b")}, "b a.yaml:5"),
                (
                    {"a.yaml": "image_uri: x\nentrypoint: sh -c 'ls; python train.py -r b'"},
                    "b a.yaml:2",
                ),
                (
                    {"a.sh": '# it\'s\nray job submit \\\n -- python train.py -r b "$@" >log'},
                    "b a.sh:2",
                ),
                (
                    {"Makefile": "go:\n\tray job submit --address $(A) -- python train.py -r b"},
                    "b Makefile:2",
                ),
            ]
        ),
        (
            "launch(os.environ.get('ROOT', '/own'))",
            {"a.yaml": ray_job("python train.py", "  runtimeEnvYAML: |\n    env_vars: {ROOT: b}")},
            "b a.yaml:3",
        ),
        (
            "@click.command()\n@click.option('--root', default='/own')\n"
            "def main(root):\n    launch(root)\nmain()",
            {"a.yaml": ray_job("python train.py --root b")},
            "b a.yaml:3",
        ),
    ],
)
def test_a_default_is_found_and_traced_to_its_line(tmp_path, code, files, expected):
    assert roots(project(tmp_path, code, files)) == [expected]


OVERRIDES = "json.loads(sys.argv[1])"
DEEP_UPDATE = """\
def update(old, new):
    for key, value in new.items():
        if isinstance(value, dict):
            update(old[key], value)
        else:
            old[key] = value
"""


@pytest.mark.parametrize(
    ("code", "files"),
    [
        (USE, {}),
        (FROM_ARGV, {"a.yaml": "out: {root: a}", "b.yaml": "out: {root: b}"}),
        (FROM_ARGV, {"a.yaml": "site_name: a\nout: {root: a}"}),
        (USE, {"run.yaml": "out: {root: $SCRATCH/runs}"}),
        (USE, {"run.yaml": "out: {root: !env runs}"}),
        (f"{LOAD}cfg['out'].update({OVERRIDES})\nlaunch(cfg['out']['root'])", {"run.yaml": YAML}),
        (
            f"{DEEP_UPDATE}{LOAD}update(cfg, {OVERRIDES})\nlaunch(cfg['out']['root'])",
            {"run.yaml": YAML},
        ),
        (f"{LOAD}launch(os.path.abspath(cfg['name']))", {"run.yaml": YAML}),
        (f"{LOAD}launch(os.path.join(cfg['name'], cfg['b']))", {"run.yaml": "name: a\nb: /b"}),
        (
            f"{LOAD}a = cfg['name']\nlaunch(a if os.path.isabs(a) else os.path.abspath(a))",
            {"run.yaml": YAML},
        ),
        (f"launch({OVERRIDES}.get('root', 'own'))", {}),
        (f"@dataclass\nclass S:\n    root: str = 'own'\nlaunch(S(**{OVERRIDES}).root)", {}),
        (
            "class S(pydantic.BaseModel):\n    name: str\n    @pydantic.field_validator('name')\n"
            f"    def whole(cls, v): return os.path.abspath(v)\n{LOAD}launch(S(**cfg).name)",
            {"run.yaml": YAML},
        ),
        (
            "a = OmegaConf.load('a.yaml')\na.top = '/a'\nlaunch(a.root)",
            {"a.yaml": "top: a\nroot: ${top}"},
        ),
        ("launch(OmegaConf.load('a.yaml').a)", {"a.yaml": "a: x${b}\nb: y${a}"}),
        (
            f"launch(OmegaConf.merge(OmegaConf.load('run.yaml'), {OVERRIDES}).out.root)",
            {"run.yaml": YAML},
        ),
        (HYDRA, {**GROUPS, "conf/main.yaml": "defaults: [_self_, out: far]\nout: {root: own}"}),
        (HYDRA, {**GROUPS, "conf/main.yaml": "defaults: [out: near, stored_schema]"}),
        (HYDRA, {"conf/main.yaml": "defaults: [main]"}),
        (OPTION.format("'own', type=os.path.abspath") + PARSE, {}),
        *(
            (OPTION.format("'own'") + PARSE, {"a.yaml": ray_job(f"python train.py {words}")})
            for words in ("--root /b", "--root $ROOT", "--ro /b", "$FLAGS")
        ),
        (
            OPTION.format("'/own'") + PARSE,
            {"other/a.yaml": ray_job("python train.py -r b"), "other/train.py": ""},
        ),
        (OPTION.format("'/own'") + PARSE, {"a.sh": "# ray job submit -- python train.py -r b"}),
    ],
)
def test_what_may_be_replaced_or_is_not_known_is_no_evidence(tmp_path, code, files):
    assert roots(project(tmp_path, code, files)) == []


@pytest.mark.parametrize(
    "data",
    [
        codecs.BOM_UTF8 + YAML.encode(),
        YAML.replace("\n", "\r\n").encode(),
        YAML.encode("utf-16"),
        YAML.encode("latin-1"),
    ],
)
def test_a_file_is_read_as_people_save_it(tmp_path, data):
    assert roots(project(tmp_path, USE, {"run.yaml": data})) == ["runs run.yaml:3"]


def bomb(level):
    rows = (f"a{n}: &a{n} {level.format(', '.join([f'*a{n - 1}'] * 9))}\n" for n in range(1, 12))
    return "a0: &a0 {b: 1}\n" + "".join(rows)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("out: [", "it is not valid YAML"),
        ("out:\n\troot: a", "in line 2"),
        ("out: \0", "a control character"),
        ("out root", "plain text"),
        ("out:\n  root: {{ .Values.root }}", "it is a template"),
        (f"{YAML}---\n{YAML}", "several documents"),
        (YAML + "#" * 300_000, "larger than 250 kB"),
        ("out: " + "[" * 50_000, "nested more than"),
        ("out: &a {root: *a}", "nested more than"),
        (bomb("[{}]"), "more than 10,000 values"),
        (bomb("{{<<: [{}]}}"), "more than 10,000 values"),
    ],
    ids=lambda text: ascii(text[:20]),
)
def test_a_file_that_cannot_be_read_gives_a_note_with_the_cause(tmp_path, text, cause):
    result = outcome(project(tmp_path, USE, {"run.yaml": text}))
    (gap,) = result.gaps
    assert (result.findings, result.internal_errors, result.jobs) == ([], {}, (1, 1))
    assert gap.message.startswith("run.yaml was not read") and cause in gap.message


def test_a_templated_manifest_gives_a_note_and_puts_the_options_in_doubt(tmp_path):
    manifest = ray_job("python train.py\n  {{- if .Values.a }}")
    result = outcome(project(tmp_path, OPTION.format("'own'") + PARSE, {"a.yaml": manifest}))
    assert result.findings == []
    assert "a.yaml was not read (it is a template)" in result.gaps[0].message


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ("  entrypoint: python train.py\n x: [", "it is not valid YAML"),
        ("entrypoint: python train.py", "not inside its spec"),
        ("  entrypoint: [python, train.py]", "not a line of text"),
        ("  entrypoint: python train.py\n  runtimeEnvYAML: 'pip: ['", "in its runtimeEnvYAML"),
    ],
)
@pytest.mark.parametrize("code", ["launch('/a')", OPTION.format("'/a'") + PARSE])
def test_a_malformed_ray_job_gives_one_note(tmp_path, code, spec, cause):
    folder = project(tmp_path, code, {"a.yaml": f"kind: RayJob\nspec:\n{spec}\n"})
    (gap,) = outcome(folder).gaps
    assert gap.message.startswith("a.yaml was not read") and cause in gap.message


@pytest.mark.parametrize(
    ("text", "notes"),
    [
        ("a: ${b}\nb: x/${a}", ['"a" in run.yaml was not read']),
        ("a: ${b}/${b}\nb: ${c}\nc: /c", []),
    ],
)
def test_only_a_cyclic_interpolation_gives_a_note(tmp_path, text, notes):
    result = outcome(project(tmp_path, "launch(OmegaConf.load('run.yaml').a)", {"run.yaml": text}))
    assert [gap.message.partition(" (")[0] for gap in result.gaps] == notes


def test_a_tag_runs_nothing(tmp_path):
    text = f"out: !!python/object/apply:os.mkdir ['{tmp_path / 'made'}']"
    assert roots(project(tmp_path, USE, {"run.yaml": text})) == []
    assert not (tmp_path / "made").exists()


def test_a_file_outside_the_repository_is_not_read(tmp_path):
    write(tmp_path, {"run.yaml": YAML})
    assert roots(project(tmp_path / "own", USE.replace("run.yaml", "../run.yaml"), {})) == []


def test_each_manifest_is_a_job_with_the_ray_of_its_image(tmp_path):
    code = "p = argparse.ArgumentParser()\np.add_argument('-n', type=int)\n"
    head = "{headGroupSpec: {template: {spec: {containers: [image: 'rayproject/ray:%s']}}}}"
    files = {
        f"k8s/{count}.yaml": ray_job(
            f"python train.py -n {count}", f"  rayClusterSpec: {head % ray}"
        )
        for count, ray in ((1, "2.40.0"), (8, "2.55.1"))
    }
    found = jobs(project(tmp_path, code + "launch('/a', p.parse_args().n)", files))
    assert [(job["workers"]["value"], job["ray_version"], job["train_api"]) for job in found] == [
        (1, "2.40.0", "v1"),
        (8, "2.55.1", "v2"),
    ]


def test_an_edit_or_a_new_manifest_invalidates_the_cache(tmp_path):
    code = OPTION.format("'run.yaml'") + USE.replace("'run.yaml'", "p.parse_args().root")
    project(tmp_path, code, {"b.yaml": "out: {root: b}"})
    for files, expected in [
        ({}, []),
        ({"run.yaml": YAML}, ["runs run.yaml:3"]),
        ({"run.yaml": "out: {root: /a}"}, []),
        ({"job.yaml": ray_job("python train.py -r b.yaml")}, ["b b.yaml:1"]),
        ({"job.yaml": ray_job("python train.py -r run.yaml")}, []),
    ]:
        assert roots(write(tmp_path, files), use_cache=True) == expected


@pytest.mark.parametrize(
    ("name", "count"), [("run.yaml", 1), ("requirements.txt", 1), ("unrelated.yaml", 0)]
)
def test_naming_a_config_file_or_a_pin_checks_what_depends_on_it(tmp_path, name, count):
    files = {"run.yaml": YAML, "requirements.txt": "ray==2.61.0", "unrelated.yaml": "a: [1]"}
    assert len(roots(project(tmp_path, USE, files), only=tmp_path / name)) == count


def test_a_variable_that_a_launch_file_sets_invalidates_the_cache(tmp_path):
    project(tmp_path, "TorchTrainer(lambda: open('rows.txt')).fit()", {})
    for line, count in [
        ("", 1),
        ("export RAY_CHDIR_TO_TRIAL_DIR=0", 0),
        ("# RAY_CHDIR_TO_TRIAL_DIR", 1),
    ]:
        assert len(check(write(tmp_path, {"run.sh": line}), "RAY108", use_cache=True)) == count
