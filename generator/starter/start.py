"""The whole of `studypress new`."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from corpus_tools.errors import InputError, Warn, listed
from corpus_tools.progress import progress

from ..document.snapshots import take_snapshot
from ..model.folder import PAGE_FILE, STUDY_FILE, SiteFolder
from . import words
from .files import collect
from .guess import guess_design, hinted_arms
from .loading import load
from .plan import Plan, Request
from .profile import Profile
from .reshape import tidy
from .staging import new_folder, refuse_if_taken
from .writing import page_text, study_text


def start_study(site: SiteFolder, slug: str, given: Sequence[str], request: Request, warn: Warn) -> Plan:
    """Writes data/SLUG/, once it is known to build."""
    site.require()
    refuse_if_taken(target := site.place_for(slug))
    plan = Plan()
    loaded = load(collect(given, request.settings.get("reader")), request, plan)
    profile = Profile(loaded.table)
    is_harness = bool(loaded.reader) and "score" in profile.columns
    plan.is_usage = bool(loaded.reader) and not is_harness
    if not plan.is_usage:
        profile = tidy(profile, plan, request, is_harness, has_arm=bool(hinted_arms(profile, loaded.path_columns)))
    guess_design(profile, plan, request, loaded.path_columns)

    with new_folder(target) as folder:
        _copy(loaded.copies, folder)
        if plan.tables["raw"].get("publish") is False:
            private = sorted({name.split("/")[0] for name in loaded.copies})
            (folder / ".gitignore").write_bytes("".join(f"/{name}/\n" for name in private).encode())
        title = request.title or words.title(slug.replace("-", " "))
        (folder / STUDY_FILE).write_bytes(study_text(plan, request, title).encode())
        (folder / PAGE_FILE).write_bytes(page_text(plan).encode())
        try:
            take_snapshot(folder, lambda warning: warn(_moved(warning, folder, target, {})))
        except InputError as error:
            raise _moved(error, folder, target, loaded.copies) from None
    return plan


def _copy(copies: dict[str, Path], folder: Path) -> None:
    with progress("Copying files", len(copies)) as advance:
        for name, original in copies.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(original, folder / name)
            advance(1)


def _moved(fault: InputError, staged: Path, target: Path, originals: dict[str, Path]) -> InputError:
    """Names a file that the author can open, in place of its copy in the hidden folder."""
    if fault.file and Path(fault.file).is_relative_to(staged):
        inside = Path(fault.file).relative_to(staged)
        fault.file = str(originals.get(inside.as_posix(), target / inside))
    return fault


def explain(plan: Plan) -> list[str]:
    """What was guessed and why, a line each."""
    lines = list(plan.notes)
    for role in ("wide", "arm", "baseline", "unit", "pair", "by", "metric"):
        if role in plan.decisions:
            value, why, sure = plan.decisions[role]
            lines.append(f"  {'--' + role:<11} {listed(value)}: {why}{'' if sure else ' (unsure)'}")
    return lines
