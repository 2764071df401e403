"""A script with no pin is checked against the Ray that it is written for."""

import pytest
from fixture_cases import check, checker_for

import raylint
from raylint import cli

OLD_SCRIPT = """\
from ray.air import ScalingConfig, session
from ray.train.torch import TorchTrainer


def work():
    if session.get_world_rank() == 0:
        session.report({"loss": 1.0})


TorchTrainer(work, scaling_config=ScalingConfig(num_workers=2)).fit()
"""


@pytest.fixture
def project(tmp_path):
    (tmp_path / "pyproject.toml").touch()
    (tmp_path / "job.py").write_text(OLD_SCRIPT)
    return tmp_path


def codes(findings):
    return [finding.code for finding in findings]


def cause_rows(findings):
    (folded,) = (each for each in findings if each.code == "RAY703")
    return [cause.span.start.row for cause in folded.related]


def edit(project, old, new):
    (project / "job.py").write_text(OLD_SCRIPT.replace(old, new))


def install(project, version, packages="lib/python3.11/site-packages"):
    folder = project / ".venv" / packages / f"ray-{version}.dist-info"
    folder.mkdir(parents=True)
    (folder / "METADATA").write_text(f"Metadata-Version: 2.1\nName: ray\nVersion: {version}\n")


def target_of(project):
    checker = checker_for()
    (job,), _ = checker.jobs([str(project / "job.py")])
    return job["ray_version"], job["train_api"], job["ray_version_is_stated"]


def test_every_rule_gets_the_older_target(project):
    found = check(project)
    assert codes(found) == ["RAY703", "RAY301"]
    assert cause_rows(found) == [6, 7, 10]
    assert target_of(project) == ("2.50.1", "v1", False)


@pytest.mark.parametrize("code", ["RAY301", "RAY703"])
def test_one_rule_alone_finds_what_it_does_with_the_others(project, code):
    assert check(project, code) == [each for each in check(project) if each.code == code]


@pytest.mark.parametrize("options", [{"select": "RAY6"}, {"ignore": "RAY703"}])
def test_without_ray703_each_place_is_reported(project, options):
    assert codes(raylint.check(project, **options)) == ["RAY603", "RAY603", "RAY604"]


def test_an_ignored_rule_does_not_count(project):
    assert cause_rows(raylint.check(project, ignore="RAY604")) == [6, 7]


def test_a_suppressed_place_does_not_count_and_its_comment_is_in_use(project):
    edit(project, ".fit()", ".fit()  # noqa: RAY604")
    found = raylint.check(project, extend_select="RAY002")
    assert (codes(found), cause_rows(found)) == (["RAY703", "RAY301"], [6, 7])


def test_a_baseline_holds_the_places(project):
    baseline = project / "baseline.json"
    cli.main(["--no-cache", "--write-baseline", str(baseline), str(project)])
    assert raylint.check(project, baseline=baseline) == []
    assert raylint.check(project, baseline=baseline, ray_version="2.61") == []
    edit(project, "def work():\n", "def work():\n    session.get_checkpoint()\n")
    assert cause_rows(raylint.check(project, baseline=baseline)) == [6]


def test_no_fix_migrates_half_of_it(project):
    raylint.fix(project, unsafe_fixes=True)
    assert "ray.air import ScalingConfig, session" in (project / "job.py").read_text()
    assert codes(check(project)) == ["RAY703"]


def test_a_fix_for_the_older_ray_is_made_when_its_rule_alone_is_selected(project):
    assert raylint.fix(project, select="RAY301").fixed == {str(project / "job.py"): 1}


def test_both_ways_out_that_it_names_end_it(project):
    (folded,) = check(project, "RAY703")
    assert "pin ray==2.50.1 " in folded.message
    assert "`raylint --ray-version 2.61 --fix --unsafe-fixes`" in folded.message
    (project / "requirements.txt").write_text("ray==2.50.1\n")
    assert codes(check(project)) == ["RAY301"]
    (project / "requirements.txt").unlink()
    raylint.fix(project, ray_version="2.61", unsafe_fixes=True)
    assert check(project) == []


def test_warm_equals_cold(project, tmp_path_factory):
    cache = tmp_path_factory.mktemp("cache")
    cold, warm = (raylint.check(project, cache_dir=cache) for _ in range(2))
    assert cold == warm == raylint.check(project)
    install(project, "2.44.1")
    assert codes(raylint.check(project, cache_dir=cache)) == ["RAY301"]


def test_a_module_is_not_told_to_pin_what_its_script_cannot_run_on(project):
    (project / "job.py").write_text(
        "import storage\nfrom ray.train import UserCallback\n"
        "from ray.train.torch import TorchTrainer\n\nTorchTrainer(storage.load).fit()\n"
    )
    (project / "storage.py").write_text("from ray.air import Checkpoint\n\ndef load(): ...\n")
    assert codes(check(project)) == ["RAY601"]


@pytest.mark.parametrize("packages", ["lib/python3.12/site-packages", "Lib/site-packages"])
def test_the_projects_venv_states_the_version(project, packages):
    install(project, "2.44.1", packages)
    assert target_of(project) == ("2.44.1", "v1", True)


@pytest.mark.parametrize(
    ("pin", "version", "is_stated"),
    [("ray==2.9.3", "2.9.3", True), ("ray>=2.40", "2.44.1", True), ("ray<2.40", "2.39.0", False)],
)
def test_the_venv_yields_to_pins(project, pin, version, is_stated):
    install(project, "2.44.1")
    (project / "requirements.txt").write_text(pin)
    assert target_of(project) == (version, "v1", is_stated)


def test_a_venv_with_the_remains_of_two_rays_states_nothing(project):
    install(project, "2.44.1")
    install(project, "2.9.3")
    assert target_of(project) == ("2.50.1", "v1", False)


def test_a_scripts_own_pin_holds_for_the_job_that_its_module_builds(project):
    (project / "job.py").write_text(
        "from ray.train import RunConfig\nfrom ray.train.torch import TorchTrainer\n\n"
        "def launch():\n    TorchTrainer(print, run_config=RunConfig(verbose=1)).fit()\n"
    )
    (project / "main.py").write_text(
        '# /// script\n# dependencies = ["ray==2.39.0"]\n# ///\nimport job\n\njob.launch()\n'
    )
    assert check(project) == []
    assert target_of(project) == ("2.39.0", "v1", True)
