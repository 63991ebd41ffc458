import pytest

from studypress.document.evaluation.snapshots import take_snapshot
from tests.support import STUDY, write_study


@pytest.mark.parametrize(
    ("study", "fixes"),
    [
        (STUDY.replace("  score: {label", "  scor: {label"), ["Did you mean 'score'?"]),
        (STUDY + "levels: {stratgy: [full]}", ["Did you mean 'strategy'?"]),
        (STUDY + "levels: {strategy: {Digest: Digests}}", ["Did you mean 'digest'?"]),
        (STUDY + "levels: {strategy: [window, not run yet], item: [b]}", []),
    ],
    ids=range(4),
)
def test_a_misspelt_metric_or_level_is_warned_of(tmp_path, study, fixes):
    warnings = []
    take_snapshot(write_study(tmp_path, study=study, page=""), warnings.append)
    assert [warning.fix for warning in warnings] == fixes
