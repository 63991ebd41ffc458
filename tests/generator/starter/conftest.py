from pathlib import Path

import pytest

from tests.support import write_files


@pytest.fixture(autouse=True)
def site(tmp_path, monkeypatch):
    (tmp_path / "site").mkdir()
    monkeypatch.chdir(tmp_path / "site")
    Path("mkdocs.yml").write_text("site_name: Test\n")


@pytest.fixture
def new(cli, tmp_path):
    def run(files, *flags, given=None):
        write_files(tmp_path / "in", files)
        return cli("new", "demo", "--from", tmp_path / "in" / (given or next(iter(files))), *flags)

    return run
