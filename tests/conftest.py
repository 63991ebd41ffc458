import os
from dataclasses import dataclass

import pytest
from hypothesis import settings

from studypress.cli import main

settings.register_profile("seeded", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="leave out the tests that need a whole site or a browser")


def pytest_collection_modifyitems(config, items):
    if config.getoption("--quick"):
        slow = {item for item in items if {"site", "browser", "typeset"}.intersection(item.fixturenames)}
        config.hook.pytest_deselected(items=list(slow))
        items[:] = [item for item in items if item not in slow]


@dataclass
class Outcome:
    status: int
    out: str
    err: str


@pytest.fixture
def cli(capsys):
    """Runs the command line in this process: `cli("results", "demo", "--json")`."""

    def run(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stopped:
            main([str(argument) for argument in arguments])
        return Outcome(stopped.value.code or 0, *capsys.readouterr())

    return run


@pytest.fixture
def site(cli, tmp_path, monkeypatch):
    """A new site with no study, as the current folder."""
    root = tmp_path / "my site"
    addresses = ["--url", "https://example.org/lab/", "--repository", "https://github.com/example/lab"]
    assert cli("init", root, *addresses, "--install", "git+https://example.org/studypress.git").status == 0
    monkeypatch.chdir(root)
    return root


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("STUDYPRESS_NO_SKIPS"):
        report.outcome = "failed"
        report.longrepr = f"No test may skip in CI, but this one did: {report.longrepr[2]}"
    return report
