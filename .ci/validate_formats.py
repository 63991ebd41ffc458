"""An archive goes to sha256sum, frictionless and cffconvert. A page's Croissant metadata goes to mlcroissant, which
also loads every record set from the files that the page links to."""

import json
import re
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import unquote
from zipfile import ZipFile

import frictionless
import mlcroissant
from cffconvert import Citation
from pyarrow import parquet


def check_archive(path: Path, scratch: Path) -> None:
    with ZipFile(path) as archive:
        archive.extractall(scratch)
    subprocess.run(["sha256sum", "--check", "--strict", "--quiet", "SHA256SUMS"], cwd=scratch, check=True)
    if not (report := frictionless.validate(scratch / "datapackage.json")).valid:
        sys.exit(f"{path}: {report}")
    Citation((scratch / "CITATION.cff").read_text(encoding="utf-8")).validate()


def check_page(page: Path, scratch: Path) -> None:
    scripts = re.findall(r'<script type="application/ld\+json">(.*?)</script>', page.read_text(encoding="utf-8"), re.S)
    documents = {document["@type"]: document for document in map(json.loads, scripts)}
    # A registered plan has no data yet.
    is_plan = page.parent.name.startswith("0.")
    if documents.keys() != ({"ScholarlyArticle"} if is_plan else {"ScholarlyArticle", "sc:Dataset"}):
        sys.exit(f"{page}: its metadata describe {list(documents)}")
    if is_plan:
        return
    described = documents["sc:Dataset"]
    (copy := scratch / "croissant.json").write_text(json.dumps(described))
    # Each address maps to the built file, so nothing is downloaded.
    files = {file["@id"]: (page.parent / unquote(file["@id"])).resolve() for file in described["distribution"]}
    dataset = mlcroissant.Dataset(copy, mapping=files)
    for records in described["recordSet"]:
        expected = parquet.read_metadata(files[records["field"][0]["source"]["fileObject"]["@id"]]).num_rows
        if (loaded := sum(1 for _ in dataset.records(records["@id"]))) != expected:
            sys.exit(f"{page}: mlcroissant loads {loaded} of the {expected} rows of {records['@id']}")


def main(site: Path) -> None:
    for check, pattern in ((check_archive, "studies/*/*/*.zip"), (check_page, "studies/*/*.*.*/index.html")):
        if not (paths := sorted(site.glob(pattern))):
            sys.exit(f"{site} has no {pattern}")
        for path in paths:
            with TemporaryDirectory() as scratch:
                check(path, Path(scratch))
            print(f"Accepted: {path}", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
