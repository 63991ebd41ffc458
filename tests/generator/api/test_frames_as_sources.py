import hashlib
import shutil
import warnings
import zipfile
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest

import studypress
from corpus_tools.errors import ignore
from studypress import InputError, InputWarning, Project
from tests.support import edit, write_study

DESIGN = {"unit": "task", "arm": "model", "baseline": "a", "metric": "cost", "by": [], "x": "none"}
FROZEN = Path(__file__).parents[2] / "frozen"


@pytest.fixture
def project(site):
    return Project(site)


def test_a_frame_goes_to_a_release_and_comes_back_intact_from_the_download(frame, project, capsys):
    count = len(frame)
    frame = frame.assign(
        model=pd.Categorical(frame.model, ["c", "a", "unused", "b"], ordered=True),
        length=pd.Categorical(frame.length, [2000, 1000], ordered=True),
        tries=pd.array([None, *range(count - 1)], "Int32"),
        big=2**62 + np.arange(count),
        checked=pd.array([None, True] * (count // 2), "boolean"),
        spare=frame.cost.mask(frame.index == 3),
        at=pd.date_range("2026-03-28", periods=count, freq="h", tz="Europe/Paris"),
        note=["NA", None, "007"] * (count // 3),
    ).set_index("task")
    frame.attrs["token"] = "not for readers"
    study = project.new("demo", frame, **DESIGN)
    saved = (study.folder / "corpus/runs.parquet").read_bytes()
    assert [source["sha256"] for source in study.snapshot().sources] == [hashlib.sha256(saved).hexdigest()]
    assert list(study.results["mean_cost"].to_pandas().model) == ["c", "a", "b"]
    released, built = study.release(), project.build()
    download = studypress.load(built.folder / "studies/demo/1.0.0/demo-1.0.0.zip", digest=released.digest)
    for holder in (study, project.study("demo", "1.0.0"), download):
        pd.testing.assert_frame_equal(back := holder.tables["runs"].to_pandas(), frame.reset_index())
        assert not back.attrs and holder.results["cost"].cells == study.results["cost"].cells
        assert [finding["label"] for finding in holder.findings] == ["established"]
    assert capsys.readouterr() == ("", "")


def test_a_later_frame_replaces_the_first_unless_it_is_bad(frame, project):
    study = project.new("demo", pl.from_pandas(frame), **DESIGN)
    study.release()
    with pytest.raises(InputError, match="no column 'cost'"):
        study.replace(frame.drop(columns="cost"))
    assert project.check() and [path.name for path in (study.folder / "corpus").iterdir()] == ["runs.parquet"]
    study.replace(frame.assign(cost=-frame.cost))
    assert not project.check() and study.findings[0]["label"] == "contradicted"
    then, now = (each.results["cost"].cells[0]["estimate"] for each in (project.study("demo", "1.0.0"), study))
    assert now == pytest.approx(-then)
    with pytest.warns(InputWarning, match="another order"):
        study.replace(frame.assign(model=pd.Categorical(frame.model, ["c", "b", "a"])))
    with pytest.raises(InputError, match="never changes"):
        project.study("demo", "1.0.0").replace(frame)


def test_a_frame_replaces_only_a_parquet_file_inside_the_study(frame, project, site):
    folder = write_study(site)
    with pytest.raises(InputError, match="only replace one Parquet file"):
        project.study("demo").replace(frame)
    (outside := site / "outside.parquet").write_bytes(b"mine")
    edit(folder / "study.yml", "corpus/scores.csv", "../../outside.parquet")
    with pytest.raises(InputError):
        project.study("demo").replace(frame)
    assert outside.read_bytes() == b"mine"


@pytest.mark.parametrize("value", [object(), 1j, pd.Timedelta(1), 2**70])
def test_what_cannot_be_stored_is_named_and_nothing_is_written(frame, tmp_path, value):
    with pytest.raises(InputError, match=r"^column 'odd': "):
        Project(tmp_path / "site").new("demo", frame.assign(odd=value), **DESIGN)
    assert not list(tmp_path.iterdir())


def test_bins_periods_lists_and_decimals_are_stored(frame, project):
    odd = {"month": pd.Period("2026-06"), "steps": [[1, 2]] * len(frame), "price": Decimal("1.10")}
    frame = frame.assign(size=pd.cut(frame.length, [0, 999, 1500, 10_000]), **odd)
    study = project.new("demo", frame, **DESIGN | {"by": "size"})
    assert list(study.results["mean_cost"].to_pandas()["size"].cat.categories) == ["(999, 1500]", "(1500, 10000]"]
    row = study.tables["runs"].to_pandas().iloc[0]
    assert (row.month, list(row.steps), row.price) == ("2026-06", [1, 2], Decimal("1.10"))


def test_new_starts_a_site_takes_files_and_speaks_of_its_arguments(frame, tmp_path):
    project = Project(tmp_path / "site")
    frame.to_csv(file := tmp_path / "runs.csv", index=False)
    assert len(project.new("files", file, **DESIGN).tables["raw"]) == len(frame)
    with pytest.raises(InputError, match=r"^`unit` 'tsk' is not in the data"):
        project.new("demo", frame, unit="tsk")
    with pytest.raises(InputError, match="evidence"):
        project.new("demo", frame, evidence="guessed", **DESIGN)
    with pytest.raises(InputError, match="Did you mean 'delimiter'"):
        project.new("demo", file, settings={"delimeter": ";"})
    results = project.study("files").results
    with pytest.raises(KeyError, match="Did you mean 'mean_cost'"):
        results["mean_cots"]
    assert [study.folder.name for study in project.studies()] == ["files"] and "mean_cots" not in results


def test_private_rows_are_the_authors_alone(frame, project):
    study = project.new("demo", frame, publish=False, **DESIGN)
    study.release()
    download = studypress.load(project.build().folder / "studies/demo/1.0.0/demo-1.0.0.zip")
    assert len(study.tables["runs"]) == len(frame) and download.results["mean_cost"].figure().data
    with pytest.raises(InputError, match="it is private"):
        download.tables["runs"]


def test_load_opens_what_was_released_before_and_refuses_what_was_changed(tmp_path):
    root = shutil.copytree(FROZEN / "format-1", tmp_path / "old")
    archives = sorted(Project(root, warn=ignore).build().folder.glob("studies/demo/*/*.zip"))
    withdrawn = []
    for archive in archives:
        study = Project(root).study("demo", archive.parent.name)
        digest = hashlib.sha256((study.folder / "versions" / study.version / "manifest.json").read_bytes()).hexdigest()
        with warnings.catch_warnings(record=True, action="always") as caught:
            download = studypress.load(archive, digest=digest)
        withdrawn += [archive for warning in caught if "were withdrawn" in str(warning.message)]
        assert {n: r.cells for n, r in download.results.items()} == {n: r.cells for n, r in study.results.items()}
        assert list(download.tables) == list(study.tables) or archive in withdrawn
    assert 0 < len(withdrawn) < len(archives)
    with pytest.raises(InputError, match="give the `digest`"):
        studypress.load(withdrawn[0])
    with pytest.raises(InputError, match="not the release that has the expected digest"):
        studypress.load(archives[-1], digest="0" * 64)
    with zipfile.ZipFile(archives[-1]) as archive:
        archive.extractall(tmp_path / "unpacked")
    source = next((tmp_path / "unpacked").rglob("study/**/*.csv"))
    source.write_bytes(source.read_bytes() + b"\n")
    with pytest.raises(InputError, match=f"(?s)fails verification.*{source.name}"):
        studypress.load(next((tmp_path / "unpacked").rglob("manifest.json")).parent)
    with pytest.raises(InputError, match="No such file"):
        studypress.load(tmp_path / "none.zip")


def test_load_gives_the_released_results_where_a_reader_was_corrected_since():
    with pytest.warns(InputWarning, match="has since corrected"):
        download = studypress.load(FROZEN / "before-reader-corrections/archives/copied-1.0.0.zip")
    then = Project(FROZEN / "before-reader-corrections").study("copied", "1.0.0").results
    assert [result.cells for result in download.results.values()] == [result.cells for result in then.values()]
    assert download.tables
