import pytest

from corpus_tools.readers import claude_code, recognise
from tests.logs import KINDS, anthropic_usage, claude_reply, claude_result, pick, read, write

INIT = {"type": "system", "subtype": "init", "session_id": "s1", "model": "big"}
STREAMED = claude_reply("a", 1, 2, 3, 1, session_key="session_id")
SIDE = [f"side_{kind}" for kind in KINDS]


@pytest.fixture
def session(tmp_path):
    return lambda *lines: read("claude-code", write(tmp_path / "s1.jsonl", list(lines)))


def test_a_transcript_counts_each_message_once_with_its_last_usage(session):
    rows, said = session(
        {"type": "summary"},
        claude_reply("a", 1, 20, 300, 4),
        claude_reply("b", 5, 0, 0, 6, isSidechain=True),
        claude_reply("a", 1, 20, 300, 40),
        claude_reply("c", 0, 0, 0, 0, model="<synthetic>"),
    )
    assert pick(rows, "run", "model", *KINDS, *SIDE, "messages") == [("s1", "big", 6, 20, 300, 46, 5, 0, 0, 6, 2)]
    assert not said


def test_an_output_count_that_goes_down(session):
    rows, said = session(claude_reply("a", 1, 2, 3, 40), claude_reply("a", 0, 0, 0, 0))
    assert pick(rows, *KINDS) == [(1, 2, 3, 40)]
    assert "line 2: the output count of a repeated message goes down" in said


def test_an_advisor_in_a_repeated_message_is_counted_once(session):
    reply = claude_reply("a", 1, 0, 0, 4)
    reply["message"]["usage"]["iterations"] = [anthropic_usage(9, 0, 0, 8) | {"type": "advisor_message", "model": "x"}]
    assert pick(session(reply, reply)[0], "model", "output", "side_output") == [("big", 4, 0), ("x", 8, 8)]


def test_subagent_files_are_counted_once_however_the_files_are_matched(tmp_path):
    main = write(tmp_path / "s1.jsonl", [claude_reply("a", 1, 0, 0, 4)])
    agent = write(tmp_path / "s1/subagents/agent-x.jsonl", [claude_reply("b", 10, 0, 0, 40, isSidechain=True)])
    assert (claude_code.companions(main), claude_code.companions(agent)) == ([agent], [main])
    assert pick(read("claude-code", main)[0], "output", "side_output") == [(44, 40)]
    rows, said = read("claude-code", agent)
    assert not rows
    assert "counted with its session's transcript" in said
    main.unlink()
    assert pick(read("claude-code", agent)[0], "output", "side_output") == [(40, 40)]


def test_a_stream_is_read_from_model_usage(session):
    rows, said = session(INIT, STREAMED, claude_result((1, 2, 3, 50), big=(4, 2, 3, 60), small=(7, 0, 0, 8)))
    assert pick(rows, "model", *KINDS, *SIDE, "reported_cost", "error") == [
        ("big", 4, 2, 3, 60, 3, 0, 0, 10, 0.5, False),
        ("small", 7, 0, 0, 8, 7, 0, 0, 8, 0.5, False),
    ]
    assert not said


def test_results_are_running_totals_that_can_start_again(session):
    results = [claude_result(big=(count, 0, 0, count)) for count in (10, 30, 5)]
    rows, said = session(*results[:2])
    assert (pick(rows, "output", "side_output", "reported_cost"), said) == ([(30, None, 0.5)], "")
    rows, said = session(*results)
    assert pick(rows, "output", "reported_cost") == [(35, 1.0)]
    assert "line 3: the running totals go down" in said


def test_a_crash_does_not_erase_what_was_spent(session):
    crash = claude_result(big=(0, 0, 0, 0)) | {"subtype": "error_during_execution"}
    rows, said = session(claude_result(big=(1, 2, 3, 4)), STREAMED, crash)
    assert pick(rows, *KINDS, "error") == [(1, 2, 3, 4, True)]
    assert "line 2: no result reports the replies from here on" in said


def test_a_stream_without_a_result_has_no_output_count(session):
    rows, said = session(INIT, STREAMED)
    assert pick(rows, *KINDS) == [(1, 2, 3, None)]
    assert "`output` is left empty" in said
    assert pick(session(INIT)[0], "model", *KINDS) == [("big", None, None, None, None)]


def test_an_old_result_has_only_its_main_loop(session):
    rows, said = session(INIT, claude_result((1, 2, 3, 4)))
    assert pick(rows, "model", *KINDS) == [("big", 1, 2, 3, 4)]
    assert "subagents and internal calls are not counted" in said


def test_a_result_alone_and_a_stream_under_any_name(tmp_path):
    result = claude_result(big=(1, 2, 3, 4))
    for path in (write(tmp_path / "result.json", result), write(tmp_path / "run.log", [INIT, result])):
        assert recognise(path) == "claude-code"
        assert pick(read("claude-code", path)[0], *KINDS) == [(1, 2, 3, 4)]


def test_compaction_is_read_from_its_record_or_else_from_the_total(tmp_path):
    usage = claude_result(big=(400, 0, 0, 40))["modelUsage"]["big"] | {"thinkingTokens": 7}
    total = {"type": "cost-state", "sessionId": "s1", "modelUsage": {"big[1m]": usage}}
    main = write(tmp_path / "s1.jsonl", [claude_reply("a", 300, 0, 0, 30), total])
    columns = ("model", "input", "side_input", "reasoning", "messages", "reported_cost")
    rows, said = read("claude-code", main)
    assert pick(rows, *columns) == [("big", 400, 100, 7, 1, 0.5)]
    assert "330 here, and 440 in the total" in said

    halves = [{"sent": {"model": "big"}}, {"came": {"requestId": "r", "usage": anthropic_usage(100, 0, 0, 10)}}]
    lines = [{"type": "attachment", "sessionId": "s1", "attachment": {"type": "model_call"} | half} for half in halves]
    record = write(tmp_path / "s1/subagents/model-calls/calls.jsonl.record", lines)
    assert claude_code.companions(main) == [record]
    assert read("claude-code", main) == (rows, "")


def test_thinking_tokens_of_a_result(session):
    result = claude_result(big=(1, 2, 3, 40))
    result["modelUsage"]["big"]["thinkingTokens"] = 10
    assert pick(session(result)[0], "output", "reasoning") == [(40, 10)]


def test_usage_on_a_line_of_an_unknown_type_is_warned_of(session):
    said = session(claude_reply("a", 1, 2, 3, 4), claude_reply("b", 1, 2, 3, 4) | {"type": "Assistant"})[1]
    assert "line 2: the line has usage but an unknown `type`" in said
