"""A token is a word here, so that every expected count can be worked out by eye."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from corpus_tools.errors import InputError
from corpus_tools.replay import (
    Conversation,
    Message,
    Pipeline,
    PipelineStep,
    Tiered,
    ToolCall,
    parse_policy,
    replay,
)
from corpus_tools.replay.digests import RollingDigest, digest_of


def words(text):
    return len(text.split())


def chat(exchanges):
    messages = [Message("system", "be brief")]
    for n in range(1, exchanges + 1):
        messages += [Message("user", f"ask me u{n}"), Message("assistant", f"a{n}")]
    return Conversation("chat", messages)


def agent(turns):
    messages = [Message("system", "be brief"), Message("user", "fix the bug")]
    for n in range(1, turns + 1):
        call = ToolCall("run", str(n), f"call{n}")
        messages += [Message("assistant", "", (call,)), Message("tool", f"one two three four t{n}", reply_to=call.id)]
    return Conversation("agent", messages)


def run(source, policy, **options):
    return list(replay(source, [policy], words, **options))


def texts(context):
    return [message.counted_text for message in context.messages]


def test_full_sends_everything_before_each_turn():
    contexts = run(agent(3), "full")
    assert [(c.step, c.size, c.output_tokens, c.net_saving) for c in contexts] == [
        (1, (2, 0, 3, 0), 1, 0),
        (2, (2, 0, 4, 5), 1, 0),
        (3, (2, 0, 5, 10), 1, 0),
    ]


def test_tool_definitions_and_overhead_are_sent_at_every_step():
    source = Conversation("c", chat(2).messages, tools="a b c d")
    assert [c.size for c in run(source, "full", message_overhead=10)] == [(16, 0, 13, 0), (16, 0, 37, 0)]


def test_window_keeps_the_system_prompt_and_the_last_exchanges():
    last = run(chat(5), "window:exchanges=2")[-1]
    assert texts(last) == ["be brief", "ask me u3", "a3", "ask me u4", "a4", "ask me u5"]
    assert last.net_saving == 8


def test_window_never_drops_the_task_of_an_agent():
    assert texts(run(agent(5), "window:exchanges=1")[-1]) == [
        "be brief",
        "fix the bug",
        "run(4)",
        "one two three four t4",
    ]


def test_a_late_reply_keeps_its_call():
    messages = [
        Message("user", "go"),
        Message("assistant", "", (ToolCall("slow", "", "x"),)),
        Message("user", "hurry"),
        Message("assistant", "waiting"),
        Message("tool", "done", reply_to="x"),
        Message("assistant", "finished"),
    ]
    assert "slow()" in texts(run(Conversation("c", messages), "window:exchanges=1")[-1])


def test_demonstrations_are_system_prompt_and_not_steps():
    shown = [Message("user", "show", demonstration=True), Message("assistant", "so", demonstration=True)]
    contexts = run(Conversation("c", [*shown, *chat(3).messages[1:]]), "window:exchanges=1")
    assert [c.size.system for c in contexts] == [2, 2, 2]


def test_masking_hides_old_output_and_keeps_its_id():
    last = run(agent(4), "masking:keep=1")[-1]
    assert [(m.text, m.reply_to) for m in last.messages if m.role == "tool"] == [
        ("[output omitted]", "call1"),
        ("[output omitted]", "call2"),
        ("one two three four t3", "call3"),
    ]
    assert (last.size.tool_output, last.net_saving) == (9, 6)


def test_masking_spares_unread_output_and_output_shorter_than_the_mask():
    messages = [Message("user", "go"), Message("assistant", "a"), Message("tool", "ok"), Message("assistant", "b")]
    messages += [Message("tool", "x y z")] * 3 + [Message("assistant", "c")]
    assert run(Conversation("c", messages), "masking:keep=0")[-1].net_saving == 0


def test_tiered_folds_in_batches_and_charges_for_it():
    policy = Tiered(exchanges=1, batch=2, write=lambda so_far, batch, budget: f"{so_far} {batch[-1].text}".strip())
    contexts = run(chat(6), policy)
    assert [(c.digest_read, c.digest_written) for c in contexts] == [(0, 0), (0, 0), (0, 0), (8, 1), (0, 0), (9, 2)]
    # The third exchange has left the window, and stays whole until its batch is full.
    assert texts(contexts[4])[1:3] == ["Digest of the earlier conversation:\na2", "ask me u3"]
    assert contexts[3].net_saving == 8 - 6 - 9


def test_a_branch_has_only_its_own_steps_and_its_own_digest_work():
    policy = "tiered:exchanges=1,batch=2"
    branch = run(Conversation("c", chat(6).messages, inherited=9), policy)
    assert [(c.step, c.size, c.digest_read) for c in branch] == [
        (c.step, c.size, c.digest_read) for c in run(chat(6), policy)[4:]
    ]


def test_a_digest_prefers_names_and_numbers_and_keeps_their_order():
    text = "Thanks for that. We met Ada in Oslo. It was all very pleasant. Order 4417 is late."
    assert digest_of(text, 10, words) == "We met Ada in Oslo.\nOrder 4417 is late."


def test_the_authors_digest_of_a_message_comes_first():
    batch = [Message("tool", "1 2 3"), Message("user", "long story", digest="gist"), Message("user", "4", digest="")]
    assert RollingDigest(3, words).fold(batch) == "user: gist"


@given(st.text("ab A1.\n", max_size=600), st.integers(1, 60))
def test_a_digest_is_extractive_and_within_its_budget(text, budget):
    def dearer_when_joined(piece):
        return len(piece) + 3 * piece.count("\n")

    digest = digest_of(text, budget, dearer_when_joined)
    assert dearer_when_joined(digest) <= budget
    assert all(line in text for line in digest.split("\n"))


@st.composite
def conversations(draw):
    messages, waiting = [], []
    for n, role in enumerate(
        draw(st.lists(st.sampled_from(["system", "user", "assistant", "call", "tool"]), min_size=15))
    ):
        if role == "call":
            waiting.append(f"id{n}")
            messages.append(Message("assistant", f"m{n}", (ToolCall("f", "x", f"id{n}"),)))
        else:
            reply_to = waiting.pop(0) if role == "tool" and waiting else None
            messages.append(Message(role, f"m{n} has some words.", reply_to=reply_to))
    return Conversation("c", messages)


@given(conversations())
def test_sizes_match_the_messages_and_replies_keep_their_calls(source):
    policies = ["full", "window:exchanges=1", "masking:keep=1", "tiered:exchanges=1,batch=2,budget=9"]
    turns = [at for at, message in enumerate(source.messages) if message.role == "assistant"]
    for context in replay(source, policies, words):
        sent, before = context.messages, source.messages[: turns[context.step - 1]]
        assert context.input_tokens == sum(map(words, texts(context)))
        assert {m.reply_to for m in sent} - {None} <= {call.id for m in sent for call in m.calls}
        assert all(sent.count(m) == 1 for m in before if m.role == "system")
        assert all(m in sent for m in before[-1:])


def test_each_message_is_counted_once_for_all_policies():
    seen = []
    list(replay(agent(30), None, lambda text: seen.append(text) or words(text)))
    assert all(seen.count(message.counted_text) == 1 for message in agent(30).messages)


PIPELINE = Pipeline(
    "run",
    [
        PipelineStep("a", "a " * 10, "A", core=True),
        PipelineStep("b", "b " * 20, "B B", depends_on=("a",)),
        PipelineStep("c", "c " * 40, "C C C", depends_on=("b",)),
        PipelineStep("d", "d " * 80, "D", depends_on=("c", "a")),
    ],
)


@pytest.mark.parametrize(
    ("policy", "sent", "read", "written"),
    [
        ("full", [0, 10, 30, 70], [0, 0, 0, 0], [0, 0, 0, 0]),
        ("compact-all", [0, 1, 3, 6], [0, 10, 20, 40], [0, 1, 2, 3]),
        ("core-kept", [0, 10, 12, 15], [0, 0, 20, 40], [0, 0, 2, 3]),
        ("dependency-aware", [0, 10, 21, 52], [0, 0, 10, 20], [0, 0, 1, 2]),
    ],
)
def test_pipeline_policies(policy, sent, read, written):
    contexts = run(PIPELINE, policy)
    assert [c.input_tokens for c in contexts] == [sum(map(words, texts(c))) for c in contexts] == sent
    assert [c.digest_read for c in contexts] == read
    assert [c.digest_written for c in contexts] == written


def test_a_pipeline_without_digests_gets_extractive_ones_where_they_are_needed():
    steps = [PipelineStep("a", "Short."), PipelineStep("b", "So it goes on. Sales rose 12%."), PipelineStep("c", "")]
    last = run(Pipeline("run", steps), "compact-all:budget=4")[-1]
    assert (texts(last), last.size, last.digest_read) == (["Short.", "Sales rose 12%."], (0, 3, 1, 0), 7)


def test_a_context_is_ready_for_a_chat_api():
    assert run(agent(2), "full")[-1].as_chat()[2:] == [
        {
            "role": "assistant",
            "content": "",
            "tool_calls": [{"id": "call1", "type": "function", "function": {"name": "run", "arguments": "1"}}],
        },
        {"role": "tool", "content": "one two three four t1", "tool_call_id": "call1"},
    ]


def test_a_policy_is_named_by_what_differs_from_its_defaults():
    assert str(parse_policy("tiered:budget=50, exchanges=3,batch=1")) == "tiered:batch=1,budget=50"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("windw", "Did you mean 'window'"),
        ("tiered:budgt=5", "Did you mean 'budget'"),
        ("full:keep=1", "takes no options"),
        ("window:exchanges=0", "Use 1 or more"),
        ("masking:keep=-1", "one whole number"),
        ("masking:keep=1,keep=2", "one whole number"),
        ("core-kept", "not for a conversation"),
    ],
)
def test_a_wrong_policy_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        run(chat(1), text)
