import pytest

from corpus_tools.errors import InputError
from tests.logs import KINDS, codex_line, codex_snapshot, codex_usage, pick, read, write

START = [codex_line("session_meta", id="s1"), codex_line("turn_context", model="a")]


@pytest.fixture
def rollout(tmp_path):
    return lambda *lines: read("codex", write(tmp_path / "rollout.jsonl", list(lines)))


def test_snapshots_are_cumulative_repeat_and_follow_the_model(rollout):
    rows, said = rollout(
        *START,
        codex_line("event_msg", type="token_count", info=None),
        *[codex_snapshot((100, 60, 10))] * 2,
        codex_line("turn_context", model="b"),
        codex_snapshot((100, 60, 10)),
        codex_snapshot((250, 160, 15), (150, 100, 5)),
    )
    assert pick(rows, "run", "model", *KINDS) == [("s1", "a", 40, None, 60, 10), ("s1", "b", 50, None, 100, 5)]
    assert not said


@pytest.mark.parametrize("between", [[], [codex_snapshot((0, 0, 0))]])
def test_a_total_that_starts_again_keeps_what_came_before(rollout, between):
    rows, said = rollout(*START, codex_snapshot((100, 60, 10)), *between, codex_snapshot((30, 0, 3)))
    assert pick(rows, *KINDS) == [(70, None, 60, 13)]
    assert "line 4: the running total of tokens goes down" in said


@pytest.mark.parametrize(
    ("snapshot", "message"),
    [(codex_snapshot((90, 60, 9), (5, 0, 1)), "goes down without"), (codex_snapshot((200, 300, 10)), "more cached")],
)
def test_impossible_totals_are_refused(rollout, snapshot, message):
    with pytest.raises(InputError, match=f"line 4: .*{message}"):
        rollout(*START, codex_snapshot((100, 60, 10)), snapshot)


def test_exec_output_is_cumulative_within_a_thread(rollout):
    def turn(thread, *counts):
        usage = codex_usage(*counts)
        return [{"type": "thread.started", "thread_id": thread}, {"type": "turn.completed", "usage": usage}]

    failed = [{"type": "thread.started", "thread_id": "z"}, {"type": "turn.failed"}]
    rows, said = rollout(*turn("x", 10, 4, 1), *turn("y", 5, 0, 2), *turn("x", 30, 14, 3), *failed)
    assert pick(rows, "run", "model", "input", "output", "error") == [
        ("x", None, 16, 3, False),
        ("y", None, 5, 2, False),
        ("z", None, None, None, True),
    ]
    assert "line 8: the turn failed" in said


def test_a_fork_keeps_its_own_name(rollout):
    rows, said = rollout(codex_line("session_meta", id="s2", forked_from_id="s1"), *START, codex_snapshot((9, 0, 1)))
    assert pick(rows, "run", "input") == [("s2", 9)]
    assert "can include its parent's" in said


def test_the_rollout_s_own_totals_are_checked(rollout):
    record = codex_line("token_usage_record", thread_id="s1", thread_token_usage=codex_usage(200, 0, 20))
    snapshot = codex_snapshot((100, 0, 10))
    snapshot["payload"]["info"]["last_token_usage"]["total_tokens"] = 150
    said = rollout(*START, snapshot, record)[1]
    assert "110 here, and 220 in the total" in said
    assert "line 3: the token counts do not add up" in said
