import re
from pathlib import Path

import pytest

from tests.support import DIFFERENCES, PAGE, STUDY, git, scores_csv, write_files, write_study

PRIVATE_STUDY = """\
title: A private study
tables:
  people: {from: "private/{site}.csv", publish: false}
  totals: {sql: "select strategy, sum(score) as total from people group by all order by all", publish: true}
  open: {from: corpus/scores.csv}
design: {arm: strategy}
results:
  secret: {contrast: score, table: people, unit: company, pair: [item], baseline: full, by: [model]}
  total: {value: total, table: totals}
  level: {summary: score, table: open}
"""


class Lab:
    """A site with one study, `demo`, and the things that its author does."""

    marker = "zqxmarker"

    def __init__(self, cli):
        self.cli = cli
        self.folder = Path("data/demo")
        self.versions = self.folder / "versions"

    def write(self, study=STUDY, page=PAGE, files=None):
        write_study(".", study=study, page=page, files=files)

    def write_private(self):
        files = {"corpus/scores.csv": scores_csv()}
        self.write(PRIVATE_STUDY, 'It moves by {{ secret(strategy="digest") }}.\n\n{{ table(totals) }}\n', files)
        self.move_private(DIFFERENCES["digest"])

    def move_private(self, digest):
        rows = scores_csv(DIFFERENCES | {"digest": digest}, [f"{self.marker}{n}" for n in range(4)])
        write_files(self.folder, {f"private/{self.marker}.csv": rows})

    def move(self, **differences):
        write_files(self.folder, {"corpus/scores.csv": scores_csv(DIFFERENCES | differences)})

    def add_prose(self, text="More."):
        with (self.folder / "page.md").open("ab") as page:
            page.write(f"\n{text}\n".encode())

    def run(self, *arguments, status=0):
        """All that the command printed."""
        outcome = self.cli(*arguments)
        assert outcome.status == status, outcome.out + outcome.err
        return outcome.out + outcome.err

    def release(self, *options, reason="A reason."):
        return re.search(r"Released demo (\S+)", self.run("release", "demo", "--reason", reason, *options))[1]

    def commit(self):
        if not Path(".git").exists():
            git("init")
        git("add", "-A")
        git("commit", "-m", "Work")

    def review(self, status=0):
        outcome = self.cli("review", "--base", "main")
        assert outcome.status == status, outcome.err
        return outcome.out

    def stored(self):
        files = (path for path in self.versions.rglob("*") if path.is_file())
        return {path.relative_to(self.versions).as_posix(): path.read_bytes() for path in files}


@pytest.fixture
def draft(site, cli):
    lab = Lab(cli)
    lab.write()
    return lab


@pytest.fixture
def lab(draft):
    """Released as 1.0.0."""
    draft.run("release", "demo")
    return draft


@pytest.fixture
def published(lab):
    """Released as 1.0.0 and committed on main."""
    lab.commit()
    return lab
