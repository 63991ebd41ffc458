"""An export's folder, which an author's own files may share. A record in it says which are the export's."""

import hashlib
import json
import re
import shutil
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec
from filelock import FileLock

from corpus_tools.errors import InputError, Warn, listed
from corpus_tools.progress import progress

from ...model.files import staged, write_file
from .files import NUMBERS, Files, Pdf, digest_of

RECORD = "studypress-export.json"
_OWN_PATH = re.compile(r"(?:(?:figures|tables|numbers|words|transcripts)/)?[\w-]+\.\w+")
_INTERRUPTED = b"\\errmessage{The last `studypress export' was interrupted. Run it again}\n"


class _Written(msgspec.Struct):
    source: str
    """The digest of what it was made from."""
    sha256: list[str]
    """Of its bytes. While an export is under way, both the old and the new."""


class _Record(msgspec.Struct):
    study: str
    version: str | None
    files: dict[str, _Written]


def _fingerprint(name: str, content: bytes) -> str:
    """Git may have changed the line endings of text."""
    return hashlib.sha256(content.replace(b"\r\n", b"\n") if name.endswith((".tex", ".bib")) else content).hexdigest()


@dataclass(frozen=True)
class ExportFolder:
    path: Path
    study: str
    version: str | None

    def _record(self) -> _Record:
        file = self.path / RECORD
        if self.path.exists() and not self.path.is_dir():
            raise InputError("is a file, and an export is a folder", file=self.path, fix="Name a folder.")
        if not file.exists():
            return _Record(self.study, None, {})
        fix = "Restore it from git, or export to a new folder."
        try:
            record = msgspec.json.decode(file.read_bytes(), type=_Record)
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise InputError(f"is not as an export wrote it: {error}", file=file, fix=fix) from None
        if strange := [name for name in record.files if not _OWN_PATH.fullmatch(name)]:
            raise InputError("names files that no export writes", file=file, found=listed(strange), fix=fix)
        if record.study != self.study:
            cause = f"holds the export of another study, {record.study!r}"
            raise InputError(cause, file=self.path, fix="Give each study a folder of its own.")
        return record

    def _found(self, name: str) -> str | None:
        """The fingerprint of what is there. A link or a folder in a file's way has one that matches nothing."""
        file = self.path / name
        between = file.parent != self.path and (file.parent.is_symlink() or file.parent.is_file())
        if between or file.is_symlink() or file.is_dir():
            return "not a file"
        return _fingerprint(name, file.read_bytes()) if file.exists() else None

    def faults(self, files: Files) -> dict[str, str]:
        """Each file that an export would change, with why."""
        written, faults = self._record().files, dict[str, str]()
        for name in sorted({*files, *written}):
            found, own = self._found(name), written.get(name)
            if name not in files:
                faults |= {name: "is no longer part of the export"} if found else {}
            elif found is None:
                faults[name] = "is missing"
            elif own is None or found not in own.sha256:
                faults[name] = "was edited" if own else "was not written by an export"
            elif own.source != digest_of(files[name]) or len(own.sha256) > 1:
                faults[name] = "is out of date"
        return faults

    def write(self, files: Files, warn: Warn) -> dict[str, str]:
        """Gives each file that changed, with how. Nothing is touched until every file is ready."""
        self._record()
        made = _converted(files, warn)
        new = {name: _Written(digest_of(files[name]), [_fingerprint(name, made[name])]) for name in sorted(made)}
        if not self.path.exists():
            with staged(self.path) as fresh:
                for name, content in {**made, RECORD: self._encoded(new)}.items():
                    write_file(fresh / name, content)
            return dict.fromkeys(new, "added")
        scratch = self.path / ".studypress-export.unfinished"
        write_file(scratch / ".gitignore", b"*\n")
        try:
            with FileLock(scratch / "lock"):
                return self._replace(made, new, scratch)
        finally:
            shutil.rmtree(scratch, ignore_errors=True)

    def _encoded(self, files: Mapping[str, _Written]) -> bytes:
        """A line for each file."""
        lines = ",\n".join(f"  {json.dumps(name)}: {msgspec.json.encode(own).decode()}" for name, own in files.items())
        head = f'"study": {json.dumps(self.study)}, "version": {json.dumps(self.version)}'
        return f'{{{head}, "files": {{\n{lines}\n}}}}\n'.encode()

    def _replace(self, made: Mapping[str, bytes], new: Mapping[str, _Written], scratch: Path) -> dict[str, str]:
        """The folder may be the author's, so files move in one by one. Until the last has, numbers.tex stops LaTeX."""
        old = self._record().files
        found = {name: self._found(name) for name in sorted({*old, *new})}
        ours = {name: [sha for side in (old, new) if name in side for sha in side[name].sha256] for name in found}
        if theirs := [name for name, sha in found.items() if sha and sha not in ours[name]]:
            cause = (
                f"an export would replace or remove what it did not write, or what was edited since: {listed(theirs)}"
            )
            raise InputError(cause, file=self.path, fix="Move those files away, or export to a folder of its own.")
        changes = {name: "removed" for name in old if name not in new and found[name]}
        changes |= {n: "changed" if found[n] else "added" for n, own in new.items() if found[n] not in own.sha256}
        ours[NUMBERS].append(_fingerprint(NUMBERS, _INTERRUPTED))
        under_way = self._encoded({name: _Written("", shas) for name, shas in ours.items()})
        steps = [(name, made.get(name)) for name in changes if name != NUMBERS]
        if changes:
            steps = [(RECORD, under_way), (NUMBERS, _INTERRUPTED), *steps, (NUMBERS, made[NUMBERS])]
        steps.append((RECORD, self._encoded(new)))
        for place, (_, content) in enumerate(steps):
            write_file(scratch / str(place), content or b"")
        for place, (name, content) in enumerate(steps):
            target = self.path / name
            if content is not None:
                target.parent.mkdir(exist_ok=True)
                (scratch / str(place)).replace(target)
                continue
            target.unlink()
            with suppress(OSError):
                target.parent.rmdir()
        return dict(sorted(changes.items()))


def _converted(files: Files, warn: Warn) -> dict[str, bytes]:
    from .pdf import Converter

    made = {}
    with TemporaryDirectory(prefix="studypress-") as empty, progress("Exporting", len(files)) as advance:
        convert = Converter(empty)
        for name, content in files.items():
            try:
                made[name] = convert(content) if isinstance(content, Pdf) else content.encode()
            except InputError as error:
                raise error.at(name) from None
            advance(1)
    if convert.lacking:
        fix = "Install a font that has them, such as one of Noto's, and export again."
        warn(InputError(f"no font here has these letters, so they are boxes: {listed(convert.lacking)}", fix=fix))
    return made
