"""What actionlint cannot see: who holds a token that can write, and whether the scripts do their job."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

ROOT = Path(__file__).parents[3]
FOLDERS = [ROOT / ".github/workflows", ROOT / "templates/starter/dot-github/workflows"]


def workflow(path):
    return yaml.load(path.read_text(encoding="utf-8"), yaml.BaseLoader)


def run_step(step, folder, programs, **environment):
    """Runs a step's script with stand-ins for the programs that would reach a network, and gives their calls."""
    for name, script in programs.items():
        (folder / name).write_text(f'#!/bin/sh\necho "$*" >> "{folder}/calls"\n{script}\n')
        (folder / name).chmod(0o755)
    path = os.pathsep.join([str(folder), str(Path(sys.executable).parent), os.environ["PATH"]])
    subprocess.run(["bash", "-eo", "pipefail", "-c", step["run"]], env={"PATH": path, **environment}, check=True)
    return (folder / "calls").read_text().splitlines()


@pytest.mark.parametrize("path", [path for folder in FOLDERS for path in sorted(folder.glob("*.yml"))])
def test_no_job_that_can_write_runs_the_repositorys_code(path):
    parsed = workflow(path)
    assert parsed["permissions"] == {"contents": "read"}
    assert parsed["on"].keys() <= {"push", "pull_request", "workflow_dispatch"}
    for job in parsed["jobs"].values():
        assert not any("${{" in step.get("run", "") for step in job["steps"])
        checkouts = [step for step in job["steps"] if step.get("uses", "").startswith("actions/checkout")]
        assert all(step["with"]["persist-credentials"] == "false" for step in checkouts)
        assert not (checkouts and "write" in job.get("permissions", {}).values())


@pytest.mark.parametrize(("name", "job"), [("check", "check"), ("review", "review"), ("deploy", "build")])
def test_a_new_site_installs_from_its_one_setting(site, tmp_path, name, job):
    steps = workflow(site / f".github/workflows/{name}.yml")["jobs"][job]["steps"]
    (install,) = (step for step in steps if step.get("name", "").startswith("Install"))
    assert run_step(install, tmp_path, {"pip": ""})[-1] == "install -- git+https://example.org/studypress.git"


@pytest.mark.parametrize(("existing", "call"), [("", "issues/7/comments --field"), ("42", "PATCH issues/comments/42")])
def test_the_comment_is_posted_once_and_then_updated(tmp_path, monkeypatch, existing, call):
    ours, starters = (workflow(folder / "review.yml")["jobs"]["comment"] for folder in FOLDERS)
    assert ours == starters
    monkeypatch.chdir(tmp_path)
    Path("review.md").write_text("100% `as` $(typed)\n")
    settings = {"ISSUES": "issues", "NUMBER": "7", "RUN": "run", "MARKER": "<!-- m -->"}
    assert call in run_step(ours["steps"][-1], tmp_path, {"gh": f"echo {existing}"}, **settings)[-1]
    assert Path("comment.md").read_text().startswith("<!-- m -->\n100% `as` $(typed)\n")
