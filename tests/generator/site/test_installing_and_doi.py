import html
import re
import subprocess
import sys
import zipfile

from studypress.model.settings import WHEEL
from tests.support import STUDY, edit, git, page_html, page_text, write_study


def test_a_site_serves_a_wheel_that_verifies_its_studies(cli, site, tmp_path):
    write_study(site)
    edit("mkdocs.yml", "  studypress:\n", "  studypress:\n    offer_wheel: true\n")
    assert (cli("release", "demo").status, cli("build", "--strict").status) == (0, 0)
    assert f"pip install https://example.org/lab/studies/_assets/{WHEEL}" in page_text(site)

    edit("mkdocs.yml", '"https://example.org/lab/"', "")
    assert cli("build").status == 0
    assert f"pip install ./{WHEEL}" in page_text(site) and "ask its authors" not in page_text(site)
    link = re.search(r'href="([^"]*\.whl)"', html.unescape(page_html(site, "demo/1.0.0")))[1]
    with zipfile.ZipFile(site / "site/studies/demo/1.0.0" / link) as wheel:
        wheel.extractall(unpacked := tmp_path / "unpacked")
    assert "Requires-Dist: duckdb" in next(unpacked.glob("*.dist-info/METADATA")).read_text(encoding="utf-8")
    code = "import studypress.cli as cli; print(cli.__file__); cli.main()"
    command = [sys.executable, "-c", code, "verify", site / "site/studies/demo/1.0.0/demo-1.0.0.zip"]
    assert subprocess.run(command, cwd=unpacked, capture_output=True, text=True, check=True).stdout.startswith(
        str(unpacked)
    )


def test_a_doi_that_is_there_before_publication_needs_no_correction(cli, site):
    folder = write_study(site)
    git("init")
    git("commit", "--allow-empty", "-m", "Start")
    assert cli("release", "demo").status == 0
    (folder / "study.yml").write_text(STUDY + "doi: 10.5281/zenodo.1001\n")
    assert "1.0.0 (first release)" in cli("release", "demo", "--amend").out
    edit(folder / "study.yml", "zenodo.1001", "zenodo.1002")
    edit(folder / "page.md", "An introduction", "A preface")
    assert cli("release", "demo", "--reason", "A better word.").status == 0
    assert (cli("check").status, cli("build", "--strict").status) == (0, 0)
    for version, doi in (("1.0.0", "10.5281/zenodo.1001"), ("1.0.1", "10.5281/zenodo.1002")):
        assert f'name="citation_doi" content="{doi}"' in html.unescape(page_html(site, f"demo/{version}"))
        with zipfile.ZipFile(site / f"site/studies/demo/{version}/demo-{version}.zip") as archive:
            assert doi in archive.read(next(n for n in archive.namelist() if n.endswith("CITATION.cff"))).decode()
