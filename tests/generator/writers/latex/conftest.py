import shutil
import subprocess
from dataclasses import dataclass

import pypdfium2
import pytest


@dataclass
class Typeset:
    status: int
    log: str
    pages: list

    @property
    def text(self):
        """On one line, with words whole again where TeX broke them."""
        return " ".join(" ".join(self.pages).replace("\ufffe", "").split())


@pytest.fixture(scope="session")
def typeset():
    """`typeset(folder, source)` compiles a paper. With `cites`, it runs BibTeX and settles the references."""
    if not shutil.which("pdflatex") or subprocess.run(["kpsewhich", "booktabs.sty"], capture_output=True).returncode:
        pytest.skip("needs pdflatex and booktabs, such as Debian's texlive-latex-recommended")

    def typeset(folder, source, *, cites=False):
        (folder / "paper.tex").write_text(source, encoding="utf-8")
        latex = ["pdflatex", "-interaction=nonstopmode", "-no-shell-escape", "paper"]
        for command in [latex, ["bibtex", "paper"], latex, latex] if cites else [latex]:
            if status := subprocess.run(command, cwd=folder, capture_output=True).returncode:
                break
        log = (folder / "paper.log").read_text(encoding="utf-8", errors="replace").replace("\n(studypress)", " ")
        pages = [] if status else pypdfium2.PdfDocument((folder / "paper.pdf").read_bytes())
        return Typeset(status, " ".join(log.split()), [page.get_textpage().get_text_range() for page in pages])

    return typeset
