import json
from pathlib import Path

import pytest

from corpus_tools.patterns import find
from corpus_tools.synth import PATTERN, Shape, write_corpus
from tests.support import results_of


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*.json")}


def test_the_seed_decides_every_byte(tmp_path):
    for name, seed in [("a", 1), ("b", 1), ("c", 2)]:
        write_corpus(tmp_path / name, Shape(1, 2, 1, 3), seed)
    assert contents(tmp_path / "a") == contents(tmp_path / "b") != contents(tmp_path / "c")
    assert len(find(tmp_path / "a", PATTERN)) == Shape(1, 2, 1, 3).files == 2 * 4 * 3 * 2
    assert all(json.loads(content)["synthetic"] for content in contents(tmp_path / "a").values())


def test_its_study_recovers_the_planted_effects(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mkdocs.yml").write_text("site_name: Test\n")
    shape = ["--models", 2, "--companies", 12, "--replicates", 2, "--modules", 6]
    assert cli("corpus", "synth", "data/demo", *shape).status == 0
    results = results_of(cli)["results"]
    assert all(result["evidence"] == ["synthetic"] for result in results.values())
    planted = json.loads(Path("data/demo/planted.json").read_text())["effects"]
    assert len(planted) == 3 * 3 * 3
    covered = 0
    for truth in planted:
        cell = next(cell for cell in results[truth["result"]]["cells"] if cell["at"] == truth["at"])
        assert cell["estimate"] == pytest.approx(truth["effect"], abs=2 if truth["result"] == "tokens" else 0.15)
        assert cell["verdict"] in (["lower"] if truth["effect"] else ["equivalent", "negligible"])
        covered += cell["low"] <= truth["effect"] <= cell["high"]
    assert covered >= 0.8 * len(planted)


def test_it_writes_over_nothing_and_leaves_nothing_when_refused(cli, tmp_path):
    (tmp_path / "mine.txt").write_text("mine")
    assert "already exists" in cli("corpus", "synth", tmp_path).err
    assert "past the limit" in cli("corpus", "synth", tmp_path / "a/b", "--companies", 10**6).err
    assert [path.name for path in tmp_path.iterdir()] == ["mine.txt"]
