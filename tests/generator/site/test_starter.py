from importlib.metadata import version
from pathlib import Path

from studypress.model.folder import SiteFolder
from studypress.model.settings import SiteSettings, load_settings
from tests.support import write_files


def test_init_sets_each_address_in_one_place(site):
    install = "git+https://example.org/studypress.git"
    assert load_settings(SiteFolder(Path())) == SiteSettings(
        "Studies", "https://example.org/lab/", "https://github.com/example/lab", install
    )
    holders = [path.name for path in site.rglob("*") if path.is_file() and install in path.read_text(encoding="utf-8")]
    assert holders == ["mkdocs.yml"]
    assert list((site / "data").iterdir()) == []
    assert "data/** -text" in (site / ".gitattributes").read_text()


def test_a_name_stays_text(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert cli("init", ".", "--name", 'Léa: "x" #1 $url').status == 0
    assert load_settings(SiteFolder(Path())) == SiteSettings('Léa: "x" #1 $url')


def test_init_joins_a_repository_and_overwrites_nothing(cli, tmp_path):
    write_files(tmp_path, {"README.md": "Mine", ".gitignore": "*.log"})
    assert cli("init", tmp_path).status == 0
    assert (tmp_path / "README.md").read_text() == "Mine"
    assert {"*.log", "/site/"} <= set((tmp_path / ".gitignore").read_text().splitlines())
    again = cli("init", tmp_path)
    assert (again.status, "mkdocs.yml" in again.err) == (2, True)


def test_init_pins_the_libraries_that_it_ran_with(site):
    pins = dict(line.split("==") for line in (site / "studypress-constraints.txt").read_text().splitlines()[1:])
    assert all(pins[name] == version(name) for name in ("duckdb", "scipy", "mkdocs-material", "markupsafe"))
    assert not pins.keys() & {"studypress", "pytest"}


def test_init_says_when_the_workflows_cannot_pass(cli, tmp_path, monkeypatch):
    monkeypatch.setattr("studypress.site.starter._own_source", lambda: None)
    assert "workflows cannot pass" in cli("init", tmp_path / "a").err
    assert "workflows cannot pass" not in cli("init", tmp_path / "b", "--install", "ours.whl").err
